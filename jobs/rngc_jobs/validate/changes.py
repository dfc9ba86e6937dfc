"""The error rate and the power of `rngc compare`, between two halves of one month's days."""

import numpy as np
import pandas as pd

from rngc_jobs.results.changes import LEVELS, Pair, judge
from rngc_jobs.results.days import Daily, daily, day_numbers, group_numbers
from rngc_jobs.results.rates import RUN_DAYS

SPLITS = 100
# The planted change adds so many minutes to each flight, in one of so many rows that are so busy.
PLANTED_MINUTES, PLANTED_ONE_IN, PLANTED_DAILY_FLIGHTS = 10, 5, 3


def halves(route_days: pd.DataFrame, month: str, splits: int = SPLITS) -> dict[str, float]:
    """From one stratum's rows: the shares of splits in which any change is called real, if days
    are dealt singly and if they are dealt in runs; and the shares of planted changes that are."""
    rng, day, levels = np.random.default_rng(0), day_numbers(route_days, month), {}
    for level, by in LEVELS.items():
        group, keys = group_numbers(route_days, by)
        levels[level] = daily(route_days, group, len(keys), day)

    def split(run_days: int) -> dict[str, Pair]:
        run = (np.arange(day.max() + 1) + rng.integers(run_days)) // run_days
        first = (rng.permutation(run[-1] + 1) % 2 == 0)[run]
        return {level: (_on(days, first), _on(days, ~first)) for level, days in levels.items()}

    def false_alarms(run_days: int) -> float:
        found = (judge(split(run_days)).values() for _ in range(splits))
        return sum(any(rows["real"].any() for rows in each) for each in found) / splits

    planted = pd.DataFrame(_found_again(split(RUN_DAYS), rng) for _ in range(-(-splits // 10)))
    alarms = {"false alarms, days": false_alarms(1), "false alarms, runs": false_alarms(RUN_DAYS)}
    return alarms | planted.mean().add_prefix("found, ").to_dict()


def _on(days: Daily, chosen: np.ndarray) -> Daily:
    return Daily(days.minutes[:, chosen], days.arrived[:, chosen])


def _found_again(levels: dict[str, Pair], rng: np.random.Generator) -> dict[str, float]:
    changed = {}
    for level in ("airports", "routes"):
        before, (minutes, arrived) = levels[level]
        busy = arrived.mean(axis=1) >= PLANTED_DAILY_FLIGHTS
        changed[level] = busy & (rng.integers(PLANTED_ONE_IN, size=len(busy)) == 0)
        added = PLANTED_MINUTES * arrived * changed[level][:, None]
        levels[level] = before, Daily(minutes + added, arrived)
    judged = judge(levels)
    return {level: judged[level]["real"][rows].mean() for level, rows in changed.items()}
