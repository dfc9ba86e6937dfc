"""Options that several commands share. None stands for an option that was not given."""

from pathlib import Path
from typing import Annotated

import typer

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
