"""`rngc buffers`."""

from typing import Annotated

import typer

from rngc_jobs.cli.answers import Top, show
from rngc_jobs.cli.options import Airline, AsJson, Out, Period


def buffers(
    out: Out,
    month: Period = None,
    airline: Airline = "all",
    airport: Annotated[
        str | None, typer.Option(metavar="CODE", help="Rank the hours of one airport.")
    ] = None,
    min_turns: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Leave out hours with fewer turns.  [default: 20]"),
    ] = None,
    top: Top = None,
    as_json: AsJson = False,
) -> None:
    """Show where ten more minutes of turn time save the most."""
    from rngc_jobs.results import buffers as question
    from rngc_jobs.results.text.buffers import describe

    fewest = min_turns or question.FEWEST_TURNS
    answer = question.buffers(out, month=month, airline=airline, airport=airport, min_turns=fewest)
    show(answer, describe, top, as_json)
