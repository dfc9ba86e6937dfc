import gzip

import numpy as np
import pandas as pd
import pytest

from rngc.time_axis import on_steps
from rngc_io.errors import InputError
from rngc_io.series.reader import read_series

CLEAN = "time,a,b\n2024-01-01,1.5,2\n2024-01-02,,-3.25\n2024-01-04,7,8\n"
VALUES = [[1.5, 2], [np.nan, -3.25], [np.nan, np.nan], [7, 8]]


def read(tmp_path, content, name="series.csv", **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return on_steps(read_series(str(tmp_path / name), **options))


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
