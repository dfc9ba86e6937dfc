import itertools
import pickle

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rngc_io.errors import InputError
from rngc_io.flights.fingerprints import fingerprint
from rngc_io.flights.month import check
from rngc_io.lake.combining import merge
from tests.io.flights.files import OWN, US, listed, read_months, row, save, us_rows

FLIGHT = st.fixed_dictionaries(
    {
        "airline": st.sampled_from(["MU", "CA", ""]),
        "flight_number": st.sampled_from(["1", "2", ""]),
        "tail": st.sampled_from(["B1", "B2", ""]),
        "origin": st.sampled_from(["PVG", "SHA"]),
    }
).map(lambda f: f | {"tail": f["tail"] and f["airline"] + f["tail"]})  # No code-shares.


def naive_merge(files):
    def slot(flight):
        return flight["airline"], flight["origin"]

    def identity(flight):
        return slot(flight), flight["flight_number"] or ("tail", flight["tail"])

    kept = {}
    for file in files:
        kept |= {identity(flight): flight for flight in file}
    return list(kept.values())


@settings(max_examples=40, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(st.lists(FLIGHT, min_size=1, max_size=8), min_size=1, max_size=3))
def test_each_flight_is_kept_once_as_its_last_row_has_it(tmp_path, files):
    late = iter(range(100))
    files = [
        [row(OWN, actual_arrival=None, arrival_delay=next(late), **f) for f in file]
        for file in files
    ]
    if len(files) > 1:  # Between files, a missing number or airline has rules of its own.
        for flight in itertools.chain(*files):
            flight["flight_number"] = flight["flight_number"] or "3"
            flight["airline"] = flight["airline"] or "HU"
    months = read_months(*(save(tmp_path / f"{n}.csv", rows) for n, rows in enumerate(files)))
    kept = sorted(flight["late"] for flight in listed(months))
    assert kept == sorted(each["arrival_delay"] for each in naive_merge(files))
    assert months["2017-03"].account.rows_read == sum(map(len, files))


def test_thousands_of_airlines_are_named_as_a_wrong_column(read):
    rows = [US | {"TAIL_NUM": f"N{n}"} for n in range(2000)]
    flights = read.month(rows, columns={"airline": "TAIL_NUM"})
    with pytest.raises(InputError, match=r"2,000 airlines.*N\d+, N\d+.*Check airline under"):
        check("2023-06", flights)


def test_flights_that_share_a_number_differ_by_date_airports_or_time(read):
    others = {"FL_DATE": "2023-06-15", "ORIGIN": "MDW", "DEST": "COS", "CRS_DEP_TIME": "0801"}
    assert len(read.flights([US, *(US | {name: value} for name, value in others.items())])) == 5


def test_an_empty_cell_is_filled_from_the_last_row_of_the_flight_that_has_it(read):
    rows = [each for tail in ("N1", "N2", "N3", "") for each in us_rows(200, TAIL_NUM=tail)]
    assert {flight["tail"] for flight in read.flights(rows)} == {"N3"}


def test_merging_again_changes_nothing(read):
    once = read.month(us_rows(12) * 2)
    assert merge([once]) == once == pickle.loads(pickle.dumps(once))


def test_the_fingerprint_ignores_order_and_chunks_and_sees_every_cell(read):
    line = "2023-06-15,AA,N2,2,JFK,BOS,900,0,7,1000,0,NA,1,0,60"
    other = dict(zip(US, line.split(","), strict=True))
    table = read.month([US, other]).table
    assert fingerprint(pa.concat_tables([table[1:], table[:1]])) == fingerprint(table)
    swapped = [
        table.set_column(place, field, table[field.name].take([1, 0]))
        for place, field in enumerate(table.schema)
        if table[field.name].null_count < len(table)
    ]
    tables = [table, table[:1], table[:0], pa.concat_tables([table, table]), *swapped]
    assert len(set(map(fingerprint, tables))) == len(tables)


def test_the_fingerprint_is_the_one_that_earlier_releases_stored(read):
    flights = read.month([US, US | {"TAIL_NUM": "", "CANCELLED": "1", "ORIGIN": "MDW"}])
    assert (
        fingerprint(flights.coded)
        == fingerprint(flights.table)
        == "fd6304e3c8fb825ea262dbf8c772767e"
    )
