"""Rows that repeat another row's flight under another airline or number."""

import numpy as np
import pandas as pd

from rngc_configs.inputs import Meaning
from rngc_io.flights.codes import BAD_CODE
from rngc_io.flights.columns import Columns
from rngc_io.flights.timing import Rows, time_flights

# An airline sells a flight under one number or two. More rows that look alike are other flights,
# with a stand-in such as TBA for a tail.
MOST_NUMBERS = 2


def repeated_rows(columns: Columns, usable: np.ndarray) -> np.ndarray:
    """Those of the `usable` rows whose flight is counted in another row."""
    swapped = _swapped(columns, usable)
    usable = usable.copy()
    usable[swapped] = False
    return np.concatenate([swapped, _sold_by_others(columns, usable)])


def _swapped(columns: Columns, usable: np.ndarray) -> np.ndarray:
    """The rows that BTS marks as duplicates, if another row has their flight too."""
    if "duplicate" not in columns.numbers:
        return np.zeros(0, int)
    rows = Rows(columns, slice(None))
    marked = usable & (rows["duplicate"] == 1)
    departure = rows["scheduled_departure"] + np.nan_to_num(rows["flight_date"])
    near = np.flatnonzero(usable & np.isin(departure, departure[marked]))
    witnesses: tuple[Meaning, ...] = ("flight_number", "marketing_number", "tail")
    seen: set[tuple[object, ...]] = set()
    repeats = []
    for row in sorted(near, key=marked.__getitem__):
        slot = departure[row], rows["origin"][row], rows["destination"][row]
        signs = {(*slot, name, rows[name][row]) for name in witnesses if rows[name][row] > BAD_CODE}
        if marked[row] and signs & seen:
            repeats.append(row)
        seen |= signs
    return np.array(repeats, int)


def _sold_by_others(columns: Columns, usable: np.ndarray) -> np.ndarray:
    """The rows in which other airlines list a flight that one airline flies.

    Rows on one route are one flight if they have the same aircraft and scheduled departure. Where
    tails are missing, all four times must be the same, and not merely those of the schedule.
    """
    suspects = np.flatnonzero(usable & _may_be_shared(columns))
    if len(suspects) < 2:
        return np.zeros(0, int)
    flights = _candidates(columns, suspects)
    slot = ["origin", "destination", "departure"]
    by_tail = _other_airlines(flights.dropna(subset="tail"), [*slot, "tail"])
    times = [*slot, "arrival", "departure_delay", "arrival_delay"]
    flown = flights.drop(index=by_tail).dropna(subset=times)
    flown = flown[(flown["departure_delay"] != 0) | (flown["arrival_delay"] != 0)]
    flown = flown[flown.groupby(times)["tail"].transform("nunique") <= 1]
    return np.concatenate([by_tail, _other_airlines(flown, times)])


def _may_be_shared(columns: Columns) -> np.ndarray:
    """A quick mask that spares most files the search."""
    rows = Rows(columns, slice(None))
    if columns.layout.names_operators and "tail" not in columns.numbers:
        return np.zeros(len(rows["airline"]), bool)
    if columns.layout.names_operators:
        # Here only an aircraft that appears under two airlines can be listed twice.
        tail, airline = rows["tail"], rows["airline"]
        some_airline, shared = np.zeros((2, len(columns.codes["tail"])), airline.dtype)
        some_airline[tail] = airline
        shared[tail[some_airline.take(tail) != airline]] = True
        shared[: BAD_CODE + 1] = False
        return shared.astype(bool).take(tail)
    departure = rows["scheduled_departure"] + np.nan_to_num(rows["flight_date"])
    route = rows["origin"].astype(np.int64) * len(columns.codes["origin"]) + rows["destination"]
    # A number that two different slots happen to share only adds two suspects.
    slot = departure.astype(np.int64) * len(columns.codes["origin"]) ** 2 + route
    return pd.Series(slot).duplicated(keep=False).to_numpy()


def _candidates(columns: Columns, suspects: np.ndarray) -> pd.DataFrame:
    """The suspect rows, with the likeliest operator first.

    That is the row which knows most and then the one with the lowest number, since airlines give
    high numbers to the flights that they only sell.
    """
    rows = Rows(columns, suspects)
    timing = time_flights(rows)
    flights = pd.DataFrame(vars(timing), suspects)
    for name in ("origin", "destination"):
        flights[name] = rows[name]
    flights["airline"] = np.array(columns.codes["airline"], object).take(rows["airline"])
    flights["tail"] = np.where(rows["tail"] > BAD_CODE, rows["tail"], np.nan)
    flights["number"] = np.nan
    if "flight_number" in columns.codes:
        digits = pd.Series(columns.codes["flight_number"]).str.extract(r"([0-9]+)\D*$")[0]
        flights["number"] = digits.astype(float).to_numpy().take(rows["flight_number"])
    flights["unknowns"] = flights[["tail", "arrival_delay"]].isna().sum(axis=1)
    flights["unknowns"] += rows["airline"] <= BAD_CODE
    return flights.sort_values(["unknowns", "number", "airline"])


def _other_airlines(flights: pd.DataFrame, key: list[str]) -> np.ndarray:
    """The rows whose airline is not that of the first row with their `key`."""
    numbers = flights.groupby([*key, "airline"])["origin"].transform("size")
    flights = flights[numbers <= MOST_NUMBERS]
    operator = flights.groupby(key)["airline"].transform("first")
    return flights.index[flights["airline"] != operator].to_numpy()
