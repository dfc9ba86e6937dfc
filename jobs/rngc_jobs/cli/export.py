"""`rngc export`."""

import logging
from typing import Annotated

import typer

from rngc_jobs.cli.options import Airline, Out, Period


def export(
    out: Out,
    to: Annotated[str, typer.Option(metavar="FILE", help="Ends in .graphml, .geojson or .csv.")],
    month: Period = None,
    airline: Airline = "all",
    airports: Annotated[
        bool, typer.Option("--airports", help="In CSV, list the airports and not the links.")
    ] = False,
) -> None:
    """Write a network for Gephi, QGIS or a spreadsheet."""
    from rngc_jobs.results.export import encode, warnings
    from rngc_jobs.results.published import save
    from rngc_jobs.results.scope import Scope

    scope = Scope.of(out, month, airline)
    print(save(to, encode(scope, to, airports)))
    for warning in warnings(scope):
        logging.getLogger(__name__).warning("%s", warning)
