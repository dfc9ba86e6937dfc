"""Real months to test on, with the late-aircraft minutes that their airlines reported."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import pyarrow as pa

from rngc.search.problem import FEWEST_PERIODS
from rngc_configs.settings import Settings
from rngc_io.flights.discover import InputFile
from rngc_io.flights.month import MonthFlights
from rngc_io.flights.reader import read_file
from rngc_io.output.schemas import ALL, BRAND
from rngc_jobs.model.legs import read_legs
from rngc_jobs.model.month import Month, build_month
from rngc_jobs.model.steps import compute_month
from rngc_jobs.pipeline import plan, tasks
from rngc_jobs.pipeline.choosing import InputMonths
from rngc_jobs.pipeline.survey import survey_month
from rngc_jobs.simulate.flying import by_route

ROUTE = ["stratum", "source", "target"]


@dataclass(frozen=True)
class RealMonth:
    """A month of the input. It is read on first use, so that it is small to send to a worker."""

    name: str
    files: list[InputFile]
    settings: Settings

    def flights(self) -> pa.Table:
        return self._merged.table

    def tables(self, flights: pa.Table) -> dict[str, pd.DataFrame]:
        """What a run would publish for these flights, but for the random networks."""
        method = self.settings.method.model_copy(update={"random_networks": 2})
        tables = compute_month(flights, self.name, self._strata, method, self.settings.input)
        return {name: table.to_pandas() for name, table in tables.items()}

    def built(self, flights: pa.Table) -> Month:
        return build_month(flights, self.name, [ALL], self.settings.method, self.settings.input)

    def reported_minutes(self) -> pd.Series | None:
        """By stratum and route, if the flights have them."""
        legs = read_legs(self._merged.coded)
        minutes = self._merged.coded["reported_late_aircraft_minutes"].fill_null(0).to_numpy()
        by_airline = by_route(legs, minutes[legs.row].astype(float))
        return with_whole_system(by_airline) if by_airline.any() else None

    @cached_property
    def _merged(self) -> MonthFlights:
        return tasks.merge(self.name, self.files, self.settings.input)

    @cached_property
    def _strata(self) -> list[str]:
        survey = survey_month(self.name, self._merged)
        strata = plan.choose_strata(survey, self.settings.airlines, {})
        return [name for name in strata if not name.startswith(BRAND)]


def real_months(files: Sequence[InputFile], settings: Settings) -> list[RealMonth]:
    """The months that a run would compute, if they have enough days to be searched."""
    contents = {file: tasks.contents("", read_file(file, settings.input)) for file in files}
    held = InputMonths.of(contents)
    return [
        RealMonth(month, held.files[month], settings)
        for month in held.require(settings.model_copy(update={"window": 1})).windows
        if sum(contents[file].days[month] for file in held.files[month]) >= FEWEST_PERIODS
    ]


def with_whole_system(by_airline: pd.Series) -> pd.Series:
    """Minutes by airline, source and target, as minutes by stratum, source and target."""
    whole = pd.concat({ALL: by_airline.groupby(level=[1, 2]).sum()})
    return pd.concat([whole, by_airline]).rename_axis(ROUTE)
