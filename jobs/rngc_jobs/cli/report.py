"""`rngc report`."""

from typing import Annotated

import typer

Out = Annotated[str, typer.Argument(metavar="DIR", help="The output of `rngc run`.")]
Month = Annotated[str | None, typer.Option(metavar="YYYY-MM", help="[default: the latest]")]
Airline = Annotated[str, typer.Option(metavar="CODE", help="One airline's own network.")]


def report(
    out: Out,
    month: Month = None,
    to: Annotated[
        str | None, typer.Option(metavar="FILE", help="[default: DIR/report.html]")
    ] = None,
) -> None:
    """Write one HTML page that works offline."""
    from rngc_jobs.report.build import write_report

    print(write_report(out, to, month))
