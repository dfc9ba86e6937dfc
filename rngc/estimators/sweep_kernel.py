"""The KSG estimate of I(X; Y | Z) for a great many candidates X on a short sample.

It gives the values of `ksg_kernel`, and differs in three ways. The lists of all points are made
beforehand, so they serve many calls. Blocks are finished one by one, so a call can stop at the
first that reaches a bar. And a candidate's outliers, whose neighbours lie far down those lists and
would hold up all other lanes, are looked for among each other.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import uintp

from rngc.estimators.ksg_kernel import apart, four_apart
from rngc.estimators.lanes import (
    BLOCK_BYTES,
    below,
    bit_count,
    difference,
    distance,
    extremes,
    larger,
    load,
    lowest_bit,
    repeat,
    splat,
    store,
    tally,
)
from rngc.estimators.sorting import RUN, insert, sort_lanes
from rngc.jit import inlined, subroutine

WIDTH = BLOCK_BYTES // 2
ZERO, FAR = np.int16(0), np.int16(2**15 - 1)
STRIDE = 2 * RUN  # neighbours taken between two tests of whether to stop
POINT, FLOOR, X = range(3)  # A slot's FLOOR is the least distance to it: FAR where it is empty.


class Candidates(NamedTuple):
    """Candidate c has the value `series[starts[c] + steps[p]]` at the point p."""

    series: np.ndarray
    starts: np.ndarray
    steps: np.ndarray


class Neighbours(NamedTuple):
    """A row for each point, with all others nearest first. It ends with entries that are FAR."""

    offsets: np.ndarray  # of the neighbour's values within a block
    distances: np.ndarray


class Workspace(NamedTuple):
    """The memory that the kernel works in. A row has a lane for each candidate of a block."""

    values: np.ndarray  # by point
    ordered: np.ndarray  # the same, sorted within each lane, as one block that ends with FAR
    column: np.ndarray  # one lane of `ordered`
    epsilon: np.ndarray  # by point; 0 while it is unknown
    tail: np.ndarray  # of the most extreme points: POINT, FLOOR, X and then the space, by slot
    spare: np.ndarray  # four tables by point, for what one step passes from lanes to single values


@subroutine
def make_keys(space: np.ndarray, keys: np.ndarray) -> None:
    """For each pair of points, their distance in the high 16 bits and the second's offset in the
    low ones, so that a sorted row is a list of `Neighbours`."""
    n = space.shape[1]
    for point in range(n):
        row = keys[point]
        for other in range(n):
            row[other] = other * WIDTH
        for axis in range(len(space)):
            values, own = space[axis], space[axis, point]
            for other in range(n):
                key = np.int32(abs(values[other] - own) << 16 | other * WIDTH)
                row[other] = max(row[other], key)
        for spare in range(n, len(row)):
            row[spare] = FAR << 16
        row[point] = FAR << 16


@subroutine
def sweep(
    candidates: Candidates,
    space: np.ndarray,
    joint: Neighbours,
    marginal: Neighbours,
    work: Workspace,
    k: tuple[int, ...],
    digamma: np.ndarray,
    bar: float,
    estimates: np.ndarray,
) -> int:
    """Fill `estimates`, in the unit of `digamma`, up to the end of the first block in which one
    reaches `bar`. Returns how many. `space` has a row for each condition and then Y, `joint` lists
    the neighbours in all of those, and `marginal` in the conditions."""
    n, count = space.shape[1], len(candidates.starts)
    for first in range(0, count, WIDTH):
        lanes, totals = min(WIDTH, count - first), estimates[first : first + WIDTH]
        _read(candidates, first, work)
        _settle_tail(space, k, True, work)
        _settle_tail(space, k, False, work)
        _settle_others(joint, k, work)
        _add_listed(joint, -1, digamma, work, totals)
        if len(space) > 1:
            _add_listed(marginal, 1, digamma, work, totals)
            _add_conditions(marginal, digamma, work, totals)
        else:
            _add_margin(digamma, work, totals)
        best = -np.inf
        for lane in range(lanes):
            totals[lane] = digamma[len(k) - 1] + totals[lane] / n
            best = max(best, totals[lane])
        if best >= bar:
            return first + lanes
    return count


@subroutine
def _read(candidates: Candidates, first: int, work: Workspace) -> None:
    """Lay out and sort one block. Its spare lanes repeat the last candidate."""
    (series, starts, steps), values, ordered = candidates, work.values, work.ordered[0]
    for lane in range(WIDTH):
        start = starts[min(first + lane, len(starts) - 1)]
        for point in range(len(steps)):
            values.flat[uintp(point * WIDTH + lane)] = series[uintp(start + steps[point])]
    for point in range(len(steps)):
        store(ordered, point * WIDTH, load(values, point * WIDTH))
        store(work.epsilon, point * WIDTH, splat(ZERO))
    sort_lanes(work.ordered)


@inlined
def _gather_tail(space: np.ndarray, edge: Any, upper: bool, work: Workspace) -> None:
    """Put each lane's points beyond `edge` into its slots."""
    values, tail, filled = work.values, work.tail, work.spare[0, 0]
    store(filled, 0, splat(ZERO))
    for slot in range(tail.shape[1]):  # Ties at the edge leave some empty.
        store(tail[FLOOR], slot * WIDTH, splat(FAR))
    for point in range(len(values)):
        x = load(values, point * WIDTH)
        beyond = below(edge, x) if upper else below(x, edge)
        while beyond:
            lane = uintp(lowest_bit(beyond))
            beyond &= beyond - 1
            slot = uintp(filled[lane])
            filled[lane] += 1
            tail[POINT, slot, lane], tail[FLOOR, slot, lane] = point, 0
            tail[X, slot, lane] = values[point, lane]
            for axis in range(len(space)):
                tail[X + 1 + axis, slot, lane] = space[axis, point]


@subroutine
def _settle_tail(space: np.ndarray, k: Any, upper: bool, work: Workspace) -> None:
    """ε for the points beyond an edge of X that have k neighbours nearer than that edge."""
    tail, reach, size = work.tail, work.spare[0, 1], work.tail.shape[1]
    edge = load(work.ordered, (len(work.values) - 1 - size if upper else size) * WIDTH)
    _gather_tail(space, edge, upper, work)
    plane = size * WIDTH
    for slot in range(size):
        at = slot * WIDTH
        floor, nearest = load(tail, FLOOR * plane + at), repeat(splat(FAR), k)
        store(tail, FLOOR * plane + at, splat(FAR))  # A point is not its own neighbour.
        for others in range(0, plane, RUN * WIDTH):
            a, b, c, d = _four(tail, FLOOR * plane + others)
            for axis in range(X, len(tail)):
                own = load(tail, axis * plane + at)
                e, f, g, h = _four(tail, axis * plane + others)
                a, b = larger(a, distance(own, e)), larger(b, distance(own, f))
                c, d = larger(c, distance(own, g)), larger(d, distance(own, h))
            nearest = insert(nearest, (a, b, c, d))
        store(tail, FLOOR * plane + at, floor)
        store(reach, 0, nearest[-1])
        settled = below(larger(nearest[-1], floor), distance(load(tail, X * plane + at), edge))
        while settled:
            lane = uintp(lowest_bit(settled))
            settled &= settled - 1
            work.epsilon[uintp(tail[POINT, slot, lane]), lane] = reach[lane]


@subroutine
def _settle_others(joint: Neighbours, k: Any, work: Workspace) -> None:
    """ε for all other points. A scan of a list stops when no lane can change."""
    values = work.values
    for point in range(len(values)):
        offsets, distances = joint.offsets[point], joint.distances[point]
        centre, known = load(values, point * WIDTH), load(work.epsilon, point * WIDTH)
        # Where ε is known, FAR + 1 wraps round to below every distance, so that lane never waits.
        nearest, seen = repeat(tally(splat(FAR), splat(ZERO), known), k), 0
        while below(splat(distances[uintp(seen)]), nearest[-1]):
            early = four_apart(values, centre, offsets, distances, seen)
            late = four_apart(values, centre, offsets, distances, seen + RUN)
            nearest, seen = insert(nearest, early + late), seen + STRIDE
        store(work.epsilon, point * WIDTH, larger(nearest[-1], known))


@subroutine
def _add_listed(
    lists: Neighbours, sign: int, digamma: np.ndarray, work: Workspace, totals: np.ndarray
) -> None:
    """±ψ(1 + the listed neighbours within ε). All lanes together find how many whole vectors of
    the list lie within, and each then finds its place in the next."""
    epsilon, wholes, n = work.epsilon, work.spare[0, 0], len(work.values)
    for point in range(n):
        distances, reach = lists.distances[point], load(epsilon, point * WIDTH)
        whole = splat(ZERO)
        for last in range(WIDTH - 1, n, WIDTH):
            whole = tally(whole, splat(distances[uintp(last)]), reach)
        store(wholes, 0, whole)
        for lane in range(WIDTH):
            near = _place(distances, wholes[lane], epsilon[point, lane])
            totals[lane] += sign * digamma[uintp(near)]


@subroutine
def _add_margin(digamma: np.ndarray, work: Workspace, totals: np.ndarray) -> None:
    """ψ(n) − ψ(n_x + 1), where there are no conditions."""
    values, ordered, column, n = work.values, work.ordered[0], work.column, len(work.values)
    lows, low_wholes = work.spare[0], work.spare[1]
    highs, high_wholes = work.spare[2], work.spare[3]
    for point in range(n):
        low, high = _window(load(values, point * WIDTH), load(work.epsilon, point * WIDTH))
        too_low = not_too_high = splat(ZERO)
        for last in range(WIDTH - 1, n, WIDTH):
            too_low = tally(too_low, load(ordered, last * WIDTH), low)
            not_too_high = tally(not_too_high, load(ordered, last * WIDTH), high)
        store(lows, point * WIDTH, low)
        store(highs, point * WIDTH, high)
        store(low_wholes, point * WIDTH, too_low)
        store(high_wholes, point * WIDTH, not_too_high)
    for lane in range(WIDTH):
        total = n * digamma[n - 1]
        for row in range(n):
            column[row] = ordered.flat[uintp(row * WIDTH + lane)]
        for point in range(n):
            at = uintp(point * WIDTH + lane)
            near = _place(column, high_wholes.flat[at], highs.flat[at])
            near -= _place(column, low_wholes.flat[at], lows.flat[at])
            total -= digamma[uintp(max(near - 1, 0))]
        totals[lane] += total


@subroutine
def _add_conditions(
    marginal: Neighbours, digamma: np.ndarray, work: Workspace, totals: np.ndarray
) -> None:
    """−ψ(n_xz + 1)."""
    values, counts = work.values, work.spare[0, 0]
    for point in range(len(values)):
        offsets, distances = marginal.offsets[point], marginal.distances[point]
        centre, epsilon = load(values, point * WIDTH), load(work.epsilon, point * WIDTH)
        n_xz, seen = splat(ZERO), 0
        least, most = extremes(epsilon)
        while distances[uintp(seen + STRIDE - 1)] < least:  # These are near in Z for every lane.
            for entry in range(seen, seen + STRIDE):
                n_xz = tally(n_xz, distance(centre, load(values, offsets[uintp(entry)])), epsilon)
            seen += STRIDE
        while distances[uintp(seen)] < most:
            for entry in range(seen, seen + STRIDE):
                n_xz = tally(n_xz, apart(values, centre, offsets, distances, entry), epsilon)
            seen += STRIDE
        store(counts, 0, n_xz)
        for lane in range(WIDTH):
            totals[lane] -= digamma[uintp(counts[lane])]


@inlined
def _window(centre: Any, reach: Any) -> tuple:
    """The least value within `reach`, and the least beyond it, which stops at FAR."""
    room = difference(difference(splat(FAR), centre), reach)
    high = difference(splat(FAR), larger(room, splat(ZERO)))
    return difference(centre, difference(reach, splat(np.int16(1)))), high


@inlined
def _place(ordered: np.ndarray, whole: int, limit: int) -> int:
    """How many of `ordered` are below `limit`, given how many whole vectors of them are."""
    return whole * WIDTH + bit_count(below(load(ordered, whole * WIDTH), splat(limit)))


@inlined
def _four(array: np.ndarray, at: int) -> tuple:
    return (
        load(array, at),
        load(array, at + WIDTH),
        load(array, at + 2 * WIDTH),
        load(array, at + 3 * WIDTH),
    )
