"""KSG estimates for many candidates that are read from a few series, as in the paper's search."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rngc.estimators import sweep_kernel
from rngc.estimators.ksg import LONGEST_PART, UNIT, digamma_table, empty_blocks, grid_cmi, order_of
from rngc.estimators.sorting import RUN
from rngc.estimators.sweep_kernel import FAR, WIDTH, Candidates, Neighbours, Workspace, X

POINTS_PER_CANDIDATE = 2  # With fewer candidates, listing all neighbours is not worth its time.
TAIL = 0.7  # times √(kn) points at each end of a candidate are compared with each other first


class Sweep:
    """I(x; y | z) in one `space`, which has a row for each of z and then y, all on the grid.

    `reused` says that many calls will follow. It changes the time taken, and no estimate.
    """

    def __init__(
        self, space: np.ndarray, k: int, rng: np.random.Generator, reused: bool = False
    ) -> None:
        self.k, self.rng, self.reused = k, rng, reused
        self.space, self.order = space, order_of(space.T)  # Near points then share their cache.

    def estimates(self, candidates: Candidates, bar: float = np.inf) -> np.ndarray:
        """One for each candidate, except that they may end soon after one that reaches `bar`."""
        series, starts, steps = candidates
        n = len(steps)
        if n > LONGEST_PART or (n > POINTS_PER_CANDIDATE * len(starts) and not self.reused):
            x = sliding_window_view(series, steps.max() + 1)[starts].T[steps]
            return grid_cmi(np.ascontiguousarray(x), self.space.T, self.k, self.rng)
        found, digamma = np.zeros(len(starts) + WIDTH), digamma_table(n).astype(float)
        candidates = Candidates(series, starts, steps[self.order])
        count = sweep_kernel.sweep(
            candidates, *self._prepared, (0,) * self.k, digamma, bar / UNIT, found
        )
        return found[:count] * UNIT

    @cached_property
    def _prepared(self) -> tuple[np.ndarray, Neighbours, Neighbours, Workspace]:
        space = self.space.take(self.order, axis=1)
        joint = _neighbours(space)
        marginal = _neighbours(space[:-1]) if len(space) > 1 else joint
        return space, joint, marginal, _workspace(len(space), space.shape[1], self.k)


def _neighbours(space: np.ndarray) -> Neighbours:
    n = space.shape[1]
    keys = np.empty((n, n + WIDTH), np.int32)
    sweep_kernel.make_keys(space, keys)
    keys[:, :n].sort()
    return Neighbours(keys.astype(np.uint16), (keys >> 16).astype(np.int16))


def _workspace(variables: int, n: int, k: int) -> Workspace:
    def rows(count: int) -> np.ndarray:
        block = empty_blocks(count, WIDTH, np.int16)[0]
        block.fill(FAR)
        return block

    size = max(int(min(TAIL * np.sqrt(k * n), n / 2)) // RUN, 1) * RUN
    return Workspace(
        values=rows(n),
        ordered=rows(n + -n % RUN)[None],
        column=rows(n // WIDTH + 1).ravel(),
        epsilon=rows(n),
        tail=rows((X + 1 + variables) * size).reshape(-1, size, WIDTH),
        spare=rows(4 * n).reshape(4, n, WIDTH),
    )
