"""Quarters and years, gaps between months, windows, and months that lack figures."""

import re

import numpy as np
import pyarrow as pa
import pytest

import rngc_jobs
from benchmarks.report import copied
from rngc_io.errors import InputError
from rngc_io.months import parse_period
from rngc_jobs.report.build import write_report
from rngc_jobs.report.periods import held_months
from tests.jobs import planted
from tests.jobs.report.reader import numbers, query, rough, shown

MONTHS = [f"{year}-{month:02}" for year in (2023, 2024) for month in range(1, 13)]


@pytest.mark.parametrize(
    "month, first", [("2024-12", "2024-01"), ("2024-03", "2023-04"), ("2023-02", "2023-01")]
)
def test_the_page_holds_a_year_with_the_chosen_month(month, first):
    months = held_months(MONTHS, month)
    assert (months[0], len(months), month in months) == (first, 12, True)


def agrees_with_explain(reader, out, period):
    """With ORD picked. The first of a month has the overnight flights of the month before."""
    answer, airport = (rngc_jobs.explain(out, code, month=period) for code in (None, "ORD"))
    arrivals = answer["arrivals"]
    assert reader.text("#lead").startswith(f"{arrivals['flights']:,} flights")
    assert reader.text("#headline").startswith(f"{arrivals['on_time'] / arrivals['flights']:.0%}")
    spread = answer["spreaders"]["knock_on_minutes"][:5]
    assert numbers(reader.texts("#spreads strong")) == list(map(rough, spread))
    lands = airport["lands_at"]["delay_minutes"][:4].tolist()
    assert numbers(row[1] for row in reader.rows("#caused")) == shown(lands)
    saved = reader.press("#tabs button:text('Days')").save_table("#table-tools .save")
    days = airport["days"].set_index("date")["lost_minutes"].to_dict()
    assert {day["date"]: float(day["lost_minutes"]) for day in saved} == shown(days)
    return arrivals["flights"]


def test_a_quarter_is_picked_like_a_month(laptop, report, out):
    laptop.open(report, "#airport=ORD&day=2024-05-14")
    assert laptop.texts("#month option")[-3:] == ["June 2024", "Q2 2024", "2024"]
    agrees_with_explain(laptop.choose("#month", "2024-Q2"), out, "2024-Q2")
    assert "max_lag" in laptop.text("#notices") and "Choose a month" in laptop.text("#shape")
    assert laptop.flaws() == []
    for day in ("2024-05-01", "2024-05-02"):
        laptop.open(report, f"#month=2024-Q2&airport=ORD&day={day}")
        hours = rngc_jobs.explain(out, "ORD", month="2024-Q2", day=day)["hours"].set_index("hour")
        tips = laptop.values("#day .slot", "data-tip")
        found = {tip[:5]: int(re.search(r"\n(\d+)", tip)[1]) for tip in tips}
        assert found == shown((hours["delay_minutes"] / hours["arrived"]).to_dict())
    assert laptop.press("#calendar .action:has-text('Later')").state()["day"].startswith("2024-06")
    assert "2024 lacks 2024-01" in laptop.choose("#month", "2024").text("#notices")
    assert "ample" not in laptop.text("#trust")


def test_a_quarter_of_windows_counts_no_flight_twice(laptop, tmp_path):
    flights = {month: planted.simulated(month)[0] for month in parse_period("2024-Q2")}
    for months in (("2024-04", "2024-05"), ("2024-05", "2024-06")):
        window = pa.concat_tables(flights[month] for month in months)
        out = planted.publish(tmp_path, window, months[-1], {}, False, window=2)
    laptop.open(write_report(out, month="2024-q2"), "#airport=ORD")
    assert agrees_with_explain(laptop, out, "2024-Q2") == sum(map(len, flights.values()))
    assert "whole windows" in laptop.text("#buffer") and laptop.flaws() == []


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """January is a tenth of the rows, February has no actual departures, March is missing, April
    is incomplete, and in May an airline lacks many flights."""
    out = tmp_path_factory.mktemp("uneven")
    january, february = (planted.simulated(month)[0] for month in ("2024-01", "2024-02"))
    sample = january.filter(np.random.default_rng(0).random(len(january)) < 0.1)
    planted.publish(out, sample, "2024-01", {}, False)
    undeparted = february.to_pandas().assign(actual_departure=None)
    planted.publish(out, pa.Table.from_pandas(undeparted, february.schema), "2024-02", {}, False)
    for month, run in {
        "2024-04": {"complete": False, "days": 20},
        "2024-05": {"lacking": [("airline S1", 0.4)]},
    }.items():
        planted.publish(out, planted.simulated(month)[0], month, {}, False, **run)
    return str(out), write_report(str(out))


def test_a_withheld_figure_is_a_sentence_that_says_why(laptop, uneven):
    laptop.open(uneven[1], "#airport=ORD")
    for period, reason, cards in (
        ("2024-01", "aircraft cannot be followed", ["#spreads", "#chains", "#buffer", "#caused"]),
        ("2024-02", "no actual time of departure", ["#shares", "#suffered", "#caused"]),
        ("2024", "2024-01: The carried minutes", ["#shares", "#spreads", "#chains", "#buffer"]),
    ):
        laptop.choose("#month", period)
        assert all(
            reason in laptop.text(card) and not laptop.count(f"{card} :is(li, td)")
            for card in cards
        )
        assert "on time" in laptop.text("#headline") and "ample" not in laptop.text("#trust")
        assert laptop.flaws() == []
    assert "Carried" not in laptop.text("#table thead")


def test_a_month_that_lacks_days_or_flights_is_not_ample(phone, uneven):
    phone.open(uneven[1])
    for month, notice in (("2024-05", "40% for airline S1"), ("2024-04", "flights on 20 days")):
        assert notice in phone.choose("#month", month).text("#notices")
        assert "The data is thin" in phone.text("#trust .doubtful")


def test_a_missing_month_is_named_and_leaves_a_gap(laptop, uneven):
    laptop.open(uneven[1], "#month=2024-04")
    assert "published for 2024-03, so the month before is 2024-02" in laptop.text("#table-note")
    assert "in Feb 2024" in laptop.text("#table thead")
    source, target, *cells = laptop.rows("#table")[0]
    sql = "select carried_minutes, delay_minutes / arrived from routes"
    sql += f" where source = '{source}' and target = '{target}'"
    ((carried, late),) = query(uneven[0], sql, "2024-02")
    assert numbers(cells[1:4:2]) == [shown(carried), shown(late, 1)]
    steps = np.diff(numbers(laptop.values("#trend-airport circle", "cx")))
    assert steps / steps[0] == pytest.approx([1, 2, 1])
    assert laptop.count("#trend-airport .join") == 2


def test_three_years_have_their_trend_and_the_last_in_full(phone, tmp_path):
    flights, links = planted.simulated()
    one = planted.publish(tmp_path / "one", flights, "2024-04", links, False)
    out = copied(one, str(tmp_path / "out"), parse_period("2022..2024"))
    phone.open(write_report(out, month="2024"))
    assert phone.count("#month option") == 12 + 4 + 1 and phone.count("#trend-airport circle") == 12
    assert phone.text("#lead").startswith(f"{12 * len(flights):,} flights")
    assert phone.count("#trend-links circle") == 2 * 36 and phone.flaws() == []
    assert "in 2023" in phone.text("#table thead")
    assert all(row[2] == row[3] for row in phone.rows("#table"))
    with pytest.raises(InputError, match="holds 12 months in full"):
        write_report(out, month="2023..2024")
