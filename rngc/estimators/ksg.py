"""The estimator of Kraskov, Stögbauer and Grassberger (KSG), in the maximum norm."""

from functools import lru_cache

import numpy as np

from rngc.estimators import ksg_kernel
from rngc.estimators.column_kernels import pack
from rngc.estimators.lanes import BLOCK_BYTES
from rngc.estimators.margins import trees_of
from rngc.estimators.neighbours import GROUP

GRID = 32_000  # With its jitter, a value on this grid still fits int16.
GRID_JITTER = 32  # steps of the grid: enough to part equal values, too few to reorder distinct ones
UNIT = 2.0**-34  # nats; whole numbers of it add up quickly, and fit int64 for 30 million points
LONGEST_PART = 1024  # A point's lists lengthen with the sample, and past this they dominate.


def ksg_cmi(
    x: np.ndarray, y: np.ndarray, conditions: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """I(x; y | conditions) for the search: variables are rows, with values from 0 to 1."""
    jitter = rng.random((len(conditions) + 2, len(y)), np.float32)
    space = on_grid(np.vstack([conditions, y]), jitter[1:])
    return grid_cmi(on_grid(x, jitter[0]).T, space.T, k, rng)


def on_grid(values: np.ndarray, jitter: np.ndarray) -> np.ndarray:
    """Values from 0 to 1 as int16, which doubles the lanes. `jitter`, likewise, breaks ties."""
    return (values * GRID + jitter * GRID_JITTER).astype(np.int16)


def grid_cmi(x: np.ndarray, space: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """I(x; y | z) for each column of `x`, where `space` holds z and then y, all on the grid.

    A long series is dealt into parts whose estimates are averaged, so that time is linear in its
    length.
    """
    count = -(-len(x) // LONGEST_PART)
    parts = np.array_split(rng.permutation(len(x)), count) if count > 1 else [slice(None)]
    estimates = [estimate(in_blocks(x[p], space[p]), space[p], k, x.shape[1]) for p in parts]
    return np.mean(estimates, axis=0)


def in_blocks(x: np.ndarray, space: np.ndarray, centres: np.ndarray | None = None) -> np.ndarray:
    """The columns of `x`, less their `centres`, by block, point and lane. The points are in the
    order of `space`, and the lanes are int16 if `x` is, and otherwise float32."""
    blocks = empty_blocks(len(x), x.shape[1], np.int16 if x.dtype == np.int16 else np.float32)
    centres = np.zeros(x.shape[1], x.dtype) if centres is None else centres
    pack(contiguous(x), 0, places_in(space), centres, blocks)
    return blocks


def empty_blocks(n: int, m: int, lane: type) -> np.ndarray:
    """For `m` candidates on `n` points."""
    width = BLOCK_BYTES // np.dtype(lane).itemsize
    size = -(-m // width) * n * BLOCK_BYTES
    memory = np.empty(size + BLOCK_BYTES, np.uint8)
    start = -memory.ctypes.data % BLOCK_BYTES  # so that each vector fills one cache line
    return memory[start : start + size].view(lane).reshape(-1, n, width)


def contiguous(x: np.ndarray) -> np.ndarray:
    """By rows or by columns. Any other layout would have the kernels compiled a third time."""
    return x if x.flags.f_contiguous else np.ascontiguousarray(x)


def places_in(space: np.ndarray) -> np.ndarray:
    """Where each row comes in the order of `space`."""
    places = np.empty(len(space), np.intp)
    places[order_of(space)] = np.arange(len(space))
    return places


def order_of(space: np.ndarray) -> np.ndarray:
    """The kernel finds a point's neighbours in a window of the first variable."""
    return np.argsort(space[:, 0], kind="stable" if space.dtype == np.int16 else None)


def estimate(blocks: np.ndarray, space: np.ndarray, k: int, m: int) -> np.ndarray:
    """I(x; y | z) for the first `m` lanes x, where `space` holds z and then y, free of ties."""
    count, n, width = blocks.shape
    candidates = np.empty((0, 0), np.float32)
    if space.shape[1] == 1:
        candidates = blocks[..., :m].transpose(0, 2, 1).astype(np.float32, "C").reshape(-1, n)[:m]
    padded = np.full((space.shape[1], n + GROUP), np.inf, np.float32)
    padded[:, :n] = space[order_of(space)].T
    sample = ksg_kernel.Sample(blocks, trees_of(candidates), padded)
    digamma, totals = digamma_table(n), np.zeros((count, width), np.int64)
    ksg_kernel.digamma_sums(sample, (0,) * k, digamma, ksg_kernel.workspace(blocks), totals)
    return (digamma[k - 1] + totals.ravel()[:m] / n) * UNIT


@lru_cache(maxsize=8)
def digamma_table(n: int) -> np.ndarray:
    """ψ(1) to ψ(n), in UNIT."""
    return np.rint(np.cumsum(np.r_[-np.euler_gamma, 1 / np.arange(1, n)]) / UNIT).astype(np.int64)
