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


def corrected(rows):
    """Lacks 9 flights, retimes 57 and changes the delay of one."""
    rows = [moved(each, minutes=5) if at % 4 == 2 else each for at, each in enumerate(rows)]
    rows[1] = rows[1] | {"arrival_delay": "0"}
    return [each for at, each in enumerate(rows) if at % 27 != 10]


@pytest.mark.parametrize("columns", [{}, NO_NUMBER, NO_LABEL], ids=str)
def test_a_corrected_file_replaces_the_earlier_one(deliveries, columns):
    rows = changed(ROWS, **columns)
    deliveries(rows, corrected(rows)).give(corrected(rows))
    assert deliveries.account.rows_dropped == {"repeated flight": 231, "removed by a newer file": 9}
    assert "Flights: 1 changed, 57 retimed, 9 removed." in str(deliveries.account)


@pytest.mark.parametrize("name", ["2017-03-corrected", "2017-03 (1)", "0"])
def test_the_newer_file_wins_and_the_account_names_both(tmp_path, name):
    deliveries = Deliveries(tmp_path, "folder")
    deliveries(ROWS, corrected(ROWS), names=["2017-03", name]).give(corrected(ROWS))
    assert f"{name}.csv is newer than 2017-03.csv" in str(deliveries.account)


def test_a_delivery_replaces_only_the_dates_that_it_covers(deliveries):
    third = timetable([3])[:20] + timetable([3])[22:]
    deliveries(ROWS, third).give(timetable([1, 2, 4, 5]) + third)


def test_a_few_flights_may_be_removed_even_from_the_end(deliveries):
    deliveries(ROWS, ROWS[:-2]).give(ROWS[:-2])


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
    assert not deliveries.account.differences


def test_the_file_of_a_hub_does_not_replace_that_of_a_small_airport(deliveries):
    small = [each for each in ROWS if (each["origin"], each["destination"]) == ("CAN", "PVG")]
    hub = [each for each in ROWS if each is not small[5]]
    deliveries(small, hub).give(ROWS)


def test_an_export_of_the_last_days_loses_nothing_as_it_moves_on(deliveries):
    rows = sorted(ROWS, key=lambda flight: flight["scheduled_departure"])
    deliveries(rows[:146], rows[50:194], rows[98:]).give(ROWS)


def test_such_an_export_loses_nothing_at_the_end_of_the_month(deliveries):
    rows = timetable(range(28, 32)) + timetable([1, 2], month=4)
    rows.sort(key=lambda flight: flight["scheduled_departure"])
    deliveries(rows[2:194], rows[50:242], rows[98:]).give(rows[2:])


def test_a_late_flight_of_yesterday_does_not_replace_yesterday(deliveries):
    deliveries(timetable([1]), timetable([1])[-1:] + timetable([2])).give(timetable([1, 2]))


BY_NUMBER = sorted(ROWS, key=lambda flight: int(flight["flight_number"]))
LESS = {
    "cut at a line": BY_NUMBER[:225],
    "cut in half": BY_NUMBER[:130],
    "one airline": timetable(airlines=["MU"]),
    "without an airport": [each for each in ROWS if each["origin"] != "CAN"],
    "without a route": [each for at, each in enumerate(ROWS) if at % 12],
    "unreadable rows": [f | {"arrival_delay": "?"} if at == 9 else f for at, f in enumerate(ROWS)],
    "a schedule": changed(corrected(ROWS), arrival_delay=""),
    "no airlines": changed(ROWS[:20], airline=""),
    "no tails": changed(ROWS, tail=None),
    "no numbers": changed(ROWS, flight_number=None),
    "neither": changed(ROWS, **NO_LABEL),
}


@pytest.mark.parametrize("case", LESS)
def test_a_file_that_knows_less_erases_nothing(deliveries, case):
    deliveries(BY_NUMBER, LESS[case]).give(ROWS)


def test_flights_that_stay_although_a_file_lacks_them_are_counted(deliveries):
    deliveries(BY_NUMBER, LESS["cut at a line"])
    assert "15 missing from it but kept because it seems to be cut off" in str(deliveries.account)


def test_an_export_without_cancellations_keeps_them(deliveries):
    rows = changed(ROWS, status="arrived")
    rows[::20] = changed(rows[::20], status="cancelled", arrival_delay="")
    deliveries(rows, [each for each in rows if each["status"] == "arrived"]).give(rows)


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
def test_after_any_run_of_corrections_the_last_one_stands(deliveries, seed):
    rng, versions = random.Random(seed), [ROWS]
    for _ in range(3):
        rows = [moved(f, minutes=5) if rng.random() < 0.2 else f for f in versions[-1]]
        versions.append(rng.sample(rows, len(rows) - rng.randrange(7)))
    deliveries(*versions).give(versions[-1])
    assert deliveries.account.rows_read == sum(map(len, versions))
