"""`rngc explain`."""

from typing import Annotated

import typer

from rngc_jobs.cli.answers import ROWS, Top, show
from rngc_jobs.cli.options import Airline, AsJson, Month, Out


def explain(
    out: Out,
    airport: Annotated[str, typer.Argument(metavar="AIRPORT", help="A code, such as ORD.")],
    month: Month = None,
    airline: Airline = "all",
    day: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Tell one day, in local time.")
    ] = None,
    top: Top = None,
    as_json: AsJson = False,
) -> None:
    """Show where an airport's delay comes from and where it goes."""
    from rngc_jobs.results import explain as question
    from rngc_jobs.results.days import parse_day
    from rngc_jobs.results.scope import Scope
    from rngc_jobs.results.text.explain import describe

    latest = Scope.of(out)
    if day is not None:
        day = parse_day(day)
        month = month or question.month_holding(day, latest)
    answer = question.explain(Scope.of(out, month, airline), airport, day)
    # Without minutes there is nothing to rank by, so every link is shown.
    show(answer, describe, top, as_json, ROWS if answer["has_minutes"] else None)
