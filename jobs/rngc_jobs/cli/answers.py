"""What the commands that answer a question share: their options, and printing."""

import json
from collections.abc import Callable
from typing import Annotated, Any

import typer

ROWS = 10
Top = Annotated[
    int | None,
    typer.Option(
        metavar="N", min=1, help=f"The rows of each list.  [default: {ROWS}; in JSON, all]"
    ),
]


def show(
    answer: dict[str, Any],
    describe: Callable[..., str],
    top: int | None,
    as_json: bool,
    default_top: int | None = ROWS,
) -> None:
    """Print an answer with the first `top` rows of each list."""
    import pandas as pd

    from rngc_jobs.results.published import records

    if not as_json:
        print(describe(answer, top or default_top))
        return
    lists = {name: records(v[:top]) for name, v in answer.items() if isinstance(v, pd.DataFrame)}
    print(json.dumps(answer | lists, allow_nan=False, check_circular=False))
