"""The steps from a month's flights to its tables, which a cluster runs as tasks.

The minutes and the links do not wait for each other. They meet in `reduce_stratum`.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_io.output.schemas import RESULT_TABLES
from rngc_jobs.model.links.inputs import SearchInputs
from rngc_jobs.model.links.network import describe_network
from rngc_jobs.model.links.targets import TargetResult, search_target
from rngc_jobs.model.minutes.flights import flight_rows
from rngc_jobs.model.minutes.parts import account_for
from rngc_jobs.model.minutes.sums import Sums, Totals
from rngc_jobs.model.month import Month, build_month
from rngc_jobs.model.tables import Columns, stratum_table

Tables = dict[str, pa.Table]
Found = Mapping[str, TargetResult]  # at one airport, by stratum


class Counted(NamedTuple):
    flights: Iterator[pa.Table]
    tables: Tables  # the others that say nothing of links, with all strata
    totals: dict[str, Totals]  # by stratum: the minutes' part of the other tables


def count_minutes(month: Month, flights: pa.Table) -> Counted:
    """Each flight's minutes, and their sums. `month` was built from `flights`."""
    minutes = account_for(month.legs, month.stays, month.tails)
    parts: dict[str, list[pa.Table]] = {}
    totals = {}
    for name, stratum in month.strata.items():
        sums = Sums.of(month, minutes, stratum)
        totals[name] = sums.totals()
        for table, columns in sums.tables().items():
            parts.setdefault(table, []).append(stratum_table(table, name, columns))
    tables = {table: pa.concat_tables(each) for table, each in parts.items()}
    return Counted(flight_rows(month, minutes, flights), tables, totals)


def search_airport(inputs: SearchInputs, airport: str) -> Found:
    """The sources of one airport's delay, in each stratum of which it is a node."""
    return search_target(inputs, inputs.month.legs.airports.index(airport))


def reduce_stratum(
    inputs: SearchInputs, name: str, found: Sequence[Found], totals: Totals
) -> Tables:
    """One stratum's rows of the tables that hold both links and minutes."""
    month = inputs.month
    network = describe_network(inputs, name, [each[name] for each in found if name in each])
    route = np.searchsorted(totals.route_numbers[:-1], network.route_numbers)
    direct = totals.route_numbers[route] == network.route_numbers
    on_route = {
        each: totals.routes[each][route] * direct for each in ("flights", "carried_minutes")
    }
    by_airport = _described(month) | totals.airports | network.airports
    metrics = totals.metrics | network.metrics | {"kind": month.strata[name].kind}
    tables = {
        "edges": network.edges | on_route,
        "airports": {column: values[totals.present] for column, values in by_airport.items()},
        "metrics": {metric: [value] for metric, value in metrics.items()},
        "delays": network.delays | {"delay_minutes": totals.hourly_minutes},
        "routes": totals.routes | {"linked": np.isin(totals.route_numbers, network.route_numbers)},
    }
    return {table: stratum_table(table, name, columns) for table, columns in tables.items()}


def compute_month(
    flights: pa.Table, name: str, strata: Sequence[str], method: Method, settings: InputSettings
) -> Tables:
    """The result tables, by all steps in the calling thread."""
    with threadpool_limits(1, "blas"):  # The matrices are small, and threads would reorder sums.
        month = build_month(flights, name, strata, method, settings)
        inputs = SearchInputs.of(month)
        found = [search_airport(inputs, airport) for airport in inputs.targets]
        pieces, tables, totals = count_minutes(month, flights)
        tables["flights"] = pa.concat_tables(pieces)
        parts = [reduce_stratum(inputs, each, found, totals[each]) for each in strata]
    tables |= {table: pa.concat_tables(part[table] for part in parts) for table in parts[0]}
    return {table: tables[table] for table in RESULT_TABLES}


def _described(month: Month) -> Columns:
    columns = {"airport": np.array(month.legs.airports, object)}
    for column in ("name", "city", "latitude", "longitude", "time_zone"):
        columns[column] = np.array([getattr(each, column) for each in month.airports], object)
    return columns
