"""`rngc flights`."""

from typing import Annotated

import typer

from rngc_jobs.cli.answers import Top, show
from rngc_jobs.cli.options import Airline, AsJson, Out, Period


def flights(
    out: Out,
    month: Period = None,
    airline: Airline = "all",
    airport: Annotated[
        str | None, typer.Option(metavar="CODE", help="Only flights from and to this airport.")
    ] = None,
    top: Top = None,
    as_json: AsJson = False,
) -> None:
    """Rank the scheduled flights that start the worst chains of delay."""
    from rngc_jobs.results import starters
    from rngc_jobs.results.text.starters import describe

    answer = starters.flights(out, month=month, airline=airline, airport=airport)
    show(answer, describe, top, as_json)
