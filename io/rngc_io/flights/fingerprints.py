"""Digests of flights. Outputs and lakes store them, so their values must never change."""

import hashlib
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pyarrow as pa

from rngc_io.arrays import to_numpy, whole
from rngc_io.flights.schema import CHUNK_ROWS, OPTIONAL, as_integers


def fingerprint(table: pa.Table) -> str:
    """Equal for the same flights, in whatever order, and in FLIGHTS or (quicker) in CODED."""
    rows = row_digests(table)
    return _digest(f"{len(rows)} {rows.sum()} {_stir(rows).sum()}", 16).hex()


def fingerprint_parts(table: pa.Table) -> tuple[str, str]:
    """Of the columns that every release has read, and of the optional ones, or "" if they are
    empty. The first is the whole fingerprint that releases before 0.3 stored."""
    first = fingerprint(table.drop_columns(OPTIONAL.names))
    if all(table[name].null_count == len(table) for name in OPTIONAL.names):
        return first, ""
    return first, fingerprint(table.select(["scheduled_departure", "origin", *OPTIONAL.names]))


def row_digests(table: pa.Table) -> np.ndarray:
    """A 64-bit digest of each row of a table of text, times and integers. An optional column
    counts only if it holds something, so flights keep the digests that they had without it."""
    empty = [n for n in table.column_names if table[n].null_count == len(table)]
    table = table.drop_columns([name for name in empty if name in OPTIONAL.names])
    rows = np.zeros(len(table), np.uint64)
    for words in map(_as_words, table.columns):
        for start in range(0, len(rows), CHUNK_ROWS):
            chunk = rows[start : start + CHUNK_ROWS]
            chunk += words(start)
            _stir(chunk)
    return rows


def _as_words(column: pa.ChunkedArray) -> Callable[[int], np.ndarray]:
    """A function that gives a 64-bit word for each cell of the chunk that starts at a row."""
    if column.type != pa.string() and not pa.types.is_dictionary(column.type):
        return lambda start: as_integers(column.slice(start, CHUNK_ROWS)).view(np.uint64)
    coded = whole(column.dictionary_encode())
    texts = [*coded.dictionary.to_pylist(), None]
    digests = np.frombuffer(b"".join(map(_text_digest, texts)), "<u8")
    return lambda start: digests.take(to_numpy(coded.indices.slice(start, CHUNK_ROWS), null=-1))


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
