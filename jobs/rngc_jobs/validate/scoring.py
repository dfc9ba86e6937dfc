"""Found links against true ones, and tables of the result."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

UNKNOWN = "n/a"


@dataclass(frozen=True)
class Tally:
    """Counts over ordered pairs."""

    right: int = 0
    false: int = 0
    missed: int = 0

    @classmethod
    def of(cls, found: Collection[object], true: Collection[object]) -> "Tally":
        right = len(set(found) & set(true))
        return cls(right, len(found) - right, len(true) - right)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.right + other.right, self.false + other.false, self.missed + other.missed)

    @property
    def precision(self) -> float:
        return self.right / max(self.right + self.false, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.right + self.missed, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(2 * self.right + self.false + self.missed, 1)

    def specificity(self, series: int) -> float:
        """Over pairs of different series."""
        return 1 - self.false / (series * (series - 1) - self.right - self.missed)


def markdown(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """A titled table that reads well both in a terminal and in a page."""
    cells = [header, *([f"{c:.3f}" if isinstance(c, float) else str(c) for c in r] for r in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    lines = (" | ".join(map(str.ljust, row, widths)) for row in cells)
    return "\n".join([title, "", *(f"| {line} |" for line in lines), ""])


def rank_correlation(first: pd.Series, second: pd.Series) -> float:
    return first.corr(second, "spearman") if min(first.nunique(), second.nunique()) > 2 else np.nan


def shown(value: float, form: str = ".1%") -> str:
    return UNKNOWN if pd.isna(value) else format(value, form)


def table_of(title: str, rows: list[dict[str, str]]) -> str:
    """Without the columns that no row knows."""
    header = [name for name in rows[0] if any(row[name] != UNKNOWN for row in rows)]
    return markdown(title, header, [[row[name] for name in header] for row in rows])
