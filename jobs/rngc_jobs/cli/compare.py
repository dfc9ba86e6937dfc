"""`rngc compare`."""

from typing import Annotated

import typer

from rngc_jobs.cli.answers import Top, show
from rngc_jobs.cli.options import Airline, AsJson, Out


def compare(
    out: Out,
    before: Annotated[
        str, typer.Argument(metavar="BEFORE", help="A period, such as 2006-04 or 2006-Q1.")
    ],
    after: Annotated[str, typer.Argument(metavar="AFTER", help="The period to set beside it.")],
    airline: Airline = "all",
    airport: Annotated[
        str | None, typer.Option(metavar="CODE", help="Test one airport's arrivals by themselves.")
    ] = None,
    top: Top = None,
    as_json: AsJson = False,
) -> None:
    """Show what changed between two periods, and whether it is real."""
    from rngc_jobs.results import compare as question
    from rngc_jobs.results.text.compare import describe

    answer = question.compare(out, before, after, airline=airline, airport=airport)
    show(answer, describe, top, as_json)
