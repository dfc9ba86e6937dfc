"""One aircraft's day, leg by leg."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rngc_io.errors import InputError
from rngc_io.output.withheld import ON_CARRIED, ON_SPLIT, withheld
from rngc_jobs.results import chains
from rngc_jobs.results.days import parse_day
from rngc_jobs.results.grouping import as_text
from rngc_jobs.results.output import Source
from rngc_jobs.results.published import choose, frame
from rngc_jobs.results.scope import Answer, Scope

PARTS = ("slack", "carried", "ground", "held", "knock_on", "air", "taxi")
MINUTES = [f"{part}_minutes" for part in PARTS]
COLUMNS = [
    *(*chains.COLUMNS, "airline", "flight_number", "tail", "source", "target", "flight_date"),
    *("scheduled_departure", "scheduled_arrival", "departure_delay", "arrival_delay", "status"),
    *("guessed", "delay_minutes", *MINUTES),
]


def aircraft(source: Source, tail: str, *, day: str) -> Answer:
    """The flights that a tail was due to begin on a local date. A flight such as `AZU4050` stands
    for its aircraft, which serves where there are no tails."""
    day = parse_day(day)
    scope = Scope.of_flights(source, day[:7])
    month = scope.flights_of(scope.pieces[0], COLUMNS)
    flights = month.filter(pc.equal(month["flight_date"], pa.scalar(day).cast(pa.date32())))
    rows, inbound = frame(as_text(flights)), chains.inbound_rows(flights)
    flown_by = with_guesses(rows["tail"], inbound)
    if (first := _first_leg_of(tail, rows)) is None:
        name = _choose_tail(tail, day, month, rows)
    elif pd.isna(name := flown_by[first]):
        name = _numbers(rows)[first]
        flown_by = with_guesses(flown_by.astype("str").mask(rows.index == first, name), inbound)
    legs = rows[flown_by == name].sort_values("scheduled_departure", ignore_index=True)
    has_tail = legs["tail"].notna()
    legs["guessed"] |= ~has_tail & (len(legs) > 1)
    warnings = scope.warnings()
    for verdict in scope.every_metrics:
        if (own := legs["airline"] == verdict["stratum"]).any():
            for why, null in (("carried_withheld", ON_CARRIED), ("split_withheld", ON_SPLIT)):
                legs.loc[own & bool(verdict[why]), [n for n in MINUTES if n in null]] = np.nan
            warnings += [t for t in withheld(verdict) if not any(t in w for w in warnings)]
    return scope.about() | {
        "tail": name if has_tail.any() else None,
        "flight": None if first is None else _numbers(rows)[first],
        "day": day,
        "warnings": warnings,
        "legs": _on_local_clocks(legs.drop(columns="flight_date"), scope),
    }


def _numbers(rows: pd.DataFrame, digits: int = 0) -> pd.Series:
    return (rows["airline"] + rows["flight_number"].str.zfill(digits)).str.replace(" ", "")


def _first_leg_of(typed: str, rows: pd.DataFrame) -> int | None:
    """The row of the flight that a user means; None if they mean a tail."""
    wanted = typed.replace(" ", "").upper()
    # Timetables often write flight 33 as 033 or 0033.
    named = np.any([_numbers(rows, digits) == wanted for digits in (0, 3, 4)], axis=0)
    legs = rows.loc[named, "scheduled_departure"]
    return None if legs.empty or (rows["tail"] == wanted).any() else int(legs.idxmin())


def with_guesses(tails: pd.Series, inbound: np.ndarray) -> pd.Series:
    """Each flight's tail. One without takes that of the flight before or after it, to which the
    timetable joined it. `inbound` is that of `chains.inbound_rows`."""
    code, names = pd.factorize(tails)
    (later,) = (inbound != chains.NONE).nonzero()
    for to, of in ((later, inbound[later]), (inbound[later], later)):
        while (filled := (code[to] < 0) & (code[of] >= 0)).any():
            code[to[filled]] = code[of[filled]]
    return pd.Series(pd.Categorical.from_codes(code, names), tails.index)


def _choose_tail(typed: str, day: str, month: pa.Table, rows: pd.DataFrame) -> str:
    tails = sorted(filter(None, month["tail"].unique().to_pylist()))
    if not tails:
        numbers = _numbers(rows).dropna().unique()
        cure = f" Name a flight of {day}, such as {', '.join(numbers[:3])}." * bool(len(numbers))
        raise InputError(f"The flights of {day[:7]} have no tail numbers.{cure}")
    tail = choose(typed, tails, f"flight of {day} and no tail in {day[:7]}")
    if not (rows["tail"] == tail).any():
        dates = month.filter(pc.equal(month["tail"], tail))["flight_date"].unique().to_pylist()
        days = ", ".join(str(date.day) for date in sorted(dates))
        raise InputError(f"{tail} has no flight on {day}. It flew on these days: {days}.")
    return tail


def _on_local_clocks(legs: pd.DataFrame, scope: Scope) -> pd.DataFrame:
    """The scheduled times as ISO 8601 text, each on the clock of its airport."""
    zones = scope.time_zones()
    for time, end in (("scheduled_departure", "source"), ("scheduled_arrival", "target")):
        pairs = zip(legs[time], legs[end], strict=True)
        legs[time] = [at.tz_convert(zones[code]).isoformat() for at, code in pairs]
    return legs
