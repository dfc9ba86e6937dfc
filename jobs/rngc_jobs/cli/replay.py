"""`rngc replay`."""

from typing import Annotated

import typer

from rngc_jobs.cli.answers import Top, show
from rngc_jobs.cli.options import AsJson, Out, Period


def replay(
    out: Out,
    plan: Annotated[
        str,
        typer.Argument(
            metavar="PLAN", help="CSV with airline, flight_number, source, target, shift_minutes."
        ),
    ],
    month: Period = None,
    airline: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="An airline or a group.  [default: those in the plan]"),
    ] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="Of the plan.")] = "utf-8",
    top: Top = None,
    as_json: AsJson = False,
) -> None:
    """Fly a period again under a plan that moves flights."""
    from rngc_jobs.advice import replaying
    from rngc_jobs.advice.text import describe_replay

    answer = replaying.replay(out, plan, month=month, airline=airline, encoding=encoding)
    show(answer, describe_replay, top, as_json)
