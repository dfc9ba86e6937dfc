"""`rngc explain`."""

from typing import Annotated

import typer

from rngc_jobs.cli.answers import Top, show
from rngc_jobs.cli.options import Airline, AsJson, Out, Period


def explain(
    out: Out,
    airport: Annotated[
        str | None, typer.Argument(metavar="[AIRPORT]", help="A code, such as ORD.  [default: all]")
    ] = None,
    month: Period = None,
    airline: Airline = "all",
    day: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Tell one day, in local time.")
    ] = None,
    top: Top = None,
    as_json: AsJson = False,
) -> None:
    """Show where delay comes from and where it goes: at one airport, or at all."""
    from rngc_jobs.results import explain as question
    from rngc_jobs.results.text.explain import describe

    answer = question.explain(out, airport, month=month, airline=airline, day=day)
    show(answer, describe, top, as_json)
