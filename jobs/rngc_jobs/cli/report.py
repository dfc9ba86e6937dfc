"""`rngc report`."""

from typing import Annotated

import typer

from rngc_jobs.cli.options import Out, Period


def report(
    out: Out,
    month: Period = None,
    to: Annotated[
        str | None, typer.Option(metavar="FILE", help="[default: DIR/report.html]")
    ] = None,
) -> None:
    """Write one HTML page that works offline."""
    from rngc_jobs.report.build import write_report

    print(write_report(out, to, month))
