"""The KSG estimate of I(X; Y | Z) for many candidates X at once.

A point's neighbours in (Y, Z) and in Z are the same for all candidates, so they are listed once,
nearest first. A candidate can only add to a distance, so each scan of a list stops early. Lists
are cut at a radius, which grows for a point that needs more, and are kept for a chunk of points
at a time: memory is linear in the number of points.

Indices are unsigned where it matters, since Numba checks a signed one for wrapping around.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import uint32, uintp

from rngc.estimators.lanes import (
    BLOCK_BYTES,
    below,
    distance,
    insert,
    larger,
    load,
    lowest_bit,
    repeat,
    splat,
    store,
    tally,
)
from rngc.jit import inlined, subroutine

STRIDE = 8  # Neighbours scanned between two tests of whether to stop, as a test costs about one.
GROUP = BLOCK_BYTES // 4  # points whose distances are taken at once
BUCKETS = 32  # About three neighbours share a bucket in a list of the usual length.
CHUNK = 64  # The lists of this many points stay in the cache while the blocks pass.
TINY = 1e-30  # keeps a radius above zero, so that doubling it makes it grow
FIRST_RADIUS = 1.25  # times the running mean of ε, which spares most points a second listing
SPARE_RADIUS = 1.2  # times the ε that a block needs, so that its list serves later blocks too
JOINT, CONDITION = 0, 1  # a point's two lists: in (Y, Z), and in Z
N_Z, N_XZ, N_YZ = range(3)


class Sample(NamedTuple):
    """The points, sorted by the first row of `space`."""

    blocks: np.ndarray  # the candidates, by block, point and lane
    sorted_candidates: np.ndarray  # a row for each; needed only where there are no conditions
    space: np.ndarray  # a row for each condition and then Y, padded with a GROUP of infinities
    far: Any  # a value of the lanes' type that exceeds every distance


class Lists(NamedTuple):
    """Two rows for each point of a chunk. A list ends with entries beyond every distance."""

    offsets: np.ndarray  # of the neighbour's values within a block
    distances: np.ndarray
    floors: np.ndarray  # the least distance from this entry on
    radii: np.ndarray  # a list holds all that are nearer


class Workspace(NamedTuple):
    """The memory that the kernel works in, since it allocates none."""

    lists: Lists
    distances: np.ndarray  # from one point to each of the others
    members: np.ndarray  # the points within its radius
    bucket_starts: np.ndarray
    lanes: np.ndarray  # one vector, where its lanes are to be read one by one
    bounds: np.ndarray  # the two ends of each lane's bisection
    counts: np.ndarray  # n_z, n_xz and n_yz of each lane


def workspace(blocks: np.ndarray) -> Workspace:
    """For these blocks. A single block needs the lists of only one point at a time."""
    count, n, width = blocks.shape
    shape, lane = (2 * (min(CHUNK, n) if count > 1 else 1), n + STRIDE), blocks.dtype
    lists = Lists(
        offsets=np.empty(shape, np.uint32),
        distances=np.empty(shape, lane),
        floors=np.empty(shape, lane),
        radii=np.empty(shape[0], lane),
    )
    return Workspace(
        lists,
        distances=np.empty(n + GROUP, np.float32),
        members=np.empty(n + 1, np.uint32),
        bucket_starts=np.empty(BUCKETS + 2, np.uint32),
        lanes=np.empty(width, lane),
        bounds=np.empty((2, width), np.uint32),  # With 16 bits, bisecting compiles to branches.
        counts=np.zeros((3, width), f"u{lane.itemsize}"),
    )


@subroutine
def _list_neighbours(
    space: np.ndarray, point: int, radius: float, far: Any, work: Workspace, row: int
) -> None:
    """List the points within `radius` of `point` in the rows of `space`, roughly nearest first.
    `space` is sorted by its first row, so they lie in one window."""
    lists, gaps, width = work.lists, work.distances, len(work.lanes)
    offsets, distances, floors = lists.offsets[row], lists.distances[row], lists.floors[row]
    lists.radii[row] = min(max(radius, TINY), far)
    reach = np.float32(lists.radii[row])
    n, low = space.shape[1] - GROUP, point
    while low > 0 and space[0, point] - space[0, low] < reach:
        low = max(low - 1 - n // 64, 0)
    starts, members, count = work.bucket_starts, work.members, uintp(0)
    for first in range(low, n, GROUP):
        if space[0, uintp(first)] - space[0, point] >= reach:
            break
        gap = splat(np.float32(0))
        for axis in range(len(space)):
            others = load(space, axis * space.shape[1] + first)
            gap = larger(gap, distance(splat(space[axis, uintp(point)]), others))
        store(gaps, first, gap)
        hits = below(gap, splat(reach))
        while hits:
            members[count] = member = first + lowest_bit(hits)
            count += uintp(member != point)
            hits &= hits - 1

    # A counting sort. Squares spread the points, which crowd towards the radius, over the buckets.
    scale = np.float32(np.sqrt(BUCKETS)) / reach
    for bucket in range(len(starts)):
        starts[bucket] = 0
    for t in range(count):
        starts[_bucket(gaps[members[t]], scale) + uint32(1)] += 1
    for bucket in range(BUCKETS):
        starts[bucket + 1] += starts[bucket]
    for t in range(count):
        member = members[t]
        bucket = _bucket(gaps[member], scale)
        place = starts[bucket]
        starts[bucket] = place + 1
        offsets[place], distances[place] = member * width, gaps[member]
    for t in range(count, count + uintp(STRIDE)):
        offsets[t], distances[t], floors[t] = 0, far, far
    least = far
    for t in range(np.int64(count) - 1, -1, -1):
        floors[uintp(t)] = least = min(least, distances[uintp(t)])


@inlined
def _bucket(gap: float, scale: float) -> np.uint32:
    return uint32(np.int32((gap * scale) * (gap * scale)))


@inlined
def _apart(blocks: np.ndarray, base: int, centre: Any, lists: Lists, row: int, entry: Any) -> Any:
    """The distance to one neighbour, once each lane's candidate is taken into account."""
    gap = distance(centre, load(blocks, base + lists.offsets[row, uintp(entry)]))
    return larger(gap, splat(lists.distances[row, uintp(entry)]))


@inlined
def _kth_distance(
    blocks: np.ndarray, base: int, centre: Any, lists: Lists, row: int, nearest: Any
) -> tuple[Any, int]:
    """ε of each lane, and how many entries it took. `nearest` starts as k times `far`."""
    end = 0
    while below(splat(lists.floors[row, uintp(end)]), nearest[-1]):
        four = (
            _apart(blocks, base, centre, lists, row, end),
            _apart(blocks, base, centre, lists, row, end + 1),
            _apart(blocks, base, centre, lists, row, end + 2),
            _apart(blocks, base, centre, lists, row, end + 3),
        )
        nearest, end = insert(nearest, four), end + len(four)
    return nearest[-1], end


@inlined
def _count_in_conditions(
    blocks: np.ndarray, base: int, centre: Any, lists: Lists, row: int, epsilon: Any, zero: Any
) -> tuple[Any, Any]:
    """n_z and n_xz of each lane."""
    n_z, n_xz, end = zero, zero, 0
    while below(splat(lists.floors[row, uintp(end)]), epsilon):
        for step in range(STRIDE):
            n_z = tally(n_z, splat(lists.distances[row, uintp(end + step)]), epsilon)
            n_xz = tally(n_xz, _apart(blocks, base, centre, lists, row, end + step), epsilon)
        end += STRIDE
    return n_z, n_xz


@subroutine
def _count_in_margin(ordered: np.ndarray, centres: np.ndarray, work: Workspace) -> None:
    """With no conditions, n_z is everyone, and n_x comes from bisecting each sorted candidate.
    ε is in `work.lanes`. The lanes take their steps in turn, so that none waits for its loads."""
    lanes, n = ordered.shape
    epsilon, under, upto = work.lanes, work.bounds[0], work.bounds[1]
    for lane in range(lanes):
        under[lane] = upto[lane] = 0
    size = n + 1
    while size > 1:
        half = size // 2
        for lane in range(lanes):
            centre, reach = np.float32(centres[lane]), np.float32(epsilon[lane])
            back = uintp(half - 1)
            under[lane] += half * (centre - ordered[lane, under[lane] + back] >= reach)
            upto[lane] += half * (ordered[lane, upto[lane] + back] - centre < reach)
        size -= half
    for lane in range(lanes):
        work.counts[N_Z, lane] = n - 1
        work.counts[N_XZ, lane] = upto[lane] - under[lane] - 1 if epsilon[lane] > 0 else 0


@inlined
def _count_in_joint(lists: Lists, row: int, entries: int, epsilon: Any, zero: Any) -> Any:
    """n_yz of each lane, from the entries that finding ε took."""
    n_yz = zero
    for start in range(0, entries, STRIDE):
        for step in range(STRIDE):
            n_yz = tally(n_yz, splat(lists.distances[row, uintp(start + step)]), epsilon)
    return n_yz


@inlined
def _widest(epsilon: Any, lanes: np.ndarray) -> float:
    store(lanes, 0, epsilon)
    widest = lanes[0]
    for lane in range(len(lanes)):
        widest = lanes[lane] if lanes[lane] > widest else widest
    return float(widest)


@subroutine
def digamma_sums(
    sample: Sample, k: tuple[int, ...], digamma: np.ndarray, work: Workspace, totals: np.ndarray
) -> None:
    """Add Σ over points of ψ(n_z + 1) − ψ(n_xz + 1) − ψ(n_yz + 1) to `totals`, by block and lane.

    The length of `k` is the number of neighbours, and `digamma[n]` is ψ(n + 1).
    """
    blocks, sorted_candidates, space, far = sample
    lists, counts = work.lists, work.counts
    n, width = blocks.shape[1], BLOCK_BYTES // blocks.itemsize
    chunk, zero = len(lists.radii) // 2, splat(blocks.dtype.type(0))
    spare = SPARE_RADIUS if len(blocks) > 1 else 1.0
    typical = max(abs(space[0, n - 1] - space[0, 0]) / n, TINY)
    for first in range(0, n, chunk):
        for block in range(len(blocks)):
            base = block * n * width
            for point in range(first, min(first + chunk, n)):
                joint, marginal = 2 * (point - first) + JOINT, 2 * (point - first) + CONDITION
                centre = load(blocks, base + point * width)
                radius = 0.0  # Zero keeps the list that an earlier block has made.
                if block == 0:
                    radius = FIRST_RADIUS * typical + (far < np.inf)  # A grid needs one step.
                while True:
                    if radius:
                        _list_neighbours(space, point, radius, far, work, joint)
                    unfilled = repeat(splat(far), k)
                    epsilon, seen = _kth_distance(blocks, base, centre, lists, joint, unfilled)
                    if not below(splat(lists.radii[joint]), epsilon):
                        break
                    widest = _widest(epsilon, work.lanes)
                    radius = 2.0 * lists.radii[joint] if widest == far else spare * widest
                if block == 0:  # A running mean over about eight points, which no outlier throws.
                    typical += (min(_widest(epsilon, work.lanes), 3 * typical) - typical) / 8 + TINY

                store(counts, N_YZ * width, _count_in_joint(lists, joint, seen, epsilon, zero))
                if len(space) > 1:
                    if block == 0 or below(splat(lists.radii[marginal]), epsilon):
                        radius = spare * _widest(epsilon, work.lanes)
                        _list_neighbours(space[:-1], point, radius, far, work, marginal)
                    n_z, n_xz = _count_in_conditions(
                        blocks, base, centre, lists, marginal, epsilon, zero
                    )
                    store(counts, N_Z * width, n_z)
                    store(counts, N_XZ * width, n_xz)
                else:
                    store(work.lanes, 0, epsilon)
                    candidates = sorted_candidates[block * width : (block + 1) * width]
                    _count_in_margin(candidates, blocks[block, point], work)
                for lane in range(width):
                    z, xz, yz = counts[N_Z, lane], counts[N_XZ, lane], counts[N_YZ, lane]
                    totals[block, lane] += digamma[z] - digamma[xz] - digamma[yz]
