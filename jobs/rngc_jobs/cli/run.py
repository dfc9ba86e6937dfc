"""`rngc run`."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rngc_io.output.lacking import lacking_warning
from rngc_io.redaction import redact
from rngc_io.wording import counted
from rngc_jobs.cli import logs, options
from rngc_jobs.cli.logs import say
from rngc_jobs.results.noise import noise_warning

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
        list[str] | None,
        _option("2006-05", "Only this month or range A..B; may be repeated.", "all"),
    ] = None,
    airlines: Annotated[
        str | None, _option("all|none|top10|AA,WN", "Airlines with a network of their own.", "all")
    ] = None,
    preset: Annotated[
        str | None,
        _option("routes|paper|ngc|te|gc", "Our search, or one of the paper's.", "routes"),
    ] = None,
    source: Annotated[
        str | None, _option("arrival|departure", "The sources' delay.", "arrival")
    ] = None,
    max_lag: Annotated[int | None, _option("HOURS", "The largest lag.", 6)] = None,
    alpha: Annotated[float | None, _option("RATE", "Each target's error rate.", 0.05)] = None,
    k: Annotated[int | None, _option("N", "The paper's k: nearest neighbours.")] = None,
    m: Annotated[int | None, _option("N", "The paper's m: steps before LA-CMI.")] = None,
    window: Annotated[
        int | None, _option("MONTHS", "Months behind each network, filed under the last.", 1)
    ] = None,
    seed: Annotated[int | None, _option("N", "The seed of all random draws.", 0)] = None,
    config: options.Config = None,
    force: Annotated[bool, typer.Option("--force", help="Replace published months.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would be published, and write nothing.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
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
        k=k,
        m=m,
        window=window,
        seed=seed,
        scheduler=scheduler,
        scheduler_file=scheduler_file,
        workers=workers,
        deadline_seconds=deadline,
        performance_report=performance_report,
    )
    outcomes: list[Outcome] = []

    def tell(outcome: "Outcome") -> None:
        outcomes.append(outcome)
        (_log if as_json else show)(outcome)

    summary: dict[str, Any] = {"out": absolute(out), "dry_run": dry_run, "error": None}
    try:
        choices: dict[str, Any] = {"months": month or (), "force": force, "dry_run": dry_run}
        run(inputs, out, settings, **choices, bars=logs.shows_bar(), on_outcome=tell)
    except BaseException as error:
        summary["error"] = redact(str(error))
        raise
    finally:
        if as_json:  # A scheduler needs this most when the run has failed.
            months = [_fields(each) for each in sorted(outcomes, key=lambda o: o.month or "")]
            print(json.dumps(summary | {"months": months}, indent=2))
    if as_json:
        return
    states = [outcome.state for outcome in outcomes]
    if unchanged := states.count("unchanged"):
        nothing = "" if {"published", "planned"} & set(states) else "Nothing to do: "
        say(f"{nothing}{counted(unchanged, 'month is', 'months are')} up to date.")
    if dry_run:
        say("This was a dry run, so nothing was written.")
    else:
        say(f"The tables are in {absolute(out)}: {', '.join(SCHEMAS)}.")


def _fields(outcome: "Outcome") -> dict[str, Any]:
    found = outcome.headline
    return outcome.as_json() | {
        "warning": found and noise_warning(found.links, found.control_links)
    }


def _log(outcome: "Outcome") -> None:
    if not logs.is_text():
        fields = {"event": outcome.state} | _fields(outcome)
        log.info(
            "%s: %s.", outcome.month or outcome.files[0], outcome.state, extra={"fields": fields}
        )


def show(outcome: "Outcome") -> None:
    """Print what became of a month, and log it for programs."""
    month, survey, found = outcome.month, outcome.survey, outcome.headline
    _log(outcome)
    if outcome.state == "out of date":
        say(f"{month} is out of date, and stays as it is without --force: {outcome.reason}.")
    if outcome.state == "skipped":
        say(f"{month} is skipped: {outcome.reason}.")
    if not survey:
        return
    days = "" if survey.complete else f", incomplete with {counted(survey.days, 'day')}"
    say(f"{month} {'is' if found else 'would be'} published ({outcome.reason}){days}.")
    for line in str(survey.account).split("\n"):
        say(f"  {line}")
    if warning := lacking_warning(str(month), survey.lacking):
        say(f"  {warning}")
    if not found:
        return
    say(
        f"  Whole system: {counted(found.links, 'link')} among {counted(found.nodes, 'airport')}, "
        f"{counted(found.control_links, 'control link')} (noise)"
    )
    if warning := noise_warning(found.links, found.control_links):
        say(f"  {warning}")
    if not found.nodes:
        say("  No airport has arrivals in enough hours. More days or --window would help.")
    if found.airlines:
        say(
            f"  Airlines ({found.airlines}): {counted(found.airline_links, 'link')}, "
            f"{counted(found.airline_control_links, 'control link')}"
        )
        if warning := noise_warning(found.airline_links, found.airline_control_links):
            say(f"  {warning}")
    if found.spreaders:
        say(f"  Who spreads the most delay: {', '.join(found.spreaders)}")
    for sentence in found.withheld:
        say(f"  {sentence}")
