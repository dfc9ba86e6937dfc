"""A text file as blocks of whole rows, which can be parsed apart and in bounded memory."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from rngc_io.errors import InputError
from rngc_io.text import limits
from rngc_io.text.containers import Member

BLOCK_BYTES = 2**21  # A block stays in the processor's cache while it is parsed.
FIRST_LINES = 2 * limits.HEADER_LINES  # Wherever the header is, some rows follow it.
NEWLINE, RETURN, QUOTE = b'\n\r"'
# A byte that the encoding does not know is kept as an escape such as \xe4, and fails no file.
# Most such bytes lie in columns that are not read.
UNDECODED = re.compile(r"\\x([89a-f][0-9a-f])", re.IGNORECASE)


@dataclass(frozen=True)
class Text:
    """A text file whose first lines have been looked at. It can be read on once."""

    first_lines: list[str]
    start: list[bytes]  # those lines, and then the rest of the blocks that they came from
    rest: Iterator[bytes]

    def after(self, line: int) -> Iterator[bytes]:
        """Blocks of UTF-8 with lines that end in LF or CRLF. Only the last may lack its end."""
        return filter(None, chain([b"\n".join(self.start[line:])], self.rest))


def open_text(member: Member, encoding: str, line_bytes: int = limits.LINE_BYTES) -> Text:
    blocks = _blocks(member.chunks(BLOCK_BYTES), member.encoding or encoding, line_bytes)
    # Two blocks are needed, since a stray quote in a title line ends the first one early.
    start = b"".join(islice(blocks, 2)).removeprefix(codecs.BOM_UTF8).split(b"\n", FIRST_LINES)
    first_lines = [line.decode() for line in start[:FIRST_LINES]]
    if not "".join(first_lines).strip():
        raise InputError("it is empty.")
    return Text(first_lines, start, blocks)


def _blocks(chunks: Iterator[bytes], encoding: str, line_bytes: int) -> Iterator[bytes]:
    if codecs.lookup(encoding).name != "utf-8":
        chunks = map(str.encode, codecs.iterdecode(chunks, encoding, "backslashreplace"))
    rest = b""
    for chunk in chunks:
        if end := _end_of_rows(chunk, rest.count(QUOTE), line_bytes):
            yield _tidy(b"".join([rest, memoryview(chunk)[:end]]), line_bytes)
            rest = b""
        rest += chunk[end:]
        if len(rest) > 2 * line_bytes:
            _tidy(rest, line_bytes)  # This refuses an endless line before it fills the memory.
    if rest:
        yield _tidy(rest, line_bytes)


def count(data: bytes, byte: int) -> int:
    """Several times as fast as `bytes.count`. In small pieces, it needs no fresh memory."""
    pieces = np.array_split(np.frombuffer(data, np.uint8), len(data) // 2**17 + 1)
    return sum(int(np.count_nonzero(piece == byte)) for piece in pieces)


def _end_of_rows(data: bytes, quotes_before: int, line_bytes: int) -> int:
    """The end of the last line that ends outside quotes or, if a quote is stray, of the last."""
    end = last = data.rfind(NEWLINE) + 1 or data.rfind(RETURN, 0, -1) + 1
    quotes = quotes_before + count(data, QUOTE) - data.count(QUOTE, end)
    while quotes % 2 and end and last - end < line_bytes:
        start = data.rfind(data[last - 1], 0, end - 1) + 1
        quotes, end = quotes - data.count(QUOTE, start, end), start
    return last if quotes % 2 and end else end


def _tidy(block: bytes, line_bytes: int) -> bytes:
    """The block as valid UTF-8 with no lone CR. A line past the limit is refused."""
    if not block.isascii():
        block = block.decode(errors="backslashreplace").encode()
    if RETURN in block:
        codes = np.frombuffer(block, np.uint8)
        if (codes.take(np.flatnonzero(codes == RETURN) + 1, mode="clip") != NEWLINE).any():
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    start = 0
    while len(block) - start > line_bytes:
        if not (start := block.rfind(NEWLINE, start, start + line_bytes + 1) + 1):
            raise InputError(
                f"it has a line longer than the limit of {line_bytes:,} bytes. Is it a CSV file?"
            )
    return block
