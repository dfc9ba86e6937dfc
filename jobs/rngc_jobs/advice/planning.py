"""The plan for one airline, with what to expect of it."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rngc.retiming import STEP_MINUTES, Retimed
from rngc_io.errors import InputError
from rngc_io.months import shifted
from rngc_io.output.schemas import ALL
from rngc_jobs.advice import fitting, rows
from rngc_jobs.advice.flown import Flown, per, read
from rngc_jobs.results.output import Output, Source
from rngc_jobs.results.scope import Answer, Scope

MAX_SHIFT_MINUTES, MONTHS_FITTED, MONTH_DAYS = 10, 3, 30
# A flight that moves further meets other traffic and other weather, and so other delay.
LARGEST_MAX_SHIFT_MINUTES = 60
FEWEST_DAYS = 7 * (fitting.TRIALS + 1)  # a week to fit on, and one for each trial
# A guess is made from the day's delays. A plan fitted on guesses would be judged by them too.
LEAST_TAIL_SHARE = 0.5
# A trial of ten days meets fewer changes to the timetable than a month does. In April and May 1995
# it promised a third more than one of 30 days. So it is scaled by its length, to this power.
FADING = 0.25


class Advice(NamedTuple):
    plan: Retimed  # It moves nothing if there is a reason.
    expected: Answer | None = None  # in a month
    reason: str | None = None


def retime(
    source: Source,
    *,
    airline: str,
    month: str | None = None,
    budget: float = 0,
    max_shift: int = MAX_SHIFT_MINUTES,
    keep: str | Iterable[str] = (),
) -> Answer:
    """Which flights to move, fitted on a period: by default, the latest three months.

    `budget` is the ground time that the plan may add, in minutes for each turn. Flights from and
    to the airports of `keep` stay. If no plan would hold, `plan` is empty and `no_plan` says why.
    """
    if not 0 <= budget < math.inf:
        raise InputError(f"--budget is {budget}. Give the minutes for each turn: 0 or more.")
    if not STEP_MINUTES <= max_shift <= LARGEST_MAX_SHIFT_MINUTES:
        limits = f"{STEP_MINUTES} to {LARGEST_MAX_SHIFT_MINUTES}"
        raise InputError(f"--max-shift is {max_shift}. Give a number of minutes from {limits}.")
    scope = Scope.of_flights(source, month or _latest_months(Output.of(source)), airline)
    system = replace(scope, stratum=ALL)
    typed = ",".join([keep] if isinstance(keep, str) else keep).split(",")
    kept = sorted({system.choose_airport(code) for code in typed if code.strip()})
    flown = read(scope)
    advice = advise(flown, budget, max_shift, kept)
    own = flown.under(advice.plan.shift_minutes)[["ground_minutes_added", "turns"]].sum()
    saving = advice.expected["saved_minutes"] if advice.expected else 0
    return scope.about() | {
        "budget": budget,
        "max_shift": max_shift,
        "keep": tuple(kept),
        "no_plan": advice.reason,
        "expected": advice.expected,
        "ground_minutes_per_turn": float(own["ground_minutes_added"] / max(own["turns"], 1)),
        "tail_share": flown.tail_share,
        "warnings": scope.warnings(),
        "plan": rows.plan_rows(flown, advice.plan, saving, scope.time_zones()),
    }


def advise(
    flown: Flown, budget: float = 0, max_shift: int = MAX_SHIFT_MINUTES, keep: Iterable[str] = ()
) -> Advice:
    """A plan, if plans that were made in the same way saved lateness on the days after theirs."""
    timetable, none = flown.timetable, Retimed(*np.zeros((2, len(flown.timetable))))
    named, kept = timetable.notna().all(axis=1), timetable[["source", "target"]].isin(keep)
    most = np.where(named & ~kept.any(axis=1) & (flown.flights_flown > 0), max_shift, 0)
    if reason := _unfit(flown, most):
        return Advice(none, reason=reason)
    days = fitting.trials(flown, most, budget)
    lasting = (len(days) / fitting.TRIALS / MONTH_DAYS) ** FADING
    # Ground time that slips in beyond the budget is no gain of the plan's.
    net = lasting * (days["saved_minutes"] - days["even_saved_minutes"])
    saved, low, high = per(net, pd.Series(1, days.index), MONTH_DAYS)
    if low is not None and low > 0:
        plan, total = fitting.fit(flown, most, budget), days.drop(columns="date").sum()
        expected = {
            "saved_minutes": saved,
            "low": low,
            "high": high,
            "carried_share": net.sum() / total["carried_minutes"],
            "delay_share": net.sum() / total["delay_minutes"],
            "ground_minutes_per_turn": total["ground_minutes_added"] / total["turns"],
            "trial_days": len(days),
        }
        if plan.shift_minutes.any():
            return Advice(plan, expected)
    return Advice(
        none,
        reason=f"Nothing would hold. On the last {len(days)} days, plans that were fitted on the "
        "days before saved no more than chance might. A longer period or a --budget may help.",
    )


def _unfit(flown: Flown, most_minutes: np.ndarray) -> str | None:
    if (share := flown.tail_share) is None:
        return "No aircraft is seen to fly two flights in a row."
    if share < LEAST_TAIL_SHARE:
        return (
            f"The aircraft of {1 - share:.0%} of the turns is guessed, for lack of a tail. "
            "A plan must know which flight follows which."
        )
    if (days := len(flown.dates)) < FEWEST_DAYS:
        return f"Fitting a plan and trying it takes {FEWEST_DAYS} days, and the period has {days}."
    if not most_minutes.any():
        return "No flight may move: each lacks a flight number, or uses an airport under --keep."
    return None


def _latest_months(output: Output) -> str:
    """The latest month, and those right before it that can be fitted on."""
    first = last = Scope.over(output, None).period
    for _ in range(MONTHS_FITTED - 1):
        try:
            earlier = Scope.over(output, shifted(first, -1))
        except InputError:  # It is not published.
            break
        if not earlier.has("flights") or earlier.metrics()[0]["carried_withheld"]:
            break
        first = earlier.period
    return f"{first}..{last}"
