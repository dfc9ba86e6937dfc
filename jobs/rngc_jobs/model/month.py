"""The three steps of a month: build it, search each target airport, and reduce each stratum."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_io.flights.schema import FLIGHTS
from rngc_jobs.model import matrix, reduce, targets

Found = Mapping[str, targets.TargetResult]  # at one airport, by stratum


@dataclass(frozen=True)
class Month:
    """All that the searches and the reduce steps of one month share."""

    flights: pa.Table
    strata: dict[str, matrix.Stratum]
    method: Method
    inputs: InputSettings

    @property
    def targets(self) -> list[str]:
        """The airports to search, the costliest first."""
        return sorted({s.airports[node] for s in self.strata.values() for node in s.nodes})


def build_month(
    flights: pa.Table, month: str, strata: Sequence[str], method: Method, inputs: InputSettings
) -> Month:
    """`flights` has the schema FLIGHTS or CODED, and holds every airline whatever `strata` are."""
    flights = flights.cast(FLIGHTS)
    built = {name: matrix.build_stratum(flights, month, name, method) for name in strata}
    return Month(flights, built, method, inputs)


def search_airport(month: Month, airport: str) -> Found:
    """The sources of one airport's delay, in each stratum of which it is a node."""
    return {
        name: targets.search_target(stratum, stratum.airports.index(airport), month.method)
        for name, stratum in month.strata.items()
        if airport in stratum.airports and stratum.airports.index(airport) in stratum.nodes
    }


def reduce_stratum(month: Month, name: str, found: Sequence[Found]) -> dict[str, pa.Table]:
    """One stratum's rows of each result table, from what was found at all of the targets."""
    results = [each[name] for each in found if name in each]
    return reduce.reduce_stratum(
        month.flights, month.strata[name], results, month.method, month.inputs
    )
