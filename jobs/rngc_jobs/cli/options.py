"""Options that several commands share. None stands for an option that was not given."""

from pathlib import Path
from typing import Annotated

import typer

Out = Annotated[str, typer.Argument(metavar="DIR", help="The output of `rngc run`.")]
Month = Annotated[str | None, typer.Option(metavar="YYYY-MM", help="[default: the latest]")]
Period = Annotated[
    str | None,
    typer.Option(
        "--month",
        metavar="PERIOD",
        help="2008-03, 2008-01..2008-03, 2008-Q1 or 2008.  [default: the latest month]",
    ),
]
Airline = Annotated[
    str, typer.Option(metavar="CODE", help="One airline, a group, or a brand such as brand:UA.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="Settings in TOML.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Join a Dask scheduler: tcp://HOST:PORT.")
]
SchedulerFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Join the Dask scheduler that wrote this file.")
]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Start N local workers.  [default: one per core]")
]
Deadline = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS", help="Wait this long for a scheduler or workers.  [default: 30]"
    ),
]
