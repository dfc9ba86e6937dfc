"""One stratum's tables of minutes. Each is a sum over its flights, linked or not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from rngc.replay import Chains
from rngc_io.output.schemas import ON_TIME_MINUTES
from rngc_jobs.model.legs import (
    HOURS_PER_DAY,
    MINUTES_PER_DAY,
    UNKNOWN,
    Legs,
    hour_of_day,
    run_numbers,
    runs,
)
from rngc_jobs.model.minutes.parts import Minutes
from rngc_jobs.model.minutes.support import Verdict
from rngc_jobs.model.month import Month
from rngc_jobs.model.strata import Stratum
from rngc_jobs.model.tables import Columns, texts

WHAT_IF_MINUTES = 10  # of further delay for `reach_minutes`, and of slack for `saved_minutes`


@dataclass(frozen=True)
class Totals:
    """A stratum's sums for the tables that also tell of its links."""

    routes: Columns
    route_numbers: np.ndarray  # of those rows, in ascending order
    airports: Columns  # for every airport of the month
    present: np.ndarray  # those that its flights use, or at which their lateness was born
    hourly_minutes: np.ndarray  # for each airport and hour with arrivals, in that order
    metrics: Columns


@dataclass(frozen=True)
class Sums:
    month: Month
    minutes: Minutes  # of all flights of the month
    holds: np.ndarray  # a flag for each of those
    rows: np.ndarray | slice  # the same as an index
    legs: Legs  # the stratum's own
    chains: Chains
    verdict: Verdict

    @classmethod
    def of(cls, month: Month, minutes: Minutes, stratum: Stratum) -> "Sums":
        holds, rows = stratum.holds(month.legs), stratum.rows(month.legs)
        chains = minutes.chains if holds.all() else minutes.chains.among(holds)
        verdict = minutes.support.verdict_on(rows)
        return cls(month, minutes, holds, rows, month.legs[rows], chains, verdict)

    def tables(self) -> dict[str, Columns]:
        """Those that say nothing of links. One that rests on a withheld figure has no rows."""
        route, target, day, totals = self._by_route_and_day
        ends = {end: self._routes[end].take(route) for end in ("source", "target")}
        (airport, date), row = _groups(target, day)
        days = {"airport": self._codes(airport), "date": self._dates(date)} | _sums(row, totals)
        born_at, landed_at, legs, minutes = self._spread
        spread = {
            "born_at": self._codes(born_at),
            "airport": self._codes(landed_at),
            "legs": legs,
            "delay_minutes": minutes,
        }
        return {
            "days": days,
            "route_days": ends | {"date": self._dates(day)} | totals,
            "turns": self._rows_unless_withheld("carried_minutes", self._turns()),
            "spread": self._rows_unless_withheld("born_minutes", spread),
        }

    def totals(self) -> Totals:
        legs, verdict = self.legs, self.verdict
        late, count = self.minutes.late[self.rows], len(legs.airports)
        hour = (legs.destination.astype(np.int64) * legs.hours + legs.arrival // 60)[legs.arrived]
        guessed = self.minutes.rotations.guessed[self.rows][self._turned]
        metrics = {
            "flights": len(legs),
            "delay_minutes": late.sum(),
            "tail_share": 1 - guessed.mean() if len(guessed) else np.nan,
            "followed_share": verdict.followed_share,
            "carried_withheld": verdict.carried_withheld,
            "split_withheld": verdict.split_withheld,
        }
        used = np.concatenate([legs.origin, legs.destination, self._spread[0]])
        return Totals(
            self._routes,
            legs.route[self._route_starts[:-1]],
            verdict.masked(self._airports()),
            np.flatnonzero(np.bincount(used, minlength=count)),
            np.bincount(hour, late[legs.arrived])[np.bincount(hour) > 0],
            verdict.masked(metrics),
        )

    def _airports(self) -> Columns:
        legs, count = self.legs, len(self.legs.airports)

        def arriving(values: np.ndarray | None) -> np.ndarray:
            return np.bincount(legs.destination, values, count)

        arrived, delay = arriving(legs.arrived), arriving(np.nan_to_num(legs.arrival_delay))
        born_at, _, later_legs, minutes = self._spread
        reach = self.chains.with_more_slack(-WHAT_IF_MINUTES, self.month.legs.origin, count)
        knock_on = np.bincount(born_at, minutes * (later_legs > 0), count)
        return {
            "flights": arriving(None),
            "cancelled": arriving(legs.cancelled),
            "mean_delay": delay / np.where(arrived > 0, arrived, np.nan),
            "delay_minutes": arriving(self.minutes.late[self.rows]),
            "born_minutes": np.bincount(born_at, minutes * (later_legs == 0), count),
            # Which airport a flight's knock-on minutes belong to is as unknown as the split.
            "knock_on_minutes": knock_on * (np.nan if self.verdict.split_withheld else 1),
            "reach_minutes": reach,
        }

    def _turns(self) -> Columns:
        legs, rows = self.legs, self.rows
        local_hour = hour_of_day(self.month.clocks.local(legs.origin, legs.departure))
        group, groups = np.zeros(len(self.holds), np.int32), len(legs.airports) * HOURS_PER_DAY
        group[rows] = own = legs.origin.astype(np.int32) * HOURS_PER_DAY + local_hour
        turns = np.bincount(own[self._turned], minlength=groups)
        kept = np.flatnonzero(turns)
        return {
            "airport": self._codes(kept // HOURS_PER_DAY),
            "hour": kept % HOURS_PER_DAY,
            "turns": turns[kept],
            "carried_minutes": np.bincount(own, self.minutes.carried[rows], groups)[kept],
            "saved_minutes": 0 - self.chains.with_more_slack(WHAT_IF_MINUTES, group, groups)[kept],
        }

    def _rows_unless_withheld(self, figure: str, columns: Columns) -> Columns:
        rows = 0 if figure in self.verdict.withheld else None
        return {name: values[:rows] for name, values in columns.items()}

    def _codes(self, airports: np.ndarray) -> pa.Array:
        return texts(self.legs.airports, airports)

    def _dates(self, day: np.ndarray) -> np.ndarray:
        return self.legs.start.astype("M8[D]") + day

    @cached_property
    def _turned(self) -> np.ndarray:
        return (self.minutes.rotations.inbound[self.rows] != UNKNOWN) & self.legs.arrived

    @cached_property
    def _spread(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return self.minutes.spread.by_airport(self.month.legs, self.holds)

    @cached_property
    def _routes(self) -> Columns:
        route, _, _, totals = self._by_route_and_day
        first = self.legs[self._route_starts[:-1]]
        ends = {"source": self._codes(first.origin), "target": self._codes(first.destination)}
        return ends | _sums(route, totals)

    @cached_property
    def _route_starts(self) -> np.ndarray:
        return runs(self.legs.destination, self.legs.origin)

    @cached_property
    def _by_route_and_day(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, Columns]:
        """The finest totals, from which the others are added up: the row of `routes`, the target,
        the local day, and the counts and minutes."""
        legs, starts = self.legs, self._route_starts
        day = self.month.clocks.local(legs.destination, legs.arrival) // MINUTES_PER_DAY
        (route, day), row = _groups(run_numbers(legs.destination, legs.origin), day)
        by_flight = {
            "flights": None,
            "arrived": legs.arrived,
            "on_time": legs.arrival_delay < ON_TIME_MINUTES,
            "cancelled": legs.cancelled,
            "diverted": legs.diverted,
        } | {name: values[self.rows] for name, values in self.minutes.parts().items()}
        totals = self.verdict.masked(_sums(row, by_flight))
        return route, legs.destination[starts[route]], day, totals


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
