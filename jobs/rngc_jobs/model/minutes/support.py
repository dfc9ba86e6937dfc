"""Which figures the flights can support, and why not the others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rngc_io.output.withheld import ON_CARRIED, ON_SPLIT
from rngc_jobs.model.legs import MINUTES_PER_DAY, UNKNOWN, Legs, quietest_hours
from rngc_jobs.model.minutes.rotations import Rotations
from rngc_jobs.model.tables import Columns
from rngc_jobs.model.turns import LONGEST_TURN_MINUTES

LEAST_SHARE = 0.85  # of the flights must have what a figure needs
# About half of all flights leave the gate on time, and make up two minutes on their way. From
# runway to runway next to none leaves on time, and each seems to make up the time of its taxiing.
RUNWAY_ON_TIME_SHARE, RUNWAY_GAIN_MINUTES = 0.1, 10
RUNWAY_FLIGHTS = 100  # Fewer may all leave late by chance.

# One airline may fly only from and to its hub, and so may a pair. If more do, these are the flights
# of one airport, unless tails follow nearly all of them.
BOARD_AIRLINES, NEARLY_ALL = 3, 0.95


@dataclass(frozen=True)
class Verdict:
    """On one set of flights. A reason is None where the figures stand."""

    followed_share: float
    carried_withheld: str | None
    split_withheld: str | None
    has_taxi_times: bool

    @property
    def withheld(self) -> set[str]:
        """The columns that are null."""
        return {
            *(ON_CARRIED if self.carried_withheld else ()),
            *(ON_SPLIT if self.split_withheld else ()),
            *(() if self.has_taxi_times else ["taxi_minutes"]),
        }

    def masked(self, columns: Columns) -> Columns:
        withheld = self.withheld
        return {n: values * np.nan if n in withheld else values for n, values in columns.items()}


@dataclass(frozen=True)
class Support:
    legs: Legs
    followed: np.ndarray  # by flight: the chance that its aircraft's previous flight is in the data
    is_first: np.ndarray  # whether it begins a believed tail's month, and so can have none
    is_board: bool  # whether these are one airport's arrivals and departures
    runway_times: bool

    @classmethod
    def of(cls, legs: Legs, rotations: Rotations, runway_times: bool) -> "Support":
        """A guess proves nothing, since a hub has aircraft to choose from even in a sample. So
        where tails do not tell, the balance of the airline's timetable does."""
        inbound, guessed, believed, is_first = rotations
        followed = np.where(guessed | ~believed, _balance(legs)[legs.airline], inbound != UNKNOWN)
        by_tail = believed & (is_first | (inbound != UNKNOWN))
        ends = np.bincount(np.concatenate([legs.origin, legs.destination]))
        is_board = ends.max() >= len(legs) and len(legs.airlines) >= BOARD_AIRLINES
        is_board = is_board and by_tail[~legs.cancelled].mean() < NEARLY_ALL
        if is_board:  # An aircraft that is long away has flown on unseen.
            stay = legs.departure - legs.arrival[inbound]
            came_back = (inbound != UNKNOWN) & ~guessed & (stay <= LONGEST_TURN_MINUTES)
            followed = followed * (came_back | (legs.origin == ends.argmax()))
        is_first = is_first & believed & (inbound == UNKNOWN)
        return cls(legs, followed, is_first, bool(is_board), runway_times)

    @cached_property
    def verdict(self) -> Verdict:
        """On the whole month."""
        return self._judge(slice(None))

    def verdict_on(self, rows: np.ndarray | slice) -> Verdict:
        """What the whole month lacks, each part of it lacks too."""
        whole, own = self.verdict, self._judge(rows)
        return Verdict(
            own.followed_share,
            whole.carried_withheld or own.carried_withheld,
            whole.split_withheld or own.split_withheld,
            own.has_taxi_times,
        )

    def _judge(self, rows: np.ndarray | slice) -> Verdict:
        legs = self.legs
        arrived = ~np.isnan(legs.arrival_delay[rows])
        followed, is_first = self.followed[rows][arrived], self.is_first[rows][arrived]
        share = float(followed.mean()) if len(followed) else np.nan
        carried = split = None
        if _too_few(~legs.filed_plan[rows]):
            carried = (
                "the scheduled times are no timetable but the last filed flight plans, which are "
                "filed again when an aircraft is late"
            )
        elif self.is_board:
            carried = "these are the flights of one airport, so aircraft cannot be followed"
        elif _too_few(followed[~is_first]):
            carried = (
                "aircraft cannot be followed, as their previous flight is in the data for only "
                f"{share:.0%} of the flights"
            )
        if self.runway_times:
            split = "the actual times seem to be those of take-off and landing, and not of the gate"
        elif _too_few(~np.isnan(legs.departure_delay[rows][arrived])):
            split = "too many flights have no actual time of departure"
        return Verdict(share, carried, split, bool((legs.taxi_out[rows] >= 0).any()))


def runway_minutes(legs: Legs) -> float:
    """The usual taxiing that the departure delays include if they are take-offs, and else 0."""
    gain = legs.departure_delay - legs.arrival_delay
    delay, gain = legs.departure_delay[~np.isnan(gain)], gain[~np.isnan(gain)]
    if len(gain) < RUNWAY_FLIGHTS or np.mean(delay <= 0) >= RUNWAY_ON_TIME_SHARE:
        return 0
    return float(np.median(delay)) if np.median(gain) >= RUNWAY_GAIN_MINUTES else 0


def _too_few(has: np.ndarray) -> bool:
    return has.sum() < LEAST_SHARE * len(has)


def _balance(legs: Legs) -> np.ndarray:
    """For each airline, the share of its flights that the data holds.

    As many aircraft leave a station in a week as arrive there. If only a share p of n such flights
    is kept, the two counts differ by chance, with a variance of (1 − p) n.
    """
    airport = np.concatenate([legs.origin, legs.destination])
    minute = np.concatenate([legs.departure, legs.arrival])
    week = (minute - 60 * quietest_hours(airport, minute)[airport]) // (7 * MINUTES_PER_DAY)
    station = np.concatenate([legs.station(legs.origin), legs.station(legs.destination)])
    served = np.bincount(station) > 0
    week -= week.min()
    weeks = week.max() + 1
    cell = (np.cumsum(served) - 1)[station] * weeks + week
    leaving, coming = (np.bincount(c, minlength=served.sum() * weeks) for c in np.split(cell, 2))
    airline = np.repeat(np.flatnonzero(served) // len(legs.airports), weeks)
    # Absolute differences, so that one hub's ferry flights do not outweigh all other stations.
    found = np.bincount(airline, abs(leaving - coming))
    by_chance = np.bincount(airline, np.sqrt(2 / np.pi * (leaving + coming)))
    return (1 - (found / by_chance.clip(1)) ** 2).clip(0)
