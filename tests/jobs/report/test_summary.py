"""The first screen, and what the page says where it has little or nothing to show."""

import re

import pyarrow as pa
import pytest

from benchmarks.report import copied
from rngc_jobs.report.build import write_report
from tests.jobs import planted
from tests.jobs.report.reader import numbers, query, rough

RANKINGS = {
    "#spreads": "select airport, knock_on_minutes from airports order by 2 desc",
    "#suffers": "select airport, delay_minutes from airports order by 2 desc",
    "#carried": "select source || ' → ' || target, carried_minutes from routes order by 2 desc",
    "#worst": """select strftime(date, '%a %-d %b'),
        sum(delay_minutes + 180 * (cancelled + diverted)) from days
        where strftime(date, '%Y-%m') = month group by date order by 2 desc""",
}


def test_the_first_screen_equals_the_tables_for_each_choice(laptop, report, out):
    laptop.open(report)
    for month, stratum in (("2024-05", "all"), ("2024-05", "S1"), ("2024-04", "S1")):
        laptop.choose("#month", month).choose("#airline", stratum)
        parts = "sum(carried_minutes), sum(ground_minutes), sum(air_minutes)"
        sql = f"select sum(on_time) / sum(flights), {parts} from routes"
        ((on_time, *minutes),) = query(out, sql, month, stratum)
        shares = [f"{part / sum(minutes):.0%}" for part in minutes]
        assert re.findall(r"\d+%", laptop.text("#shares .legend")) == shares
        assert re.findall(r"\d+%", laptop.text("#headline")) == [f"{on_time:.0%}", shares[0]]
        for card, sql in RANKINGS.items():
            rows = query(out, f"{sql} limit 5", month, stratum)
            names = laptop.texts(f"{card} .pair > :first-child")[:5]
            assert all(name.startswith(row[0]) for name, row in zip(names, rows, strict=True))
            assert numbers(laptop.texts(f"{card} strong"))[:5] == [rough(row[1]) for row in rows]


def test_the_first_screen_holds_every_answer_and_no_jargon(laptop, report):
    laptop.open(report)
    assert all(laptop.sees(f"#{part}") for part in ("spreads", "suffers", "chains", "buffer"))
    assert laptop.sees("#trust")
    assert not re.search("control|shifted|search|phantom|stratum|nats", laptop.text("#summary"))


@pytest.mark.parametrize("links, warns", [(3, True), (4, False)])
def test_it_warns_when_chance_gives_over_a_quarter_as_many_links(laptop, tmp_path, links, warns):
    flights, true = planted.simulated()
    kept = dict(list(true.items())[:links])  # The control has one link.
    laptop.open(write_report(planted.publish(tmp_path, flights, "2024-04", kept, False)))
    assert ("chance alone gives 1 here" in laptop.text("#notices")) == warns
    assert ("Many links may be chance" in laptop.text("#trust .doubtful")) == warns
    assert not re.search("chance|Weather", laptop.text("#trust .sound"))  # So few prove nothing.


def test_an_airline_without_links_or_tails_keeps_its_airports_and_minutes(laptop, untailed):
    laptop.open(untailed[1], "#airline=S2")
    assert (laptop.count("#map circle"), len(laptop.rows("#table"))) == (14, 15)
    assert laptop.count("#map .arrow") > 0
    assert "No links were found" in laptop.text("#map-note")
    assert "–" not in laptop.text("#table")
    assert "no shape to measure" in laptop.text("#shape")
    assert "Aircraft are guessed" in laptop.text("#trust .doubtful")
    assert laptop.flaws() == []


def test_a_month_of_three_flights_says_why_it_has_so_little(phone, tmp_path):
    flights = planted.simulated()[0][:3]
    out = planted.publish(tmp_path, flights, "2024-04", {}, window=2, complete=False)
    phone.open(write_report(out))
    assert re.search("the 2 months.*incomplete", phone.text("#notices"))
    assert re.search("Too few airports.*The data is thin", phone.text("#trust"))
    assert phone.flaws() == []
    assert phone.press("#map circle").flaws() == []


def test_an_airline_is_not_given_the_rows_that_the_system_dropped(laptop, report):
    assert laptop.open(report).texts("#left-out li") == ["duplicate: 7"]
    assert laptop.choose("#airline", "S1").texts("#left-out li") == []
    assert "not counted by airline" in laptop.text("#left-out")


def test_a_month_of_format_1_says_what_it_lacks_and_shows_the_rest(laptop, released):
    laptop.open(released, "#month=2006-03")
    for card in ("#shares", "#spreads", "#chains", "#buffer", "#calendar", "#clock"):
        assert "`" not in laptop.text(card)
        assert laptop.text(f"{card} code").endswith("--out DIR --month 2006-03 --force")
    assert (laptop.count("#suffers li"), laptop.count("#map .arrow")) == (4, 1)
    assert laptop.flaws() == []
    assert laptop.type("#airport", "boston").key("Enter").flaws() == []
    assert laptop.choose("#airline", "AA").flaws() == []
    assert laptop.choose("#month", "2006").flaws() == []
    assert laptop.choose("#month", "2024-04").text("#notices") == ""


def test_a_month_in_which_every_flight_was_cancelled_has_a_report(laptop, tmp_path):
    flights = planted.simulated()[0][:200].to_pandas()
    flights = flights.assign(status="cancelled", actual_departure=None, actual_arrival=None)
    flights = pa.Table.from_pandas(flights, planted.simulated()[0].schema)
    laptop.open(write_report(planted.publish(tmp_path, flights, "2024-04", {})), "#airport=ORD")
    assert laptop.text("#headline") == "No flight is known to have arrived."
    assert laptop.flaws() == []
    assert "cancelled" in laptop.press("#panel .action:text('Close')").texts("#worst li")[0]


def test_charts_of_nothing_but_zeros_are_sentences(laptop, tmp_path):
    flights = planted.simulated()[0].to_pandas()
    flights = flights[flights["flight_date"].astype(str) < "2024-04-08"].assign(status="arrived")
    for end in ("departure", "arrival"):
        flights[f"actual_{end}"] = flights[f"scheduled_{end}"]
    flights = pa.Table.from_pandas(flights, planted.simulated()[0].schema)
    out = planted.publish(tmp_path / "one", flights, "2024-04", {})
    page = write_report(copied(out, str(tmp_path / "two"), ["2024-04", "2024-06"]))
    laptop.open(page, "#airport=ORD")
    assert laptop.text("#clock .empty") == "No hour of the day had a late arrival."
    drawn = {"calendar-chart", "airline-on_time_share-chart", "airline-nodes-chart"}
    assert set(laptop.values("main .chart", "id")) == drawn and laptop.flaws() == []
