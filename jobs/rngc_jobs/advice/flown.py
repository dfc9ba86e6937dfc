"""An airline's flights as its aircraft flew them, and what a plan would have made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rngc.replay import Chains
from rngc_io.errors import InputError
from rngc_io.output.schemas import ALL, ON_TIME_MINUTES
from rngc_io.plans import FLIGHT
from rngc_io.tables import Where
from rngc_jobs.results import caveats, chains
from rngc_jobs.results.days import Daily
from rngc_jobs.results.rates import rate
from rngc_jobs.results.scope import Piece, Scope

# A longer stay, such as a night, is no time that the aircraft could have flown.
LONGEST_TURN_MINUTES = 240
COLUMNS = [
    *(*FLIGHT, *chains.COLUMNS, "brand", "flight_date", "scheduled_departure", "scheduled_arrival"),
    *("arrival_delay", "guessed", "needed_minutes", "carried_minutes"),
]


@dataclass(frozen=True)
class Flown:
    """`legs` has a row for each entry of `chains`. Where an aircraft also flies for another
    airline, those flights are there too, since delay passes through them."""

    timetable: pd.DataFrame  # the scheduled flights, as a plan names them
    chains: Chains
    legs: pd.DataFrame

    @classmethod
    def of(cls, months: Sequence[pa.Table]) -> "Flown":
        """From what `in_chains` gives for each month."""
        rows = pa.concat_tables(months).to_pandas(date_as_object=False, use_threads=False)
        named = rows.groupby(FLIGHT, observed=True, dropna=False, sort=False)
        flight = named.ngroup().to_numpy()
        timetable = rows[FLIGHT].iloc[np.unique(flight, return_index=True)[1]].astype(object)
        links = (rows[name].to_numpy() for name in Chains._fields)
        legs = rows.drop(columns=[*FLIGHT, *Chains._fields]).assign(flight=flight)
        return cls(timetable.reset_index(drop=True), Chains(*links), legs)._numbered()

    def _numbered(self) -> "Flown":
        return replace(self, chains=self.chains._replace(row=np.arange(len(self.legs))))

    def __getitem__(self, column: str) -> np.ndarray:
        return self.legs[column].to_numpy()

    @cached_property
    def dates(self) -> np.ndarray:
        return np.unique(self["date"][self["own"]])

    @cached_property
    def turned(self) -> np.ndarray:
        """The entries whose turn counts as ground time."""
        return self.chains.follows & self["counts"]

    @cached_property
    def flights_flown(self) -> np.ndarray:
        """By scheduled flight; 0 for another airline's."""
        return np.bincount(self["flight"], self["own"], len(self.timetable))

    @property
    def tail_share(self) -> float | None:
        """Of the turns that count."""
        return float(1 - self["guessed"][self.turned].mean()) if self.turned.any() else None

    def on(self, dates: np.ndarray) -> "Flown":
        """From the first of these dates to the last."""
        chosen = (self["date"] >= dates[0]) & (self["date"] <= dates[-1])
        return Flown(self.timetable, self.chains.among(chosen), self.legs[chosen])._numbered()

    def under(self, shift_minutes: np.ndarray, free_minutes: float = 0) -> pd.DataFrame:
        """Sums by date, with each scheduled flight so much later.

        Any ground time saves lateness. So `even_saved_minutes` is what the plan's time beyond
        `free_minutes` a turn would have saved, had it been spread evenly over the turns.
        """
        flown, own = self.chains, self["own"]
        added = flown.slack_added(shift_minutes[self["flight"]])
        change, turned, arrived = flown.changes(added), self.turned, self["arrived"] & own
        per_turn = added[turned].sum() / max(turned.sum(), 1)
        even = flown.changes(turned * max(per_turn - free_minutes, 0))
        by_flight = {
            "flights": own,
            "delay_minutes": flown.delay.clip(0) * own,
            "carried_minutes": flown.carried * own,
            "saved_minutes": 0 - flown.lateness_added(change),
            "even_saved_minutes": 0 - flown.lateness_added(even),
            "on_time_before": arrived & (flown.delay < ON_TIME_MINUTES),
            "on_time_after": arrived & (flown.delay + change < ON_TIME_MINUTES),
            "turns": turned,
            "ground_minutes_added": added * turned,
            "turns_too_short": self.too_short(shift_minutes),
        }
        day = np.searchsorted(self.dates, self["date"]).clip(max=len(self.dates) - 1)
        days = pd.DataFrame({name: np.bincount(day, each) for name, each in by_flight.items()})
        return days.astype({"flights": int}).assign(date=np.datetime_as_string(self.dates, "D"))

    def too_short(self, shift_minutes: np.ndarray) -> np.ndarray:
        """The entries whose turn the plan shortens, to less than it needs."""
        added = self.chains.slack_added(shift_minutes[self["flight"]])
        return (added < 0) & (self["slack"] + added < 0)


def per(
    values: pd.Series, counts: pd.Series, times: float = 1
) -> tuple[float, float | None, float | None]:
    """From daily sums: the value for `times` of what is counted, and its 95% interval if known."""
    value, margin = (
        times * float(each[0])
        for each in rate(Daily(values.to_numpy(float)[None], counts.to_numpy(float)[None]))
    )
    return (value, None, None) if np.isnan(margin) else (value, value - margin, value + margin)


def read(scope: Scope, airlines: Sequence[str] = ()) -> Flown:
    """The flights of these airlines, or else of the stratum. Delay must be known to follow them."""
    whole = replace(scope, stratum=ALL)
    withheld = [
        row | {"split_withheld": None}
        for row in scope.every_metrics
        if row["carried_withheld"] and row["stratum"] in (ALL, scope.stratum, *airlines)
    ]
    if withheld:
        raise InputError(" ".join(["No plan can be judged.", *caveats.of_figures(withheld)]))

    def month(piece: Piece) -> pa.Table:
        members = {"airline": airlines} if airlines else scope.members(piece.month)
        return in_chains(whole.flights_of(piece, COLUMNS), members)

    return Flown.of(scope.each(month))


def in_chains(flights: pa.Table, members: Where) -> pa.Table:
    """From one month's `COLUMNS`: the chains that hold a member, with what `Flown` needs."""
    own = np.ones(len(flights), bool)
    for name, codes in members.items():
        own &= pc.is_in(flights[name], pa.array(codes, pa.string())).to_numpy()
    inbound, delay = chains.inbound_rows(flights), flights["arrival_delay"].to_numpy()
    departure, arrival = (flights[f"scheduled_{e}"].to_numpy() for e in ("departure", "arrival"))
    stay = (departure - arrival[inbound]) / np.timedelta64(1, "m")
    slack = stay - flights["needed_minutes"].to_numpy()
    every = Chains.of(inbound, slack, flights["carried_minutes"].to_numpy(), delay)
    chain = np.cumsum(~every.follows)
    kept = np.zeros(len(flights), bool)
    kept[every.row] = np.bincount(chain, own[every.row])[chain] > 0
    ours = every.among(kept)
    computed = {
        "own": own,
        "arrived": ~np.isnan(delay),
        "stay": stay,
        "slack": slack,
        "counts": (stay <= LONGEST_TURN_MINUTES) & (own | own[inbound]),
        "departure": departure,
        "arrival": arrival,
    }
    rows = flights.select([*FLIGHT, "guessed", "flight_date"]).take(ours.row)
    named = dict(zip([*FLIGHT, "guessed", "date"], rows.columns, strict=True))
    return pa.table(named | ours._asdict() | {n: v[ours.row] for n, v in computed.items()})
