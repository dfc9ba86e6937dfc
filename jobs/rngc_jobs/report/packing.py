"""Tables as the page holds them. `page/unpack.js` reads what this writes.

A column is the list of its distinct values, and each row's place in that list. The places are laid
out for gzip: all their lowest bytes first, then all the next ones, which are mostly zero.
"""

import base64
import gzip
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

SIGNIFICANT_DIGITS = 4  # of a figure that is not whole; the page shows no more than that
# These mostly count up by one from row to row, so the steps pack far better than the places.
COUNTING_COLUMNS = ("date", "hour")
GZIP_LEVEL = 6


def pack(facts: Mapping[str, Any], tables: Mapping[str, pd.DataFrame] | None = None) -> str:
    """A line of JSON, then the tables' bytes. Base 64 also keeps users' text out of the markup."""
    body, described = bytearray(), {}
    for name, frame in (tables or {}).items():
        columns = {}
        for column in frame:
            values, planes = _encode(frame[column], steps := column in COUNTING_COLUMNS)
            columns[column] = {"values": values, "start": len(body), "steps": steps}
            body += planes
        described[name] = {"rows": len(frame), "columns": columns}
    head = json.dumps({"facts": facts, "tables": described}, separators=(",", ":"), allow_nan=False)
    content = gzip.compress(head.encode() + b"\n" + body, GZIP_LEVEL, mtime=0)
    return base64.b64encode(content).decode()


def _encode(column: pd.Series, steps: bool) -> tuple[list[Any], bytes]:
    """The distinct values after a null, and the places in as few bytes as that list allows."""
    if column.dtype.kind == "f":
        column = _rounded(column.to_numpy(float, na_value=np.nan))
    places, distinct = pd.factorize(column, sort=True)
    values = [None, *(int(v) if type(v) is float and v % 1 == 0 else v for v in distinct.tolist())]
    places = np.diff(places + 1, prepend=0) % len(values) if steps else places + 1
    width = (len(values).bit_length() + 7) // 8
    return values, places.astype("<u4").view(np.uint8).reshape(-1, 4).T[:width].tobytes()


def _rounded(values: np.ndarray) -> np.ndarray:
    """To `SIGNIFICANT_DIGITS`, but never beyond whole numbers. What is not finite becomes null."""
    with np.errstate(all="ignore"):
        decimals = SIGNIFICANT_DIGITS - 1 - np.floor(np.log10(np.abs(values)))
        scale = 10 ** decimals.clip(0, 300)
        return np.where(np.isfinite(values), np.rint(values * scale) / scale, np.nan)
