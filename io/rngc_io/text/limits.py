"""Bounds past which a file is refused, each well above what real files hold."""

from rngc_io.errors import InputError

UNPACKED_BYTES = 16 * 2**30  # Five years of BTS archives.
UNPACKED_RATIO = 200  # Tables of flights pack 10 to 30 times.
FREE_BYTES = 256 * 2**20  # Any file may unpack to this much, whatever its ratio.
WORKBOOK_BYTES = 2**30  # A sheet is held whole. This is a million rows of thirty columns.
LINE_BYTES = 65_536  # A line of the widest flight layout has about 500.
ROWS = 40_000_000  # Reading this many flights takes about 8 GB.
STRAY_LINES = 1_100_000  # Lines that are no rows. A spreadsheet may save a million empty ones.
HEADER_LINES = 50  # The header must be among this many lines.


def check_rows(rows: int) -> None:
    if rows > ROWS:
        raise InputError(f"it has more than the limit of {ROWS:,} rows. Split it.")


def check_bytes(unpacked_bytes: int, packed_bytes: int | None = None) -> None:
    if unpacked_bytes > UNPACKED_BYTES:
        gigabytes = UNPACKED_BYTES // 2**30
        raise InputError(f"it unpacks to more than the limit of {gigabytes} GiB. Split it.")
    if packed_bytes and unpacked_bytes > max(FREE_BYTES, UNPACKED_RATIO * packed_bytes):
        raise InputError(
            f"it unpacks to more than the limit of {UNPACKED_RATIO} times its size, "
            "which no real table does. If it is one, unpack it first."
        )


def check_workbook(unpacked_bytes: int, packed_bytes: int) -> None:
    if unpacked_bytes > WORKBOOK_BYTES:
        raise InputError(
            f"it is a workbook that unpacks to more than the limit of {WORKBOOK_BYTES // 2**30} "
            "GiB. Save it as CSV."
        )
    check_bytes(unpacked_bytes, packed_bytes)


def check_stray_lines(lines: int, example: str) -> None:
    if lines > STRAY_LINES:
        raise InputError(
            f"more than the limit of {STRAY_LINES:,} of its lines are no rows ({example}). "
            "Export it again."
        )
