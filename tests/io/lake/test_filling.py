"""The optional columns, where several rows give one flight."""

from datetime import timedelta

import pyarrow as pa
import pytest

from rngc_io.flights.account import Account
from rngc_io.flights.month import MonthFlights
from rngc_io.flights.schema import CODED, FLIGHTS
from rngc_io.lake.combining import merge
from tests.io.flights.files import utc

NOON, MINUTE = utc("2017-03-01T12:00"), timedelta(minutes=1)
PLAIN = {
    "airline": "MU",
    "flight_number": "1",
    "origin": "PVG",
    "destination": "CTU",
    "flight_date": NOON.date(),
    "scheduled_departure": NOON,
    "actual_departure": NOON + 20 * MINUTE,
    "scheduled_arrival": NOON + 100 * MINUTE,
    "actual_arrival": NOON + 120 * MINUTE,
    "status": "arrived",
}
EXTRA = {
    "take_off": NOON + 30 * MINUTE,
    "landing": NOON + 115 * MINUTE,
    "brand": "FM",
    "reported_nas_minutes": 20,
}


def part(*rows):
    return MonthFlights(pa.Table.from_pylist(list(rows), FLIGHTS).cast(CODED), Account(len(rows)))


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        ({}, EXTRA),
        ({"actual_departure": None}, EXTRA),
        ({"actual_arrival": NOON + 99 * MINUTE}, ["take_off", "brand"]),
        ({"actual_departure": NOON}, ["landing", "brand", "reported_nas_minutes"]),
        ({"status": "cancelled", "actual_departure": None, "actual_arrival": None}, ["brand"]),
    ],
)
def test_an_older_row_fills_only_what_still_fits_the_flight(change, kept):
    old, new = PLAIN | EXTRA | {"filed_plan": True}, PLAIN | change
    for merged in (merge([part(old), part(new)]), merge([part(old, new)])):
        (flight,) = merged.table.to_pylist()
        known = {name: flight[name] for name in [*EXTRA, "filed_plan"] if flight[name]}
        assert known == {name: EXTRA[name] for name in kept}


def test_another_value_counts_as_a_change_and_a_first_one_does_not():
    assert not merge([part(PLAIN), part(PLAIN | EXTRA)]).account.differences
    merged = merge([part(PLAIN | EXTRA), part(PLAIN | {"reported_nas_minutes": 5})])
    assert merged.table["reported_nas_minutes"].to_pylist() == [5]
    assert "1 changed" in str(merged.account)
