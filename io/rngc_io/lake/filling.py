"""One row for each flight, in which an empty value erases nothing."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from rngc_io.arrays import taken, to_numpy
from rngc_io.flights.account import Account, Reason, dropped
from rngc_io.flights.month import MonthFlights, from_deliveries
from rngc_io.flights.schema import CAUSES, CODED, as_integers, completed
from rngc_io.lake.matching import RowKeys

# What another row of the flight may fill in, and on what the two rows must then agree. The causes
# of one delay do not explain another, and a runway time belongs to its gate time.
FILLED = {
    **dict.fromkeys(["airline", "flight_number", "tail", "brand"]),
    "actual_departure": "cancelled",
    "take_off": "actual_departure",
    **dict.fromkeys(["landing", *CAUSES], "actual_arrival"),
}


def filled(keys: RowKeys, winners: np.ndarray, places: np.ndarray, losers: np.ndarray) -> pa.Table:
    """The rows `winners`. Each loser fills the winner at its place, and a later one goes first."""
    table = keys.table
    source = dict.fromkeys(table.column_names, winners)
    for name, witness in FILLED.items():
        if len(losers) and name in source and table[name].null_count:
            is_known = to_numpy(table[name].is_valid())
            at = np.flatnonzero(is_known[losers] & ~is_known[winners[places]])
            if witness and len(at):
                seen = keys.cancelled if witness == "cancelled" else as_integers(table[witness])
                at = at[seen[losers[at]] == seen[source.get(witness, winners)[places[at]]]]
            source[name] = winners.copy() if len(at) else winners
            source[name][places[at]] = losers[at]
    columns = {name: taken(table[name], rows) for name, rows in source.items()}
    return completed(pa.table(columns), CODED)


def without_repeats(part: MonthFlights) -> MonthFlights:
    """One delivery's flights in order of departure, each from its last row that has an outcome."""
    if not (count := len(part.coded)):
        return part
    keys, (delivery,) = RowKeys([part.coded]), part.deliveries
    rows = np.argsort(keys.identity)
    is_first = np.append(True, np.diff(keys.identity[rows]) > 0)
    if is_first.all():
        return from_deliveries(filled(keys, rows, rows[:0], rows[:0]), [delivery])
    merit = rows + count * keys.has_outcome[rows]
    winners = np.maximum.reduceat(merit, np.flatnonzero(is_first)) % count
    flight = np.empty_like(rows)
    flight[rows] = np.cumsum(is_first) - 1
    losers = np.flatnonzero(winners[flight] != np.arange(count))
    account = delivery.account + lost(Reason.REPEATED, keys, losers, delivery.name)
    table = filled(keys, winners, flight[losers], losers)
    return from_deliveries(table, [replace(delivery, account=account)])


def lost(reason: Reason, keys: RowKeys, rows: np.ndarray, file: str) -> Account:
    """What moves these rows of an account from used to dropped."""
    if not len(rows):
        return Account()
    example = ", ".join(filter(None, [file, keys.show(rows[keys.identity[rows].argmin()])]))
    return Account(-len(rows)) + dropped(reason, len(rows), example)
