"""A plan: the flights to move and by how much, as a planner saves them from a spreadsheet."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from rngc_configs.inputs import InputSettings
from rngc_io.airports import describe
from rngc_io.errors import InputError
from rngc_io.flights import values
from rngc_io.flights.discover import is_table
from rngc_io.flights.layouts import key
from rngc_io.storage import Url, absolute, locate, reaching
from rngc_io.text.blocks import open_text
from rngc_io.text.cells import Table
from rngc_io.text.containers import Member, members, opened
from rngc_io.text.delimited import read_delimited
from rngc_io.text.frames import read_frame
from rngc_io.text.header import Header, find_header
from rngc_io.text.numbers import clean, numbers

FLIGHT = ["airline", "flight_number", "source", "target"]
COLUMNS = [*FLIGHT, "shift_minutes"]
LONGEST_SHIFT_MINUTES = 24 * 60
MOST_ROWS = 200_000  # All US airlines together fly some 100,000 scheduled flights in a year.


def read_plan(plan: Url | pd.DataFrame, encoding: str = "utf-8") -> pd.DataFrame:
    """The `COLUMNS` with codes as flights have them, and each row's `line`. No flight is in two."""
    if isinstance(plan, pd.DataFrame):
        try:
            return _rows(read_frame(plan, _places))
        except InputError as error:
            raise InputError(f"Cannot read the plan: {error}") from None
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding} is no text encoding.") from None
    fs, path = locate(plan)
    with reaching(plan):
        if not fs.isfile(path):
            raise InputError(f"There is no file {absolute(plan)}.")
        size = fs.size(path)
    with opened(absolute(plan)) as stream:
        return _rows(_table(members(Member(path, stream, size), is_table), encoding))


def with_airports_of(plan: pd.DataFrame, known: Collection[str]) -> pd.DataFrame:
    """The plan with IATA codes for those ICAO codes that the flights do not have themselves."""
    if not (others := {*plan["source"], *plan["target"]}.difference(known)):
        return plan
    meant = {code: airport.code for code, airport in describe(others, InputSettings()).items()}
    ends = {end: [meant.get(code, code) for code in plan[end]] for end in ("source", "target")}
    return _each_flight_once(plan.assign(**ends))


def _table(sheets: Sequence[Member], encoding: str) -> Table:
    """Of a workbook, the one sheet that holds a plan."""
    texts = [open_text(sheet, encoding) for sheet in sheets]
    if "\0" in texts[0].first_lines[0]:
        raise InputError("it is no plain text. If it is UTF-16, add --encoding utf-16.")
    headers = [find_header(text.first_lines, _count_known, len(COLUMNS)) for text in texts]
    known = [_count_known(header.names) for header in headers]
    if known.count(len(COLUMNS)) > 1:
        raise InputError("it holds several plans. Save the one that you mean as CSV.")
    best = known.index(max(known))
    header: Header = headers[best]
    return read_delimited(texts[best].after(header.line), header, _places(header.names))


def _count_known(names: Sequence[str]) -> int:
    return len({*map(key, names)} & {*map(key, COLUMNS)})


def _places(names: Sequence[str]) -> list[int]:
    keys = [key(name) for name in names]
    if lacking := [name for name in COLUMNS if key(name) not in keys]:
        raise InputError(f"it lacks {', '.join(lacking)}. A plan has {', '.join(COLUMNS)}.")
    if twice := [name for name in COLUMNS if keys.count(key(name)) > 1]:
        raise InputError(f"it has two columns called {twice[0]}. Rename one.")
    return [keys.index(key(name)) for name in COLUMNS]


def _rows(table: Table) -> pd.DataFrame:
    if table.broken:
        raise InputError(f"its {table.broken_example}. Mend that line.")
    written = pd.DataFrame(columns=COLUMNS, dtype=object)
    for name, place in zip(COLUMNS, _places(table.names), strict=True):
        if cells := table.columns.get(place):
            # An apostrophe keeps a spreadsheet from taking a code for a formula or a number.
            texts = [clean(text).removeprefix("'") for text in cells.texts()]
            written[name] = np.array(texts, object)[cells.index]
    written.index = np.arange(len(written)) + 1 if table.lines is None else table.lines
    # Files that were joined repeat their header.
    written = written[written.ne("").any(axis=1) & (written["source"] != "SOURCE")]
    if len(written) > MOST_ROWS:
        raise InputError(f"it has more than the limit of {MOST_ROWS:,} rows.")
    codes = {n: [values.code(text, values.NO_AIRLINE) for text in written[n]] for n in FLIGHT}
    codes["flight_number"] = list(map(_number, codes["airline"], codes["flight_number"]))
    plan = pd.DataFrame(codes, written.index, dtype=object)
    bad = plan.isin(["", values.UNREADABLE_CODE])
    plan["shift_minutes"] = numbers(written["shift_minutes"].tolist())
    bad["shift_minutes"] = ~(plan["shift_minutes"].abs() <= LONGEST_SHIFT_MINUTES)
    for row, column in np.argwhere(bad)[:1]:
        wanted = f"a number of minutes up to {LONGEST_SHIFT_MINUTES} either way, or 0"
        raise InputError(
            f"line {plan.index[row]} has {written.iat[row, column][:60]!r} for {COLUMNS[column]}. "
            f"Write {'its code' if column < len(FLIGHT) else wanted}, or delete the line."
        )
    return _each_flight_once(plan.reset_index(names="line"))


def _number(airline: str, written: str) -> str:
    """123 for the airline's own WN123."""
    prefix, number = values.airline_and_number(written)
    return number if prefix == airline else written


def _each_flight_once(plan: pd.DataFrame) -> pd.DataFrame:
    plan = plan.drop_duplicates(COLUMNS, ignore_index=True)
    for _, rows in plan[plan.duplicated(FLIGHT, keep=False)].groupby(FLIGHT):
        first, second = rows["line"][:2]
        raise InputError(f"lines {first} and {second} give one flight two shifts. Delete one.")
    return plan
