"""`rngc fetch`."""

from enum import StrEnum
from typing import Annotated

import typer

from rngc_jobs.cli import logs
from rngc_jobs.cli.logs import say


class Agency(StrEnum):
    bts = "bts"


class Table(StrEnum):
    reporting = "reporting"
    marketing = "marketing"


def fetch(
    agency: Annotated[Agency, typer.Argument(metavar="bts", help="Who publishes the flights.")],
    months: Annotated[
        list[str],
        typer.Argument(metavar="MONTHS...", help="2025-01, 2025-01..2025-06, or latest."),
    ],
    to: Annotated[str, typer.Option(metavar="DIR", help="A folder or s3://.")],
    table: Annotated[
        Table, typer.Option(help="The marketing table has more regional airlines, from 2018.")
    ] = Table.reporting,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="A mirror of the agency's folder of archives.")
    ] = None,
    log_format: logs.LogFormatOption = logs.LogFormat.text,
) -> None:
    """Download monthly archives of US flights."""
    from rngc_io import bts
    from rngc_jobs.pipeline.progress import progress

    with progress(logs.shows_bar()) as shown:

        def on_bytes(month: str, done: int, total: int) -> None:
            shown.update(month, done // 1000, total // 1000, "kB")

        server = bts.Server(base_url or bts.BASE_URL, table.value, on_bytes)
        fetched = None
        for fetched in bts.fetch(months, to, server):
            shown.finish(fetched.month)
            state = "downloaded" if fetched.downloaded else "already there"
            say(f"{fetched.month} {state}: {fetched.url}")
    if not fetched:
        say("Nothing new is published yet.")
