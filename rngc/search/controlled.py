"""A search together with its control."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rngc.search.embedding import Link
from rngc.search.presets import PRESETS
from rngc.search.problem import Problem
from rngc.search.readings import WITH_KSG


def search_and_control(
    preset: str, problem: Problem, alpha: float, rng: np.random.Generator
) -> tuple[list[Link], list[Link]]:
    """The links of `problem`, and those that are found once every source is shifted in time."""
    search: Callable[..., list[Link]] = PRESETS[preset]
    if preset in WITH_KSG:
        from rngc.search.past import Past  # It loads Numba, which the others may not need.

        search = partial(search, past=Past(problem, rng))
    links = search(problem, alpha, rng)
    return links, search(problem.control(rng.choice(problem.shifts)), alpha, rng)
