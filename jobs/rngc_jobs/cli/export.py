"""`rngc export`."""

from typing import Annotated

import typer

from rngc_jobs.cli.report import Airline, Month, Out


def export(
    out: Out,
    to: Annotated[str, typer.Option(metavar="FILE", help="Ends in .graphml, .geojson or .csv.")],
    month: Month = None,
    airline: Airline = "all",
    airports: Annotated[
        bool, typer.Option("--airports", help="In CSV, list the airports and not the links.")
    ] = False,
) -> None:
    """Write a network for Gephi, QGIS or a spreadsheet."""
    from rngc_jobs.results.export import encode
    from rngc_jobs.results.published import load, save

    print(save(to, encode(load(out).network(month, airline), to, airports)))
