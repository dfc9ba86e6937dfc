"""The main job for a notebook: a DataFrame in and DataFrames out, with no cluster and no files."""

import html
import logging
import time
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd
import pyarrow as pa

from rngc_configs.settings import Settings
from rngc_io.flights.discover import InputFile
from rngc_io.flights.month import MonthFlights
from rngc_io.flights.reader import read_in_memory
from rngc_io.output.publish import new_run_id, with_column
from rngc_io.output.schemas import ALL, SCHEMAS, conform
from rngc_io.output.withheld import withheld
from rngc_jobs.model.steps import compute_month
from rngc_jobs.pipeline import assemble, plan, tasks
from rngc_jobs.pipeline.choosing import InputMonths
from rngc_jobs.pipeline.survey import combined, survey_month
from rngc_jobs.results.days import PARTS
from rngc_jobs.results.noise import noise_warning
from rngc_jobs.results.published import records
from rngc_jobs.results.text.layout import paragraphs

SHOWN_ROUTES = 10

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False, eq=False)
class Tables:
    """The tables that `run` would publish, each with a `month` column. See docs/tables.md."""

    edges: pd.DataFrame
    airports: pd.DataFrame
    metrics: pd.DataFrame
    delays: pd.DataFrame
    routes: pd.DataFrame
    days: pd.DataFrame
    route_days: pd.DataFrame
    turns: pd.DataFrame
    flights: pd.DataFrame
    spread: pd.DataFrame
    runs: pd.DataFrame

    def __repr__(self) -> str:
        return "\n\n".join(
            paragraphs(part) if isinstance(part, str) else part.to_string(index=False)
            for part in self._summary()
        )

    def _repr_html_(self) -> str:
        return "".join(
            f"<p>{html.escape(part)}</p>" if isinstance(part, str) else part.to_html(index=False)
            for part in self._summary()
        )

    def _summary(self) -> list[str | pd.DataFrame]:
        systems = self.metrics[self.metrics["stratum"] == ALL]
        months = systems.merge(self.runs, on="month")
        months["rows_dropped"] = months["rows_read"] - months["rows_used"]
        shown = ["month", "days", "flights", "rows_dropped", "nodes", "links", "control_links"]
        noise = map(noise_warning, months["links"], months["control_links"])
        latest = months["month"].max()
        routes = self.routes[(self.routes["stratum"] == ALL) & (self.routes["month"] == latest)]
        routes = routes.nlargest(SHOWN_ROUTES, "delay_minutes")
        whole_minutes = routes[["delay_minutes", *PARTS]].dropna(axis=1).round().astype(int)
        return [
            "The whole system:",
            months[shown],
            *(f"{m}: {text}" for m, text in zip(months["month"], noise, strict=True) if text),
            *(f"{row['month']}: {text}" for row in records(systems) for text in withheld(row)),
            f"The routes with the most lateness in {latest}:",
            routes[["source", "target", "flights", "linked"]].join(whole_minutes),
            f"Tables: {', '.join(field.name for field in fields(self))}.",
        ]


def analyse(flights: Any, settings: Settings | None = None) -> Tables:
    """The tables of a pandas or Polars DataFrame or an Arrow table of flights, in any known layout.

    Raises InputError where `run` would. The settings that choose a cluster have no effect.
    """
    if not isinstance(flights, pd.DataFrame) and not hasattr(flights, "__arrow_c_stream__"):
        raise TypeError(
            f"analyse takes a DataFrame or an Arrow table, and not a {type(flights).__name__}. "
            "For files, call rngc_jobs.pipeline.run.run."
        )
    settings = settings or Settings()
    read = read_in_memory(flights, settings.input)
    held = InputMonths.of({InputFile("the table", 0, ""): tasks.contents("", read)})
    windows, _ = held.require(settings)
    for month, rows in sorted(held.strays.items()):
        log.warning("%s is left out: it has only %d stray rows.", month, rows)
    months = {m: tasks.merge(m, [read], settings.input) for m in read if m not in held.strays}
    computed = [
        _month(month, {each: months[each] for each in window}, settings)
        for month, window in windows.items()
    ]
    return Tables(**{t: pa.concat_tables(m[t] for m in computed).to_pandas() for t in SCHEMAS})


def _month(month: str, window: dict[str, MonthFlights], settings: Settings) -> assemble.Tables:
    start, run_id = time.perf_counter(), new_run_id()
    survey = combined([survey_month(*each) for each in window.items()])
    strata = plan.choose_strata(survey, settings.airlines, settings.groups)
    flights = pa.concat_tables(each.coded for each in window.values())
    results = compute_month(flights, month, strata, settings.method, settings.input)
    run = assemble.run_row(survey, settings, strata) | {"seconds": time.perf_counter() - start}

    def labelled(name: str, rows: pa.Table) -> pa.Table:
        rows = conform(with_column(rows, "run_id", pa.repeat(run_id, len(rows))), name)
        return rows.append_column("month", pa.repeat(month, len(rows)))

    return {n: labelled(n, rows) for n, rows in assemble.month_tables([results], run).items()}
