"""The loops that rank the candidates' columns and lay them out for the KSG kernel."""

import numpy as np
from numba import uintp

from rngc.estimators.lanes import distance, load, splat, store, tally
from rngc.jit import subroutine

# A tie is spread over this share of the ranks that it covers, so that the neighbours of a point
# have the same value wherever enough points do.
TIE_WIDTH = 0.25
# Points that are compared in pairs to find ties. Their 3,160 pairs miss the ties of a column only
# if it has thousands of distinct values, or few tied rows, and then ties hardly move an estimate.
PROBES = 80


@subroutine
def pack(
    candidates: np.ndarray, places: np.ndarray, centres: np.ndarray, blocks: np.ndarray
) -> None:
    """Lay the centred columns of `candidates` out as blocks, with each row at its place.
    Spare lanes repeat the last candidate, so that they prolong no scan."""
    width, last = blocks.shape[2], len(centres) - 1
    for block in range(len(blocks)):
        first = block * width
        for row in range(len(places)):
            point = uintp(places[row])
            if first + width <= len(centres):
                for lane in range(width):
                    column = uintp(first + lane)
                    blocks[block, point, lane] = candidates[row, column] - centres[column]
            else:
                for lane in range(width):
                    column = min(first + lane, last)
                    blocks[block, point, lane] = candidates[row, column] - centres[column]


@subroutine
def count_ties(blocks: np.ndarray, ties: np.ndarray) -> None:
    """For each lane of the float32 blocks, count the pairs of probes that are equal."""
    count, n, width = blocks.shape
    least, stride = splat(np.float32(1e-37)), max(n // PROBES, 1) * width
    for block in range(count):
        found, start = splat(np.float32(0)), block * n * width
        for probe in range(min(n, PROBES)):
            value = load(blocks, start + probe * stride)
            for other in range(probe):
                found = tally(found, distance(value, load(blocks, start + other * stride)), least)
        store(ties, block * width, found)


@subroutine
def sort_keys(variables: np.ndarray, offsets: np.ndarray, keys: np.ndarray) -> None:
    """A row of keys for each row of `variables`. Keys sort as the values do, and hold the number
    of their point in their last bits: sorting them is twice as fast as `argsort`."""
    n = keys.shape[1]
    points = _point_bits(n)
    for key in range(len(keys)):
        values, offset, out = variables[key], offsets[key], keys[key]
        for point in range(n):  # Adding zero turns −0 into 0.
            bits = np.float64(values[point] - offset + 0.0).view(np.int64)
            out[point] = (bits ^ (bits >> 63 & (2**63 - 1))) & ~points | point


@subroutine
def place_by_rank(keys: np.ndarray, jitter: np.ndarray, unit: float, ranks: np.ndarray) -> None:
    """Write `unit` times the ranks that the sorted `keys` give, a row of `ranks` for each.
    The `jitter` of each point, from −½ to ½, breaks ties of value and of distance."""
    n = keys.shape[1]
    points = _point_bits(n)
    for key in range(len(keys)):
        ordered, out, ties = keys[key], ranks[key], 0
        for place in range(n):
            point = uintp(ordered[place] & points)
            out[point] = (place + 0.5 + jitter[point]) * unit
        for place in range(n - 1):
            ties += (ordered[place] ^ ordered[place + 1]) & ~points == 0
        start = 0
        while ties and start < n:
            end = start + 1
            while end < n and (ordered[end] ^ ordered[start]) & ~points == 0:
                end += 1
            middle, spread = (start + end) / 2, max(TIE_WIDTH * (end - start), 1.0)
            for place in range(start, end):
                point = ordered[place] & points
                out[point] = (middle + spread * jitter[point]) * unit
            start = end


@subroutine
def _point_bits(n: int) -> int:
    """The mask of the last bits, which hold the number of any of `n` points."""
    mask = 1
    while mask < n - 1:
        mask = 2 * mask + 1
    return mask
