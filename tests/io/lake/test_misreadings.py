"""Ingesting again with corrected settings, into a lake of today's or of rngc 0.1.0."""

import gzip
import json
import re

import pyarrow.parquet as pq
import pytest

from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_io.lake import intake, stored
from rngc_jobs.pipeline.ingest import ingest
from tests.io.flights.deliveries import changed, deliver, flights_of, moved, timetable
from tests.io.flights.files import as_text, read_months

RIGHT = {"time_zone": "Asia/Shanghai", "date_order": "day-first"}
WRONG = {"zone": {"time_zone": "UTC"}, "order": {"date_order": "month-first"}}
WRONG["both"] = WRONG["zone"] | WRONG["order"]


def bare(rows):
    """Day-first dates, and no offsets."""
    return re.sub(r"2017-(\d\d)-(\d\d)T(\d\d:\d\d)\+08:00", r"\2/\1/2017 \3", as_text(rows))


class Lake:
    def __init__(self, path, is_old):
        self.path, self.is_old = path, is_old

    def take(self, *files, force=False, **wrong):
        months = ingest(files, self.path, Settings(input=RIGHT | wrong), force=force)
        return {month.month[5:]: month.state for month in months}

    def age(self):
        """Leave only the record that rngc 0.1.0 wrote."""
        for path in self.path.glob("*/*.parquet") if self.is_old else []:
            footer = pq.read_metadata(path).metadata
            sources = [
                {name: each[name] for name in ("url", "size", "stamp", "settings", "months")}
                | {"content": each["content"][:32]}
                for each in json.loads(footer[stored.DELIVERIES_KEY])
            ]
            account = json.loads(footer[stored.KEY])["account"]
            record = json.dumps({"format_version": 1, "account": account, "sources": sources})
            table = pq.ParquetFile(path).read(stored.FORMAT_1.names)
            pq.write_table(table.replace_schema_metadata({stored.KEY: record}), path)

    def holds(self, *files):
        assert flights_of(read_months(self.path)) == flights_of(read_months(*files, **RIGHT))


@pytest.fixture(params=["today's", "0.1.0's"])
def lake(request, tmp_path):
    return Lake(tmp_path / "lake", request.param != "today's")


@pytest.mark.parametrize("mistake", WRONG)
@pytest.mark.parametrize("again", ["untouched", "downloaded", "renamed", "packed anew", "grown"])
def test_corrected_settings_leave_each_flight_once_in_its_month(lake, tmp_path, mistake, again):
    def packed(days, time):
        return gzip.compress(bare(timetable(days)).encode(), mtime=time)

    file = deliver(tmp_path / "a.csv.gz", packed(range(1, 6), 1))
    other = deliver(tmp_path / "other.csv", timetable([3], ["HU"]) + timetable([3], ["HU"], 4))
    lake.take(other)
    lake.take(file, **WRONG[mistake])
    lake.age()
    if again != "untouched":
        content = packed(range(1, 15 if again == "grown" else 6), 1 + (again == "packed anew"))
        file = deliver(tmp_path / "b.csv.gz" if again == "renamed" else file, content)
    lake.take(file)
    lake.holds(file, other)
    assert sorted(path.name for path in lake.path.glob("month=*")) == [
        "month=2017-03",
        "month=2017-04",
    ]
    assert lake.take(file) == {"03": "unchanged"}


def test_true_flights_that_misdated_ones_replaced_come_back(lake, tmp_path):
    january = deliver(tmp_path / "january.csv", bare(timetable(range(1, 15), month=1)))
    march = deliver(tmp_path / "march.csv", bare(timetable()))
    lake.take(january)
    lake.take(march, **WRONG["order"])
    lake.age()
    lake.take(january, march)
    lake.holds(january, march)


def test_new_settings_keep_the_earlier_days_of_an_overwritten_file(lake, tmp_path):
    # These days have files of one size, and each is the other with day and month exchanged.
    days = timetable([3], month=4), timetable([4], month=3)
    today = deliver(tmp_path / "today.csv", as_text(days[0]))
    lake.take(today, **WRONG["order"])
    lake.age()
    lake.take(deliver(today, as_text(days[1])))
    lake.holds(deliver(tmp_path / "both.csv", days[0] + days[1]))


def test_a_reading_that_is_refused_takes_nothing_out(lake, tmp_path):
    file = deliver(tmp_path / "a.csv", bare(timetable()))
    lake.take(file)
    lake.age()
    with pytest.raises(InputError):
        lake.take(file, columns={"arrival_delay": "tail"}, **WRONG["order"])
    lake.holds(file)


def test_misdated_flights_that_cannot_be_taken_out_are_reported_and_go_later(lake, tmp_path):
    file = deliver(tmp_path / "a.csv", bare(timetable()))
    lake.take(file, **WRONG["order"])
    lake.age()
    (january,) = lake.path.glob("month=2017-01/*.parquet")
    whole = january.read_bytes()
    january.write_bytes(whole[:4] + bytes(40) + whole[44:])  # Its footer can still be read.
    with pytest.raises(InputError, match=r"month=2017-01.*damaged"):
        lake.take(file)
    january.write_bytes(whole)
    lake.take(file)
    lake.holds(file)


def test_a_corrected_column_never_doubles_a_month(lake, tmp_path):
    files = [deliver(tmp_path / f"{code}.csv", timetable(airlines=[code])) for code in ("CA", "MU")]
    lake.take(*files, columns={"origin": "destination", "destination": "origin"})
    lake.age()
    if lake.is_old:
        with pytest.raises(InputError, match="Name all of the month's files"):
            lake.take(files[0])
    else:
        assert lake.take(files[0]) == {"03": "rebuilt"}
    lake.take(*files)
    lake.holds(*files)


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize("airlines", [["MU"], ["MU", "CA"]])
def test_a_file_corrected_in_place_replaces_its_flights(lake, tmp_path, airlines, force):
    files = [deliver(tmp_path / f"{code}.csv", timetable(airlines=[code])) for code in airlines]
    lake.take(*files)
    lake.age()
    rows = [moved(each, minutes=5) for each in timetable(airlines=["MU"])]
    deliver(files[0], [each for at, each in enumerate(rows) if at % 25 != 3])
    assert lake.take(files[0], force=force) == {"03": "updated"}
    lake.holds(*files)


def test_a_file_that_reads_the_same_under_new_settings_is_read_once(lake, tmp_path, monkeypatch):
    file = deliver(tmp_path / "a.csv", timetable())
    lake.take(file, **WRONG["zone"])
    lake.age()
    assert lake.take(file) == {"03": "unchanged"}
    monkeypatch.delattr(intake, "read_file")
    assert lake.take(file) == {"03": "unchanged"}


@pytest.mark.parametrize("airlines", [["MU"], ["MU", "CA"]])
def test_a_version_that_only_removes_rows_removes_them(lake, tmp_path, airlines):
    files = [deliver(tmp_path / f"{code}.csv", timetable(airlines=[code])) for code in airlines]
    lake.take(*files)
    lake.age()
    deliver(files[0], [each for at, each in enumerate(timetable(airlines=["MU"])) if at % 25])
    lake.take(files[0])
    lake.holds(*files)


def test_a_file_read_again_fills_new_columns_and_undoes_no_correction(lake, tmp_path):
    rows = changed(timetable(), brand="ZZ")
    files = [deliver(tmp_path / "b.csv", rows)]
    files.append(deliver(tmp_path / "a.csv", changed(rows[:30], arrival_delay="1")))
    lake.take(*files)
    lake.age()
    for file in files:
        lake.take(file)
        lake.holds(*files)
    assert read_months(lake.path) == read_months(*files)
