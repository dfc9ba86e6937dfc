"""A plan's rows: each flight that moves, with its old and new times and what it is for."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rngc.retiming import Retimed
from rngc_jobs.advice.fitting import recency
from rngc_jobs.advice.flown import Flown
from rngc_jobs.results.clocks import clock, local_minutes

CURRENT_DAYS = 14  # A flight that was not flown in so many days is expected to save nothing.


def plan_rows(
    flown: Flown, plan: Retimed, saved_minutes: float, zones: Mapping[str, str]
) -> pd.DataFrame:
    """The most valuable first. They share the plan's `saved_minutes` by what each is worth."""
    shift, flight = plan.shift_minutes.astype(int), flown["flight"]
    rows = flown.timetable.assign(shift_minutes=shift)[shift != 0]
    moved, weight = shift[flight] != 0, recency(flown)

    def usual(values: np.ndarray) -> pd.Series:
        """Of the moved entries' values, the one that each flight had most, and most lately."""
        totals = pd.Series(weight[moved]).groupby([flight[moved], values]).sum()
        ranked = totals.rename_axis(["flight", "value"]).sort_values(kind="stable").reset_index()
        return ranked.groupby("flight")["value"].last()

    for event, end in (("departure", "source"), ("arrival", "target")):
        airports = flown.timetable[end].iloc[flight[moved]]
        minute = usual(local_minutes(flown[event][moved], airports, zones))
        rows[event] = list(map(clock, minute))
        rows[f"new_{event}"] = list(map(clock, minute + rows["shift_minutes"]))
    last = flown.legs[moved].groupby("flight")["date"].max()
    is_current = (last > flown.dates[-1] - np.timedelta64(CURRENT_DAYS, "D")).to_numpy()
    worth = plan.worth[rows.index].clip(0) * is_current
    rows["expected_minutes"] = (saved_minutes * worth / (worth.sum() or 1)).round(1)
    rows["last_flown"] = np.datetime_as_string(last.to_numpy(), "D")

    # A later flight lengthens the turn before it, and an earlier one the turn after it.
    before = np.where(flown.turned, np.roll(flight, 1), -1)
    after = np.where(np.roll(flown.turned, -1), np.roll(flight, -1), -1)
    partner = usual(np.where(shift[flight] > 0, before, after)[moved])
    rows["purpose"] = [
        ("" if current else "if it is flown again, ") + _purpose(flown.timetable, shift, *pair)
        for pair, current in zip(partner.items(), is_current, strict=True)
    ]
    return rows.sort_values("expected_minutes", ascending=False, kind="stable", ignore_index=True)


def _purpose(timetable: pd.DataFrame, shift: np.ndarray, flight: int, partner: int) -> str:
    later = shift[flight] > 0
    if partner < 0:
        day = "starts the aircraft's day later" if later else "ends the aircraft's day earlier"
        return f"{day}, to pay for other turns"
    airport = timetable.at[flight, "source" if later else "target"]
    number = timetable.at[partner, "flight_number"]
    other = "its aircraft's other flight" if pd.isna(number) else f"flight {number}"
    side = "after" if later else "before"
    if (gained := (shift[flight] - shift[partner]) * (1 if later else -1)) > 0:
        return f"adds {gained} minutes to the turn at {airport} {side} {other}"
    return f"moves with {other}, to keep the turn at {airport}"
