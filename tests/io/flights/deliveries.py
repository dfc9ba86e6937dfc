"""Days of flights in which no two have the same delay, and files of a known age."""

import itertools
import os

from rngc_io.flights.schema import FLIGHTS
from tests.io.flights.files import save

ROUTES = list(itertools.permutations(["PVG", "CTU", "PEK", "CAN"], 2))
_clock = itertools.count(1_500_000_000, 60)


def timetable(days=range(1, 6), airlines=("MU", "CA"), month=3):
    """Each airline flies 12 routes twice a day, from 06:00 to 17:30."""
    return [
        {
            "airline": airline,
            "flight_number": str(number + 1),
            "tail": f"B{airline}{number}",
            "origin": ROUTES[number % 12][0],
            "destination": ROUTES[number % 12][1],
            "scheduled_departure": f"2017-{month:02}-{day:02}T{6 + number // 2:02}:"
            f"{number % 2 * 30:02}+08:00",
            "block_time": "100",
            "arrival_delay": str(day * 50 + place * 24 + number + month),
        }
        for day in days
        for place, airline in enumerate(airlines)
        for number in range(24)
    ]


def changed(rows, **changes):
    """`rows` with `changes`, of which None removes the column."""
    return [{k: v for k, v in (each | changes).items() if v is not None} for each in rows]


def moved(flight, hours=0, minutes=0):
    text = flight["scheduled_departure"]
    clock = f"{int(text[11:13]) + hours:02}:{int(text[14:16]) + minutes:02}"
    return flight | {"scheduled_departure": text[:11] + clock + text[16:]}


def deliver(path, content, time=None):
    """Save a file with this time, or else as newer than all before it."""
    now = time or next(_clock)
    os.utime(save(path, content), (now, now))
    return path


def flights_of(months):
    """Each month's flights, in an order that does not depend on their files."""
    order = [(name, "ascending") for name in FLIGHTS.names]
    return {month: each.table.sort_by(order) for month, each in months.items() if len(each.table)}
