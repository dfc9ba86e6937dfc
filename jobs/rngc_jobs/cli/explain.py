"""`rngc explain`."""

from typing import Annotated

import typer

from rngc_jobs.cli.report import Airline, Month, Out


def explain(
    out: Out,
    airport: Annotated[str, typer.Argument(metavar="AIRPORT", help="A code, such as ORD.")],
    month: Month = None,
    airline: Airline = "all",
) -> None:
    """Show where an airport's delay comes from and where it goes."""
    from rngc_jobs.results.explain import explain_airport
    from rngc_jobs.results.published import load

    print(explain_airport(load(out).network(month, airline), airport))
