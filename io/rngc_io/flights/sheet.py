"""The columns that we need of one table of flights, as they stand in its file."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rngc_configs.inputs import Meaning
from rngc_io.arrays import text_array
from rngc_io.errors import InputError
from rngc_io.flights import layouts
from rngc_io.flights.schema import OPTIONAL
from rngc_io.text import limits
from rngc_io.text.blocks import UNDECODED, open_text
from rngc_io.text.cells import Cells, Table, join_cells
from rngc_io.text.containers import Member, is_parquet
from rngc_io.text.delimited import read_delimited
from rngc_io.text.header import find_header
from rngc_io.text.json_lines import is_json_lines, read_json_lines
from rngc_io.text.parquet import read_parquet

# A table with fewer known columns than this is about something else, such as airports or weather.
FEWEST_COLUMNS = 5
# Each of these columns is worth reading only in a file that lacks the better one beside it.
STAND_INS: dict[Meaning, Meaning] = {
    "year": "flight_date",
    "month": "flight_date",
    "day": "flight_date",
    "departure_lateness": "departure_delay",
    "arrival_lateness": "arrival_delay",
}
# For each end of a flight: the runway's time, the taxi time, and the gate's time and delay.
RUNWAYS: tuple[tuple[Meaning, Meaning, Meaning, Meaning], ...] = (
    ("take_off", "taxi_out", "actual_departure", "departure_delay"),
    ("landing", "taxi_in", "actual_arrival", "arrival_delay"),
)
# No flight depends on these columns, so no fault in them refuses a file.
EXTRAS = frozenset({*OPTIONAL.names, "taxi_out", "taxi_in"})

log = logging.getLogger(__name__)


class NotFlightsError(InputError):
    """A table that is not about flights at all."""


@dataclass(frozen=True)
class Sheet:
    """A `Table` whose columns have been given their meanings."""

    names: dict[Meaning, str]
    cells: dict[Meaning, Cells]
    from_folders: frozenset[Meaning] = frozenset()
    lines: np.ndarray | None = None
    broken: int = 0
    broken_example: str = ""

    def __len__(self) -> int:
        return max((len(cells.index) for cells in self.cells.values()), default=0)

    def show(self, row: int, meanings: Sequence[Meaning]) -> str:
        """Where a row is, and what it holds in some columns."""
        place = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        if not self.cells.keys() & meanings:  # They were worked out from other columns.
            meanings = ("actual_departure", "departure_delay", "actual_arrival", "arrival_delay")
        shown = (
            f"{self.names[meaning]} is {self.cells[meaning].text(row)[:60]!r}"
            for meaning in meanings
            if meaning in self.cells
        )
        return f"{place}: {', '.join(shown)}"


@dataclass(frozen=True)
class Picker:
    """Chooses a table's columns, from its header and from the hive folders above it."""

    custom: Mapping[Meaning, str]
    partitions: Mapping[str, str] = field(default_factory=dict)

    def count_known(self, header: Sequence[str]) -> int:
        return len(layouts.match(header, self.custom))

    def places(self, header: Sequence[str]) -> list[int]:
        """The columns to read. A header that lacks one is refused before any row is read."""
        return sorted(set(self._pick(header).values()))

    def sheet(self, table: Table) -> Sheet:
        """The table's picked columns, together with those that the folders add."""
        places = self._pick(table.names)
        if not table.columns:
            return Sheet({}, {})
        names = {meaning: table.names[place].strip() for meaning, place in places.items()}
        cells = {meaning: table.columns[place] for meaning, place in places.items()}
        rows = len(next(iter(cells.values())).index)
        added = {m: folder for m, folder in self._in_folders().items() if m not in cells}
        for meaning, (name, value) in added.items():
            names[meaning] = name
            cells[meaning] = Cells(text_array([value]), np.zeros(rows, np.int8))
        return Sheet(
            names, cells, frozenset(added), table.lines, table.broken, table.broken_example
        )

    def _pick(self, header: Sequence[str]) -> dict[Meaning, int]:
        found = layouts.match(header, self.custom)
        names = {meaning: header[places[0]].strip() for meaning, places in found.items()}
        names = {meaning: name for meaning, (name, _) in self._in_folders().items()} | names
        listed = f"Its columns are {', '.join(repr(name[:40]) for name in header[:12])}" + (
            f" and {len(header) - 12} more." if len(header) > 12 else "."
        )
        try:
            self._require(names)
        except InputError as error:
            kind = NotFlightsError if len(found) < FEWEST_COLUMNS else InputError
            if kind is NotFlightsError and any(map(UNDECODED.search, header)):
                listed += " Its header is in another encoding: set encoding under [input]."
            raise kind(f"{error} {listed}") from None
        for meaning in found.keys() & STAND_INS:
            if STAND_INS[meaning] in found:
                del found[meaning]
        for runway, taxi, gate, delay in RUNWAYS:
            if layouts.means(names.get(gate, ""), runway) and delay not in found:
                found.pop(taxi, None)  # The runway's time is read as the gate's.
            elif taxi in found and found.keys() & {gate, delay} and runway not in self.custom:
                found.pop(runway, None)  # Minutes are quicker to read, and say the same.
        for meaning, places in found.items():
            if len(places) > 1 and meaning not in EXTRAS:
                raise InputError(f"it has {len(places)} columns named {names[meaning]}. Keep one.")
        return {meaning: places[0] for meaning, places in found.items() if len(places) == 1}

    def _in_folders(self) -> dict[Meaning, tuple[str, str]]:
        folders = list(self.partitions.items())
        found = layouts.match(list(self.partitions), self.custom)
        return {meaning: folders[places[-1]] for meaning, places in found.items()}

    def _require(self, names: Mapping[Meaning, str]) -> None:
        for meaning, name in self.custom.items():
            if meaning not in names:
                raise InputError(f"it has no column {name}, which [input.columns] calls {meaning}.")
        if not names.keys() >= {"actual_departure", "departure_delay"}:
            layouts.require(names, "scheduled_departure")
        layouts.require(names, "origin")
        layouts.require(names, "destination")
        if "flight_number" not in names:
            layouts.require(names, "airline")
        if not names.keys() >= {"actual_arrival", "arrival_delay"}:
            layouts.require(names, "scheduled_arrival", "block_time")
        layouts.require(names, "arrival_delay", "actual_arrival")


def read_sheets(
    members: Sequence[Member], encoding: str, picker: Picker
) -> Iterator[tuple[str, Sheet]]:
    """Each table of flights with its name. An archive may hold other tables beside them."""
    others, rows = {}, 0
    for member in members:
        try:
            sheet = picker.sheet(_read_table(member, encoding, picker))
        except InputError as error:
            if not member.in_archive:
                raise
            if not isinstance(error, NotFlightsError):
                raise InputError(f"{member.name}: {error}") from None
            others[member.name] = error
        else:
            limits.check_rows(rows := rows + len(sheet))
            yield member.name, sheet
    if len(others) == len(members):
        raise InputError("{}: {}".format(*others.popitem()))
    if others:
        log.warning("Passed over %s in the archive: no flight columns.", ", ".join(others))


def join_sheets(sheets: Sequence[Sheet]) -> Sheet:
    """One sheet from the row groups of one file."""
    sheets = [sheet for sheet in sheets if len(sheet)] or sheets
    cells = {name: join_cells([each.cells[name] for each in sheets]) for name in sheets[0].cells}
    return replace(sheets[0], cells=cells)


def _read_table(member: Member, encoding: str, picker: Picker) -> Table:
    if is_parquet(member.stream):
        return read_parquet(member.stream, picker.places)
    text = open_text(member, encoding)
    if "\0" in text.first_lines[0]:
        raise InputError(
            'it is no plain text. If it is UTF-16, set encoding = "utf-16" under [input].'
        )
    if is_json_lines(text.first_lines):
        return read_json_lines(text.after(0), lambda name: picker.count_known([name]) > 0)
    header = find_header(text.first_lines, picker.count_known, FEWEST_COLUMNS)
    return read_delimited(text.after(header.line), header, picker.places(header.names))
