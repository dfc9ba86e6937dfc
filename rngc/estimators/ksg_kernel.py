"""The KSG estimate of I(X; Y | Z) for many candidates X at once.

A point's neighbours in (Y, Z) and in Z are the same for all candidates, so they are listed once,
nearest first. A candidate can only add to a distance, so each scan of a list stops early. Lists
are cut at a radius, which grows for a point that needs more, and are kept for a chunk of points
at a time: memory is linear in the number of points.

Each of the three steps (find ε, count, add up) goes through the whole chunk before the next begins,
so that the processor can work on one point while it waits for another.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import uintp

from rngc.estimators.lanes import (
    BLOCK_BYTES,
    below,
    distance,
    extremes,
    larger,
    load,
    prefetch,
    repeat,
    splat,
    store,
    tally,
)
from rngc.estimators.margins import Trees, count_within
from rngc.estimators.neighbours import (
    STEP,
    TINY,
    Lists,
    Scratch,
    empty_lists,
    empty_scratch,
    list_neighbours,
)
from rngc.estimators.sorting import insert
from rngc.jit import inlined, subroutine

STRIDE = 2 * STEP  # Neighbours counted between two tests of whether to stop.
CHUNK = 96  # The lists of this many points stay in the cache while the blocks pass.
AHEAD = 8  # Points of the next block that are fetched for each point, from around the chunk.
FEWEST_ORDERED_BLOCKS = 4  # For fewer, scanning whole lists is quicker than sorting them.
FIRST_RADIUS = 1.25  # times the running mean of ε, which spares most points a second listing
SPARE_RADIUS = 1.2  # times the ε that a block needs, so that its list serves later blocks too
N_Z, N_XZ, N_YZ = range(3)
LEAST, MOST = range(2)


class Sample(NamedTuple):
    """The points, sorted by the first row of `space`."""

    blocks: np.ndarray  # the candidates, by block, point and lane
    trees: Trees  # of the candidates; needed only where there are no conditions
    space: np.ndarray  # a row for each condition and then Y, padded as `list_neighbours` asks


class Chunk(NamedTuple):
    """What is found for some consecutive points in one block, with a row for each point."""

    epsilon: np.ndarray  # by lane
    extremes: np.ndarray  # the least and the largest ε of all lanes
    counts: np.ndarray  # n_z, n_xz and n_yz of each lane


class Workspace(NamedTuple):
    """The memory that the kernel works in, since it allocates none."""

    chunk: Chunk
    joint: Lists  # in (Y, Z)
    marginal: Lists  # in Z
    scratch: Scratch


def workspace(blocks: np.ndarray) -> Workspace:
    """For these blocks. A single block needs the lists of only one point at a time."""
    count, n, width = blocks.shape
    rows, lane = min(CHUNK, n) if count > 1 else 1, blocks.dtype
    counts = np.zeros((rows, 3, width), f"u{lane.itemsize}")
    return Workspace(
        Chunk(np.empty((rows, width), lane), np.empty((rows, 2), lane), counts),
        joint=empty_lists(rows, n, lane, ordered=count >= FEWEST_ORDERED_BLOCKS),
        marginal=empty_lists(rows, n, lane, ordered=count >= FEWEST_ORDERED_BLOCKS),
        scratch=empty_scratch(n),
    )


@subroutine
def digamma_sums(
    sample: Sample, k: tuple[int, ...], digamma: np.ndarray, work: Workspace, totals: np.ndarray
) -> None:
    """Add Σ over points of ψ(n_z + 1) − ψ(n_xz + 1) − ψ(n_yz + 1) to `totals`, by block and lane.

    The length of `k` is the number of neighbours, and `digamma[n]` is ψ(n + 1) in any unit.
    """
    (blocks, trees, space), (chunk, joint, marginal, scratch) = sample, work
    (count, n, width), far = blocks.shape, joint.far
    spare = SPARE_RADIUS if count > 1 else 1.0
    typical = max(abs(space[0, n - 1] - space[0, 0]) / n, TINY)  # the running mean of ε
    for first in range(0, n, len(chunk.counts)):
        rows = min(len(chunk.counts), n - first)
        for block in range(count):
            values, row, listed = blocks[block], np.int64(0), rows if block else 0
            while row < rows:
                # The first block makes each point's list, and any block may have to lengthen it.
                if row == listed:
                    radius = FIRST_RADIUS * typical + (far < np.inf)  # A grid needs one step.
                    list_neighbours(space, first + row, radius, joint, row, scratch)
                    listed += 1
                row = _find_epsilon(values, first, row, listed, k, joint, chunk)
                if row < listed:
                    most = chunk.extremes[row, MOST]
                    radius = 2.0 * joint.radii[row] if most == far else spare * most
                    list_neighbours(space, first + row, radius, joint, row, scratch)
                elif block == 0:  # The mean spans about eight points, and no outlier throws it.
                    most = min(chunk.extremes[row - 1, MOST], 3 * typical)
                    typical += (most - typical) / 8 + TINY
            if len(space) > 1:
                for at in range(rows):
                    if block == 0 or marginal.radii[at] < chunk.extremes[at, MOST]:
                        radius = spare * chunk.extremes[at, MOST]
                        list_neighbours(space[:-1], first + at, radius, marginal, at, scratch)
                _count_in_conditions(values, first, rows, marginal, chunk)
            else:
                ours = Trees(trees.values[block * width : (block + 1) * width], trees.starts)
                _count_in_margin(values, first, rows, ours, chunk)
            _add_up(chunk.counts[:rows], digamma, totals[block])


@subroutine
def _find_epsilon(
    values: np.ndarray, first: int, start: int, end: int, k: Any, lists: Lists, chunk: Chunk
) -> Any:
    """ε and n_yz of each lane, for the rows from `start`. Row 0 is the point `first`.
    Returns the first row whose list is too short, or else `end`."""
    width = BLOCK_BYTES // values.itemsize
    for row in range(uintp(start), uintp(end)):
        offsets, distances, floors = lists.offsets[row], lists.distances[row], lists.floors[row]
        centre, seen = load(values, (first + np.int64(row)) * width), STEP
        nearest = repeat(splat(lists.far), k)
        nearest = insert(nearest, four_apart(values, centre, offsets, distances, 0))
        while below(splat(floors[uintp(seen // STEP)]), nearest[-1]):
            nearest = insert(nearest, four_apart(values, centre, offsets, distances, seen))
            seen += STEP
        epsilon, n_yz = nearest[-1], splat(chunk.counts.dtype.type(0))
        for stride in range(0, seen, STRIDE):
            for entry in range(stride, stride + STRIDE):
                n_yz = tally(n_yz, splat(distances[uintp(entry)]), epsilon)
        store(chunk.counts, (3 * np.int64(row) + N_YZ) * width, n_yz)
        store(chunk.epsilon, np.int64(row) * width, epsilon)
        chunk.extremes[row, LEAST], chunk.extremes[row, MOST] = extremes(epsilon)
        if lists.radii[row] < chunk.extremes[row, MOST]:
            return np.int64(row)
    return end


@subroutine
def _count_in_conditions(
    values: np.ndarray, first: int, rows: int, lists: Lists, chunk: Chunk
) -> None:
    """n_z and n_xz of each lane."""
    width, count = BLOCK_BYTES // values.itemsize, chunk.counts.dtype.type
    for row in range(rows):
        offsets, distances = lists.offsets[row], lists.distances[row]
        floors, ceilings = lists.floors[row], lists.ceilings[row]
        ahead = len(values) + first + rows // 2 + AHEAD * (row - rows // 2)
        for point in range(ahead, ahead + AHEAD):
            prefetch(values, point * width)
        least, most = chunk.extremes[row, LEAST], chunk.extremes[row, MOST]
        centre, epsilon = load(values, (first + row) * width), load(chunk.epsilon, row * width)
        n_xz, end = splat(count(0)), 0
        while ceilings[uintp(end // STEP + 1)] < least:  # These count towards n_z in every lane.
            for entry in range(end, end + STRIDE):
                n_xz = tally(n_xz, distance(centre, load(values, offsets[uintp(entry)])), epsilon)
            end += STRIDE
        n_z = splat(count(end))
        while floors[uintp(end // STEP)] < most:
            for entry in range(end, end + STRIDE):
                n_z = tally(n_z, splat(distances[uintp(entry)]), epsilon)
                n_xz = tally(n_xz, apart(values, centre, offsets, distances, entry), epsilon)
            end += STRIDE
        store(chunk.counts, (3 * row + N_Z) * width, n_z)
        store(chunk.counts, (3 * row + N_XZ) * width, n_xz)


@subroutine
def _count_in_margin(values: np.ndarray, first: int, rows: int, trees: Trees, chunk: Chunk) -> None:
    """With no conditions, n_z is everyone, and n_xz is counted in each lane's candidate alone."""
    for lane in range(len(trees.values)):
        for row in range(rows):
            centre, reach = values[uintp(first + row), lane], chunk.epsilon[row, lane]
            near = count_within(trees, lane, np.float32(centre), np.float32(reach))
            chunk.counts[row, N_Z, lane] = len(values) - 1
            chunk.counts[row, N_XZ, lane] = near - 1 if reach > 0 else 0


@subroutine
def _add_up(counts: np.ndarray, digamma: np.ndarray, totals: np.ndarray) -> None:
    width, flat = BLOCK_BYTES // counts.itemsize, counts.flat
    for lane in range(width):
        total = 0
        for row in range(len(counts)):
            at = 3 * width * row + lane
            total += digamma[flat[at + N_Z * width]] - digamma[flat[at + N_XZ * width]]
            total -= digamma[flat[at + N_YZ * width]]
        totals[lane] += total


@inlined
def apart(
    values: np.ndarray, centre: Any, offsets: np.ndarray, distances: np.ndarray, entry: int
) -> Any:
    """The distance to one neighbour, once each lane's candidate is taken into account."""
    gap = distance(centre, load(values, offsets[uintp(entry)]))
    return larger(gap, splat(distances[uintp(entry)]))


@inlined
def four_apart(
    values: np.ndarray, centre: Any, offsets: np.ndarray, distances: np.ndarray, entry: int
) -> tuple:
    return (
        apart(values, centre, offsets, distances, entry),
        apart(values, centre, offsets, distances, entry + 1),
        apart(values, centre, offsets, distances, entry + 2),
        apart(values, centre, offsets, distances, entry + 3),
    )
