"""The first screen, and what the page says where it has little or nothing to show."""

import re

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from rngc_jobs.report.build import write_report
from rngc_jobs.results.buffers import FEWEST_TURNS
from tests.jobs import planted
from tests.jobs.report.reader import numbers, query

RANKINGS = {
    "#born": "select airport, born_minutes from airports order by 2 desc",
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
        (minutes,) = query(out, f"select {parts} from routes", month, stratum)
        shares = [f"{part / sum(minutes):.0%}" for part in minutes]
        assert re.findall(r"\d+%", laptop.text("#shares .legend")) == shares
        assert laptop.text("#headline").startswith(f"{shares[0]} of all delay was passed on")
        for card, sql in RANKINGS.items():
            rows = query(out, f"{sql} limit 5", month, stratum)
            names = laptop.texts(f"{card} .pair > :first-child")
            assert all(name.startswith(row[0]) for name, row in zip(names, rows, strict=True))
            figures = numbers(laptop.texts(f"{card} strong"))
            assert figures == pytest.approx([row[1] for row in rows], rel=0.051)
            assert figures == [float(f"{figure:.2g}") for figure in figures]


def test_the_first_screen_holds_every_answer_and_no_jargon(laptop, report, out):
    laptop.open(report)
    assert all(laptop.sees(f"#{part}") for part in ("born", "carried", "worst", "buffer", "trust"))
    assert not re.search("control|shifted|search|phantom|stratum|nats", laptop.text("#summary"))
    ((airport, hour, saved),) = query(
        out,
        f"""select airport, hour, saved_minutes / (10 * turns) from turns
        where turns >= {FEWEST_TURNS} order by 3 desc limit 1""",
    )
    assert re.match(rf"{airport} .*{hour:02}:00\s{saved:.1f}$", laptop.texts("#buffer li")[0])


@pytest.mark.parametrize("links, warns", [(3, True), (4, False)])
def test_it_warns_when_chance_gives_over_a_quarter_as_many_links(laptop, tmp_path, links, warns):
    flights, true = planted.simulated()
    kept = dict(list(true.items())[:links])  # The control has one link.
    laptop.open(write_report(planted.publish(tmp_path, flights, "2024-04", kept, False)))
    assert ("chance alone gives 1 here" in laptop.text("#notices")) == warns
    assert ("Many links may be chance" in laptop.text("#trust .doubtful")) == warns


def test_an_airline_without_links_or_tails_keeps_its_airports_and_minutes(laptop, tmp_path):
    flights = planted.simulated()[0]
    untailed = pc.if_else(True, None, flights["tail"])
    flights = flights.set_column(flights.schema.get_field_index("tail"), "tail", untailed)
    laptop.open(write_report(planted.publish(tmp_path, flights, "2024-04", {})), "#airline=S2")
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
    assert "--month 2006-03 --force" in laptop.text("#notices")
    assert (laptop.count("#born li"), laptop.count("#map .arrow")) == (4, 1)
    assert laptop.flaws() == []
    laptop.type("#airport", "boston").key("Enter")
    assert laptop.text("#day-title") == "Hour by hour at BOS"
    assert "local hour" in laptop.text("#clock")
    assert laptop.flaws() == []
    assert laptop.choose("#airline", "AA").flaws() == []
    assert laptop.choose("#month", "2024-04").text("#notices") == ""


def test_a_month_in_which_every_flight_was_cancelled_has_a_report(laptop, tmp_path):
    flights = planted.simulated()[0][:200].to_pandas()
    flights = flights.assign(status="cancelled", actual_departure=None, actual_arrival=None)
    flights = pa.Table.from_pandas(flights, planted.simulated()[0].schema)
    laptop.open(write_report(planted.publish(tmp_path, flights, "2024-04", {})), "#airport=ORD")
    assert laptop.text("#headline") == "No flight is known to have arrived."
    assert "cancelled" in laptop.texts("#worst li")[0] and laptop.flaws() == []
