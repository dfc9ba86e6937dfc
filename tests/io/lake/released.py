"""The files from which release 0.2.0 wrote `tests/parts/format_2/lake`, one ingest after another.

That release wrote lake format 1 beside output format 2. It took the arrivals for a correction, and
so lost March's two cancellations.
"""

from tests.io.flights.deliveries import changed, timetable

MARCH = changed(timetable(), status="arrived")
MARCH[60::100] = changed(MARCH[60::100], status="cancelled", arrival_delay="")
FIXES = changed(MARCH[100:103], arrival_delay="1")
APRIL = timetable(month=4)
DELIVERIES = [  # each file's name, rows and time
    ("march.csv", MARCH, 1_490_000_000),
    ("arrivals.csv", [each for each in MARCH if each["status"] == "arrived"], 1_490_001_000),
    ("fixes.csv", FIXES, 1_490_002_000),
    ("today.csv", APRIL[:144], 1_490_003_000),
    ("today.csv", APRIL[96:], 1_490_004_000),
]
