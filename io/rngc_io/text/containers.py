"""Opening a file, and unpacking the tables inside it. Formats are told by their first bytes."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

import pyarrow as pa

from rngc_io.errors import InputError
from rngc_io.storage import is_local, is_passing, locate, natural_order, reaching
from rngc_io.text import limits
from rngc_io.text.workbooks import sheets_as_csv

PARQUET, ZIP, OLD_WORKBOOK = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# What gives away .xlsx, .xlsb and .ods among ZIP archives.
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
UNSUPPORTED = {
    b"7z\xbc\xaf": "it is a 7-Zip archive. Unpack it first.",
    b"Rar!\x1a": "it is a RAR archive. Unpack it first.",
    b"FEA1": "it is in the first version of Feather. Write it again with a newer library.",
}
DAMAGE = (
    pa.ArrowInvalid,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    UnicodeError,
)


@dataclass(frozen=True)
class Member:
    """One table's bytes: a whole file, a file within a ZIP archive, or a workbook's sheet."""

    name: str
    stream: IO[bytes]
    packed_bytes: int
    in_archive: bool = False
    encoding: str | None = None  # where the format settles it

    def chunks(self, size: int) -> Iterator[bytes]:
        """Its bytes, unpacked if they are compressed, for as long as they keep the limits."""
        for magic, cause in UNSUPPORTED.items():
            if starts_with(self.stream, magic):
                raise InputError(cause)
        unpack = next((UNPACKERS[m] for m in UNPACKERS if starts_with(self.stream, m)), None)
        stream, total = unpack(self.stream) if unpack else self.stream, 0
        while chunk := stream.read(size):
            if not total and chunk[257:263] in (b"ustar\0", b"ustar "):
                raise InputError("it is a tar archive. Unpack it first.")
            if not total and chunk.startswith((PARQUET, ZIP)):
                raise InputError("it is a compressed Parquet or ZIP file. Unpack it first.")
            total += len(chunk)
            limits.check_bytes(total, min(self.stream.tell(), self.packed_bytes))
            yield chunk


@contextmanager
def opened(url: str) -> Iterator[IO[bytes]]:
    """The file's bytes. Whatever goes wrong while they are read is told with the file's name."""
    fs, path = locate(url)
    with reaching(url):
        try:
            with pa.OSFile(path) if is_local(fs) else fs.open(path) as stream:
                yield stream
        except InputError as error:
            raise type(error)(f"Cannot read {url}: {error}") from None
        except PermissionError as error:
            if is_passing(error):
                raise
            raise InputError(f"Cannot read {url}: permission denied.") from None
        except (*DAMAGE, OSError) as error:
            # Arrow and bzip2 report damage as a bare OSError. The system's errors have a number.
            if isinstance(error, OSError) and not isinstance(error, DAMAGE) and _is_system(error):
                raise
            raise InputError(
                f"Cannot read {url}: it is damaged or cut off ({error}). Copy it again."
            ) from None


def is_parquet(stream: IO[bytes]) -> bool:
    return starts_with(stream, PARQUET)


def members(file: Member, is_table: Callable[[str], bool]) -> list[Member]:
    """The file itself, a workbook's sheets, or those files of an archive that `is_table` accepts.

    These come oldest first and then by name, which is how they would rank if they were unpacked.
    """
    if _is_workbook(file):
        return [
            Member(
                f"{file.name}, sheet {name}" if file.in_archive else f"sheet {name}",
                io.BytesIO(text),
                len(text),
                True,
                "utf-8",
            )
            for name, text in sheets_as_csv(file.stream).items()
        ]
    if file.in_archive:
        if starts_with(file.stream, ZIP):
            raise InputError(
                f"{file.name}: it is an archive within an archive. Unpack the outer one."
            )
        return [file]
    if not starts_with(file.stream, ZIP):
        suffix = file.name.lower().rpartition(".")[2]
        if file.packed_bytes and suffix in ("zip", "parquet") and not is_parquet(file.stream):
            raise InputError(f"it is no {suffix} file, or is damaged. Copy it again.")
        return [file]
    archive = zipfile.ZipFile(file.stream)
    entries = [entry for entry in archive.infolist() if is_table(entry.filename)]
    if not entries:
        raise InputError("it is an archive with no CSV or Parquet file, and no workbook.")
    limits.check_bytes(sum(entry.file_size for entry in entries), file.packed_bytes)
    entries.sort(key=lambda entry: (entry.date_time, natural_order(entry.filename)))
    return [each for entry in entries for each in members(_member(archive, entry), is_table)]


def _is_workbook(file: Member) -> bool:
    if not starts_with(file.stream, ZIP):
        return starts_with(file.stream, OLD_WORKBOOK)
    entries = zipfile.ZipFile(file.stream).infolist()
    file.stream.seek(0)
    if WORKBOOK_PARTS.isdisjoint(entry.filename for entry in entries):
        return False
    limits.check_workbook(sum(entry.file_size for entry in entries), file.packed_bytes)
    return True


def _member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Member:
    name = entry.filename
    try:
        stream = archive.open(entry)
    except RuntimeError as error:  # It has a password, or a compression that Python lacks.
        raise InputError(f"{name}: {error}. Unpack it first.") from None
    return Member(name, stream, entry.compress_size, in_archive=True)


def starts_with(stream: IO[bytes], magic: bytes) -> bool:
    start = stream.read(len(magic))
    stream.seek(0)
    return start == magic


def _is_system(error: OSError) -> bool:
    return error.errno is not None or type(error) is not OSError
