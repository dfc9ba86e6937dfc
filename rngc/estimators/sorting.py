"""Sorting networks, which sort each lane by itself and have no branches."""

from typing import Any

import numpy as np

from rngc.estimators.lanes import BLOCK_BYTES, Lanes, intrinsic, load, pick, store
from rngc.jit import inlined, subroutine

DOUBLE_LANES = BLOCK_BYTES // 8
RUN = 4  # rows that are sorted, and then merged, in registers
SORT_FOUR = [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)]
MERGE_FOURS = [(0, 4), (1, 5), (2, 6), (3, 7), (2, 4), (3, 5), (1, 2), (3, 4), (5, 6)]
SORT_EIGHT = [*SORT_FOUR, *((a + RUN, b + RUN) for a, b in SORT_FOUR), *MERGE_FOURS]


@subroutine
def sort_lanes(blocks: np.ndarray) -> None:
    """Sort each lane of float64 or int16 blocks, which hold no NaN and a multiple of RUN rows.

    This is Batcher's merge exchange, on sorted runs in place of single values. It merges two runs
    where it would compare two values.
    """
    runs = blocks.shape[1] // RUN
    widest = 1
    while 2 * widest < runs:
        widest *= 2
    for block in range(len(blocks)):
        rows, bit = blocks[block], widest
        for run in range(runs):
            _write(rows, run, _sort_four(_read(rows, run)))
        while bit:
            _merge_runs(rows, bit, 0, bit)
            span = widest
            while span > bit:
                _merge_runs(rows, bit, bit, span - bit)
                span //= 2
            bit //= 2


@subroutine
def _merge_runs(rows: np.ndarray, bit: int, value: int, apart: int) -> None:
    """Merge each run in whose number `bit` has this `value` with the one so far `apart`."""
    runs = len(rows) // RUN
    for count in range(runs):
        low = count + (count & -bit) + value
        if low + apart >= runs:
            break
        merged = _merge_fours(_read(rows, low) + _read(rows, low + apart))
        _write(rows, low, merged[:RUN])
        _write(rows, low + apart, merged[RUN:])


@inlined
def _read(rows: np.ndarray, run: int) -> tuple:
    step = BLOCK_BYTES // rows.itemsize
    at = run * RUN * step
    return (
        load(rows, at),
        load(rows, at + step),
        load(rows, at + 2 * step),
        load(rows, at + 3 * step),
    )


@inlined
def _write(rows: np.ndarray, run: int, four: tuple) -> None:
    for row in range(RUN):
        store(rows, (run * RUN + row) * (BLOCK_BYTES // rows.itemsize), four[row])


def _network(pairs: list[tuple[int, int]]) -> Any:
    """An intrinsic that puts these pairs of a tuple of lanes in order, one after another."""

    @intrinsic
    def apply(_: Any, rows: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            values = [builder.extract_value(args[0], row) for row in range(rows.count)]
            _order(builder, rows.dtype, values, pairs)
            return context.make_tuple(builder, rows, values)

        return rows(rows), emit

    return apply


_sort_four, _merge_fours = _network(SORT_FOUR), _network(MERGE_FOURS)


@intrinsic
def insert(_: Any, smallest: Any, more: Any) -> Any:
    """The smallest distances, in rising order, once four or eight more have been seen.

    Those are sorted and paired, last to first, with the largest so far. The lesser of each
    pair stays, which leaves a sequence that rises and then falls, and a bitonic merge sorts that.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kept, new = ([builder.extract_value(arg, i) for i in range(arg.type.count)] for arg in args)
        _order(builder, more.dtype, new, SORT_FOUR if len(new) == RUN else SORT_EIGHT)
        for place, value in enumerate(new[: len(kept)], 1):
            kept[-place] = pick(builder, more.dtype, "min", kept[-place], value)
        _order(builder, more.dtype, kept, bitonic_merge(len(kept)))
        return context.make_tuple(builder, smallest, kept)

    return smallest(smallest, more), emit


def bitonic_merge(length: int) -> list[tuple[int, int]]:
    """The comparisons for the next power of two, less those of the padding in front."""
    bits = (length - 1).bit_length()
    padding, spans = 2**bits - length, [2**bit for bit in reversed(range(bits))]
    return [(i, i + span) for span in spans for i in range(length) if not (i + padding) & span]


def _order(builder: Any, lanes: Lanes, values: list, pairs: list[tuple[int, int]]) -> None:
    for low, high in pairs:
        pair = values[low], values[high]
        values[low], values[high] = (pick(builder, lanes, end, *pair) for end in ("min", "max"))
