"""A month of flights, made ready for the search of each target and the reduce of each stratum."""

from collections.abc import Mapping, Sequence

import pyarrow as pa
from threadpoolctl import threadpool_limits

from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_io.airports import describe
from rngc_jobs.model import reduce, targets
from rngc_jobs.model.conditions import Conditions
from rngc_jobs.model.geography import Clocks, distances_km
from rngc_jobs.model.inbound import Inbound
from rngc_jobs.model.legs import read_legs
from rngc_jobs.model.matrix import build_stratum
from rngc_jobs.model.phantoms import Neighbours
from rngc_jobs.model.shared import Month, RouteInputs

Found = Mapping[str, targets.TargetResult]  # at one airport, by stratum


def build_month(
    flights: pa.Table, month: str, strata: Sequence[str], method: Method, inputs: InputSettings
) -> Month:
    """`flights` has the schema FLIGHTS or CODED, and holds every airline whatever `strata` are."""
    legs = read_legs(flights)
    airports = tuple(describe(legs.airports, inputs).values())
    routes = None
    if method.preset == "default":
        kilometres = distances_km(airports)
        inbound = Inbound.of_arrivals if method.source == "arrival" else Inbound.of_departures
        routes = RouteInputs(
            inbound(legs), Conditions.of(legs, kilometres), Neighbours.of(legs, kilometres)
        )
    matrices = {name: build_stratum(legs, name, method) for name in strata}
    return Month(month, method, legs, airports, Clocks.of(airports, legs), matrices, routes)


def search_airport(month: Month, airport: str) -> Found:
    """The sources of one airport's delay, in each stratum of which it is a node."""
    return targets.search_target(month, month.legs.airports.index(airport))


def reduce_stratum(month: Month, name: str, found: Sequence[Found]) -> dict[str, pa.Table]:
    """One stratum's rows of each result table, from what was found at all of the targets."""
    return reduce.reduce_stratum(month, name, [each[name] for each in found if name in each])


def compute_month(
    flights: pa.Table, month: str, strata: Sequence[str], method: Method, inputs: InputSettings
) -> dict[str, pa.Table]:
    """The result tables, by all three steps in the calling thread."""
    with threadpool_limits(1, "blas"):  # The matrices are small, and threads would reorder sums.
        built = build_month(flights, month, strata, method, inputs)
        found = [search_airport(built, airport) for airport in built.targets]
        parts = [reduce_stratum(built, name, found) for name in strata]
    return {table: pa.concat_tables(part[table] for part in parts) for table in parts[0]}
