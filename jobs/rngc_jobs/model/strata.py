"""A stratum: a name and a set of flights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rngc_io.output.schemas import ALL, BRAND
from rngc_jobs.model.legs import Legs


@dataclass(frozen=True)
class Stratum:
    name: str
    kind: Literal["system", "airline", "group", "brand"]
    codes: tuple[str, ...] = ()  # of its airlines, or of its brand

    @classmethod
    def named(cls, name: str, groups: Mapping[str, Sequence[str]]) -> "Stratum":
        if name == ALL:
            return cls(name, "system")
        if name in groups:
            return cls(name, "group", tuple(groups[name]))
        if name.startswith(BRAND):
            return cls(name, "brand", (name.removeprefix(BRAND),))
        return cls(name, "airline", (name,))

    def holds(self, legs: Legs) -> np.ndarray:
        """A flag for each flight."""
        ours = np.full(len(legs), self.kind == "system")
        known, column = (
            (legs.brands, legs.brand) if self.kind == "brand" else (legs.airlines, legs.airline)
        )
        for code in set(self.codes).intersection(known):
            ours |= column == known.index(code)
        return ours

    def rows(self, legs: Legs) -> np.ndarray | slice:
        """The same as an index, which copies nothing for the whole system."""
        return slice(None) if self.kind == "system" else np.flatnonzero(self.holds(legs))
