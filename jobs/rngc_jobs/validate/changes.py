"""The error rate and the power of `rngc compare`. Both take one stratum's rows of `route_days`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rngc_io.months import shifted
from rngc_jobs.results.changes import LEVELS, Pair, judge, judge_alone
from rngc_jobs.results.compare import SHARES, changes_between, share_by_day
from rngc_jobs.results.days import Daily, daily, day_places, group_numbers
from rngc_jobs.results.rates import RUN_DAYS

SPLITS = 100
BUSIEST = 30  # airports are also tested by themselves
PLANTED_MINUTES = 10  # that a planted change adds to each flight of an airport or a route
PLANTED_ARRIVALS = 90  # in the month, which an airport or a route needs for a planted change
PLANTED_ONE_IN = 5  # of those gets one, so that the system as a whole changes little
PLANTED_POINTS = {"on_time_share": 10, "cancelled_share": 2}  # by which each share gets worse
MEASURES = {"alone": None, "on time": SHARES[0], "cancelled": SHARES[1]}


def false_alarms(route_days: pd.DataFrame, month: str, splits: int = SPLITS) -> dict[str, float]:
    """The share of random halves of the month between which any change of lateness is called real.
    The days are dealt out singly, and then in runs, which keep a storm on one side. Last come the
    same for each figure of one busy airport, in runs."""
    rng, day, levels = np.random.default_rng(0), day_places(route_days, [month]), {}
    for level, by in LEVELS.items():
        group, keys = group_numbers(route_days, by)
        levels[level] = daily(route_days, group, len(keys), day)

    def halves(days: int, run_days: int) -> np.ndarray:
        run = (np.arange(days) + rng.integers(run_days)) // run_days
        return (rng.permutation(run[-1] + 1) % 2 == 0)[run]

    def any_row(run_days: int) -> bool:
        first = halves(day.max() + 1, run_days)
        found = judge({level: _split(days, first) for level, days in levels.items()})
        return any(rows["real"].any() for rows in found.values())

    def alone(days: Daily) -> bool:
        return judge_alone(_split(days, halves(days.minutes.shape[1], RUN_DAYS)))["real"].item()

    alarms = {"days": [any_row(1) for _ in range(splits)]}
    alarms["runs"] = [any_row(RUN_DAYS) for _ in range(splits)]
    busiest = _busiest(route_days).values()
    for name, share in MEASURES.items():
        airports = [_by_day(rows, month, share) for rows in busiest]
        alarms[name] = [alone(airports[n % len(airports)]) for n in range(splits)]
    return {f"false: {name}": float(np.mean(each)) for name, each in alarms.items()}


def power(months: Mapping[str, pd.DataFrame], month: str) -> dict[str, float]:
    """The shares of changes planted in the following month that are called real."""
    following = shifted(month, 1)
    shares = dict.fromkeys(["airports", "routes", *MEASURES], np.nan)
    if (rows := months.get(following)) is not None:
        both = (month, months[month]), (following, rows)
        shares |= {level: _found_in_list(level, *both) for level in ("airports", "routes")}
        shares |= {name: _found_alone(share, *both) for name, share in MEASURES.items()}
    return {f"found: {name}": share for name, share in shares.items()}


def _found_in_list(
    level: str, before: tuple[str, pd.DataFrame], after: tuple[str, pd.DataFrame]
) -> float:
    rows = after[1]
    group, keys = group_numbers(rows, LEVELS[level])
    busy = np.bincount(group, rows["arrived"]) >= PLANTED_ARRIVALS
    chosen = busy & (np.random.default_rng(0).integers(PLANTED_ONE_IN, size=len(keys)) == 0)
    minutes = rows["delay_minutes"] + PLANTED_MINUTES * rows["arrived"] * chosen[group]
    both = [before[1], rows.assign(delay_minutes=minutes)]
    found = changes_between(both, [[before[0]], [after[0]]])[level].merge(keys[chosen])
    return (found["real"] & (found["change"] > 0)).mean()


def _found_alone(
    share: str | None, before: tuple[str, pd.DataFrame], after: tuple[str, pd.DataFrame]
) -> float:
    found = []
    for code, rows in _busiest(after[1]).items():
        if (earlier := before[1][before[1]["target"] == code]).empty:
            continue
        minutes, flights = _by_day(rows, after[0], share)
        added = PLANTED_POINTS[share] if share else PLANTED_MINUTES
        pair = _by_day(earlier, before[0], share), Daily(minutes + added * flights, flights)
        found.append(judge_alone(pair)["low"].item() > 0)
    return pd.Series(found, dtype=float).mean()


def _busiest(route_days: pd.DataFrame) -> dict[str, pd.DataFrame]:
    airports = route_days.groupby("target")
    codes = airports["flights"].sum().nlargest(BUSIEST).index
    return {code: airports.get_group(code) for code in codes}


def _by_day(rows: pd.DataFrame, month: str, share: str | None) -> Daily:
    if share:
        return share_by_day(rows, [month], share)
    return daily(rows, np.zeros(len(rows), int), 1, day_places(rows, [month]))


def _split(days: Daily, first: np.ndarray) -> Pair:
    return Daily(*(v[:, first] for v in days)), Daily(*(v[:, ~first] for v in days))
