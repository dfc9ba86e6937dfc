"""Real months to test on, with the late-aircraft minutes that their airlines reported."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rngc.search.problem import FEWEST_PERIODS
from rngc_configs.inputs import Meaning
from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_io.flights.discover import InputFile, is_table
from rngc_io.flights.month import check, merge
from rngc_io.flights.reader import read_file
from rngc_io.flights.sheet import Picker, Sheet, read_sheets
from rngc_io.output.schemas import ALL
from rngc_io.text.containers import Member, members, opened
from rngc_io.text.numbers import numbers
from rngc_jobs.model.month import compute_month

ROUTE = ["stratum", "source", "target"]
REPORTED_COLUMN = "LateAircraftDelay"  # of BTS, since June 2003


@dataclass(frozen=True)
class RealMonth:
    name: str
    files: list[InputFile]
    settings: Settings
    whole_files: bool  # whether no file holds much of another month too

    def flights(self) -> pa.Table:
        flights = merge([read_file(file, self.settings.input)[self.name] for file in self.files])
        check(self.name, flights)
        return flights.table

    def tables(self, flights: pa.Table) -> dict[str, pd.DataFrame]:
        """What a run would publish for these flights, but for the random networks."""
        strata = [ALL]
        if self.settings.airlines != "none":
            strata += sorted(flights["airline"].drop_null().unique().to_pylist())
        method = self.settings.method.model_copy(update={"random_networks": 2})
        tables = compute_month(flights, self.name, strata, method, self.settings.input)
        return {name: table.to_pandas() for name, table in tables.items()}

    def reported_minutes(self) -> pd.Series | None:
        """By stratum and route, if the files have them."""
        try:
            rows = pd.concat(_reported(file, self.settings.input.encoding) for file in self.files)
        except InputError:
            return None
        by_airline = rows.groupby(["airline", "source", "target"])["minutes"].sum()
        return with_whole_system(by_airline) if self.whole_files and by_airline.any() else None


def real_months(files: Sequence[InputFile], settings: Settings) -> list[RealMonth]:
    """Those with enough days to be searched."""
    holding, days = defaultdict(list), defaultdict(set)
    mixed: set[str] = set()
    for file in files:
        months = read_file(file, settings.input)
        dates = {m: pc.unique(part.coded["flight_date"]).to_pylist() for m, part in months.items()}
        for month in months:
            holding[month].append(file)
            days[month].update(dates[month])
        if sum(len(each) > 1 for each in dates.values()) > 1:
            mixed.update(months)
    return [
        RealMonth(month, holding[month], settings, month not in mixed)
        for month in sorted(holding)
        if len(days[month]) >= FEWEST_PERIODS
    ]


def with_whole_system(by_airline: pd.Series) -> pd.Series:
    """Minutes by airline, source and target, as minutes by stratum, source and target."""
    whole = pd.concat({ALL: by_airline.groupby(level=[1, 2]).sum()})
    return pd.concat([whole, by_airline]).rename_axis(ROUTE)


def _reported(file: InputFile, encoding: str) -> pd.DataFrame:
    """The reader finds the column, in any container and spelling, as if it were the delay."""
    picker = Picker({"arrival_delay": REPORTED_COLUMN})
    with opened(file.url) as stream:
        tables = members(Member(file.url.rpartition("/")[2], stream, file.size), is_table)
        return pd.concat(_rows(sheet) for _, sheet in read_sheets(tables, encoding, picker))


def _rows(sheet: Sheet) -> pd.DataFrame:
    def column(meaning: Meaning) -> np.ndarray:
        cells = sheet.cells[meaning]
        values = numbers(cells.texts()) if meaning == "arrival_delay" else cells.texts()
        return np.array(values)[cells.index]

    meanings: tuple[Meaning, ...] = "airline", "origin", "destination", "arrival_delay"
    names = "airline", "source", "target", "minutes"
    return pd.DataFrame(dict(zip(names, map(column, meanings), strict=True)))
