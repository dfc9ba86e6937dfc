"""`ingest`, `run` and `status` all say that a month lacks many flights."""

import json

import pyarrow as pa
import pyarrow.compute as pc

from rngc_jobs.pipeline.ledger import Contents, Ledger
from tests.parts.flights import QUICK_ENVIRONMENT, flights, write
from tests.parts.processes import rngc


def test_a_month_in_which_an_airline_has_no_outcomes_never_looks_sound(tmp_path):
    table = pa.table(flights("2006-05"))
    airline = table["airline"][0].as_py()
    arrivals = pc.if_else(pc.equal(table["airline"], airline), None, table["actual_arrival"])
    table = table.drop_columns("actual_arrival").append_column("actual_arrival", arrivals)
    source, lake, out = write(tmp_path / "may.parquet", table), tmp_path / "lake", tmp_path / "out"
    for command in (
        ("ingest", source, "--lake", lake),
        ("run", lake, "--out", out),
        ("status", out),
    ):
        printed = rngc(*command, env=QUICK_ENVIRONMENT).stdout
        assert f"100% for airline {airline}" in printed
    assert "incomplete" in printed
    (month,) = json.loads(rngc("status", out, "--json").stdout)["months"]
    assert (month["complete"], month["lacking"][f"airline {airline}"]) == (False, 1)


def test_the_ledger_forgets_what_an_older_reader_found(monkeypatch):
    ledger = Ledger()
    ledger.begin({"input": {}})
    ledger.files["a.csv"] = Contents(rows={}, airlines=[])
    ledger.begin({"input": {}})
    assert ledger.files
    monkeypatch.setattr("rngc_jobs.pipeline.ledger.READER_VERSION", -1)
    ledger.begin({"input": {}})
    assert not ledger.files
