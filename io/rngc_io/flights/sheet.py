"""The columns that we need of one table of flights, as they stand in its file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rngc_configs.inputs import Meaning
from rngc_io.text.cells import Cells, join_cells


@dataclass(frozen=True)
class Sheet:
    """A `Table` whose columns have been given their meanings."""

    names: dict[Meaning, str]
    cells: dict[Meaning, Cells]
    added: frozenset[Meaning] = frozenset()  # from its title or its folders
    vague: frozenset[Meaning] = frozenset()  # whose names leave open what they hold
    lines: np.ndarray | None = None
    broken: int = 0
    broken_example: str = ""

    def __len__(self) -> int:
        return max((len(cells.index) for cells in self.cells.values()), default=0)

    def show(self, row: int, meanings: Sequence[Meaning]) -> str:
        """Where a row is, and what it holds in some columns."""
        place = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        if not self.cells.keys() & meanings:  # They were worked out from other columns.
            meanings = ("actual_departure", "departure_delay", "actual_arrival", "arrival_delay")
        shown = (
            f"{self.names[meaning]} is {self.cells[meaning].text(row)[:60]!r}"
            for meaning in meanings
            if meaning in self.cells
        )
        return f"{place}: {', '.join(shown)}"


def join_sheets(sheets: Sequence[Sheet]) -> Sheet:
    """One sheet from the row groups of one file."""
    sheets = [sheet for sheet in sheets if len(sheet)] or sheets
    cells = {name: join_cells([each.cells[name] for each in sheets]) for name in sheets[0].cells}
    return replace(sheets[0], cells=cells)
