"""The columns that we need of one table, as they stand in its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rngc_configs.inputs import Meaning
from rngc_io.errors import InputError
from rngc_io.flights import layouts, limits
from rngc_io.flights.arrays import Cells, join_cells, strings

# Fewer known columns than this, and a table is about something else, such as airports or weather.
FEWEST_COLUMNS = 5
# Columns that are worth reading only in a file that lacks a better one.
STAND_INS: dict[Meaning, Meaning] = {
    "year": "flight_date",
    "month": "flight_date",
    "day": "flight_date",
    "departure_lateness": "departure_delay",
    "arrival_lateness": "arrival_delay",
}


class NotFlightsError(InputError):
    """A table that is not about flights at all."""


@dataclass(frozen=True)
class Sheet:
    names: dict[Meaning, str]
    cells: dict[Meaning, Cells]
    from_folders: frozenset[Meaning] = frozenset()
    lines: np.ndarray | None = None  # each row's line in a text file
    broken: int = 0  # lines with too few or too many fields, which are not among the rows
    broken_example: str = ""

    def __len__(self) -> int:
        return max((len(cells.index) for cells in self.cells.values()), default=0)

    def show(self, row: int, meanings: Sequence[Meaning]) -> str:
        """Where a row is, and what it holds in some columns."""
        place = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        shown = (
            f"{self.names[meaning]} is {self.cells[meaning].text(row)[:60]!r}"
            for meaning in meanings
            if meaning in self.cells
        )
        return f"{place}: {', '.join(shown)}"


@dataclass(frozen=True)
class Picker:
    """Chooses a table's columns, from its header and from the hive folders above it."""

    custom: Mapping[Meaning, str]
    partitions: Mapping[str, str] = field(default_factory=dict)

    def pick(self, header: Sequence[str]) -> dict[Meaning, int]:
        """Each meaning's place in `header`. Refuses before any row is read."""
        found = layouts.match(header, self.custom)
        names = {meaning: header[places[0]].strip() for meaning, places in found.items()}
        names = {meaning: name for meaning, (name, _) in self._in_folders().items()} | names
        listed = f"Its columns are {', '.join(repr(name[:40]) for name in header[:12])}" + (
            f" and {len(header) - 12} more." if len(header) > 12 else "."
        )
        try:
            self._require(names)
        except InputError as error:
            kind = NotFlightsError if len(found) < FEWEST_COLUMNS else InputError
            undecoded = any("\ufffd" in name for name in header) and kind is NotFlightsError
            advice = " Its header is in another encoding: set encoding under [input]."
            raise kind(f"{error} {listed}{advice * undecoded}") from None
        for meaning in found.keys() & STAND_INS:
            if STAND_INS[meaning] in found:
                del found[meaning]
        for meaning, places in found.items():
            if len(places) > 1:
                raise InputError(f"it has {len(places)} columns named {names[meaning]}. Keep one.")
        return {meaning: places[0] for meaning, places in found.items()}

    def sheet(self, header: Sequence[str], cells: dict[Meaning, Cells]) -> Sheet:
        """The picked `cells`, together with what the folders add to them."""
        names = {meaning: header[place].strip() for meaning, place in self.pick(header).items()}
        rows = len(next(iter(cells.values())).index)
        added = {m: folder for m, folder in self._in_folders().items() if m not in cells}
        for meaning, (name, value) in added.items():
            names[meaning] = name
            cells[meaning] = Cells(strings([value]), np.zeros(rows, np.int8))
        return Sheet(names, cells, frozenset(added))

    def _in_folders(self) -> dict[Meaning, tuple[str, str]]:
        folders = list(self.partitions.items())
        found = layouts.match(list(self.partitions), self.custom)
        return {meaning: folders[places[-1]] for meaning, places in found.items()}

    def _require(self, names: Mapping[Meaning, str]) -> None:
        for meaning, name in self.custom.items():
            if meaning not in names:
                raise InputError(f"it has no column {name}, which [input.columns] calls {meaning}.")
        layouts.require(names, "scheduled_departure")
        layouts.require(names, "origin")
        layouts.require(names, "destination")
        layouts.require(names, "airline")
        layouts.require(names, "scheduled_arrival", "block_time")
        layouts.require(names, "arrival_delay", "actual_arrival")


def join_sheets(sheets: Sequence[Sheet]) -> Sheet:
    """One sheet from the row groups of one file."""
    sheets = [sheet for sheet in sheets if len(sheet)] or sheets
    cells = {name: join_cells([each.cells[name] for each in sheets]) for name in sheets[0].cells}
    return replace(sheets[0], cells=cells)


def check_size(rows: int, unpacked_bytes: int) -> None:
    """Refuse a table past the limits, as soon as that is known."""
    if rows > limits.ROWS:
        raise InputError(f"it has more than the limit of {limits.ROWS:,} rows. Split it.")
    if unpacked_bytes > limits.UNPACKED_BYTES:
        gigabytes = limits.UNPACKED_BYTES // 2**30
        raise InputError(f"it unpacks to more than the limit of {gigabytes} GiB. Split it.")
