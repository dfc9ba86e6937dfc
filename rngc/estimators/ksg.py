"""The estimator of Kraskov, Stögbauer and Grassberger (KSG), in the maximum norm."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from rngc.estimators import ksg_kernel
from rngc.estimators.lanes import BLOCK_BYTES

TIE_SAMPLE = 48  # rows of each candidate that are searched for ties
GRID = 32_000
LONGEST_PART = 1024
JITTER = 1e-4  # of the standard deviation; or a tenth of the finest step, if that is more


def cmi(x: ArrayLike, y: ArrayLike, z: ArrayLike | None = None, k: int = 5) -> float | np.ndarray:
    """Estimate I(x; y | z) in nats, on the values as given.

    An `x` of shape (n, m) gives m estimates, far faster than m calls. `z` has one column for each
    condition. NaN is a gap, whose row is left out. Ties are broken by a small, fixed jitter.
    Estimates are not clamped, so independent variables give values on both sides of zero.

    >>> rng = np.random.default_rng(0)
    >>> x = rng.normal(size=2000)
    >>> y = x + rng.normal(size=2000)
    >>> round(cmi(x, y), 1)  # exactly ½ ln 2
    0.3
    """
    x, y = np.asarray(x, float), np.asarray(y, float)
    z = np.empty((len(y), 0)) if z is None else np.asarray(z, float)
    if y.shape not in ((len(y),), (len(y), 1)) or x.ndim not in (1, 2) or z.ndim not in (1, 2):
        raise ValueError("y must be one column, and x and z one or more")
    if not len(x) == len(y) == len(z):
        raise ValueError(f"x, y and z differ in length: {len(x)}, {len(y)} and {len(z)}")
    estimates = _with_gaps(x[:, None] if x.ndim == 1 else x, np.column_stack([z, y]), k)
    return float(estimates[0]) if x.ndim == 1 else estimates


def _with_gaps(x: np.ndarray, space: np.ndarray, k: int) -> np.ndarray:
    if np.isnan(space).any():
        known = ~np.isnan(space).any(axis=1)
        x, space = x[known], space[known]
    if not 1 <= k < len(x):
        raise ValueError(f"k is {k}, but must be at least 1 and below the {len(x)} complete rows")
    x = np.ascontiguousarray(x)
    largest = np.maximum(np.sqrt(np.vdot(x, x)), np.abs(space).max())  # in one pass over x
    if np.isnan(largest):
        return _one_by_one(x, space, k)
    if np.isinf(largest):
        raise ValueError("values must be finite; use NaN for a gap")
    if largest and not 1e-10 < largest < 1e30:  # A common unit changes nothing, and fits float32.
        x, space = x / largest, space / largest
    (x, centres), (space, middle) = _untied(x, TIE_SAMPLE, 0), _untied(space, len(x), 1)
    return _estimate(x, space - middle, k, np.float32, centres)


def _one_by_one(x: np.ndarray, space: np.ndarray, k: int) -> np.ndarray:
    """Each candidate that has gaps on its own rows, and the whole ones together."""
    estimates, whole = np.empty(x.shape[1]), ~np.isnan(x).any(axis=0)
    estimates[whole] = _with_gaps(x[:, whole], space, k)
    for column in np.flatnonzero(~whole):
        rows = ~np.isnan(x[:, column])
        estimates[column] = _with_gaps(x[rows, column, None], space[rows], k)[0]
    return estimates


def _untied(values: np.ndarray, sample: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns, with jitter on those that have ties, and a central value of each: float32
    keeps its precision only near zero."""
    ordered = np.sort(values[:: max(1, len(values) // sample)].T.copy())
    steps = ordered[:, 1:] - ordered[:, :-1]
    if not steps.all():
        finest = np.min(steps, axis=1, where=steps > 0, initial=steps.max())
        size = ~steps.all(axis=1) * np.maximum(finest / 10, JITTER * values.std(axis=0))
        noise = np.random.default_rng(seed).random((len(values), values.shape[1] if seed else 1))
        values = values + noise * size
    return values, ordered[:, ordered.shape[1] // 2].copy()


def ksg_cmi(
    x: np.ndarray, y: np.ndarray, conditions: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """I(x; y | conditions) for the search: variables are rows, with values from 0 to 1.

    They go on a grid of int16, which doubles the lanes, and jitter breaks their ties. A long
    series is dealt into parts whose estimates are averaged, so that time is linear in its length.
    """
    n = len(y)
    jitter = rng.random((len(conditions) + 2, n), np.float32) * (GRID / 1000)
    space = (np.vstack([conditions, y]) * GRID + jitter[1:]).round().T
    grid = (x * GRID + jitter[0]).astype(np.int16).T
    parts = np.array_split(rng.permutation(n), -(-n // LONGEST_PART))
    centres = np.zeros(len(x), np.int16)
    return np.mean([_estimate(grid[p], space[p], k, np.int16, centres) for p in parts], axis=0)


def _estimate(
    x: np.ndarray, space: np.ndarray, k: int, lane: type, centres: np.ndarray
) -> np.ndarray:
    """I(x; y | z) for each column of `x`, where `space` holds z and then y, free of ties."""
    n, m = x.shape
    if not m:
        return np.empty(0)
    size = np.dtype(lane).itemsize
    width = BLOCK_BYTES // size
    order = np.argsort(space[:, 0])
    blocks = _aligned((-(-m // width), n, width), lane)
    ksg_kernel.pack(np.ascontiguousarray(x), order, centres, blocks)
    ordered = np.empty((0, n), np.float32)
    if space.shape[1] == 1:
        ordered = np.sort(blocks.transpose(0, 2, 1).astype(np.float32, "C").reshape(-1, n)[:m])
    digamma = _digamma(n)
    far = lane(np.inf if lane is np.float32 else np.iinfo(lane).max)
    padded = np.full((space.shape[1], n + ksg_kernel.GROUP), np.inf, np.float32)
    padded[:, :n] = space[order].T
    rows = 2 * (min(ksg_kernel.CHUNK, n) if m > width else 1)
    shape = (rows, n + ksg_kernel.STRIDE)
    lists = ksg_kernel.Lists(
        np.empty(shape, np.uint32),
        np.empty(shape, lane),
        np.empty(shape, lane),
        np.empty(rows, lane),
    )
    gaps, work = np.empty_like(padded[0]), np.empty(n + ksg_kernel.BUCKETS + 2 * width, np.uint32)
    room, counts = np.empty_like(blocks[0, 0]), np.zeros((3, width), f"u{size}")
    totals = np.zeros((len(blocks), width))
    ksg_kernel.digamma_sums(
        blocks, ordered, padded, (0,) * k, far, digamma, lists, gaps, work, room, counts, totals
    )
    return digamma[k - 1] + totals.ravel()[:m] / n


@lru_cache(maxsize=8)
def _digamma(n: int) -> np.ndarray:
    """ψ(1) to ψ(n)."""
    return np.cumsum(np.r_[-np.euler_gamma, 1 / np.arange(1, n)])


def _aligned(shape: tuple[int, int, int], lane: type) -> np.ndarray:
    """An empty array in which each block fills one cache line."""
    size = shape[0] * shape[1] * BLOCK_BYTES
    memory = np.empty(size + BLOCK_BYTES, np.uint8)
    start = -memory.ctypes.data % BLOCK_BYTES
    return memory[start : start + size].view(lane).reshape(shape)
