"""What the searches of one month share."""

from dataclasses import dataclass

import numpy as np

from rngc_jobs.model.geography import distances_km
from rngc_jobs.model.legs import HOURS_PER_DAY, MINUTES_PER_DAY, Legs
from rngc_jobs.model.links.conditions import Conditions
from rngc_jobs.model.links.matrix import Matrices, build_matrices
from rngc_jobs.model.links.phantoms import Neighbours
from rngc_jobs.model.links.sources import Sources
from rngc_jobs.model.month import Month

LEAST_SHIFT_DAYS = 2  # in the control; yesterday's delay still shows today


@dataclass(frozen=True)
class RouteInputs:
    """What the search on routes reads beside the flights into its target."""

    sources: Sources
    conditions: Conditions
    neighbours: Neighbours
    shift_days: np.ndarray  # by which the control may move the sources

    @classmethod
    def of(cls, month: Month) -> "RouteInputs":
        legs, kilometres = month.legs, distances_km(month.airports)
        conditions = Conditions.of(legs, kilometres)
        return cls(
            Sources.of(month, conditions),
            conditions,
            Neighbours.of(legs, kilometres),
            _shift_days(legs),
        )


@dataclass(frozen=True)
class SearchInputs:
    month: Month
    matrices: dict[str, Matrices]  # by stratum
    routes: RouteInputs | None  # None for the presets that read hourly means alone

    @classmethod
    def of(cls, month: Month) -> "SearchInputs":
        legs, method = month.legs, month.method
        matrices = {name: build_matrices(legs, each, method) for name, each in month.strata.items()}
        return cls(month, matrices, RouteInputs.of(month) if method.preset == "default" else None)

    @property
    def targets(self) -> list[str]:
        """The airports that are nodes of any stratum, the costliest first."""
        legs = self.month.legs
        nodes = np.unique(np.concatenate([each.nodes for each in self.matrices.values()]))
        arrivals = np.bincount(legs.destination, minlength=len(legs.airports))[nodes]
        return [legs.airports[node] for node in nodes[np.argsort(-arrivals, kind="stable")]]


def _shift_days(legs: Legs) -> np.ndarray:
    """A shift that took most flights to days without any would make the control too easy."""
    flights = np.bincount(legs.arrival // MINUTES_PER_DAY, minlength=legs.hours // HOURS_PER_DAY)
    shifts = np.arange(LEAST_SHIFT_DAYS, len(flights) - LEAST_SHIFT_DAYS + 1)
    met = np.array([np.minimum(flights, np.roll(flights, days)).sum() for days in shifts])
    return shifts[met >= met.max(initial=0) / 2]
