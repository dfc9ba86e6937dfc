"""Our conversions against Arrow's own."""

import numpy as np
import pyarrow as pa
import pytest

from rngc_io.arrays import numbered, taken, text_array, to_arrow, to_numpy


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int32, np.int64, np.float64])
@pytest.mark.parametrize("count", [0, 1, 19])
def test_numbers_and_flags_pass_both_ways_with_their_nulls(dtype, count):
    values = (np.arange(2 * count) % 3).astype(dtype)[::2]
    valid = np.arange(count) % 4 != 0
    assert to_arrow(values).equals(pa.array(values))
    array = to_arrow(values, valid=valid)
    assert array.equals(pa.array(values, mask=~valid))
    filled = np.where(valid, values, dtype(1))
    for column, expected in [
        (array, filled),
        (to_arrow(values)[3:], values[3:]),
        (pa.chunked_array([array[:5], array[5:]]), filled),
        (pa.chunked_array([], array.type), filled[:0]),
    ]:
        np.testing.assert_array_equal(to_numpy(column, null=1), expected, strict=True)


@pytest.mark.parametrize("texts", [[], [""], ["ORD", "", "São Paulo", "航班"]])
def test_texts_are_as_arrow_has_them(texts):
    assert text_array(texts).equals(pa.array(texts, pa.string()))


@pytest.mark.parametrize("places", [[], [0, 1, 2], [0, 2], [2, 1, 0], [0, 0, 2]], ids=str)
def test_rows_are_taken_as_arrow_takes_them(places):
    column, places = pa.chunked_array([["a", None], ["c"]]), np.array(places, np.int32)
    assert taken(column, places).equals(column.take(places))


def test_values_are_numbered_as_they_appear():
    assert numbered(np.array([7, 3, 7, 9])).tolist() == [0, 1, 0, 2]
