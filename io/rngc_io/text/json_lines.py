"""JSON lines, read into the same columns of text as CSV is.

Arrow's own JSON reader drops the offset of a timestamp, and refuses a field that is a number in
one line and text in another.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from rngc_io.errors import InputError
from rngc_io.text import limits
from rngc_io.text.cells import Cells, Table, distinct, join_cells

_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def is_json_lines(lines: Sequence[str]) -> bool:
    """Whether a file that starts with `lines` is JSON lines. Any other JSON is refused."""
    start = "\n".join(lines).lstrip("\ufeff \r\n")
    if re.match(r'\[\s*\{|\{\s*\n\s*"', start):
        raise InputError("it is JSON, but not JSON lines. Write one object on each line.")
    return bool(re.match(r'\{\s*"', start))


def read_json_lines(blocks: Iterable[bytes], is_wanted: Callable[[str], bool]) -> Table:
    """The fields that `is_wanted` accepts. A nested one has a name such as `arrival.actual`."""
    wanted: dict[str, bool] = {}
    parts: list[tuple[int, dict[str, Cells]]] = []
    lines, next_line, rows, broken, example = [], 1, 0, 0, ""
    for block in blocks:
        records = {}
        for line, text in enumerate(block.decode().removesuffix("\n").split("\n"), next_line):
            if (record := _record(text)) is not None:
                records[line] = record
            elif text.strip():
                broken += 1
                example = example or f"line {line} is no JSON object: {text[:60]!r}"
        if record is None and text.strip() and not block.endswith(b"\n"):
            raise InputError(f"it is cut off: its last line, {line}, is no JSON object.")
        next_line, rows = line + 1, rows + len(records)
        limits.check_rows(rows)
        limits.check_stray_lines(line - rows, example or "they are empty")
        names = dict.fromkeys(name for record in records.values() for name in record)
        wanted |= {name: is_wanted(name) for name in names if name not in wanted}
        cells = {name: _cells(records.values(), name) for name in names if wanted[name]}
        parts.append((len(records), cells))
        lines.append(np.array(list(records), np.int32))
    if not rows:
        raise InputError(f"none of its lines can be read: {example}.")
    columns = {
        place: join_cells([cells.get(name) or _nulls(count) for count, cells in parts])
        for place, name in enumerate(wanted)
        if wanted[name]
    }
    return Table(list(wanted), columns, np.concatenate(lines), broken, example)


def _record(text: str) -> dict[str, Any] | None:
    try:
        record = _DECODER.decode(text.lstrip("\ufeff"))
        if not isinstance(record, dict):
            return None
        return dict(_flattened(record)) if text.count("{") > 1 else record
    except (ValueError, RecursionError):
        return None


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _cells(records: Iterable[dict[str, Any]], name: str) -> Cells:
    values = (record.get(name) for record in records)
    return distinct(pa.array([None if v is None else str(v) for v in values], pa.string()))


def _nulls(count: int) -> Cells:
    return Cells(pa.nulls(1, pa.string()), np.zeros(count, np.int32))
