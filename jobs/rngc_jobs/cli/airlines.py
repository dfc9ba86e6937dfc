"""`rngc airlines`."""

from typing import Annotated

import typer

from rngc_jobs.cli.answers import show
from rngc_jobs.cli.options import Airline, AsJson, Out, Period


def airlines(
    out: Out,
    month: Period = None,
    airport: Annotated[
        str | None, typer.Option(metavar="CODE", help="Rank the airlines at one airport.")
    ] = None,
    airline: Airline = "all",
    top: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The rows to show.  [default: all]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Rank the airlines by on-time share, with the figures behind it."""
    from rngc_jobs.results import scorecard
    from rngc_jobs.results.text.scorecard import describe

    answer = scorecard.airlines(out, month=month, airport=airport, airline=airline)
    show(answer, describe, top, as_json, default_top=None)
