"""Tables as the page holds them. `page/unpack.js` reads what this writes.

A column holds each row's place among its `size` possible values, of which the first is null. Its
numbers count up from the `least`, in steps of `step / scale`, and any other column lists its
`values`. The places are laid out for gzip: all their lowest bytes first, then all the next ones,
which are mostly zero.
"""

import base64
import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

# The most decimals that the page may show of a column. Any other has four, or none if its name ends
# in `minutes`. Lateness and its parts have more, since the page divides them.
DECIMALS = {
    **dict.fromkeys(["delay_minutes", "carried_minutes", "ground_minutes", "air_minutes"], 2),
    **dict.fromkeys(["late", "low", "high", "legs"], 1),
    "expected_per_minute": 3,
}
# These mostly count up by one from row to row, so the steps pack far better than the places.
COUNTING_COLUMNS = ("date", "hour")
MOST_VALUES = 2**32 - 1  # A place has at most four bytes.

Column = tuple[dict[str, Any], np.ndarray]  # what the places mean, and the places


def pack(facts: Mapping[str, Any], tables: Mapping[str, pd.DataFrame] | None = None) -> str:
    """A line of JSON, then the tables' bytes. Base 64 also keeps users' text out of the markup."""
    body, described = bytearray(), {}
    for table, frame in (tables or {}).items():
        columns = {}
        for name, column in frame.items():
            meaning, places = _encode(column)
            size, steps = int(places.max(initial=0)) + 1, name in COUNTING_COLUMNS
            columns[name] = meaning | {"size": size, "start": len(body), "steps": steps}
            body += _planes(np.diff(places, prepend=0) % size if steps else places, size)
        described[table] = {"rows": len(frame), "columns": columns}
    head = json.dumps({"facts": facts, "tables": described}, separators=(",", ":"), allow_nan=False)
    # Small blocks give each column codes of its own, and save 4%. A higher level takes too long.
    gzip = zlib.compressobj(level=5, wbits=31, memLevel=5, strategy=zlib.Z_FILTERED)
    return base64.b64encode(gzip.compress(head.encode() + b"\n" + body) + gzip.flush()).decode()


def _encode(column: pd.Series) -> Column:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return {"values": column.cat.categories.tolist()}, column.cat.codes.to_numpy(np.int64) + 1
    if column.dtype.kind not in "if":
        return _listed(column)
    numbers = column.to_numpy(float, na_value=np.nan)
    is_known = np.isfinite(numbers)
    scale = 4 * 10 ** DECIMALS.get(column.name, 0 if column.name.endswith("minutes") else 4)
    known = _rounded_to_odd(numbers[is_known] * scale)
    least = int(known.min()) if len(known) else 0
    step = int(np.gcd.reduce(known - least)) or 1
    places = np.zeros(len(numbers), np.int64)
    places[is_known] = (known - least) // step + 1
    if places.max(initial=0) >= MOST_VALUES:
        return _listed(np.where(is_known, numbers, np.nan))
    return {"least": least, "step": step, "scale": scale}, places


def _rounded_to_odd(quarters: np.ndarray) -> np.ndarray:
    """Whole quarters of the last digit shown, and an odd number of them unless the value is exact.
    So rounding them again gives what rounding the value would, and none becomes 0 that is not."""
    halves = quarters.round(6) / 2  # The rest is the error of adding floats.
    return (np.floor(halves) + np.ceil(halves)).astype(np.int64)


def _listed(column: pd.Series | np.ndarray) -> Column:
    places, distinct = pd.factorize(column, sort=True)
    values = distinct.strftime("%Y-%m-%d") if distinct.dtype.kind == "M" else distinct
    return {"values": values.tolist()}, places + 1


def _planes(places: np.ndarray, size: int) -> bytes:
    """The places in as few bytes as `size` allows."""
    width = (size.bit_length() + 7) // 8
    return places.astype("<u4").view(np.uint8).reshape(-1, 4).T[:width].tobytes()
