"""`rngc compare`."""

from typing import Annotated

import typer

from rngc_jobs.cli.answers import Top, show
from rngc_jobs.cli.options import Airline, AsJson, Out


def compare(
    out: Out,
    before: Annotated[str, typer.Argument(metavar="BEFORE", help="A month, such as 2006-04.")],
    after: Annotated[str, typer.Argument(metavar="AFTER", help="The month to set beside it.")],
    airline: Airline = "all",
    top: Top = None,
    as_json: AsJson = False,
) -> None:
    """Show what changed between two months, and whether it is real."""
    from rngc_jobs.results import compare as question
    from rngc_jobs.results.scope import Scope
    from rngc_jobs.results.text.compare import describe

    first = Scope.of(out, before, airline)
    show(question.compare(first, Scope.of(out, after, airline)), describe, top, as_json)
