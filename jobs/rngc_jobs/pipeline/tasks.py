"""What the workers do.

The client and the scheduler import this module too, and the type of every result. Only workers
need the model, which takes half a second and 100 MB to load, so only the tasks import it.
"""

from __future__ import annotations

import asyncio
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_configs.settings import Settings
from rngc_io.flights.discover import InputFile
from rngc_io.flights.month import MonthFlights, check, from_deliveries
from rngc_io.flights.reader import read_file
from rngc_io.lake import combining
from rngc_io.lake.stored import read_deliveries
from rngc_io.output import publish
from rngc_io.storage import locate
from rngc_io.text.containers import opened
from rngc_jobs.pipeline import assemble
from rngc_jobs.pipeline.ledger import Contents
from rngc_jobs.pipeline.survey import Survey, counts, survey_month

if TYPE_CHECKING:
    from rngc_jobs.model.links.inputs import SearchInputs
    from rngc_jobs.model.minutes.sums import Totals
    from rngc_jobs.model.steps import Found

T = TypeVar("T")
Read = Mapping[str, MonthFlights]  # a file's flights by month
Computed = tuple[dict[str, bytes], assemble.Headline]  # a month's files, by table
Reduced = Mapping[str, assemble.Tables]  # by stratum

_importing = threading.Lock()


@dataclass(frozen=True)
class Held(Generic[T]):
    """A result of the model, under a type that the client can import without the model."""

    value: T


def contents(reading: str, read: Mapping[str, MonthFlights]) -> Contents:
    airlines = {code for flights in read.values() for code in counts(flights.coded["airline"])}
    rows = {month: flights.account.rows_distinct for month, flights in read.items()}
    days = {month: len(flights.coded["flight_date"].unique()) for month, flights in read.items()}
    behind = sorted({tuple(d.months) for flights in read.values() for d in flights.deliveries})
    return Contents(
        reading=reading, rows=rows, days=days, airlines=sorted(airlines), deliveries=behind
    )


def lake_contents(reading: str, file: InputFile, settings: InputSettings) -> Contents:
    """Two columns and the footer tell this, so a lake's flights wait until their month is due."""
    with opened(file.url) as stream:
        if file.month and (deliveries := read_deliveries(stream)):
            parquet = pq.ParquetFile(stream, read_dictionary=["airline"])
            columns = parquet.read(["airline", "flight_date"])
            return contents(reading, {file.month: from_deliveries(columns, deliveries)})
    return contents(reading, read_file(file, settings))


def merge(month: str, files: Sequence[Read | InputFile], settings: InputSettings) -> MonthFlights:
    """From files that were read before, or that are read now."""
    read = (read_file(file, settings) if isinstance(file, InputFile) else file for file in files)
    flights = combining.merge([each[month] for each in read])
    check(month, flights)
    return flights


def survey(month: str, files: Sequence[Read | InputFile], settings: InputSettings) -> Survey:
    return survey_month(month, merge(month, files, settings))


def whole_month(
    month: str,
    window: Mapping[str, Sequence[Read | InputFile]],
    run: Mapping[str, Any],
    run_id: str,
    settings: Settings,
) -> Computed:
    """All of the steps below, in one task."""
    started = time.monotonic()
    flights = [merge(each, files, settings.input) for each, files in window.items()]
    inputs = build(flights, month, run["strata"], settings)
    minute_files, totals = count(flights, inputs, run_id)
    reduced = reduce(run["strata"], inputs, search(targets(inputs), inputs), totals)
    files, headline = encode([reduced], {**run, "seconds": time.monotonic() - started}, run_id)
    return minute_files | files, headline


def build(
    window: Sequence[MonthFlights], month: str, strata: Sequence[str], settings: Settings
) -> Held[SearchInputs]:
    _load_model()
    from rngc_jobs.model.links.inputs import SearchInputs
    from rngc_jobs.model.month import build_month

    built = build_month(_together(window), month, strata, settings.method, settings.input)
    return Held(SearchInputs.of(built))


def count(
    window: Sequence[MonthFlights], inputs: Held[SearchInputs], run_id: str
) -> tuple[dict[str, bytes], Held[dict[str, Totals]]]:
    """The files that hold only minutes, and each stratum's totals for the others."""
    _load_model()
    from rngc_jobs.model.steps import count_minutes

    flights, tables, totals = count_minutes(inputs.value.month, _together(window))
    files = publish.encode(tables, run_id)
    del tables
    return files | {"flights": publish.to_parquet(flights, "flights", run_id)}, Held(totals)


def targets(inputs: Held[SearchInputs]) -> list[str]:
    return inputs.value.targets


def search(airports: Sequence[str], inputs: Held[SearchInputs]) -> list[Found]:
    _load_model()
    from rngc_jobs.model.steps import search_airport

    return [search_airport(inputs.value, airport) for airport in airports]


def collect(found: Sequence[list[Found]]) -> list[Found]:
    """With this, the scheduler tracks one dependency for each stratum and not hundreds."""
    return [each for share in found for each in share]


def reduce(
    strata: Sequence[str],
    inputs: Held[SearchInputs],
    found: Sequence[Found],
    totals: Held[dict[str, Totals]],
) -> Reduced:
    _load_model()
    from rngc_jobs.model.steps import reduce_stratum

    return {name: reduce_stratum(inputs.value, name, found, totals.value[name]) for name in strata}


def encode(reduced: Sequence[Reduced], run: Mapping[str, Any], run_id: str) -> Computed:
    by_stratum = {stratum: tables for share in reduced for stratum, tables in share.items()}
    tables = assemble.month_tables([by_stratum[stratum] for stratum in run["strata"]], run)
    return publish.encode(tables, run_id), assemble.headline(tables)


def warm_up(method: Method, networks_first: bool) -> None:
    """Load the kernels on a worker that would otherwise wait for the first month to be built."""
    _load_model()
    from rngc_jobs.model.warm_up import warm_up

    warm_up(method, networks_first)


async def unreachable(urls: Sequence[str], seconds: float) -> str | None:
    """The first of these files that the worker cannot see, with the reason."""
    for url in urls:
        try:
            fs, path = await asyncio.to_thread(locate, url)
            await asyncio.wait_for(asyncio.to_thread(fs.info, path), seconds)
        except Exception as error:
            return f"{url} ({type(error).__name__}: {error})"
    return None


def _together(window: Sequence[MonthFlights]) -> pa.Table:
    return pa.concat_tables(each.coded for each in window)


@cache
def _load_model() -> None:
    with _importing:  # Two threads that import pandas at once may meet it half imported.
        import rngc_jobs.model.steps  # noqa: F401

        threadpool_limits(1, "blas")  # Dask supplies the parallelism.
