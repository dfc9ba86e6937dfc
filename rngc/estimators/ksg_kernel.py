"""The KSG estimate of I(X; Y | Z) for many candidates X at once.

A point's neighbours in (Y, Z) and in Z are the same for all candidates, so they are listed once,
nearest first. A candidate can only add to a distance, so each scan of a list stops early. Lists
are cut at a radius, which grows for a point that needs more, and are kept for a chunk of points
at a time: memory is linear in the number of points.
"""

import numpy as np
from numba import uint32, uintp

from rngc.estimators.lanes import (
    any_below,
    distance,
    insert,
    ladder,
    larger,
    load,
    splat,
    store,
    tally,
)
from rngc.jit import inlined, kernel

STRIDE = 4  # neighbours scanned between two tests of whether to stop
BUCKETS = 64
CHUNK = 256
JOINT, CONDITION = 0, 1  # the lists: in (Y, Z), and in Z


@inlined
def _count_below(ordered: np.ndarray, centre: float, limit: float) -> int:
    """How many of `ordered` have value − centre < limit, by bisection without branches."""
    low, size = 0, len(ordered)
    while size > 1:
        half = size // 2
        low += half * (ordered[uintp(low + half - 1)] - centre < limit)
        size -= half
    return low + (ordered[uintp(low)] - centre < limit)


@inlined
def _count_within(ordered: np.ndarray, centre: float, radius: float) -> tuple[int, int]:
    """The range of `ordered` that is nearer to `centre` than `radius`."""
    just_inside = np.nextafter(np.float32(-radius), np.float32(np.inf))
    return _count_below(ordered, centre, just_inside), _count_below(ordered, centre, radius)


@kernel
def _list_neighbours(
    space: np.ndarray,
    point: int,
    radius: float,
    width: int,
    far: float,
    offsets: np.ndarray,
    distances: np.ndarray,
    floors: np.ndarray,
    scratch: np.ndarray,
    near: np.ndarray,
) -> None:
    """Fill both lists of `point` with the others within `radius`, roughly nearest first.

    `space` holds the conditions and then Y, in rows, sorted by its first row. `floors[t]` is the
    least distance from entry t on. A list ends with entries at distance `far`.
    """
    low, high = _count_within(space[0], space[0, point], radius)
    gaps = scratch[: high - low]
    gaps[:] = 0
    gaps[point - low] = np.inf
    count = 0
    for which in (CONDITION, JOINT):
        for row in (
            range(len(space) - 1) if which == CONDITION else range(len(space) - 1, len(space))
        ):
            values, centre = space[row, low:high], space[row, point]
            for j in range(len(gaps)):
                gaps[j] = max(gaps[j], abs(values[j] - centre))
        if which == CONDITION and len(space) == 1:
            continue
        starts, members = near[: BUCKETS + 2], near[BUCKETS + 2 :]
        if which == CONDITION or len(space) == 1:
            for j in range(len(gaps)):
                members[uintp(count)] = j
                count += gaps[j] < radius
        else:
            within, count = count, 0
            for t in range(within):
                members[uintp(count)] = members[t]
                count += gaps[members[t]] < radius

        scale = np.float32(BUCKETS) / radius
        starts[:] = 0
        for t in range(count):
            starts[uint32(gaps[members[t]] * scale) + uint32(1)] += 1
        for bucket in range(BUCKETS):
            starts[bucket + 1] += starts[bucket]
        for t in range(count):
            gap = gaps[members[t]]
            place = starts[uint32(gap * scale)]
            starts[uint32(gap * scale)] += 1
            offsets[which, place] = (low + members[t]) * width
            distances[which, place] = gap
        for t in range(count, count + 2 * STRIDE):
            offsets[which, t], distances[which, t], floors[which, t] = 0, far, far
        least = distances[which, count]
        for t in range(count - 1, -1, -1):
            least = min(least, distances[which, uintp(t)])
            floors[which, uintp(t)] = least


@kernel
def digamma_sums(
    blocks: np.ndarray,
    ordered: np.ndarray,
    space: np.ndarray,
    rungs: tuple[int, ...],
    far: float,
    digamma: np.ndarray,
    counts: np.ndarray,
) -> np.ndarray:
    """Σ over points of ψ(n_z + 1) − ψ(n_xz + 1) − ψ(n_yz + 1), for each block and lane.

    `blocks` is (block, point, lane), `len(rungs)` is k, and `far` exceeds every distance.
    `digamma[n]` is ψ(n + 1). Without conditions, `ordered` holds each candidate sorted.
    `counts` is room for three blocks of integers as wide as the lanes.
    """
    n, width = blocks.shape[1:]
    chunk = min(CHUNK if len(blocks) > 1 else 1, n)
    shape = (chunk, 2, n + 2 * STRIDE)
    offsets = np.empty(shape, np.uint32)
    distances, floors = np.empty(shape, blocks.dtype), np.empty(shape, blocks.dtype)
    radii, reach = np.empty(chunk, np.float32), np.empty(width, blocks.dtype)
    scratch, near = np.empty(n, np.float32), np.empty(n + BUCKETS + 3, np.uint32)
    totals = np.zeros((len(blocks), width))
    margin = 1.3 if len(blocks) > 1 else 1.15
    typical = (space[-1, n // 2] != 0) * abs(space[-1, n // 2]) / n + 1e-30
    zero = splat(blocks.dtype.type(0))

    for first in range(0, n, chunk):
        for block in range(len(blocks)):
            base = block * n * width
            for slot in range(min(chunk, n - first)):
                point = first + slot
                centre = load(blocks, base + point * width)
                wanted = np.float32(typical * margin if block == 0 else 0)
                while True:
                    if wanted:
                        radii[slot] = wanted
                        _list_neighbours(
                            space, point, wanted, width, far,
                            offsets[slot], distances[slot], floors[slot], scratch, near,
                        )  # fmt: skip
                    nearest = ladder(rungs, splat(far))
                    end = uintp(0)
                    while any_below(splat(floors[slot, JOINT, end]), nearest[-1]):
                        for step in range(STRIDE):
                            t = end + uintp(step)
                            gap = distance(centre, load(blocks, base + offsets[slot, JOINT, t]))
                            nearest = insert(nearest, larger(gap, splat(distances[slot, JOINT, t])))
                        end += uintp(STRIDE)
                    epsilon = nearest[-1]
                    store(reach, 0, epsilon)
                    if block > 0 and floors[slot, JOINT, end] < far:
                        break
                    widest = reach[0]
                    for lane in range(width):
                        widest = max(widest, reach[lane])
                    if widest < far and widest <= radii[slot]:
                        if block == 0:
                            typical += 0.1 * (min(widest, 3 * typical) - typical) + 1e-30
                        break
                    wanted = np.float32(2 * radii[slot] if widest == far else margin * widest)

                n_yz = n_xz = n_z = zero
                for t in range(end):
                    n_yz = tally(n_yz, splat(distances[slot, JOINT, t]), epsilon)
                end = uintp(0)
                while len(space) > 1 and any_below(splat(floors[slot, CONDITION, end]), epsilon):
                    for step in range(2 * STRIDE):
                        t = end + uintp(step)
                        gap = distance(centre, load(blocks, base + offsets[slot, CONDITION, t]))
                        apart = splat(distances[slot, CONDITION, t])
                        n_z = tally(n_z, apart, epsilon)
                        n_xz = tally(n_xz, larger(gap, apart), epsilon)
                    end += uintp(2 * STRIDE)
                store(counts, 0, n_z)
                store(counts, width, n_xz)
                store(counts, 2 * width, n_yz)
                for lane in range(min(width, len(ordered) - block * width)):
                    low, high = _count_within(
                        ordered[block * width + lane], blocks[block, point, lane], reach[lane]
                    )
                    counts[0, lane], counts[1, lane] = n - 1, max(high - low - 1, 0)
                for lane in range(width):
                    totals[block, lane] += (
                        digamma[counts[0, lane]]
                        - digamma[counts[1, lane]]
                        - digamma[counts[2, lane]]
                    )
    return totals


@kernel
def pack(
    candidates: np.ndarray, order: np.ndarray, centres: np.ndarray, blocks: np.ndarray
) -> None:
    """Lay the centred columns of `candidates` out as blocks, with rows in the given order.
    Spare lanes repeat the last candidate, so that they prolong no scan."""
    width, last = blocks.shape[2], len(centres) - 1
    for point in range(len(order)):
        row = candidates[order[point]]
        for block in range(len(blocks) - 1):
            for lane in range(width):
                column = uintp(block * width + lane)
                blocks[block, point, lane] = row[column] - centres[column]
        for lane in range(width):
            column = min((len(blocks) - 1) * width + lane, last)
            blocks[-1, point, lane] = row[column] - centres[column]
