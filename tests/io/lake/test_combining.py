"""How deliveries combine: the same in a folder that `run` reads, and in a lake."""

import random

import pytest

from rngc_jobs.pipeline.ingest import ingest
from tests.io.flights.deliveries import changed, deliver, flights_of, moved, timetable
from tests.io.flights.files import as_text, read_months

ROWS = timetable()
NO_NUMBER, NO_LABEL = {"flight_number": None}, {"flight_number": None, "tail": None}
RIGHT = {}  # The flights of each right file, since many tests expect the same one.


class Deliveries:
    """Takes files one after another, and compares the result with one file of the right rows."""

    def __init__(self, folder, way):
        self.folder, self.way, self.files = folder, way, []

    def __call__(self, *contents, names=None):
        # The newer a file, the earlier its name.
        for name, content in zip(names or "zyxwvutsrq", contents, strict=False):
            name = "today" if self.way == "in place" else name
            self.files.append(deliver(self.folder / f"in/{name}.csv", content))
            if self.way in ("in place", "lake"):
                ingest([self.folder / "in"], self.folder / "lake")
        if self.way == "newest first":
            for file in reversed(self.files):
                ingest([file], self.folder / "lake")
        self.months = read_months(self.folder / ("in" if self.way == "folder" else "lake"))
        self.account = self.months["2017-03"].account
        return self

    def give(self, rows):
        if (text := as_text(rows)) not in RIGHT:
            RIGHT[text] = flights_of(read_months(deliver(self.folder / "right.csv", text)))
        assert flights_of(self.months) == RIGHT[text]


@pytest.fixture(params=["folder", "lake", "newest first", "in place"])
def deliveries(request, tmp_path):
    return Deliveries(tmp_path, request.param)


@pytest.fixture(params=["folder", "lake", "newest first"])
def files(request, tmp_path):
    return Deliveries(tmp_path, request.param)


@pytest.fixture
def versions(tmp_path):
    return Deliveries(tmp_path, "in place")


def corrected(rows, lacking=lambda at: at % 27 == 10):
    """Lacks 9 flights, retimes 57 and changes the delay of one."""
    rows = [moved(each, minutes=5) if at % 4 == 2 else each for at, each in enumerate(rows)]
    rows[1] = rows[1] | {"arrival_delay": "0"}
    return [each for at, each in enumerate(rows) if not lacking(at)]


@pytest.mark.parametrize("columns", [{}, NO_NUMBER, NO_LABEL], ids=str)
def test_a_new_version_replaces_the_old_one(versions, columns):
    rows = changed(ROWS, **columns)
    versions(rows, corrected(rows)).give(corrected(rows))
    assert versions.account.rows_dropped == {"repeated flight": 231, "removed by a newer file": 9}
    assert versions.account.differences == [
        "today.csv is newer than its earlier version. Flights: 1 changed, 57 retimed, 9 removed."
    ]


@pytest.mark.parametrize("columns", [{}, NO_LABEL], ids=str)
def test_a_correction_under_another_name_removes_nothing_and_says_how_to(files, columns):
    rows = changed(ROWS, **columns)
    files(rows, corrected(rows)).give(corrected(rows) + rows[10::27])
    assert files.account.differences == [
        "y.csv is newer than z.csv. Flights: 1 changed, 57 retimed, 9 only in the older one, "
        "and kept (if they are wrong, ingest the newer one with --replace to remove them)."
    ]


@pytest.mark.parametrize("name", ["2017-03-corrected", "2017-03 (1)", "2017-03.v2"])
@pytest.mark.parametrize("seconds", [-3, -0.024, 0, 3])
def test_between_files_saved_together_the_later_name_wins(tmp_path, name, seconds):
    fixed = changed(ROWS, arrival_delay="1")
    first = deliver(tmp_path / "2017-03.csv", ROWS, 1000)
    second = deliver(tmp_path / f"{name}.csv", fixed, 1000 + seconds)
    for file in (second, first):
        ingest([file], tmp_path / "lake")
    for months in (read_months(second, first), read_months(tmp_path / "lake")):
        assert flights_of(months) == flights_of(read_months(second))
        assert f"{name}.csv was saved together with 2017-03.csv, and wins by its later name" in str(
            months["2017-03"].account
        )


def test_a_copy_of_the_original_does_not_undo_a_correction(files):
    fixed = changed(ROWS, arrival_delay="1")
    files(ROWS, fixed, ROWS).give(fixed)


def test_a_version_replaces_only_the_dates_that_it_holds(versions):
    third = timetable([3])[:20] + timetable([3])[22:]
    versions(ROWS, third).give(timetable([1, 2, 4, 5]) + third)


def test_a_correction_may_remove_the_first_and_last_flights_among_others(versions):
    fewer = [each for at, each in enumerate(ROWS[1:-1]) if at % 40 != 10]
    versions(ROWS, fewer).give(fewer)


@pytest.mark.parametrize("days", [[1], range(1, 6)], ids=["a day", "five days"])
@pytest.mark.parametrize("at", [0, 20, -1])
def test_a_version_removes_a_single_flight_wherever_it_lies(versions, days, at):
    rows = timetable(days)
    fewer = [each for each in rows if each is not rows[at]]
    versions(rows, fewer).give(fewer)


def test_a_daily_file_may_be_corrected_whatever_it_held_before(versions):
    first, second = timetable([1]), timetable([2])
    versions(first, second, second[1:]).give(first + second[1:])


@pytest.mark.parametrize(
    "windows", [[(0, 130), (48, 150), (49, 150)], [(48, 150), (49, 160)]], ids=["rolled", "rolls"]
)
def test_a_rolling_export_keeps_even_one_flight_that_it_has_passed(versions, windows):
    rows = sorted(ROWS, key=lambda flight: flight["scheduled_departure"])
    versions(*(rows[a:b] for a, b in windows)).give(rows[windows[0][0] : windows[-1][1]])
    assert not versions.account.differences


def test_an_earlier_window_with_a_later_time_is_not_told_as_a_correction(files):
    rows = sorted(ROWS, key=lambda flight: flight["scheduled_departure"])
    files(rows[:180], rows[:130]).give(rows[:180])
    assert not files.account.differences


def test_flights_that_a_third_file_has_too_are_not_told_as_left_behind(files):
    files(ROWS, ROWS[:60] + ROWS[61:], ROWS[60:61]).give(ROWS)
    assert not files.account.differences


@pytest.mark.parametrize("cut", [ROWS[:-2], ROWS[2:], ROWS[:-50], ROWS[:-72]], ids=len)
def test_a_version_that_is_cut_at_one_end_removes_nothing(versions, cut):
    versions(ROWS, cut).give(ROWS)
    assert "because their dates are not whole" in str(versions.account)


def test_a_version_that_would_remove_over_a_tenth_removes_nothing(versions):
    versions(ROWS, [each for at, each in enumerate(ROWS) if at % 8 != 3]).give(ROWS)
    assert "30 only in the older one, and kept because they are over a tenth" in str(
        versions.account
    )


def test_a_rolling_export_removes_a_flight_from_a_whole_date(versions):
    rows = sorted(ROWS, key=lambda flight: flight["scheduled_departure"])
    versions(rows[:170], rows[30:100] + rows[101:220]).give(rows[:100] + rows[101:220])


def test_a_flight_that_a_version_drops_stays_as_another_file_has_it(tmp_path):
    other, lake = changed(ROWS[50:51], arrival_delay="1"), tmp_path / "lake"
    ingest([deliver(tmp_path / "in/other.csv", other)], lake)
    for rows in (ROWS, ROWS[:50] + ROWS[51:]):
        ingest([deliver(tmp_path / "in/today.csv", rows)], lake)
    assert flights_of(read_months(lake)) == flights_of(read_months(tmp_path / "in"))
    assert len(read_months(lake)["2017-03"].table) == len(ROWS)


@pytest.mark.parametrize("columns", [{}, NO_LABEL], ids=str)
@pytest.mark.parametrize(
    "split",
    [
        lambda flight: [flight["airline"]],
        lambda flight: [flight["origin"]],
        lambda flight: [flight["origin"], flight["destination"]],
        lambda flight: [flight["scheduled_departure"][:10]],
        lambda flight: [flight["scheduled_departure"][11:13] < "12"],
    ],
    ids=["airline", "origin", "either airport", "day", "half day"],
)
def test_files_that_split_a_month_add_up(deliveries, split, columns):
    files = {}
    for flight in (rows := changed(ROWS, **columns)):
        for key in split(flight):
            files.setdefault(key, []).append(flight)
    deliveries(*files.values()).give(rows)
    assert deliveries.way == "in place" or not deliveries.account.differences


def test_the_file_of_a_hub_does_not_replace_that_of_a_small_airport(files):
    small = [each for each in ROWS if (each["origin"], each["destination"]) == ("CAN", "PVG")]
    hub = [each for each in ROWS if each is not small[5]]
    files(small, hub).give(ROWS)
    assert not files.account.differences


def test_an_export_of_the_last_days_loses_nothing_as_it_moves_on(deliveries):
    rows = sorted(ROWS, key=lambda flight: flight["scheduled_departure"])
    deliveries(rows[:146], rows[50:194], rows[98:]).give(ROWS)
    assert not deliveries.account.differences


def test_such_an_export_loses_nothing_at_the_end_of_the_month(deliveries):
    rows = timetable(range(28, 32)) + timetable([1, 2], month=4)
    rows.sort(key=lambda flight: flight["scheduled_departure"])
    deliveries(rows[2:194], rows[50:242], rows[98:]).give(rows[2:])


def test_a_late_flight_of_yesterday_does_not_replace_yesterday(deliveries):
    deliveries(timetable([1]), timetable([1])[-1:] + timetable([2])).give(timetable([1, 2]))


BY_NUMBER = sorted(ROWS, key=lambda flight: int(flight["flight_number"]))
LESS = {
    "cut in half": BY_NUMBER[:130],
    "one airline": timetable(airlines=["MU"]),
    "without an airport": [each for each in ROWS if each["origin"] != "CAN"],
    "unreadable rows": [f | {"arrival_delay": "?"} if at == 9 else f for at, f in enumerate(ROWS)],
    "a schedule": changed(corrected(ROWS, lambda at: False), arrival_delay=""),
    "no airlines": changed(ROWS[:20], airline=""),
    "no tails": changed(ROWS, tail=None),
    "no numbers": changed(ROWS, flight_number=None),
    "neither": changed(ROWS, **NO_LABEL),
}


@pytest.mark.parametrize("case", LESS)
def test_a_file_that_knows_less_erases_nothing(deliveries, case):
    deliveries(BY_NUMBER, LESS[case]).give(ROWS)


def test_an_extract_of_arrivals_or_of_small_delays_erases_nothing(files):
    rows = changed(ROWS, status="arrived")
    rows[::50] = changed(rows[::50], status="cancelled", arrival_delay="")
    rows[7::50] = changed(rows[7::50], arrival_delay="900")
    arrived = [each for each in rows if each["status"] == "arrived"]
    files(rows, arrived, [each for each in arrived if each["arrival_delay"] != "900"]).give(rows)


def test_outcomes_fill_a_schedule_and_a_cancellation_replaces_an_arrival(deliveries):
    flown = changed(ROWS, status="", departure_delay="3")
    last = changed(flown[:1], status="cancelled", arrival_delay="", departure_delay="")
    deliveries(changed(ROWS, arrival_delay=""), flown, last).give(last + flown[1:])


def test_within_a_file_a_row_that_knows_less_erases_nothing(deliveries):
    deliveries(ROWS + changed(ROWS, arrival_delay="", tail="")).give(ROWS)


def test_a_partial_correction_changes_only_its_flights(deliveries):
    fixes = [moved(ROWS[0], minutes=20), moved(ROWS[1], hours=2), ROWS[2] | {"arrival_delay": "1"}]
    deliveries(ROWS, fixes).give(fixes + ROWS[3:])


def test_a_flight_retimed_past_midnight_is_the_same_flight(deliveries):
    before, after = (
        changed(ROWS[:1], scheduled_departure=f"2017-03-{time}+08:00")
        for time in ("01T23:55", "02T00:05")
    )
    deliveries(ROWS[1:] + before, after).give(ROWS[1:] + after)


def test_two_flights_with_one_number_stay_two(deliveries):
    rows = changed(ROWS, block_time="600")
    morning, evening = rows[:12], [moved(rows[0], hours=9), *rows[12:24]]
    deliveries(morning, evening).give(morning + evening)
    both = [moved(morning[0], minutes=5), *morning[1:], moved(evening[0], minutes=5), *evening[1:]]
    deliveries(both, names="a").give(both)


def test_an_hourly_shuttle_under_one_number_survives_daily_files(deliveries):
    days = [
        [ROWS[0] | {"scheduled_departure": f"2017-03-0{day}T{hour:02}:00Z"} for hour in range(24)]
        for day in (1, 2)
    ]
    days = [changed(rows, block_time="50") for rows in days]
    deliveries(*days).give(days[0] + days[1])


@pytest.mark.parametrize("columns", [{}, NO_NUMBER, NO_LABEL], ids=str)
def test_a_file_with_corrected_offsets_doubles_nothing(deliveries, columns):
    rows = changed(ROWS, **columns)
    deliveries(as_text(rows).replace("+08:00", "+00:00"), rows).give(rows)


def test_a_file_of_the_same_name_from_another_source_adds_up(deliveries):
    theirs = timetable(airlines=["HU", "CZ"])
    deliveries(ROWS, theirs).give(ROWS + theirs)


@pytest.mark.parametrize("seed", range(3))
def test_after_any_run_of_corrections_the_last_one_stands(tmp_path, seed):
    rng, versions = random.Random(seed), [ROWS]
    deliveries = Deliveries(tmp_path, "in place")
    for _ in range(3):
        rows = [moved(f, minutes=5) if rng.random() < 0.2 else f for f in versions[-1]]
        versions.append(rng.sample(rows, len(rows) - rng.randrange(3, 7)))
    deliveries(*versions).give(versions[-1])
    assert deliveries.account.rows_read == sum(map(len, versions))
