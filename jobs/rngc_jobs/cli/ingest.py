"""`rngc ingest`."""

from typing import TYPE_CHECKING, Annotated

import typer

from rngc_io.output.lacking import lacking_warning
from rngc_io.wording import counted
from rngc_jobs.cli import logs, options
from rngc_jobs.cli.logs import say

if TYPE_CHECKING:
    from rngc_io.lake.intake import Ingested


def ingest(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Files, folders, globs or s3://.")
    ],
    lake: Annotated[str, typer.Option(metavar="DIR", help="The lake: a folder or s3://.")],
    config: options.Config = None,
    force: Annotated[
        bool, typer.Option("--force", help="Take in files again, so that their flights win.")
    ] = False,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="They are the whole truth for their dates and airlines."),
    ] = False,
    scheduler: options.Scheduler = None,
    scheduler_file: options.SchedulerFile = None,
    workers: options.Workers = None,
    deadline: options.Deadline = None,
    log_format: logs.LogFormatOption = logs.LogFormat.text,
) -> None:
    """Add flight files to a lake, each flight once."""
    from rngc_configs.settings import load_settings
    from rngc_jobs.pipeline.ingest import ingest

    settings = load_settings(
        config,
        scheduler=scheduler,
        scheduler_file=scheduler_file,
        workers=workers,
        deadline_seconds=deadline,
    )
    months = ingest(
        inputs, lake, settings, force=force, replace=replace, bars=logs.shows_bar(), on_month=_show
    )
    if unchanged := sum(month.state == "unchanged" for month in months):
        months_are = counted(unchanged, "month is", "months are")
        say(f"{months_are} unchanged: the lake has taken in those files before.")


def _show(ingested: "Ingested") -> None:
    told = ingested.account or "its flights belong to other months."
    for line in f"{ingested.month} {ingested.state}: {told}".split("\n"):
        say(line)
    if warning := lacking_warning(ingested.month, ingested.lacking):
        say(f"  {warning}")
