"""Fitting a plan that will hold next month, and trying the fit on days that it has not seen."""

import numpy as np
import pandas as pd

from rngc import retiming
from rngc.retiming import Problem, Retimed, Turns
from rngc_jobs.advice.flown import Flown

# These three were chosen by what plans saved in April and May 1995.
HALF_LIFE_DAYS = 30  # Timetables change, so a day counts half as much as the one so much later.
NOISE_ERRORS = 0.4  # A shift must save more than so many standard errors.
# A flight may get other neighbours, and then costs their turns by the square of its shift. This is
# that cost for each day and square minute.
PULL = 0.003

USUAL_TURN_DAYS = 3  # Two flights that one aircraft joined so often make a usual turn.
TRIALS, TRIAL_DAYS = 2, 30


def fit(flown: Flown, most_minutes: np.ndarray, budget: float) -> Retimed:
    """`most_minutes` is by scheduled flight, and `budget` is minutes of ground time for each turn.
    It holds over all days alike, and also with the latest days counting most."""
    weight, flight, count = recency(flown), flown["flight"], len(most_minutes)
    error = np.sqrt(np.bincount(flight, (weight * retiming.slopes(flown.chains)) ** 2, count))
    # A flight's own few days may be calm by luck, so its error is pooled with the airline's.
    days = np.bincount(flight, weight**2, count)
    pooled = np.sqrt(days * (error**2).sum() / days.sum())
    turns = [flown.turned * 1.0, flown.turned * weight]
    spending = [np.bincount(flight, each - np.roll(each, -1), count) for each in turns]
    return retiming.solve(
        Problem(
            flown.chains,
            flight,
            weight,
            most_minutes * (days > 0),
            NOISE_ERRORS * (error + pooled) / 2,
            PULL * _weights(flown.dates, flown.dates[-1]).sum(),
            usual_turns(flown),
            np.array(spending),
            budget * np.sum(turns, axis=1),
        )
    )


def trials(flown: Flown, most_minutes: np.ndarray, budget: float) -> pd.DataFrame:
    """The last runs of days, each flown under a plan that knows only the days before it."""
    dates, days = flown.dates, []
    length = min(TRIAL_DAYS, len(dates) // (TRIALS + 1))
    for start in range(len(dates) - TRIALS * length, len(dates), length):
        plan = fit(flown.on(dates[:start]), most_minutes, budget)
        days.append(flown.on(dates[start : start + length]).under(plan.shift_minutes, budget))
    return pd.concat(days, ignore_index=True)


def recency(flown: Flown) -> np.ndarray:
    """By entry: what its day counts."""
    return _weights(flown["date"], flown.dates[-1])


def _weights(dates: np.ndarray, last: np.datetime64) -> np.ndarray:
    return 0.5 ** ((last - dates) / np.timedelta64(HALF_LIFE_DAYS, "D"))


def usual_turns(flown: Flown) -> Turns:
    """A turn's scheduled stay may change, and what it needs differs from month to month. So it has
    the least slack that it ever had."""
    (entry,) = flown.chains.follows.nonzero()
    pair = [flown["flight"][entry - 1], flown["flight"][entry]]
    slack = pd.Series(flown["slack"][entry]).groupby(pair).agg(["size", "min"])
    usual = slack[slack["size"] >= USUAL_TURN_DAYS]["min"]
    inbound, outbound = (usual.index.get_level_values(end).to_numpy() for end in (0, 1))
    return Turns(inbound, outbound, usual.to_numpy().clip(0))
