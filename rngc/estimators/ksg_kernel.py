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
from numba.cpython.unsafe.numbers import trailing_zeros

from rngc.estimators.lanes import (
    BLOCK_BYTES,
    below,
    distance,
    insert,
    ladder,
    larger,
    load,
    splat,
    store,
    tally,
)
from rngc.jit import inlined, kernel, subroutine

STRIDE = 8  # the most neighbours that are scanned between two tests of whether to stop
GROUP = BLOCK_BYTES // 4  # points whose distances are taken at once
BUCKETS = 32
CHUNK = 32
TINY = 1e-30
JOINT, CONDITION = 0, 1  # a point's two lists: in (Y, Z), and in Z


class Lists(NamedTuple):
    """Two rows for each point of a chunk. A list ends with entries beyond every distance."""

    offsets: np.ndarray  # of the neighbour's values within a block
    distances: np.ndarray
    floors: np.ndarray  # the least distance from this entry on
    radii: np.ndarray  # a list holds all that are nearer


@subroutine
def _list_neighbours(
    space: np.ndarray,
    point: int,
    radius: float,
    width: int,
    far: Any,
    lists: Lists,
    row: int,
    gaps: np.ndarray,
    work: np.ndarray,
) -> None:
    """List the points within `radius` of `point` in the rows of `space`, roughly nearest first.
    `space` is sorted by its first row, so they lie in one window."""
    offsets, distances, floors = lists.offsets[row], lists.distances[row], lists.floors[row]
    lists.radii[row] = min(max(radius, TINY), far)
    reach = np.float32(lists.radii[row])
    n, low = space.shape[1] - GROUP, point
    while low > 0 and space[0, point] - space[0, low] < reach:
        low = max(low - 1 - n // 64, 0)
    starts, members, count = work[: BUCKETS + 2], work[BUCKETS + 2 :], uintp(0)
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
            members[count] = member = first + trailing_zeros(hits)  # type: ignore[call-arg]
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
    """ε of each lane, from an empty ladder, and how many entries of the list it took."""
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
def _count_in_margin(
    ordered: np.ndarray,
    centres: np.ndarray,
    epsilon: np.ndarray,
    counts: np.ndarray,
    work: np.ndarray,
) -> None:
    """With no conditions, n_z is everyone, and n_x comes from bisecting each sorted candidate.
    The lanes take their steps in turn, so that none waits for its loads."""
    lanes, n = ordered.shape
    under, upto = work, work[lanes:]  # In 16 bits, the steps below would compile to branches.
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
        counts[0, lane] = n - 1
        counts[1, lane] = upto[lane] - under[lane] - 1 if epsilon[lane] > 0 else 0


@inlined
def _widest(lanes: Any, room: np.ndarray) -> float:
    store(room, 0, lanes)
    widest = room[0]
    for lane in range(len(room)):
        widest = room[lane] if room[lane] > widest else widest
    return float(widest)


@subroutine
def digamma_sums(
    blocks: np.ndarray,
    ordered: np.ndarray,
    space: np.ndarray,
    rungs: tuple[int, ...],
    far: Any,
    digamma: np.ndarray,
    lists: Lists,
    gaps: np.ndarray,
    work: np.ndarray,
    room: np.ndarray,
    counts: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add Σ over points of ψ(n_z + 1) − ψ(n_xz + 1) − ψ(n_yz + 1) to `totals`, by block and lane.

    `blocks` is (block, point, lane). `space` has a row for each condition and then Y, and is
    sorted by the first and padded with infinity. `len(rungs)` is k, `far` exceeds every distance,
    and `digamma[n]` is ψ(n + 1). With no conditions, `ordered` holds each candidate sorted. The
    rest is work space.
    """
    n, width = blocks.shape[1:]
    chunk, zero = len(lists.radii) // 2, splat(blocks.dtype.type(0))
    spare = 1.2 if len(blocks) > 1 else 1.0  # so that a list serves the later blocks too
    typical = max(abs(space[0, n - 1] - space[0, 0]) / n, TINY)
    for first in range(0, n, chunk):
        for block in range(len(blocks)):
            base = block * n * width
            for point in range(first, min(first + chunk, n)):
                joint, marginal = 2 * (point - first) + JOINT, 2 * (point - first) + CONDITION
                centre = load(blocks, base + point * width)
                wanted = 0.0
                if block == 0:
                    wanted = 1.25 * typical + (far < np.inf)  # On a grid, at least one step.
                while True:
                    if wanted:
                        _list_neighbours(space, point, wanted, width, far, lists, joint, gaps, work)
                    empty = ladder(rungs, splat(far))
                    epsilon, seen = _kth_distance(blocks, base, centre, lists, joint, empty)
                    if not below(splat(lists.radii[joint]), epsilon):
                        break
                    widest = _widest(epsilon, room)
                    wanted = 2.0 * lists.radii[joint] if widest == far else spare * widest
                if block == 0:
                    typical += (min(_widest(epsilon, room), 3 * typical) - typical) / 8 + TINY

                n_yz = zero
                for start in range(0, seen, STRIDE):
                    for step in range(STRIDE):
                        apart = lists.distances[joint, uintp(start + step)]
                        n_yz = tally(n_yz, splat(apart), epsilon)
                store(counts, 2 * width, n_yz)
                if len(space) > 1:
                    if block == 0 or below(splat(lists.radii[marginal]), epsilon):
                        wanted = spare * _widest(epsilon, room)
                        _list_neighbours(
                            space[:-1], point, wanted, width, far, lists, marginal, gaps, work
                        )
                    n_z, n_xz = _count_in_conditions(
                        blocks, base, centre, lists, marginal, epsilon, zero
                    )
                    store(counts, 0, n_z)
                    store(counts, width, n_xz)
                else:
                    store(room, 0, epsilon)
                    candidates = ordered[block * width : (block + 1) * width]
                    _count_in_margin(candidates, blocks[block, point], room, counts, work)
                for lane in range(width):
                    z, xz, yz = counts[0, lane], counts[1, lane], counts[2, lane]
                    totals[block, lane] += digamma[z] - digamma[xz] - digamma[yz]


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
