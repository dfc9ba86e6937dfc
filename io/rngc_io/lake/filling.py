"""One row for each flight, in which an empty value erases nothing."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from rngc_io.arrays import to_arrow, to_numpy
from rngc_io.flights.account import Account, Reason, dropped
from rngc_io.flights.month import MonthFlights, from_deliveries
from rngc_io.flights.schema import CAUSES, CODED, completed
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
            fills = is_known[losers] & ~is_known[winners[places]]
            if witness:
                values = keys.cancelled if witness == "cancelled" else keys.integers(witness)
                fills &= values[losers] == values[source.get(witness, winners)[places]]
            source[name] = winners.copy()
            source[name][places[fills]] = losers[fills]
    columns = {name: table[name].take(to_arrow(rows)) for name, rows in source.items()}
    return completed(pa.table(columns), CODED)


def without_repeats(part: MonthFlights) -> MonthFlights:
    """One delivery's flights in order of departure, each from its last row that has an outcome."""
    if not (count := len(part.coded)):
        return part
    keys, (delivery,) = RowKeys([part.coded]), part.deliveries
    flight, rows = np.unique(keys.identity, return_inverse=True)[1], np.arange(count)
    winners = np.zeros(flight.max() + 1, np.int64)
    np.maximum.at(winners, flight, rows + count * keys.has_outcome)
    winners %= count
    if len(losers := rows[winners[flight] != rows]):
        account = delivery.account + lost(Reason.REPEATED, keys, losers, delivery.name)
        delivery = replace(delivery, account=account)
    return from_deliveries(filled(keys, winners, flight[losers], losers), [delivery])


def lost(reason: Reason, keys: RowKeys, rows: np.ndarray, file: str) -> Account:
    """What moves these rows of an account from used to dropped."""
    example = ", ".join(filter(None, [file, keys.show(rows[0])]))
    return Account(-len(rows)) + dropped(reason, len(rows), example)
