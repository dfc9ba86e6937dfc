"""What each part of the default search is worth: the search with that one part taken out.

python -m benchmarks.ablation [MONTH_FILE NEXT_MONTH_FILE]
"""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.flights import main_month
from rngc.scores import score
from rngc.search import calibrated, embedding, linear, nonlinear, significance
from rngc_configs.method import Method
from rngc_jobs.model import matrix, targets
from rngc_jobs.simulate import series
from rngc_jobs.validate.real import Month, again
from rngc_jobs.validate.scoring import markdown
from rngc_jobs.validate.series import trial

Removal = AbstractContextManager[object]
SLOW_PRESET_STRIDE = 8  # `paper` runs on every eighth target


def stratum_of(file: str) -> matrix.Stratum:
    month, flights = main_month(file)
    return matrix.build_stratum(flights, month, matrix.ALL, Method())


def on_flights(file: str, next_file: str) -> Iterator[tuple]:
    following = stratum_of(next_file)
    later = Month.of_matrix(pd.DataFrame(following.delay, columns=list(following.airports)))

    def measure(removal: Removal, preset: str = "default", stride: int = 1) -> tuple:
        with removal:
            stratum, method = stratum_of(file), Method(preset=preset)
            results = [targets.search_target(stratum, t, method) for t in stratum.nodes[::stride]]
        codes = stratum.airports
        links = [(codes[x.source], codes[r.target], x.lag) for r in results for x in r.links]
        control = [len(result.control_sources) for result in results]
        passed = again(pd.DataFrame(links, columns=["source", "target", "lag"]), later)
        return len(links), sum(control), f"{np.mean(np.array(control) > 0):.1%}", passed

    def whole_month(delay: np.ndarray, period: int) -> object:
        return replace(score(delay, None), period=period)

    removals: dict[str, Removal] = {
        "nothing": nullcontext(),
        "routes": patch.object(targets, "_exposure", lambda *_: None),
        "the lateness scale": patch.object(matrix, "_lateness", lambda scores: scores),
        "ranks within the hour": patch.object(matrix, "score", whole_month),
        "the surrogates' spread": patch.object(linear, "SHRINKAGE", 1e9),
        "the false discovery rate": patch.object(
            linear, "bar", lambda p, s, _: significance.bar(p, s, 0)
        ),
        "the cap on a share": patch.object(significance, "LARGEST_SHARE", 1),
    }
    for name, removal in removals.items():
        yield name, *measure(removal)
    for preset in ("default", "paper"):
        yield f"(`{preset}`, an eighth)", *measure(nullcontext(), preset, SLOW_PRESET_STRIDE)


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
            calibrated, "prune", lambda _, __, grown, ___: dict.fromkeys(grown, 0)
        ),
        "the check for stand-ins": patch.object(embedding, "STAND_IN_P_VALUE", 9),
    }
    for name, removal in removals.items():
        with removal:
            tallies = [[trial(*system, r)[0] for r in range(realisations)] for system in systems]
        yield name, *(np.mean([tally.f1 for tally in each]) for each in tallies)


if __name__ == "__main__":
    threadpool_limits(1)
    if sys.argv[1:]:
        header = ["without", "links", "control links", "targets linked in the control", "again"]
        print(markdown("Flights", header, list(on_flights(*sys.argv[1:]))))
    else:
        header = ["without", "Hénon, K = 15", "squares", "linear, a fifth missing"]
        print(markdown("F1", header, list(on_series())))
