"""The searches by name."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rngc.search import calibrated, granger, published
from rngc.search.embedding import Link
from rngc.search.problem import Problem

PRESETS: dict[str, Callable[[Problem, float, np.random.Generator], list[Link]]] = {
    "default": calibrated.search,
    "paper": published.search,
    "ngc": partial(published.search, exact_steps=published.LONGEST),
    "te": partial(published.search, exact_steps=published.LONGEST, k=5),
    "gc": granger.search,
}
