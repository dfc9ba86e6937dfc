import bz2
import gzip
import json
import logging

import numpy as np
import pandas as pd
import pytest

import rngc
from rngc.time_axis import on_steps
from rngc_io.errors import InputError
from rngc_io.series.reader import read_series

CLEAN = "time,a,b\n2024-01-01,1.5,2\n2024-01-02,,-3.25\n2024-01-04,7,8\n"
VALUES = [[1.5, 2], [np.nan, -3.25], [np.nan, np.nan], [7, 8]]


def read(tmp_path, content, name="series.csv", **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return on_steps(*read_series(str(tmp_path / name), **options))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        gzip.compress(CLEAN.encode()),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace(",,", ",NA,"),
        CLEAN.replace("time", ""),
        CLEAN.replace("time", "Zeitpunkt"),
        "Sensors, January\nExported 2024-02-01,,\n\n" + CLEAN,
        "a,b,Date\n7,8,04/01/2024\n1.5,2,01/01/2024\n,-3.25,02/01/2024\n",
        "time,a,b\n1/1/2024,1.5,2\n1/2/2024,,-3.25\n1/4/2024,7,8\n",
        "month,a,b\n2024-01,1.5,2\n2024-02,,-3.25\n2024-04,7,8\n",
        "date,a,b\n20240131,1.5,2\n20240201,,-3.25\n20240203,7,8\n",
        "t,a,b\n0.1,1.5,2\n0.2,,-3.25\n0.4,7,8\n",
        "t,a,b\n2024-03-31T01:00+01:00,1.5,2\n2024-03-31T03:00+02:00,,-3.25\n2024-03-31T03:00Z,7,8\n",
        bz2.compress(CLEAN.encode()),
        CLEAN.replace("b\n", "b\nUTC,m/s,m2\n"),
        "site," + CLEAN.replace("\n2", "\nNorth,2"),
        "date;a;b\n195.011;1,5;2\n195.012;;3,25-\n195.102;7;8\n",
        "# t a b\n1 1.5 2\n2 nan -3.25\n4 7 8\n",
        '"a","b"\n"1",1.5,2\n"2",NA,-3.25\n"4",7,8\n',
        '{"t":1,"a":1.5,"b":2}\n{"t":2,"b":-3.25}\n{"t":4,"a":7,"b":8}\n',
        "period,a,b\n195011,1.5,2\n195012,,-3.25\n195102,7,8\n",
        "when,a,b\nNov 1950,1.5,2\nDec 1950,,-3.25\nFeb 1951,7,8\n",
        "when,a,b\n1950Q3,1.5,2\n1950Q4,,-3.25\n1951Q2,7,8\n",
        "Year,Month,a,b\n1950,11,1.5,2\n1950,12,,-3.25\n1951,2,7,8\n",
        "a,b,ts\n7,8,1700010800000\n,-3.25,1700003600000\n1.5,2,1700000000000\n",
        "Date,Time,a,b\n31.01.2024,23:00,1.5,2\n01.02.2024,00:00,,-3.25\n01.02.2024,02:00,7,8\n",
        "clock,a,b\n23:00,1.5,2\n00:00,,-3.25\n02:00,7,8\n",
        "a,b\n1.5,2\nNA,-3.25\nNA,NA\n7,8\n,\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    table = read(tmp_path, content)
    assert list(table) == ["a", "b"]
    np.testing.assert_array_equal(table, VALUES)


def test_parquet_with_its_time_as_the_index(tmp_path):
    frame = pd.DataFrame(VALUES, pd.date_range("2024", periods=4, freq="h", tz="UTC"), ["a", "b"])
    np.testing.assert_array_equal(
        read(tmp_path, frame.dropna(how="all").to_parquet(), "s.parquet"), VALUES
    )


@pytest.mark.parametrize("header", ["", "0,1\n"])
def test_an_array_has_numbers_for_names(tmp_path, header):
    assert read(tmp_path, header + "1.5,2\n3,4\n").to_dict("list") == {"0": [1.5, 3], "1": [2, 4]}


def test_first_rows_without_values_are_no_header(tmp_path):
    table = read(tmp_path, "time,a,b\n2024-01-01,NA,NaN\n2024-01-02,1,2\n")
    np.testing.assert_array_equal(table[["a", "b"]], [[np.nan, np.nan], [1, 2]])


def test_the_user_says_what_an_empty_row_is(tmp_path):
    content = "a,b\n1,2\n,\n3,4\n"
    assert [len(read(tmp_path, content, empty_rows=kind)) for kind in ("gap", "skip")] == [3, 2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no row"),
        ("a\n1\n2\n", "two or more"),
        ("a,a\n1,2\n", "named a"),
        ("a,b\n1,2\n,\n3,4\n", "line 3 is an empty row"),
        (CLEAN + "2024-01-05,1", "line 5 has 2 fields"),
        (CLEAN.replace("7", "soon"), "line 4 has 'soon' in the column a"),
        (CLEAN.replace("1.5", "soon"), "line 2 has 'soon' in the column a"),
        (CLEAN.replace("-04", "-44"), "line 4 has the time"),
        (CLEAN.encode("utf-16"), "--encoding"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


NOISE = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)).round(3), columns=["a", "b"])


@pytest.mark.parametrize("name", ["T", "index", "hour"])
def test_a_series_with_a_name_like_a_times_stays_a_series(tmp_path, name):
    table = NOISE.assign(**{name: np.random.default_rng(1).permutation(40)})
    np.testing.assert_array_equal(read(tmp_path, table.to_csv(index=False)), table)


def test_the_user_may_name_the_time_or_say_that_there_is_none(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    content = "n,time,a\n2,5,1\n1,3,2\n"
    assert read(tmp_path, content, time="N").to_dict("list") == {"time": [3, 5], "a": [2, 1]}
    assert "Line 1 is the header" in caplog.text
    assert "The time is taken from n " in caplog.text
    assert read(tmp_path, content, time="none")["time"].tolist() == [5, 3]
    assert read(tmp_path, CLEAN, time="none").shape == (3, 2)


@pytest.mark.parametrize(("time", "other"), [("T", "t"), ("t", "T")])
def test_of_two_names_that_differ_only_in_case_the_typed_one_is_the_time(tmp_path, time, other):
    assert list(read(tmp_path, "T,t,a\n1,3,5\n2,4,7\n", time=time)) == [other, "a"]


@pytest.mark.parametrize("encoding", ["utf-9", "hex", "rot13"])
def test_an_encoding_that_is_not_one_of_text_is_refused(tmp_path, encoding):
    with pytest.raises(InputError, match="is no text encoding"):
        read(tmp_path, CLEAN, encoding=encoding)


@pytest.mark.parametrize(
    ("names", "scale"), [(["7", "12"], None), (["4012", "4013"], 10), (["400.5", "410.5"], None)]
)
def test_sensors_may_be_named_by_number(tmp_path, names, scale):
    table = (NOISE * scale).round().astype(int) if scale else NOISE
    content = table.to_csv(index=False, header=names)
    assert list(read(tmp_path, content)) == names
    assert len(read(tmp_path, content, header=False, missing=["none"])) == 41
    without = table.to_csv(index=False, header=False)
    assert (len(read(tmp_path, without)), len(read(tmp_path, without, header=True))) == (40, 39)


@pytest.mark.parametrize("mark", ["-999", "9999.9", "-32768"])
@pytest.mark.parametrize("parquet", [False, True])
def test_a_number_that_may_mark_a_gap_must_be_explained(tmp_path, mark, parquet):
    table = NOISE.mask(NOISE > 1, float(mark))
    content = table.astype("float32").to_parquet() if parquet else table.to_csv(index=False)
    with pytest.raises(InputError, match=f"--missing {mark}. "):
        read(tmp_path, content)
    np.testing.assert_array_equal(read(tmp_path, content, missing=[mark]).isna(), NOISE > 1)
    np.testing.assert_allclose(read(tmp_path, content, missing=["none"]), table, rtol=1e-6)


def test_numbers_for_names_may_stand_beside_a_word(tmp_path):
    assert list(read(tmp_path, "401,402,time\n1,2,2024-01-01\n3,4,2024-01-02\n")) == ["401", "402"]


def test_a_line_may_be_longer_than_a_flights(tmp_path):
    row = ",".join(["0." + "5" * 400] * 200) + "\n"
    assert read(tmp_path, row * 3).shape == (3, 200)


def test_a_word_may_mark_a_gap(tmp_path):
    np.testing.assert_array_equal(read(tmp_path, CLEAN.replace(",,", ",?,"), missing=["?"]), VALUES)


def test_a_point_groups_thousands_only_between_semicolons(tmp_path):
    content = "a;b\n1.234;1\n987;2\n"
    assert read(tmp_path, content.replace("234", "234.567"))["a"].tolist() == [1234567, 987]
    assert read(tmp_path, content)["a"].tolist() == [1234, 987]
    assert read(tmp_path, content.replace(";", ","))["a"].tolist() == [1.234, 987]


def test_every_reported_file_has_its_series_and_its_time(shared):
    cases = json.loads((shared / "reported/series/expected.json").read_text())
    for name, case in cases.items():
        missing = ["-999"] if name == "sentinel.csv" else []
        (series,) = read_series(str(shared / "reported/series" / name), missing=missing)
        assert on_steps(series).shape == (600, 5 if name == "column-named-t.csv" else 4), name
        if case["links"]:
            edges = rngc.infer(series).edges
            assert edges[["source", "target"]].to_numpy().tolist() == case["links"], name


def read_runs(tmp_path, content, **options):
    (tmp_path / "panel.csv").write_text(content)
    runs = read_series(str(tmp_path / "panel.csv"), **options)
    return [on_steps(run)["a"].fillna(-1).tolist() for run in runs]


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("t", ["1", "2", "3", "5"]),
        ("date", ["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-05"]),
        ("clock", ["22:00", "23:00", "00:00", "02:00"]),
        ("year,month", ["2023,11", "2023,12", "2024,1", "2024,3"]),
    ],
)
def test_each_run_of_a_panel_has_its_own_times(tmp_path, name, times):
    rows = [f"{run},{time},{run}{i},0.5" for i, time in enumerate(times) for run in (7, 8)]
    runs = read_runs(tmp_path, "\n".join([f"Site,{name},a,b", *rows]), run_id="site")
    assert runs == [[70, 71, 72, -1, 73], [80, 81, 82, -1, 83]]


def test_runs_without_times_keep_their_order_and_may_stand_apart(tmp_path):
    content = "site,day,a,b\nx,one,3,1\nx,one,1,2\n,,,\nx,two,4,1\nx,two,2,2\n"
    assert read_runs(tmp_path, content, run_id="site,day") == [[3, 1], [4, 2]]


@pytest.mark.parametrize(
    ("run_id", "message"), [("site", "line 3 names no run"), ("place", "no column place")]
)
def test_a_missing_run_is_named(tmp_path, run_id, message):
    with pytest.raises(InputError, match=message):
        read_runs(tmp_path, "site,a,b\nx,1,2\n,3,4\nx,5,6\nx,7,8\n", run_id=run_id)
