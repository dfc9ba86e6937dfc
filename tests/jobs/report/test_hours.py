import pandas as pd

from rngc_jobs.report.hours import hourly_tables


def test_hours_follow_each_airports_clock_through_a_change_to_summer_time():
    utc = pd.to_datetime(["2006-04-01 18:00", "2006-04-02 18:00"] * 2, utc=True)
    delays = pd.DataFrame(
        {
            "stratum": "all",
            "airport": ["ORD", "ORD", "NOWHERE", "NOWHERE"],
            "hour": utc,
            "flights": [2, 4, 1, 3],
            "delay_minutes": [10.0, 40.0, 5.0, 6.0],
        }
    )
    clock = hourly_tables(delays, {"ORD": "America/Chicago"})["clock"]
    assert clock[["airport", "hour", "flights", "delay_minutes"]].to_numpy().tolist() == [
        ["NOWHERE", 18, 4, 11],
        ["ORD", 12, 2, 10],
        ["ORD", 13, 4, 40],
    ]


def test_the_hour_that_comes_twice_in_autumn_holds_the_flights_of_both():
    utc = pd.to_datetime(["2006-10-29 06:00", "2006-10-29 07:00"], utc=True)
    rows = {"hour": utc, "flights": [1, 3], "delay_minutes": [10.0, 70.0]}
    delays = pd.DataFrame({"stratum": "all", "airport": "ORD"} | rows)
    hours = hourly_tables(delays, {"ORD": "America/Chicago"})["hours"]
    assert [(row.hour % 24, row.flights, row.delay_minutes) for row in hours.itertuples()] == [
        (1, 4, 80)
    ]
