"""What the page shows of a packed number is what rounding the number itself gives."""

import base64
import gzip
import json
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pandas as pd
import pytest

from rngc_jobs.report.packing import pack


def unpacked(name, values):
    packed = pack({}, {"table": pd.DataFrame({name: values})})
    head, body = gzip.decompress(base64.b64decode(packed)).split(b"\n", 1)
    column = json.loads(head)["tables"]["table"]["columns"][name]
    planes = np.frombuffer(body, np.uint8).reshape(-1, len(values)).astype(int)
    places = sum(plane << 8 * i for i, plane in enumerate(planes))
    return (column["least"] + column["step"] * (places - 1)) / column["scale"]


def rounded(values, digits):
    unit = Decimal(1).scaleb(-digits)
    return [Decimal(str(value)).quantize(unit, ROUND_HALF_UP) for value in values]


@pytest.mark.parametrize("name, size, most", [("born_minutes", 1000, 0), ("average_degree", 1, 4)])
def test_no_figure_is_rounded_twice(name, size, most):
    values = [
        10.406,
        1249.6,
        1250,
        2.5,
        0.4999,
        1e-6,
        *np.random.default_rng(0).normal(0, size, 2000),
    ]
    held = unpacked(name, values)
    assert held.all()
    for digits in range(most - 2, most + 1):
        assert rounded(held, digits) == rounded(values, digits)
