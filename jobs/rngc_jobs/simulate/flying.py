"""Flying a timetable whose causes of delay are known. Simulated and real timetables share this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from rngc.jit import kernel
from rngc.replay import chain_order
from rngc_io.flights.schema import CAUSES, completed
from rngc_io.output.publish import with_column
from rngc_jobs.model.legs import UNKNOWN, Legs, runs


@dataclass(frozen=True)
class World:
    """Flights with the delay that is born on each, in minutes. Delay travels in one way only:
    an aircraft that is later than its turn's slack leaves late by the difference."""

    timetable: pa.Table  # in the schema FLIGHTS; its actual times are ignored
    legs: Legs  # of `timetable`; the arrays below follow its rows
    inbound: np.ndarray  # the flight on which the aircraft came in, or UNKNOWN
    slack: np.ndarray  # infinite for a turn that passes nothing on
    on_ground: np.ndarray  # before the departure
    en_route: np.ndarray  # NaN for a flight that does not arrive

    @cached_property
    def carried(self) -> np.ndarray:
        """The minutes that each flight's aircraft brings."""
        return carry(self.order, self.inbound, self.slack, self.on_ground + self.en_route)

    @cached_property
    def delay(self) -> np.ndarray:
        """On arrival."""
        return self.carried + self.on_ground + self.en_route

    @cached_property
    def order(self) -> np.ndarray:
        return chain_order(self.inbound)

    def flights(self) -> pa.Table:
        """The flight logs."""
        table, in_table = self.timetable, np.argsort(self.legs.row)
        departure_delay = np.where(self.legs.cancelled, np.nan, self.carried + self.on_ground)
        for event, minutes in (("departure", departure_delay), ("arrival", self.delay)):
            scheduled = table[f"scheduled_{event}"]
            actual = scheduled.to_numpy() + minutes[in_table].round().astype("m8[m]")
            table = with_column(table, f"actual_{event}", pa.array(actual, scheduled.type))
        return completed(table.drop_columns(["take_off", "landing", *CAUSES]), table.schema)

    def carried_by_route(self) -> pd.Series:
        """The lateness that aircraft really brought, by airline, source and target."""
        return by_route(self.legs, np.nan_to_num(np.minimum(self.carried, self.delay).clip(0)))


def by_route(legs: Legs, minutes: np.ndarray) -> pd.Series:
    """Totals by airline, source and target."""
    starts = runs(legs.route, legs.airline)[:-1]
    first, airports = legs[starts], np.array(legs.airports)
    keys = (
        np.array(legs.airlines)[first.airline],
        airports[first.origin],
        airports[first.destination],
    )
    return pd.Series(np.add.reduceat(minutes, starts), pd.MultiIndex.from_arrays(keys))


def tail_numbers(inbound: np.ndarray) -> np.ndarray:
    """Number the aircraft by following each flight back to its aircraft's first."""
    first = np.where(inbound == UNKNOWN, np.arange(len(inbound)), inbound)
    while (first != first[first]).any():
        first = first[first]
    return np.unique(first, return_inverse=True)[1]


def without_tails(flights: pa.Table) -> pa.Table:
    return with_column(flights, "tail", pa.nulls(len(flights), flights["tail"].type))


@kernel
def carry(
    order: np.ndarray, inbound: np.ndarray, slack: np.ndarray, born: np.ndarray
) -> np.ndarray:
    """The minutes that each flight's aircraft brings, from those that are born on each flight."""
    carried = np.zeros(len(born))
    for flight in order:
        before = inbound[flight]
        if before != UNKNOWN:
            excess = born[before] + carried[before] - slack[flight]
            carried[flight] = excess if excess > 0 else 0  # It is NaN after a cancellation.
    return carried
