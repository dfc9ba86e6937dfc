"""What the commands that answer a question share: their options, and printing."""

import json
from collections.abc import Callable
from typing import Annotated, Any

import typer

ROWS = 10
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON for programs.")]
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
    rows: int | None = ROWS,
) -> None:
    if not as_json:
        print(describe(answer, top or rows))
        return
    lists = {name: each[:top] for name, each in answer.items() if isinstance(each, list)}
    print(json.dumps(answer | lists | {"warnings": answer["warnings"]}, allow_nan=False))
