import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rngc_jobs
from rngc_configs.inputs import InputSettings
from rngc_io.errors import InputError
from rngc_io.flights.discover import discover
from rngc_io.flights.reader import read_file, read_in_memory
from rngc_io.output.schemas import SCHEMAS
from rngc_io.tables import read_table
from rngc_jobs.pipeline.run import run
from tests.parts.flights import QUICK, flights, write

VARYING = ["run_id", "seconds", "inputs"]


@pytest.mark.parametrize("changes", [{"airlines": "top1"}, {"airlines": "none", "window": 2}])
def test_the_tables_are_those_that_run_publishes(changes, tmp_path, caplog):
    settings = QUICK.model_copy(update=changes | {"workers": 1})
    table = pa.concat_tables([flights("2006-03", 8), flights("2006-04", 8), flights("2060-01")[:3]])
    run(write(str(tmp_path / "flights.parquet"), table), tmp_path / "out", settings)
    tables = rngc_jobs.analyse(table.to_pandas(), settings)
    assert "2060-01 is left out" in caplog.text
    assert len(tables.edges) > 0
    for name in SCHEMAS:
        ours, published = getattr(tables, name), read_table(tmp_path / "out", name).to_pandas()
        assert list(ours) == list(published)
        ours, published = (
            rows.drop(columns=VARYING, errors="ignore") for rows in (ours, published)
        )
        pd.testing.assert_frame_equal(ours, published)


FORMS = {
    "polars": pl.from_arrow,
    "polars categories": lambda t: pl.from_arrow(t).cast({"origin": pl.Categorical}),
    "pandas categories": lambda t: t.to_pandas(strings_to_categorical=True),
    "pandas objects": lambda t: t.to_pandas().astype(object).assign(notes=[{}] * len(t)),
    "pandas index": lambda t: t.to_pandas().set_index(["scheduled_departure", "airline"]),
    "pandas on arrow": lambda t: t.to_pandas(types_mapper=pd.ArrowDtype),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_kind_of_frame_reads_alike(form):
    table, settings = flights("2006-03", 2), InputSettings()
    assert read_in_memory(FORMS[form](table), settings) == read_in_memory(table, settings)


@pytest.mark.parametrize(
    "name", ["bts-download-2019", "bts-prezip-2015", "data-expo-2008", "kaggle-2015"]
)
def test_a_public_layout_reads_from_a_frame_as_from_its_file(shared, name):
    path, settings = shared / "data" / "layouts" / f"{name}.csv", InputSettings()
    expected = read_file(*discover([str(path)]), settings)
    for frame in (pd.read_csv(path), pl.read_csv(path, infer_schema_length=None)):
        found = read_in_memory(frame, settings)
        assert {m: f.table for m, f in found.items()} == {m: f.table for m, f in expected.items()}


def test_the_result_shows_itself_with_the_warning_and_codes_as_text():
    tables = rngc_jobs.analyse(flights("2006-03", 8), QUICK.model_copy(update={"airlines": "none"}))
    assert "ATL" in repr(tables)
    assert "Read with care" not in repr(tables)
    tables.metrics["control_links"] = 99
    tables.routes["source"] = "<b>"
    for shown in (repr(tables), tables._repr_html_()):
        assert "2006-03: Read with care" in shown
    assert "<b>" not in tables._repr_html_()


def test_what_is_no_table_of_flights_gets_a_clear_error(tmp_path):
    table = flights("2006-03", 1)
    with pytest.raises(TypeError, match="For files, call"):
        rngc_jobs.analyse("flights.csv")
    with pytest.raises(InputError, match=r"call rngc_jobs\.analyse"):
        run(table.to_pandas(), tmp_path)
    with pytest.raises(InputError, match=r"Cannot read the table: .*origin"):
        rngc_jobs.analyse(table.drop_columns("origin"))
    with pytest.raises(InputError, match="no rows"):
        rngc_jobs.analyse(table.to_pandas()[:0])
    with pytest.raises(InputError, match="no airline XX"):
        rngc_jobs.analyse(table, QUICK.model_copy(update={"airlines": "XX"}))


def test_the_package_and_the_questions_import_nothing_heavy():
    code = (
        "import sys, rngc_jobs; assert 'numpy' not in sys.modules; import rngc_jobs.cli.app; "
        "from rngc_jobs.results import aircraft, compare, explain, scorecard, starters; "
        "assert not {'numba', 'scipy', 'networkx', 'dask', 'pydantic'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_examples_of_the_manual_run(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    monkeypatch.chdir(tmp_path)
    table = flights("2006-05", 8, airlines={"AA": 3}).to_pandas()
    table.assign(tail="N" + table["flight_number"]).to_csv("flights.csv", index=False)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    assert set(names["edges"]["source"]) >= set(names["tables"].edges["source"]) != set()
