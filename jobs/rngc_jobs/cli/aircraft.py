"""`rngc aircraft`."""

from typing import Annotated

import typer

from rngc_jobs.cli.answers import show
from rngc_jobs.cli.options import AsJson, Out


def aircraft(
    out: Out,
    tail: Annotated[
        str, typer.Argument(metavar="TAIL", help="A tail number, or a flight such as WN1234.")
    ],
    day: Annotated[str, typer.Option(metavar="YYYY-MM-DD", help="The local date of departure.")],
    as_json: AsJson = False,
) -> None:
    """Follow one aircraft through a day, leg by leg."""
    from rngc_jobs.results import aircraft as question
    from rngc_jobs.results.text.aircraft import describe

    show(question.aircraft(out, tail, day=day), describe, None, as_json)
