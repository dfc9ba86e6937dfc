"""`rngc infer`."""

import logging
from enum import StrEnum
from typing import Annotated

import typer

from rngc_io.wording import counted

log = logging.getLogger(__name__)


class EmptyRows(StrEnum):
    gap = "gap"
    skip = "skip"


def infer(
    file: Annotated[str, typer.Argument(help="CSV or Parquet: a column for each series.")],
    to: Annotated[
        str | None, typer.Option(metavar="FILE", help="Ends in .csv, .parquet or .graphml.")
    ] = None,
    time: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN|none", help="The time column, or none to keep the rows in order."
        ),
    ] = None,
    run_id: Annotated[
        str | None,
        typer.Option("--id", metavar="COLUMN", help="Names each row's run, in a panel of several."),
    ] = None,
    header: Annotated[
        bool | None, typer.Option("--header/--no-header", help="Whether the first row holds names.")
    ] = None,
    missing: Annotated[
        list[str] | None,
        typer.Option(metavar="VALUE", help="Marks a gap, as -999 may. Repeatable."),
    ] = None,
    preset: Annotated[str, typer.Option(metavar="default|surface|paper|ngc|te|gc")] = "default",
    max_lag: Annotated[int, typer.Option(metavar="STEPS", help="The largest lag.")] = 6,
    alpha: Annotated[float, typer.Option(metavar="RATE", help="Each target's error rate.")] = 0.05,
    period: Annotated[
        int | None, typer.Option(metavar="STEPS", help="A rhythm that the series share.")
    ] = None,
    k: Annotated[
        int | None, typer.Option("--k", metavar="N", help="Neighbours, in the paper's search.")
    ] = None,
    m: Annotated[
        int | None, typer.Option("--m", metavar="N", help="Exact steps, in the paper's search.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    empty_rows: Annotated[
        EmptyRows | None, typer.Option(help="What they are, where there is no time column.")
    ] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="Of a CSV file.")] = "utf-8",
) -> None:
    """Find the network of any table of time series. Links go to stdout as CSV, or to a file."""
    from rngc_io.series.reader import read_series
    from rngc_jobs.results.published import save
    from rngc_jobs.results.series import encoder, network_of

    encode = encoder(to or ".csv")
    runs = read_series(
        file,
        time,
        empty_rows.value if empty_rows else None,
        encoding,
        header,
        missing or (),
        run_id,
    )
    network = network_of(
        runs, preset=preset, max_lag=max_lag, alpha=alpha, period=period, seed=seed, k=k, m=m
    )
    for note in network.notes():
        log.warning("%s", note)
    links, steps = counted(len(network.edges), "link"), sum(map(len, runs))
    panel = f" in {counted(len(runs), 'run')}" if run_id else ""
    log.info("%s among %d series of %d steps%s.", links, len(network.nodes), steps, panel)
    if to:
        print(save(to, encode(network)))
    else:
        print(encode(network).decode("utf-8-sig").replace("\r\n", "\n"), end="")
