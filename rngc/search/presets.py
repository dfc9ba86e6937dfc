"""The searches by name."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rngc.search import calibrated, granger
from rngc.search.embedding import Link
from rngc.search.problem import Problem

ALWAYS_EXACT = sys.maxsize  # for the paper's m, so that no step uses its approximation


def _published(
    problem: Problem, alpha: float, rng: np.random.Generator, **reading: Any
) -> list[Link]:
    """Imported on first use, because it loads Numba, which the other searches may not need."""
    from rngc.search import published

    return published.search(problem, alpha, rng, **reading)


PRESETS: dict[str, Callable[[Problem, float, np.random.Generator], list[Link]]] = {
    "default": calibrated.search,
    "surface": calibrated.search,
    "paper": _published,
    "ngc": partial(_published, exact_steps=ALWAYS_EXACT),
    "te": partial(_published, exact_steps=ALWAYS_EXACT, k=5),
    "gc": granger.search,
}
