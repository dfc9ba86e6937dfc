"""The paper's search beside a plain twin that takes no shortcut, on real flights.

python -m benchmarks.shortcuts FILE [STRATUM...]
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial

import numpy as np

from benchmarks.flights import hourly_delays
from rngc.estimators.ksg import grid_cmi
from rngc.scores import score
from rngc.search import published
from rngc.search.embedding import Embedding
from rngc.search.maximum_test import maximum_p_value
from rngc.search.past import Past
from rngc.search.problem import Problem
from rngc.seeding import generator
from rngc_configs.method import Method
from rngc_jobs.model.legs import HOURS_PER_DAY
from rngc_jobs.validate.scoring import markdown

COLUMNS = ("targets", "links", "plain links", "in both", "same p-value", "CPU s", "plain CPU s")


def plain_search(
    problem: Problem, past: Past, alpha: float, rng: np.random.Generator
) -> dict[int, float]:
    """Each linked series and its p-value. Every candidate is estimated in each surrogate that is
    drawn, by the general kernel, and nothing is kept from one to the next."""
    grid = past.series.reshape(-1, 2 * past.length)[:, : past.length]
    moved = np.vstack([grid[0], np.roll(grid[1:], problem.shift, axis=1)])
    lagged = np.array([np.roll(row, lag + 1) for row in moved for lag in range(problem.max_lag)]).T

    def term(other: int, given: Embedding, shift: int = 0) -> np.ndarray:
        x = lagged[problem.steps - shift]
        space = [past.target if v == published.TARGET else x[:, v] for v in (*given, other)]
        return grid_cmi(x, np.column_stack(space), published.NEIGHBOURS, rng)

    p_values: dict[int, float] = {}
    while len(members := tuple(p_values)) < lagged.shape[1]:
        exact, shifts = partial(term, published.TARGET, members), rng.permutation(problem.shifts)
        scores = ranking = exact()
        if len(members) >= published.EXACT_STEPS:
            ranking = published.la_cmi(term, members)
        free = np.delete(np.arange(len(scores)), members)
        winner, maxima = free[ranking[free].argmax()], (exact(s)[free].max() for s in shifts)
        if (p_value := maximum_p_value(scores[winner], maxima, len(shifts), alpha)) > alpha:
            break
        p_values[int(winner)] = p_value
    weakest_first = sorted(p_values, key=p_values.__getitem__, reverse=True)
    return {int(problem.sources[m]): p_values[m] for m in weakest_first if m >= problem.max_lag}


def compare(problems: Sequence[Problem], alpha: float) -> Iterator[Counter[str]]:
    """The COLUMNS for the searches, and then for their controls. Both sides get the same jitter
    and the same order of surrogates."""
    totals: list[Counter[str]] = [Counter(), Counter()]
    for problem in problems:
        rng = generator(0, problem.target)
        past, control = Past(problem, rng), problem.control(rng.choice(problem.shifts))
        for each, total in zip((problem, control), totals, strict=True):
            twin, start = deepcopy(rng), time.process_time()
            links = published.search(each, alpha, rng, past=past)
            middle, plain = time.process_time(), plain_search(each, past, alpha, twin)
            seconds = middle - start, time.process_time() - middle
            both = [link.p_value == plain[link.source] for link in links if link.source in plain]
            figures = 1, len(links), len(plain), len(both), sum(both), *seconds
            total.update(dict(zip(COLUMNS, figures, strict=True)))
    yield from totals


def report(file: str, strata: Sequence[str]) -> str:
    method, delays, problems = Method(), hourly_delays(file), []
    for name in strata or delays:
        scores, nodes = score(delays[name], HOURS_PER_DAY), np.arange(delays[name].shape[1])
        problems += [Problem(scores, scores, t, nodes, method.max_lag) for t in nodes.tolist()]
    totals = compare([each for each in problems if not each.skip_reason], method.alpha)
    rows = [
        (name, *(f"{total[column]:,.0f}" for column in COLUMNS))
        for name, total in zip(("search", "control"), totals, strict=True)
    ]
    return markdown("With and without shortcuts", ("", *COLUMNS), rows)


if __name__ == "__main__":
    print(report(sys.argv[1], sys.argv[2:]))
