"""The one reader: any file of flights, in any layout, to months in the lake's schema."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rngc_configs.inputs import InputSettings
from rngc_io.errors import InputError
from rngc_io.flights.discover import InputFile, is_table
from rngc_io.flights.month import Months, delivered
from rngc_io.flights.picker import NotFlightsError, Picker
from rngc_io.flights.rows import flights_by_month
from rngc_io.flights.sheet import Sheet, join_sheets
from rngc_io.flights.tables import read_sheets
from rngc_io.lake.combining import merge
from rngc_io.lake.stored import read_deliveries, read_month
from rngc_io.text.containers import Member, is_parquet, members, opened
from rngc_io.text.delta import read_delta
from rngc_io.text.parquet import count_row_groups, read_parquet

# A smaller Parquet file is read in less time than its pieces would take to travel between workers.
PIECE_BYTES = 2**24

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Piece:
    """A part of a file that one task can read."""

    file: InputFile
    row_groups: range | None = None  # None stands for the whole file.


def read_file(file: InputFile, settings: InputSettings) -> Months:
    """The file's flights by month ("2006-05"), for `combining.merge`.

    Raises InputError for a bad file. Bad rows are counted, and `month.check` judges their month.
    """
    try:
        return _read_delta(file, settings) if file.is_delta else _read_bytes(file, settings)
    except NotFlightsError:
        if not file.is_aside:
            raise
        log.warning("Passed over %s: no flight columns.", file.url)
        return {}


def _read_delta(file: InputFile, settings: InputSettings) -> Months:
    picker = _picker(file, settings)
    try:
        sheet = picker.sheet(read_delta(file.url, picker.places))
        return _months(file, [(file.name, sheet)], settings)
    except InputError as error:
        raise InputError(f"Cannot read {file.url}: {error}") from None


def _read_bytes(file: InputFile, settings: InputSettings) -> Months:
    with opened(file.url) as stream:
        if file.month and is_parquet(stream):
            if deliveries := read_deliveries(stream):
                return {file.month: read_month(stream, deliveries)}
            stream.seek(0)
        tables = members(Member(file.name, stream, file.size), is_table)
        sheets = read_sheets(tables, settings.encoding, _picker(file, settings))
        return _months(file, sheets, settings)


def read_in_memory(frame: object, settings: InputSettings) -> Months:
    """What `read_file` gives for a file with the rows of this DataFrame or Arrow table."""
    from rngc_io.text.frames import read_frame  # Reading files needs no pandas.

    file, picker = InputFile("the table", 0, ""), Picker(settings.columns)
    try:
        return _months(file, [(file.url, picker.sheet(read_frame(frame, picker.places)))], settings)
    except InputError as error:
        raise InputError(f"Cannot read the table: {error}") from None


def split_file(file: InputFile) -> list[Piece]:
    """The pieces in which to read a file. Only a large Parquet file has more than one.

    `join_pieces(file, [read_piece(piece, settings) for piece in split_file(file)], settings)`
    equals `read_file(file, settings)`. A small file is not even opened here.
    """
    if file.size < 2 * PIECE_BYTES or file.month or file.is_delta:
        return [Piece(file)]
    with opened(file.url) as stream:
        groups = count_row_groups(stream) if is_parquet(stream) else 0
    if (count := min(groups, file.size // PIECE_BYTES)) < 2:
        return [Piece(file)]
    return [
        Piece(file, range(n * groups // count, (n + 1) * groups // count)) for n in range(count)
    ]


def read_piece(piece: Piece, settings: InputSettings) -> Months | Sheet:
    """What `join_pieces` needs of one piece.

    Row groups are only decoded here. What their values mean, such as the order of day and month,
    is decided from the whole file.
    """
    if piece.row_groups is None:
        return read_file(piece.file, settings)
    with opened(piece.file.url) as stream:
        picker = _picker(piece.file, settings)
        return picker.sheet(read_parquet(stream, picker.places, piece.row_groups))


def join_pieces(
    file: InputFile, pieces: Sequence[Months | Sheet], settings: InputSettings
) -> Months:
    """The file's flights by month, from what `read_piece` gave for each of its pieces in turn."""
    if not isinstance(pieces[0], Sheet):
        return pieces[0]
    sheet = join_sheets([piece for piece in pieces if isinstance(piece, Sheet)])
    try:
        return _months(file, [(file.name, sheet)], settings)
    except InputError as error:
        raise InputError(f"Cannot read {file.url}: {error}") from None


def _picker(file: InputFile, settings: InputSettings) -> Picker:
    return Picker(settings.columns, file.partitions)


def _months(
    file: InputFile, tables: Iterable[tuple[str, Sheet]], settings: InputSettings
) -> Months:
    parts = defaultdict(list)
    with np.errstate(invalid="ignore"):
        for label, sheet in tables:
            for month, flights in flights_by_month(sheet, label, file.month, settings):
                parts[month].append(flights)
    # Spark leaves empty files among its partitions.
    if not (parts or file.partitions or file.month):
        raise InputError("it has a header and no rows.")
    months = {month: merge(p) if len(p) > 1 else p[0] for month, p in sorted(parts.items())}
    return delivered(file, months)
