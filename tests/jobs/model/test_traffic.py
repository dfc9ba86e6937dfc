from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest

from rngc_io.flights.schema import FLIGHTS
from rngc_jobs.model import traffic

AIRPORTS = ("A", "B", "C")


def leg(route, departure, left_late, arrived_late, tail="N1"):
    """A flight of one hour; times are minutes."""

    def at(*minutes):
        start = datetime(2024, 4, 1, tzinfo=UTC)
        return None if None in minutes else start + timedelta(minutes=sum(minutes))

    return {
        "tail": tail,
        "origin": route[0],
        "destination": route[1],
        "scheduled_departure": at(departure),
        "actual_departure": at(departure, left_late),
        "scheduled_arrival": at(departure, 60),
        "actual_arrival": at(departure, 60, arrived_late),
        "status": "cancelled" if arrived_late is None else "arrived",
    }


def legs(*rows):
    return traffic.read_legs(pa.Table.from_pylist(rows, FLIGHTS), AIRPORTS)


INBOUND = leg("AB", 0, 50, 50)
QUICK = 60 + traffic.QUICK_TURN_MINUTES


@pytest.mark.parametrize(
    "outbound, carried",
    [
        pytest.param(leg("BC", QUICK, 70, 70), 50, id="no more than the aircraft brought"),
        pytest.param(leg("BC", QUICK + 20, 70, 70), 30, id="slack absorbs delay"),
        pytest.param(leg("BC", QUICK, 45, 12), 12, id="time made up in the air"),
        pytest.param(leg("BC", QUICK, 35, 90), 35, id="time lost in the air"),
        pytest.param(leg("BC", QUICK, None, 40), 40, id="departure unknown"),
        pytest.param(leg("BC", QUICK, 30, -5), 0, id="early arrival"),
        pytest.param(leg("BC", 900, 70, 70), 0, id="a night on the ground"),
        pytest.param(leg("BC", QUICK, 70, 70, "N2"), 0, id="another aircraft"),
        pytest.param(leg("CA", QUICK, 70, 70), 0, id="a leg is missing"),
        pytest.param(leg("BC", QUICK, None, None), 0, id="cancelled"),
        pytest.param(leg("BC", 20, 5, 70), 0, id="left before the other landed"),
    ],
)
def test_carried_minutes_follow_the_aircraft(outbound, carried):
    assert traffic.carried_minutes(legs(outbound, INBOUND)) == pytest.approx([carried, 0])


def test_a_route_without_tails_is_unknown_and_a_pair_without_flights_is_zero():
    ends = np.array([1, 2, 0]), np.array([2, 0, 2])
    flights = INBOUND, leg("BC", QUICK, 70, 70), leg("CA", 200, 9, 9, None)
    columns = traffic.route_columns(legs(*flights), *ends)
    assert columns["flights"] == [1, 1, 0]
    assert columns["carried_minutes"] == pytest.approx([50, np.nan, 0], nan_ok=True)
    anonymous = legs(*(flight | {"tail": None} for flight in flights))
    assert np.isnan(traffic.route_columns(anonymous, *ends)["carried_minutes"]).all()
