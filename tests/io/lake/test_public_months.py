"""Extracts of real months, as people export them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from rngc_io.flights.fingerprints import fingerprint
from rngc_jobs.pipeline.ingest import ingest
from tests.io.flights.deliveries import deliver
from tests.io.flights.files import read_months


@pytest.fixture(scope="module")
def june(shared):
    return read_months(shared / "data/brazil/2020-06.csv.gz")["2020-06"].table


def export(path, table, time):
    pq.write_table(table, content := pa.BufferOutputStream())
    return deliver(path, content.getvalue().to_pybytes(), time)


@pytest.mark.parametrize(("name", "step"), [("week.parquet", 3600), ("{}.parquet", -3600)])
def test_rolling_exports_cut_by_arrival_give_the_month(june, tmp_path, name, step):
    arrival = pc.coalesce(june["actual_arrival"], june["scheduled_arrival"]).to_numpy()
    days = (arrival - arrival.min()) / np.timedelta64(1, "D")
    for night in range(3, int(days.max()) + 7, 3):
        week = june.filter((days >= night - 7) & (days < night))
        file = export(tmp_path / name.format(night), week, 10**6 + step * night)
        ingest([file], tmp_path / "lake")
    whole = read_months(export(tmp_path / "june.parquet", june, 1))
    assert fingerprint(read_months(tmp_path / "lake")["2020-06"].coded) == fingerprint(
        whole["2020-06"].coded
    )
