"""`rngc run`."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rngc_jobs.cli import logs, options
from rngc_jobs.cli.logs import say

if TYPE_CHECKING:
    from rngc_jobs.pipeline.outcome import Outcome

log = logging.getLogger(__name__)


def _option(metavar: str, text: str, default: object = None) -> Any:
    return typer.Option(
        metavar=metavar, help=text if default is None else f"{text}  [default: {default}]"
    )


def run(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Files, folders, globs, a lake or s3://."),
    ],
    out: Annotated[str, _option("DIR", "Where the tables go: a folder or s3://.")],
    month: Annotated[
        list[str] | None, _option("2006-05", "Only this month; may be repeated.", "all")
    ] = None,
    airlines: Annotated[
        str | None, _option("all|none|top10|AA,WN", "Airlines with a network of their own.", "all")
    ] = None,
    preset: Annotated[str | None, _option("default|paper", "The search.", "default")] = None,
    source: Annotated[
        str | None, _option("arrival|departure", "The sources' delay.", "arrival")
    ] = None,
    max_lag: Annotated[int | None, _option("HOURS", "The largest lag.", 6)] = None,
    alpha: Annotated[float | None, _option("RATE", "Each target's error rate.", 0.05)] = None,
    window: Annotated[
        int | None, _option("MONTHS", "Months behind each network, filed under the last.", 1)
    ] = None,
    seed: Annotated[int | None, _option("N", "The seed of all random draws.", 0)] = None,
    config: options.Config = None,
    force: Annotated[bool, typer.Option("--force", help="Replace published months.")] = False,
    scheduler: options.Scheduler = None,
    scheduler_file: options.SchedulerFile = None,
    workers: options.Workers = None,
    deadline: options.Deadline = None,
    performance_report: Annotated[
        Path | None, _option("FILE", "Write Dask's performance report, in HTML.")
    ] = None,
    log_format: logs.LogFormatOption = logs.LogFormat.text,
) -> None:
    """Find the delay networks of each new or changed month."""
    from rngc_configs.settings import load_settings
    from rngc_io.output.schemas import SCHEMAS
    from rngc_io.storage import absolute
    from rngc_jobs.pipeline.run import run

    settings = load_settings(
        config,
        airlines=airlines,
        preset=preset,
        source=source,
        max_lag=max_lag,
        alpha=alpha,
        window=window,
        seed=seed,
        scheduler=scheduler,
        scheduler_file=scheduler_file,
        workers=workers,
        deadline_seconds=deadline,
        performance_report=performance_report,
    )
    bars = logs.shows_bar()
    outcomes = run(
        inputs, out, settings, months=month or (), force=force, bars=bars, on_outcome=show
    )
    states = [outcome.state for outcome in outcomes]
    if unchanged := states.count("unchanged"):
        nothing = "" if "published" in states else "Nothing to do: "
        say(f"{nothing}{unchanged} {'month is' if unchanged == 1 else 'months are'} up to date.")
    say(f"The tables are in {absolute(out)}: {', '.join(SCHEMAS)}.")


def show(outcome: "Outcome") -> None:
    """Print what became of a month, and log it for programs."""
    month, survey, found = outcome.month, outcome.survey, outcome.headline
    if not logs.is_text():
        fields = {"event": outcome.state, "month": month, "reason": outcome.reason}
        fields |= survey.run_columns() if survey else {}
        fields |= asdict(found) if found else {}
        log.info("%s: %s.", month, outcome.state, extra={"fields": fields})
    if outcome.state == "out of date":
        say(f"{month} is out of date, and stays as it is without --force: {outcome.reason}.")
    if outcome.state == "skipped":
        say(f"{month} is skipped: {outcome.reason}.")
    if not (survey and found):
        return
    days = "" if survey.complete else f", incomplete with {survey.days} days"
    say(f"{month} is published ({outcome.reason}){days}.")
    for line in str(survey.account).split("\n"):
        say(f"  {line}")
    say(
        f"  Whole system: {found.links:,} links among {found.nodes:,} airports, "
        f"{found.control_links:,} control links (noise)"
    )
    if not found.nodes:
        say("  No airport has arrivals in enough hours. More days or --window would help.")
    if found.airlines:
        say(
            f"  Airlines ({found.airlines}): {found.airline_links:,} links, "
            f"{found.airline_control_links:,} control links"
        )
    if found.spreaders:
        say(f"  Top spreaders: {', '.join(found.spreaders)}")
