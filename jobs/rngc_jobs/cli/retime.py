"""`rngc retime`."""

import logging
from typing import Annotated

import typer

from rngc_io.errors import InputError
from rngc_jobs.cli.answers import Top, show
from rngc_jobs.cli.options import Airline, AsJson, Out


def retime(
    out: Out,
    airline: Airline,
    to: Annotated[str | None, typer.Option(metavar="FILE", help="Write the plan as CSV.")] = None,
    month: Annotated[
        str | None,
        typer.Option(metavar="PERIOD", help="Fit on it.  [default: the latest three months]"),
    ] = None,
    budget: Annotated[
        float, typer.Option(metavar="MINUTES", help="Ground time to add, for each turn.")
    ] = 0,
    max_shift: Annotated[
        int, typer.Option(metavar="MINUTES", help="The most that a flight may move.")
    ] = 10,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="AIRPORT,...", help="Move no flight from or to these airports."),
    ] = None,
    top: Top = None,
    as_json: AsJson = False,
) -> None:
    """Plan which flights to move, so that less delay is passed on."""
    from rngc_jobs.advice import planning
    from rngc_jobs.advice.text import describe_retime
    from rngc_jobs.results.formats import to_csv
    from rngc_jobs.results.published import save

    if to and to.lower().endswith((".xlsx", ".xls", ".ods")):
        raise InputError(f"A plan is written as CSV, which spreadsheets open. End {to} in .csv.")
    answer = planning.retime(
        out, airline=airline, month=month, budget=budget, max_shift=max_shift, keep=keep or ()
    )
    answer["file"] = save(to, to_csv(answer["plan"])) if to and not answer["no_plan"] else None
    show(answer, describe_retime, top, as_json)
    if to and not answer["file"]:
        logging.getLogger(__name__).warning("Nothing was written to %s.", to)
