"""The tables inside a file: text, gzip, ZIP or Parquet."""

import gzip
import logging
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

import pyarrow as pa
import pyarrow.parquet as pq

from rngc_io.errors import InputError
from rngc_io.flights import limits
from rngc_io.flights.arrays import distinct
from rngc_io.flights.blocks import blocks
from rngc_io.flights.discover import InputFile, is_table
from rngc_io.flights.sheet import NotFlightsError, Picker, Sheet, check_size
from rngc_io.flights.text import read_text
from rngc_io.storage import is_local, locate, reaching

PARQUET, ZIP, GZIP = b"PAR1", b"PK\x03\x04", b"\x1f\x8b"
DAMAGE = (pa.ArrowInvalid, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, UnicodeError)

log = logging.getLogger(__name__)


@contextmanager
def opened(file: InputFile) -> Iterator[IO[bytes]]:
    """The file's bytes. Whatever goes wrong while they are read is told with the file's name."""
    fs, path = locate(file.url)
    with reaching(file.url):
        try:
            with pa.OSFile(path) if is_local(fs) else fs.open(path) as stream:
                yield stream
        except InputError as error:
            raise InputError(f"Cannot read {file.url}: {error}") from None
        except PermissionError:
            raise InputError(f"Cannot read {file.url}: permission denied.") from None
        except (*DAMAGE, OSError) as error:
            # Arrow reports a corrupt page as a bare OSError. The system's errors have a number.
            if isinstance(error, OSError) and not isinstance(error, DAMAGE) and _is_system(error):
                raise
            raise InputError(
                f"Cannot read {file.url}: it is damaged or cut off ({error}). Copy it again."
            ) from None


def is_parquet(stream: IO[bytes]) -> bool:
    return _starts_with(stream, PARQUET)


def sheets(
    stream: IO[bytes], file: InputFile, encoding: str, picker: Picker
) -> Iterator[tuple[str, Sheet]]:
    """Each table of flights in a file, with its name."""
    name = file.url.rpartition("/")[2]
    if _starts_with(stream, ZIP):
        yield from _members(stream, file.size, encoding, picker)
    elif file.size and name.lower().endswith((".zip", ".parquet")) and not is_parquet(stream):
        raise InputError(f"it is no {name.rpartition('.')[2]} file, or is damaged. Copy it again.")
    else:
        yield name, _sheet(stream, file.size, encoding, picker)


def _sheet(stream: IO[bytes], size: int, encoding: str, picker: Picker) -> Sheet:
    if is_parquet(stream):
        return read_parquet(stream, picker)
    text = gzip.GzipFile(fileobj=stream, mode="rb") if _starts_with(stream, GZIP) else stream

    def check_so_far(unpacked_bytes: int) -> None:
        _check_unpacked(min(stream.tell(), size), unpacked_bytes)

    return read_text(blocks(cast(IO[bytes], text), encoding, check_so_far), picker)


def _members(
    stream: IO[bytes], size: int, encoding: str, picker: Picker
) -> Iterator[tuple[str, Sheet]]:
    archive = zipfile.ZipFile(stream)
    members = [member for member in archive.infolist() if is_table(member.filename)]
    if not members:
        raise InputError("it is an archive with no CSV or Parquet file. Save a workbook as CSV.")
    _check_unpacked(size, sum(member.file_size for member in members))
    others, rows = {}, 0
    for member in sorted(members, key=lambda member: member.filename):
        name = member.filename
        try:
            content = archive.open(member)
        except RuntimeError as error:  # A password, or a method that Python lacks.
            raise InputError(f"{name}: {error}. Unpack it first.") from None
        try:
            if _starts_with(content, ZIP):
                raise InputError("it is an archive within an archive. Unpack the outer one.")
            sheet = _sheet(content, member.compress_size, encoding, picker)
        except NotFlightsError as error:
            others[name] = error
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        else:
            check_size(rows := rows + len(sheet), 0)
            yield name, sheet
    if len(others) == len(members):
        raise InputError("{}: {}".format(*others.popitem()))
    if others:
        log.warning("Passed over %s in the archive: no flight columns.", ", ".join(others))


def row_groups(stream: IO[bytes]) -> int:
    return pq.ParquetFile(stream).num_row_groups


def read_parquet(stream: IO[bytes], picker: Picker, wanted: range | None = None) -> Sheet:
    """The `wanted` row groups of a Parquet file, or all of them."""
    parquet = pq.ParquetFile(stream)
    header, footer = parquet.schema_arrow.names, parquet.metadata
    names = {meaning: header[place] for meaning, place in picker.pick(header).items()}
    for field in map(parquet.schema_arrow.field, names.values()):
        if pa.types.is_nested(field.type):
            raise InputError(f"its column {field.name} is of type {field.type}. Flatten it.")
    groups = (footer.row_group(group) for group in range(footer.num_row_groups))
    check_size(footer.num_rows, sum(group.total_byte_size for group in groups))
    wanted = wanted or range(footer.num_row_groups)
    if not any(footer.row_group(group).num_rows for group in wanted):
        return Sheet({}, {})
    parquet = pq.ParquetFile(stream, metadata=footer, read_dictionary=list(names.values()))
    cells = {}
    for meaning, name in names.items():  # One at a time, so that only one is ever unpacked.
        cells[meaning] = distinct(parquet.read_row_groups(wanted, [name], use_threads=False)[0])
    return picker.sheet(header, cells)


def _check_unpacked(packed_bytes: int, unpacked_bytes: int) -> None:
    check_size(0, unpacked_bytes)
    if unpacked_bytes > max(limits.FREE_BYTES, limits.UNPACKED_RATIO * packed_bytes):
        raise InputError(
            f"it unpacks to more than the limit of {limits.UNPACKED_RATIO} times its size, "
            "which no table of flights does. If it is one, unpack it first."
        )


def _starts_with(stream: IO[bytes], magic: bytes) -> bool:
    start = stream.read(len(magic))
    stream.seek(0)
    return start == magic


def _is_system(error: OSError) -> bool:
    return error.errno is not None or type(error) is not OSError
