"""What each part of our two searches is worth: the search with that one part taken out.

python -m benchmarks.ablation [MONTH_FILE]
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any
from unittest.mock import patch

import numba
import numpy as np
from threadpoolctl import threadpool_limits

from rngc.search import calibrated, nonlinear, stand_ins
from rngc_configs.settings import Settings
from rngc_io.flights.discover import discover
from rngc_jobs.model.links import conditions, damping, inbound, routes, sources
from rngc_jobs.simulate import series
from rngc_jobs.simulate.flying import without_tails
from rngc_jobs.validate import links
from rngc_jobs.validate.link_tables import link_cells
from rngc_jobs.validate.months import real_months
from rngc_jobs.validate.scoring import markdown
from rngc_jobs.validate.series import trial

Removal = AbstractContextManager[object]
SHOWN = ("links", "precision", "carried minutes", "reported minutes", "phantoms", "`phantom_rate`")
VAST = 1e6


@contextmanager
def changed(**constants: float) -> Iterator[None]:
    """Other constants in the candidate's kernel, which must be compiled anew to see them."""
    with ExitStack() as stack:
        for name, value in constants.items():
            for module in (inbound, damping):
                if hasattr(module, name):
                    stack.enter_context(patch.object(module, name, value))
        for name in ("value_of", "_by_timetable", "_demand", "_expect"):
            uncached = numba.njit(getattr(inbound, name).py_func, fastmath=True)
            stack.enter_context(patch.object(inbound, name, uncached))
        yield


def wrapped(owner: Any, name: str, change: Callable[[Any], Any]) -> Removal:
    """A function's result passes through `change`."""
    original = getattr(owner, name)
    return patch.object(owner, name, lambda *arguments: change(original(*arguments)))


def on_flights(file: str) -> Iterator[list[str]]:
    (month,) = real_months(discover([file]), Settings(airlines="none"))
    flights = month.flights()

    def without_conditions(*rows: int) -> Removal:
        return wrapped(conditions.TargetConditions, "of_routes", lambda z: np.delete(z, rows, 0))

    def no_threshold(table: inbound.Inbound) -> inbound.Inbound:
        return replace(table, quick_turn=table.quick_turn * 0 + np.float32(VAST))

    def slope() -> Removal:
        return wrapped(inbound.Inbound, "of_arrivals", no_threshold)

    def without_own(*rows: int) -> Removal:
        return wrapped(sources.Sources, "candidate", lambda c: (c[0], [*np.delete(c[1], rows, 0)]))

    def on_arrival(arrivals: routes.Arrivals) -> routes.Arrivals:
        return replace(arrivals, outcome=arrivals.damped, after_gate=arrivals.after_gate * 0)

    removals: dict[str, list[Removal]] = {
        "nothing": [],
        "the threshold at each turn's slack": [slope()],
        "the damping of large delays": [changed(CEILING_MINUTES=VAST)],
        "learning each slot's aircraft": [changed(REPEATS=0.0)],
        "all three nonlinear parts": [slope(), changed(CEILING_MINUTES=VAST, REPEATS=0.0)],
        "flight numbers": [changed(SAME_NUMBER=1)],
        "the origin's region": [without_conditions(4)],
        "all conditions but the target's past": [without_conditions(1, 2, 3, 4)],
    }
    with_tails: dict[str, list[Removal]] = {
        "nothing": [],
        "the aircraft that stood beside": [without_own(0)],
        "the aircraft's last airport and the turn's tightness": [without_own(1, 2)],
        "judging flights by their departure": [wrapped(routes.Arrivals, "of", on_arrival)],
    }
    for tails, each in ((False, removals), (True, with_tails)):
        for name, parts in each.items():
            with ExitStack() as stack:
                for part in parts:
                    stack.enter_context(part)
                tables = month.tables(flights if tails else without_tails(flights))
                counts = links.all_counts(month, tables, tails)
            for rule in (links.SEARCH, links.NAIVE)[: 1 if parts else 2]:
                cells = link_cells(counts.loc[rule].loc["all"])
                without = name if rule == links.SEARCH else "a search: the naive rule"
                yield ["yes" if tails else "no", without, *(cells[column] for column in SHOWN)]


def on_series(realisations: int = 20) -> Iterator[tuple]:
    systems = [
        (partial(series.henon, 15, 256), 0),
        (partial(series.squares, 10, 744), 0),
        (partial(series.linear, 10, 744), 0.2),
    ]
    removals: dict[str, Removal] = {
        "nothing": nullcontext(),
        "the nonlinear search": patch.object(calibrated, "is_hinted", lambda *_: False),
        "KSG's test": patch.object(
            nonlinear.Nonlinear, "_ksg_test", lambda _, c, *__: np.ones(len(c))
        ),
        "the slope's test": patch.object(nonlinear, "_t_test", lambda x, *_: np.ones(len(x))),
        "pruning": patch.object(
            calibrated, "prune", lambda _, __, grown, *___: dict.fromkeys(grown, 0)
        ),
        "the check for stand-ins": patch.object(stand_ins, "STAND_IN_P_VALUE", 9),
    }
    for name, removal in removals.items():
        with removal:
            tallies = [[trial(*system, r)[0] for r in range(realisations)] for system in systems]
        yield name, *(np.mean([tally.f1 for tally in each]) for each in tallies)


if __name__ == "__main__":
    threadpool_limits(1)
    if sys.argv[1:]:
        print(markdown("Flights", ["tails", "without", *SHOWN], list(on_flights(sys.argv[1]))))
    else:
        header = ["without", "Hénon, K = 15", "squares", "linear, a fifth missing"]
        print(markdown("F1", header, list(on_series())))
