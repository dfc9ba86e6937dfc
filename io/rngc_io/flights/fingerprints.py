"""Digests of flights. Outputs and lakes store them, so their values must never change."""

import hashlib
from functools import lru_cache

import numpy as np
import pyarrow as pa

NULL = -(2**63)  # stands for a missing time


def fingerprint(table: pa.Table) -> str:
    """Equal for the same flights, in whatever order, and in FLIGHTS or (quicker) in CODED."""
    rows = row_digests(table)
    return _digest(f"{len(rows)} {rows.sum()} {_stir(rows).sum()}", 16).hex()


def row_digests(table: pa.Table) -> np.ndarray:
    """A 64-bit digest of each row of a table of text, times and integers."""
    rows = np.zeros(len(table), np.uint64)
    for column in table.columns:
        if column.type == pa.string() or pa.types.is_dictionary(column.type):
            coded = column.dictionary_encode().combine_chunks()
            texts = [*coded.dictionary.to_pylist(), None]
            digests = np.frombuffer(b"".join(map(_text_digest, texts)), "<u8")
            rows += digests.take(coded.indices.fill_null(-1).to_numpy())
        else:
            rows += as_integers(column).view(np.uint64)
        _stir(rows)
    return rows


def as_integers(column: pa.ChunkedArray) -> np.ndarray:
    """Dates as days and times as microseconds since 1970, with NULL where there is none."""
    if column.type == pa.date32():
        column = column.cast(pa.int32())
    return column.cast(pa.int64()).fill_null(NULL).to_numpy()


@lru_cache(maxsize=2**16)  # The files of a month share their tails and numbers.
def _text_digest(text: str | None) -> bytes:
    return _digest(repr(text), 8)


def _digest(text: str, size: int) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=size).digest()


def _stir(rows: np.ndarray) -> np.ndarray:
    """Spread each bit over its word, in place, so that changes to two rows do not cancel."""
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # from SplitMix64
        rows ^= rows >> np.uint64(31)
        rows *= np.uint64(multiplier)
    return rows
