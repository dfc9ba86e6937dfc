"""What holds for any files, with any times, ingested in any order."""

import tempfile
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rngc_jobs.pipeline.ingest import ingest
from tests.io.flights.deliveries import changed, deliver, flights_of, moved, timetable
from tests.io.flights.files import read_months

ROWS = changed(timetable([30, 31]) + timetable([1, 2], month=4), status="arrived")[::2]
ROWS = [each | {"arrival_delay": str(at * 37 % 700)} for at, each in enumerate(ROWS)]
ROWS[::17] = changed(ROWS[::17], status="cancelled", arrival_delay="")
TIMES = st.sampled_from([1000, 1000.024, 1003, 2000, 3000, 4000])
FEW = settings(max_examples=15)


def arrival(flight):
    departure = datetime.fromisoformat(flight["scheduled_departure"])
    return departure + timedelta(minutes=int(flight["arrival_delay"] or 0))


def date(flight):
    return flight["scheduled_departure"][:10]


def stretches(key):
    rows, ends = sorted(ROWS, key=key), st.integers(0, len(ROWS) - 1)
    return st.tuples(ends, ends).map(lambda pair: rows[min(pair) : max(pair) + 1])


WINDOWS = stretches(arrival) | stretches(lambda flight: flight["scheduled_departure"])
EXTRACTS = st.one_of(
    WINDOWS,
    stretches(lambda flight: int(flight["arrival_delay"] or -1)),
    stretches(lambda flight: (flight["airline"], flight["origin"])),
    st.sets(st.integers(0, len(ROWS) - 1), max_size=9).map(
        lambda lacking: [each for at, each in enumerate(ROWS) if at not in lacking]
    ),
)
EDITS = [
    lambda flight: flight,
    lambda flight: moved(flight, minutes=5),
    lambda flight: flight | {"arrival_delay": "1", "status": "arrived"},
    lambda flight: flight | {"arrival_delay": "", "status": ""},
    lambda flight: flight | {"tail": ""},
    lambda flight: flight | {"flight_number": ""},
]


@st.composite
def disagreeing(draw):
    edits = draw(st.lists(st.sampled_from(EDITS), min_size=1, max_size=3))
    return [edits[at % len(edits)](flight) for at, flight in enumerate(draw(EXTRACTS))]


def assert_cover_gives_the_month(files, columns, order=None):
    """`files` are names, rows and times. One more file holds the flights that they leave out."""
    covered = [flight for _, rows, _ in files for flight in rows]
    if rest := [flight for flight in ROWS if flight not in covered]:
        files = [*files, ("rest", rest, 2500)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        right = flights_of(read_months(deliver(folder / "all.csv", changed(ROWS, **columns))))
        for file, rows, time in order(files) if order else files:
            path = deliver(folder / f"in/{file}.csv", changed(rows, **columns), time)
            ingest([path], folder / "lake")
        assert flights_of(read_months(folder / "lake")) == right
        if order:
            assert flights_of(read_months(folder / "in")) == right


COLUMNS = st.sampled_from([{}, {"flight_number": None}, {"flight_number": None, "tail": None}])


@FEW
@given(st.lists(st.tuples(EXTRACTS, TIMES), min_size=1, max_size=4), COLUMNS, st.data())
def test_any_cover_by_true_extracts_gives_the_month(extracts, columns, data):
    files = [(at, *each) for at, each in enumerate(extracts)]
    assert_cover_gives_the_month(files, columns, lambda each: data.draw(st.permutations(each)))


@FEW
@given(st.lists(st.tuples(WINDOWS, TIMES), min_size=2, max_size=4), COLUMNS)
def test_any_windows_saved_under_one_name_give_the_month(windows, columns):
    held = []
    for rows, _ in windows:
        # A version that has no new date, and lacks one flight of a date, may be a correction.
        lacking = Counter(date(flight) for flight in held if flight not in rows)
        assume(1 not in lacking.values() or set(map(date, rows)) - set(map(date, held)))
        held += [flight for flight in rows if flight not in held]
    # Versions of one size and the very same time would pass for one, and not be read.
    files = [("today", rows, time + at / 100) for at, (rows, time) in enumerate(windows)]
    assert_cover_gives_the_month(files, columns)


@FEW
@given(st.lists(st.tuples(disagreeing(), TIMES), min_size=2, max_size=4), st.data())
def test_run_on_files_equals_ingest_and_then_run(files, data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = [deliver(folder / f"in/{at}.csv", *each) for at, each in enumerate(files)]
        ingest(paths, folder / "at once")
        for path in data.draw(st.permutations(paths)):
            ingest([path], folder / "in turn")
        direct = read_months(folder / "in")
        assert read_months(folder / "at once") == direct
        assert flights_of(read_months(folder / "in turn")) == flights_of(direct)


@FEW
@given(
    st.lists(st.tuples(st.sampled_from("abc"), disagreeing(), TIMES), min_size=3, max_size=5),
    st.data(),
)
def test_the_order_of_ingests_changes_nothing(files, data):
    """The versions of one file keep their order, since each overwrites the one before."""
    names, lakes = [name for name, _, _ in files], []
    with tempfile.TemporaryDirectory() as folder:
        for order in (names, data.draw(st.permutations(names))):
            lake, waiting = Path(folder, str(len(lakes))), list(files)
            for name in order:
                _, rows, time = waiting.pop([each[0] for each in waiting].index(name))
                # A row of each month that only this file has makes it no copy of another.
                own = changed([ROWS[1], ROWS[-1]], airline=f"{name}Z".upper(), tail="")
                ingest([deliver(Path(folder, f"{name}.csv"), rows + own, time)], lake)
            lakes.append(read_months(lake))
    assert lakes[0] == lakes[1]
