"""`rngc validate`."""

from enum import StrEnum
from typing import Annotated

import typer

from rngc_jobs.cli import options


class Suite(StrEnum):
    henon = "henon"
    series = "series"
    flights = "flights"


def validate(
    suite: Annotated[Suite | None, typer.Argument(help="Which tables.  [default: all]")] = None,
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[INPUT]...", help="Real months, for flights.")
    ] = None,
    realisations: Annotated[
        int, typer.Option(min=1, metavar="N", help="Of each system; a tenth as many months.")
    ] = 100,
    preset: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="For henon; may be repeated.")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="arrival|departure", help="For flights.")
    ] = None,
    config: options.Config = None,
    workers: options.Workers = None,
) -> None:
    """Print the accuracy tables."""
    from rngc_configs.settings import load_settings
    from rngc_jobs.validate.suites import validate

    settings = load_settings(config, source=source, workers=workers)
    for table in validate(suite, inputs or (), settings, realisations, preset or ()):
        print(table, flush=True)
