"""What the workers do.

Dask tells the client the type of every result, and the client imports it. So what stays on the
workers comes in a dict, list or tuple, and the client never loads this module or the kernels.
"""

import threading
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_io import checkpoints
from rngc_io.flights import month as months
from rngc_io.flights import reader
from rngc_io.flights.discover import InputFile
from rngc_io.flights.month import MonthFlights
from rngc_io.months import days_in
from rngc_io.output import publish
from rngc_io.output.schemas import result_schema
from rngc_jobs.model import month as model
from rngc_jobs.model import warm_up
from rngc_jobs.pipeline.compiling import load_kernels
from rngc_jobs.pipeline.ledger import Contents, Survey, stamp
from rngc_jobs.pipeline.outcome import Headline

Months = dict[str, MonthFlights]
Search = tuple[model.Month]

TOP_SPREADERS = 5

_preparing = threading.Lock()


def prepare(method: Method) -> None:
    """Make this worker ready. Tasks call it themselves, as a worker may join at any time."""
    with _preparing:
        _prepare(method)


@cache
def _prepare(method: Method) -> None:
    load_kernels({warm_up.__file__: partial(warm_up.warm_up, method)})
    threadpool_limits(1, "blas")  # Dask supplies the parallelism.


def read(file: InputFile, settings: InputSettings) -> Months:
    return reader.read_file(file, settings)


def contents(file: InputFile, flights: Months) -> Contents:
    airlines = {code for each in flights.values() for code in _airlines(each.table)}
    rows = {month: each.account.rows_read for month, each in flights.items()}
    behind = sorted({tuple(d.months) for each in flights.values() for d in each.deliveries})
    return Contents(stamp=stamp(file), rows=rows, airlines=sorted(airlines), deliveries=behind)


def merge(month: str, files: Sequence[Months]) -> Months:
    flights = months.merge([each[month] for each in files])
    months.check(month, flights)
    return {month: flights}


def survey(month: str, merged: Months) -> Survey:
    flights = merged[month]
    # A lake's folder may hold a few flights that are dated just outside its month.
    days = sum(str(day).startswith(month) for day in pc.unique(flights.table["flight_date"]))
    return Survey(
        fingerprint=months.fingerprint(flights.coded),
        account=flights.account,
        days=days,
        complete=days >= days_in(month),
        airlines=_airlines(flights.table),
    )


def build(
    window: Sequence[Months], month: str, name: str, method: Method, inputs: InputSettings
) -> Search:
    return (model.build_month(_table(window), month, [name], method, inputs),)


def nodes(search: Search) -> list[str]:
    return search[0].targets


def target(search: Search, airport: str) -> model.Found:
    prepare(search[0].method)
    return model.search_airport(search[0], airport)


def reduce(search: Search, name: str, found: Sequence[model.Found]) -> bytes:
    prepare(search[0].method)
    return checkpoints.pack(model.reduce_stratum(search[0], name, found))


def encode(
    strata: Sequence[bytes], run: dict[str, Any], run_id: str
) -> tuple[dict[str, bytes], Headline]:
    """A month's files, from its strata with `all` first."""
    parts = [checkpoints.unpack(stratum) for stratum in strata]
    tables = {name: pa.concat_tables(part[name] for part in parts) for name in parts[0]}
    tables["runs"] = pa.Table.from_pylist([run], result_schema("runs"))
    return publish.encode(tables, run_id), _headline(parts[0], tables["metrics"])


def _headline(whole: Mapping[str, pa.Table], metrics: pa.Table) -> Headline:
    system, *airlines = metrics.to_pylist()
    ranking = whole["airports"].filter(pc.field("out_degree") > 0)
    ranking = ranking.sort_by([("reach_minutes", "descending"), ("out_degree", "descending")])
    return Headline(
        nodes=system["nodes"],
        links=system["links"],
        control_links=system["control_links"],
        spreaders=ranking["airport"][:TOP_SPREADERS].to_pylist(),
        airlines=len(airlines),
        airline_links=sum(airline["links"] for airline in airlines),
        airline_control_links=sum(airline["control_links"] for airline in airlines),
    )


def _airlines(flights: pa.Table) -> dict[str, int]:
    counts = pc.value_counts(flights["airline"]).to_pylist()
    return {count["values"]: count["counts"] for count in counts if count["values"]}


def _table(window: Sequence[Months]) -> pa.Table:
    return pa.concat_tables(flights.table for merged in window for flights in merged.values())
