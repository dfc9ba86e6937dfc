"""The searches by name."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rngc.search import calibrated, published, whole_past
from rngc.search.embedding import Link
from rngc.search.problem import Problem

PRESETS: dict[str, Callable[[Problem, float, np.random.Generator], list[Link]]] = {
    "default": calibrated.search,
    "paper": partial(published.search, exact_steps=2),
    "ngc": published.search,
    "te": whole_past.transfer_entropy,
    "gc": whole_past.granger,
}
