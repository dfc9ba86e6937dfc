"""`rngc ingest --replace`."""

import pytest

from rngc_io.errors import InputError
from rngc_io.lake import intake
from rngc_jobs.pipeline.ingest import ingest
from tests.io.flights.deliveries import changed, deliver, flights_of, timetable
from tests.io.flights.files import read_months
from tests.parts.processes import rngc

ROWS = timetable()
TRUTH = changed(timetable([2, 3], ["MU"])[::2], tail="", arrival_delay="1")
RESULT = timetable([1, 4, 5]) + [f for f in timetable([2, 3]) if f["airline"] == "CA"] + TRUTH


@pytest.fixture
def take(tmp_path):
    def take(name, rows, time=None, **options):
        return ingest([deliver(tmp_path / name, rows, time)], tmp_path / "lake", **options)

    return take


@pytest.fixture
def holds(tmp_path):
    def holds(rows):
        right = read_months(deliver(tmp_path / "right.csv", rows))
        assert flights_of(read_months(tmp_path / "lake")) == flights_of(right)

    return holds


@pytest.mark.parametrize("name", ["all.csv", "truth.csv"])
@pytest.mark.parametrize("time", [None, 1000], ids=["newer", "older"])
def test_it_is_the_whole_truth_for_its_dates_and_airlines_alone(take, holds, name, time):
    take("all.csv", ROWS)
    for _ in range(2):
        (month,) = take(name, TRUTH, time, replace=True)
        holds(RESULT)
        assert month.account.rows_read == len(ROWS) + len(TRUTH)
        assert month.account.rows_dropped["removed by a newer file"] >= 24


def test_an_older_file_that_comes_later_is_overruled_and_a_newer_one_merges(take, holds):
    take("truth.csv", TRUTH, replace=True)
    (month,) = take("all.csv", ROWS, 1000)
    holds(RESULT)
    assert "truth.csv replaces all.csv. Flights: 24 changed, 24 removed." in str(month.account)
    take("more.csv", more := timetable([2], ["MU"])[1:2])
    holds(RESULT + more)


def test_a_file_taken_in_before_can_be_made_the_truth_and_stays_so(take, holds, tmp_path):
    take("all.csv", ROWS)
    take("truth.csv", TRUTH)
    ingest([tmp_path / "truth.csv"], tmp_path / "lake", replace=True)
    (month,) = ingest([tmp_path / "all.csv", tmp_path / "truth.csv"], tmp_path / "lake")
    assert month.state == "unchanged"
    take("truth.csv", later := changed(TRUTH, arrival_delay="2"))
    holds(RESULT[: -len(TRUTH)] + later)


def test_force_undoes_a_mistaken_replacement(take, holds, tmp_path):
    take("all.csv", ROWS)
    take("truth.csv", TRUTH, replace=True)
    ingest([tmp_path / "all.csv"], tmp_path / "lake", force=True)
    holds(ROWS)


def test_files_of_one_command_are_the_truth_together(take, holds, tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "PENDING_ROWS", 0)
    take("all.csv", ROWS)
    halves = [deliver(tmp_path / f"{n}.csv", TRUTH[n::2]) for n in range(2)]
    with pytest.raises(InputError, match="Nothing is replaced"):
        ingest([halves[0], deliver(tmp_path / "bad.csv", "")], tmp_path / "lake", replace=True)
    holds(ROWS)
    assert rngc("ingest", *halves, "--lake", tmp_path / "lake", "--replace").returncode == 0
    holds(RESULT)
    ingest(halves, tmp_path / "lake", replace=True)
    holds(RESULT)


def test_a_stray_row_does_not_replace_its_date(take, holds):
    take("april.csv", april := timetable([1], month=4))
    take("march.csv", ROWS + april[:1], replace=True)
    holds(ROWS + april)
