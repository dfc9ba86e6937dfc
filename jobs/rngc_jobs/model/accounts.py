"""The tables of minutes. They are bookkeeping, and hold every route, linked or not."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from rngc_jobs.model.geography import Clocks
from rngc_jobs.model.legs import (
    HOURS_PER_DAY,
    MINUTES_PER_DAY,
    Legs,
    hour_of_day,
    run_numbers,
    runs,
)
from rngc_jobs.model.minutes import WHAT_IF_MINUTES, Minutes

Columns = dict[str, Any]


@dataclass(frozen=True)
class Accounts:
    """The flights of one stratum, added up in several ways."""

    legs: Legs
    minutes: Minutes
    clocks: Clocks

    @cached_property
    def route_numbers(self) -> np.ndarray:
        """Of the rows of `routes`, in ascending order."""
        return self.legs.route[self._route_starts[:-1]]

    @cached_property
    def routes(self) -> Columns:
        route, _, _, totals = self._by_route_and_day
        target, source = np.divmod(self.route_numbers, len(self.legs.airports))
        return {"source": self.codes(source), "target": self.codes(target)} | _sums(route, totals)

    def route_days(self) -> Columns:
        route, _, day, totals = self._by_route_and_day
        ends = {end: self.routes[end].take(route) for end in ("source", "target")}
        return ends | {"date": self._dates(day)} | totals

    def days(self) -> Columns:
        _, target, day, totals = self._by_route_and_day
        (airport, day), row = _groups(target, day)
        return {"airport": self.codes(airport), "date": self._dates(day)} | _sums(row, totals)

    def turns(self) -> Columns:
        legs, minutes = self.legs, self.minutes
        local_hour = hour_of_day(self.clocks.local(legs.origin, legs.departure))
        group = legs.origin.astype(np.int64) * HOURS_PER_DAY + local_hour
        groups = len(legs.airports) * HOURS_PER_DAY
        turns = np.bincount(group[minutes.turned], minlength=groups)
        kept = np.flatnonzero(turns)
        return {
            "airport": self.codes(kept // HOURS_PER_DAY),
            "hour": kept % HOURS_PER_DAY,
            "turns": turns[kept],
            "carried_minutes": np.bincount(group, minutes.carried, groups)[kept],
            "saved_minutes": 0 - minutes.with_more_slack(WHAT_IF_MINUTES, group, groups)[kept],
        }

    def airports(self) -> Columns:
        """For every airport of the month, whether or not the stratum has it."""
        legs, minutes, count = self.legs, self.minutes, len(self.legs.airports)

        def arriving(values: np.ndarray | None) -> np.ndarray:
            return np.bincount(legs.destination, values, count)

        def born(weight: np.ndarray | float) -> np.ndarray:
            on_ground = np.bincount(legs.origin, minutes.ground * weight, count)
            return on_ground + arriving(minutes.air * weight)

        arrived = arriving(legs.arrived)
        delay = arriving(np.nan_to_num(legs.arrival_delay))
        return {
            "flights": arriving(None),
            "cancelled": arriving(legs.cancelled),
            "mean_delay": delay / np.where(arrived > 0, arrived, np.nan),
            "delay_minutes": arriving(minutes.late),
            "born_minutes": born(1),
            "knock_on_minutes": born(minutes.knock_on),
            "reach_minutes": minutes.with_more_slack(-WHAT_IF_MINUTES, legs.origin, count),
        }

    def tail_share(self) -> float:
        guessed = self.minutes.guessed[self.minutes.turned]
        return 1 - guessed.mean() if len(guessed) else np.nan

    def codes(self, airports: np.ndarray) -> pa.Array:
        return pa.array(self.legs.airports, pa.string()).take(airports)

    def _dates(self, day: np.ndarray) -> np.ndarray:
        return self.legs.start.astype("M8[D]") + day

    @cached_property
    def _route_starts(self) -> np.ndarray:
        return runs(self.legs.destination, self.legs.origin)

    @cached_property
    def _by_route_and_day(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, Columns]:
        """The finest totals, from which the others are added up: the row of `routes`, the target,
        the local day, and the counts and minutes."""
        legs, minutes, starts = self.legs, self.minutes, self._route_starts
        day = self.clocks.local(legs.destination, legs.arrival) // MINUTES_PER_DAY
        (route, day), row = _groups(run_numbers(legs.destination, legs.origin), day)
        by_flight = {
            "flights": None,
            "arrived": legs.arrived,
            "cancelled": legs.cancelled,
            "diverted": legs.diverted,
            "delay_minutes": minutes.late,
            "carried_minutes": minutes.carried,
            "ground_minutes": minutes.ground,
            "air_minutes": minutes.air,
        }
        return route, legs.destination[starts[route]], day, _sums(row, by_flight)


def _groups(first: np.ndarray, day: np.ndarray) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
    """The distinct pairs in order, and each row's place among them. Counting is several times as
    quick as the sorting in `np.unique`."""
    earliest = day.min(initial=0)
    days = day.max(initial=0) - earliest + 1
    key = first.astype(np.int64) * days + (day - earliest)
    present = np.bincount(key) > 0
    first, day = np.divmod(np.flatnonzero(present), days)
    return (first, day + earliest), (np.cumsum(present) - 1)[key]


def _sums(group: np.ndarray, columns: Columns) -> Columns:
    return {name: np.bincount(group, values) for name, values in columns.items()}
