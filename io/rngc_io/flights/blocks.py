"""A text file as blocks of whole rows, which can be parsed apart and in bounded memory."""

import codecs
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

import numpy as np

from rngc_io.errors import InputError
from rngc_io.flights import limits

BLOCK_BYTES = 2**21
NEWLINE, RETURN, QUOTE = b'\n\r"'


def blocks(stream: IO[bytes], encoding: str, check_bytes: Callable[[int], None]) -> Iterator[bytes]:
    """Valid UTF-8, with lines that end in LF or CRLF. Only the file's last line may lack its end.

    What cannot be decoded is replaced: it mostly lies in columns that we skip, and in one that we
    need it makes the row unreadable.
    """
    chunks: Iterator[bytes] = iter(partial(stream.read, BLOCK_BYTES), b"")
    if codecs.lookup(encoding).name != "utf-8":
        chunks = map(str.encode, codecs.iterdecode(chunks, encoding, "replace"))
    total, rest = 0, b""
    for chunk in chunks:
        check_bytes(total := total + len(chunk))
        if end := _end_of_rows(chunk, rest.count(QUOTE)):
            yield _tidy(b"".join([rest, memoryview(chunk)[:end]]))
            rest = b""
        rest += chunk[end:]
        if len(rest) > 2 * limits.LINE_BYTES:
            _tidy(rest)  # This refuses an endless line before it fills the memory.
    if rest:
        yield _tidy(rest)


def count(data: bytes, byte: int) -> int:
    """Several times as fast as `bytes.count`. Small pieces spare the system fresh pages."""
    pieces = np.array_split(np.frombuffer(data, np.uint8), len(data) // 2**17 + 1)
    return sum(int(np.count_nonzero(piece == byte)) for piece in pieces)


def _end_of_rows(data: bytes, quotes_before: int) -> int:
    """After the last line that ends outside quotes or, if a quote is stray, the very last."""
    end = last = data.rfind(NEWLINE) + 1 or data.rfind(RETURN, 0, -1) + 1
    quotes = quotes_before + count(data, QUOTE) - data.count(QUOTE, end)
    while quotes % 2 and end and last - end < limits.LINE_BYTES:
        start = data.rfind(data[last - 1], 0, end - 1) + 1
        quotes, end = quotes - data.count(QUOTE, start, end), start
    return last if quotes % 2 and end else end


def _tidy(block: bytes) -> bytes:
    if not block.isascii():
        block = block.decode(errors="replace").encode()
    if RETURN in block:
        codes = np.frombuffer(block, np.uint8)
        if (codes.take(np.flatnonzero(codes == RETURN) + 1, mode="clip") != NEWLINE).any():
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    start = 0
    while len(block) - start > limits.LINE_BYTES:
        if not (start := block.rfind(NEWLINE, start, start + limits.LINE_BYTES + 1) + 1):
            raise InputError(
                f"it has a line longer than the limit of {limits.LINE_BYTES:,} bytes. "
                "Is it a CSV file?"
            )
    return block
