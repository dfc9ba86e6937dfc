import itertools
import os
import shutil
import subprocess
import sys

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

from rngc_configs.settings import Settings
from rngc_io import storage
from rngc_io.errors import InputError, RunError
from rngc_io.flights.discover import discover
from rngc_io.flights.schema import FLIGHTS
from rngc_io.lake import intake, stored
from rngc_io.lock import lock
from rngc_jobs.pipeline.ingest import ingest
from tests.io.flights.files import OWN, listed, read_months, save, us_rows
from tests.parts.processes import rngc


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "lake"


@pytest.fixture
def first(tmp_path):
    return save(
        tmp_path / "in/first.csv",
        us_rows(4, ARR_DELAY="1")
        + us_rows(1, CRS_DEP_TIME="", CRS_ARR_TIME="", DEP_TIME="", ARR_TIME=""),
    )


@pytest.fixture
def second(tmp_path):
    """Corrects two of the first file's flights, and adds two."""
    return save(tmp_path / "in/second.csv", us_rows(4, 3, ARR_DELAY="2"))


def delays(lake):
    return [flight["late"] for flight in listed(read_months(lake))]


def states(months):
    return [month.state for month in months]


def test_overlapping_files_add_up_and_the_later_wins(place, first, second):
    assert states(ingest([first], place)) == ["added"]
    (month,) = ingest([second], place)
    assert (month.month, month.state) == ("2023-06", "updated")
    assert delays(place) == [1, 1, 2, 2, 2, 2]
    assert month.account.rows_dropped == {"no schedule": 1, "repeated flight": 2}
    assert read_months(place) == read_months(first, second)
    assert len(storage.files_under(*storage.locate(place))) == 1


def test_a_file_taken_in_before_changes_nothing_unless_forced(lake, first, second, tmp_path):
    ingest([first, second], lake)
    before = discover([str(lake)])
    copy = save(tmp_path / "copy.csv", first.read_text().replace(",", ";"))
    os.utime(second, (1, 1))
    for again in (first, copy, second, first.parent):
        assert states(ingest([again], lake)) == ["unchanged"]
    assert discover([str(lake)]) == before
    ingest([first], lake, force=True)
    assert delays(lake) == [1, 1, 1, 1, 2, 2]


def test_an_unchanged_file_is_not_even_read(lake, first, monkeypatch):
    ingest([first], lake)
    monkeypatch.delattr(intake, "read_file")
    assert states(ingest([first], lake)) == ["unchanged"]


def test_a_deleted_month_comes_back_from_a_file_of_several(lake, tmp_path):
    both = save(tmp_path / "both.csv", us_rows(2) + us_rows(2, FL_DATE="2023-07-01"))
    ingest([both], lake)
    shutil.rmtree(lake / "month=2023-07")
    assert states(ingest([both], lake)) == ["unchanged", "added"]


def test_a_file_that_is_overwritten_adds_up_and_can_be_put_back(lake, tmp_path):
    paths = set()
    for night, (day, late) in enumerate([(1, "1"), (2, "2"), (1, "3"), (1, "1")]):
        today = save(tmp_path / "today.csv", us_rows(2, FL_DATE=f"2023-06-0{day}", ARR_DELAY=late))
        os.utime(today, (9 - night, 9 - night))
        ingest([today], lake)
        paths |= set(lake.glob("*/*.parquet"))
    assert delays(lake) == [1, 1, 2, 2]
    assert len(paths) == 4


def test_a_corrected_time_zone_rebuilds_the_month_and_never_doubles_it(lake, tmp_path):
    bare = {name: value.removesuffix("+08:00") for name, value in OWN.items()}
    files = [save(tmp_path / f"{code}.csv", [bare | {"airline": code}]) for code in ("CA", "MU")]
    ingest(files, lake, Settings(input={"time_zone": "UTC"}))
    corrected = Settings(input={"time_zone": "Asia/Shanghai"})
    assert states(ingest(files[:1], lake, corrected)) == ["rebuilt"]
    assert len(delays(lake)) == 2
    assert states(ingest(files, lake, corrected)) == ["rebuilt"]
    assert read_months(lake) == read_months(*files, time_zone="Asia/Shanghai")


def test_a_bad_file_or_month_fails_alone(lake, first, tmp_path):
    july = us_rows(1, FL_DATE="2023-07-01") + us_rows(1, 2, FL_DATE="2023-07-01", DEST="QQQ")
    bad = {"empty.csv": "", "july.csv": july, "junk.csv": us_rows(1, 9, ARR_DELAY="x")}
    with pytest.raises(InputError, match=r"(?s)empty.csv.*junk.csv.*2023-07 is refused"):
        ingest([*(save(tmp_path / name, rows) for name, rows in bad.items()), first], lake)
    assert read_months(lake) == read_months(first)


def test_a_bad_stray_row_does_not_fail_its_file(lake, tmp_path):
    file = save(tmp_path / "a.csv", us_rows(200) + us_rows(1, FL_DATE="2023-07-01", DEST="QQQ"))
    assert states(ingest([file], lake)) == ["added", "added"]
    assert states(ingest([file], lake)) == ["unchanged", "unchanged"]
    ingest([july := save(tmp_path / "b.csv", us_rows(9, FL_DATE="2023-07-02"))], lake)
    assert read_months(lake) == read_months(file, july)


def test_the_stray_rows_of_a_refused_month_stay_out(lake, tmp_path):
    rows = us_rows(100) + us_rows(100, 101, DEST="QQQ") + us_rows(1, FL_DATE="2023-07-01")
    with pytest.raises(InputError, match="2023-06 is refused"):
        ingest([save(tmp_path / "a.csv", rows)], lake)
    assert not lake.exists()


def test_bad_input_leaves_no_lake(lake, tmp_path):
    with pytest.raises(InputError):
        ingest([save(tmp_path / "empty.csv", "")], lake)
    assert not lake.exists()


def test_writing_between_files_gives_the_same_lake(lake, first, second, tmp_path, monkeypatch):
    poor = save(tmp_path / "poor.csv", us_rows(1, 20) + us_rows(1, 21, DEST="QQQ"))
    monkeypatch.setattr(intake, "PENDING_ROWS", 0)
    ingest([poor, first, second], lake)
    assert read_months(lake) == read_months(poor, first, second)


def test_a_cluster_gives_the_same_lake(lake, client, tmp_path):
    days = [save(tmp_path / f"in/{n}.csv", us_rows(3, n, ARR_DELAY=str(n))) for n in range(1, 12)]
    ingest([tmp_path / "in"], lake, client=client)
    assert read_months(lake) == read_months(*days)


class Killed(BaseException):
    pass


def test_an_ingest_cut_short_at_any_step_loses_and_doubles_nothing(place, first, second):
    fs, root = storage.locate(place)
    for step in itertools.count():
        lake = f"{place}/{step}"
        ingest([first], lake)
        steps = itertools.count()

        def failing(function, step=step, steps=steps):
            def call(*arguments):
                if "/lock/" not in str(arguments) and next(steps) == step:
                    raise Killed
                return function(*arguments)

            return call

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(storage, "move", failing(storage.move))
            patch.setattr(fs, "rm_file", failing(fs.rm_file))
            try:
                ingest([second], lake)
                break
            except Killed:
                pass
        assert len(fs.glob(f"{root}/{step}/**/*.parquet")) <= 1
        assert delays(lake) in ([1, 1, 1, 1], [1, 1, 2, 2, 2, 2])
        ingest([second], lake)
        assert read_months(lake) == read_months(first, second)
        assert len(storage.files_under(fs, f"{root}/{step}")) == 1
    assert step >= 3


def test_a_second_writer_is_turned_away(lake, first):
    with lock(lake), pytest.raises(RunError, match="Another run holds"):
        ingest([first], lake)


def test_a_lake_inside_the_input_is_no_input(first):
    ingest([first.parent], first.parent / "lake")
    assert states(ingest([first.parent], first.parent / "lake")) == ["unchanged"]


def test_a_file_that_someone_else_put_in_the_lake_is_never_replaced(lake, first, second):
    ingest([first], lake)
    theirs = save(lake / "month=2023-06/theirs.csv", us_rows(1, 50))
    with pytest.raises(InputError, match=r"theirs\.csv was not ingested there"):
        ingest([second], lake)
    assert theirs.exists()
    assert delays(lake) == [1, 1, 1, 1, -8]


def test_a_newer_format_is_refused_by_readers_and_writers(lake, first, second, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(stored, "FORMAT_VERSION", stored.FORMAT_VERSION + 1)
        ingest([first], lake)
    for use in (lambda: read_months(lake), lambda: ingest([second], lake)):
        with pytest.raises(InputError, match="Upgrade rngc"):
            use()


def test_other_tools_read_the_lake_and_we_read_what_they_write_back(lake, first, tmp_path):
    ingest([first], lake)
    (path,) = lake.glob("*/*.parquet")
    assert pq.read_schema(path).equals(FLIGHTS)
    query = f"select month, count(*) from read_parquet('{lake}/*/*.parquet') group by 1"
    assert duckdb.sql(query).fetchall() == [("2023-06", 4)]
    assert pl.read_parquet(path)["origin"].dtype == pl.String
    (tmp_path / "month=2023-06").mkdir()
    pd.read_parquet(path)[:3].to_parquet(tmp_path / "month=2023-06/edited.parquet")
    edited = read_months(tmp_path / "month=2023-06")["2023-06"]
    assert edited.table == read_months(first)["2023-06"].table[:3]
    assert edited.account.rows_read == 3


def test_taking_in_files_and_corrections_needs_no_pandas(lake, first, second, tmp_path):
    pd.DataFrame(us_rows(2, 9)).to_parquet(parquet := tmp_path / "a.parquet")
    timestamps = save(tmp_path / "origin=PVG/own.csv", [OWN])
    code = (
        "import sys; from rngc_jobs.pipeline.ingest import ingest\n"
        "for file in sys.argv[2:]: ingest([file], sys.argv[1])\n"
        "print(*sys.modules)"
    )
    command = [sys.executable, "-c", code, lake, first, second, parquet, timestamps]
    assert "pandas" not in subprocess.check_output(command, text=True).split()
    assert len(delays(lake)) == 9


def test_the_command_prints_the_account_and_exits_by_the_cause(lake, first, tmp_path):
    done = rngc("ingest", first, save(tmp_path / "empty.csv", ""), "--lake", lake)
    assert done.stdout.startswith(
        "2023-06 added: 5 rows read = 4 used + 1 dropped\n  1 no schedule"
    )
    assert (done.returncode, "empty.csv: it is empty" in done.stderr) == (2, True)
    done = rngc("ingest", first, "--lake", lake)
    assert (done.returncode, done.stdout.split(":")[0]) == (0, "1 month is unchanged")
