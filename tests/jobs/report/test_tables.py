"""The full tables, the trends, the paper's figures, and saving them."""

import re
from xml.etree import ElementTree

from rngc_jobs.report.build import write_report
from rngc_jobs.results.published import read, require_runs
from rngc_jobs.results.rates import minutes_per_flight
from tests.jobs import planted
from tests.jobs.report.reader import numbers, query, shown

SHAPE = "average_degree, density, assortativity, clustering, modularity, efficiency"


def both_ways(*codes):
    return {route for code in codes for route in (("ORD", code), (code, "ORD"))}


def test_the_search_finds_what_the_words_mean(laptop, report):
    one_way = ("ORD to BOS", "ORD → BOS", "ORD-BOS", "ord->bos", "from Chicago to Boston")
    meanings = dict.fromkeys(one_way, frozenset({("ORD", "BOS")})) | {
        "San Francisco": both_ways("SFO"),
        "san diego": both_ways("SAN"),
        "Las Vegas": both_ways("LAS"),
        "New York": both_ways("JFK", "LGA"),
        "Dallas": both_ways("DFW", "DAL"),
        "Dallas-Fort Worth": both_ways("DFW"),
        "lóGan": both_ways("BOS"),
        "BOS ohare": both_ways("BOS"),
        "to houston": {("ORD", "HOU"), ("ORD", "IAH")},
        "from San Francisco": {("SFO", "ORD")},
        "New York to O'Hare": {("JFK", "ORD"), ("LGA", "ORD")},
        "NYC": both_ways("JFK", "LGA"),
        "La Guardia": both_ways("LGA"),
        "Dallas Ft. Worth": both_ways("DFW"),
        "LV": both_ways("LAS"),
        "KORD to kbos": {("ORD", "BOS")},
        "SFO to BOS": set(),
        "San Antonio": set(),
    }
    laptop.open(report)
    for typed, routes in meanings.items():
        laptop.page.fill("#find", typed)
        assert (typed, set(laptop.settled().routes())) == (typed, routes)
    assert laptop.text("#table") == "No airport in this report matches “San Antonio”."
    assert laptop.type("#find", "ORD to XXX").text("#table").endswith("matches “XXX”.")


def test_the_links_equal_the_tables_and_are_saved_as_filtered_and_sorted(laptop, report, out):
    columns = "source, target, carried_minutes, flights, lag, effect, weight, p_value"
    edges = query(out, f"select {columns} from edges where target = 'ORD' order by weight")
    laptop.open(report).choose("#show", "links").type("#find", "to ORD")
    laptop.press("th button:has-text('Weight')").press("th button:has-text('Weight')")
    saved = laptop.save_table("#table-tools .save")
    for edge, row, line in zip(edges, laptop.rows("#table"), saved, strict=True):
        values = [line[name] for name in columns.split(", ")]
        assert tuple(row[:2]) == tuple(values[:2]) == edge[:2]
        assert numbers([row[2], row[7], row[10]]) == numbers(values[2:5]) == shown(edge[2:5])
        assert numbers(row[11:13]) == numbers(values[5:7]) == shown(edge[5:7], 4)
        assert float(row[13]) == float(values[7]) == float(f"{edge[7]:.2g}")
        assert [line[name] for name in ("month", "stratum", "selection")] == [
            "2024-05", "all", "to ORD; links",
        ]  # fmt: skip
    laptop.choose("#show", "all").page.fill("#find", "")
    assert len(laptop.settled().routes()) == 15 < len(laptop.save_table("#table-tools .save")) == 26


def test_a_link_that_is_not_confirmed_shows_its_minutes_in_both_months(laptop, report, out):
    sql = "select source, target, carried_minutes from routes"
    now, before = ({r[:2]: r[2] for r in query(out, sql, m)} for m in ("2024-05", "2024-04"))
    rows = laptop.open(report).choose("#show", "gone").rows("#table")
    assert len(rows) == 2
    for source, target, *minutes in rows:
        assert numbers(minutes[:2]) == shown([now[source, target], before[source, target]])
    laptop.choose("#month", "2024-04")
    for subset in ("gone", "new"):
        assert "April 2024 is the first month" in laptop.choose("#show", subset).text("#table")


def test_a_phone_shows_the_minutes_without_scrolling_sideways(phone, report):
    phone.open(report)
    for table in ("Routes", "Airports", "Flights", "Buffers", "Days"):
        phone.press(f"#tabs button:text('{table}')").centre("#table thead")
        assert phone.sees("#table th[aria-sort]") and "min" in phone.text("#table th[aria-sort]")
    assert phone.press("#table th:last-child button").sees("#table th[aria-sort]:last-child")


def test_trends_have_intervals_and_part_months_of_other_settings(laptop, report, out):
    tips = laptop.open(report).values("#trend-late .slot", "data-tip")
    for tip, (month, run) in zip(tips, require_runs(out).items(), strict=True):
        days = read(out, "days", {month: run}).query("stratum == 'all'")
        rate = minutes_per_flight(days, month).iloc[0]
        assert numbers(re.findall(r"\d+\.\d", tip)[:3]) == shown(rate.to_list(), 1)
    marks = [laptop.count(f"#trend-late .{mark}") for mark in ("interval", "join", "parting")]
    assert marks == [6, 2, 1]
    assert re.search("not computed as 2024-06.*max_lag = ., not 3", laptop.text("#trends-notices"))
    changes = laptop.values("#trend-change .slot", "data-tip")
    assert [re.findall(r": (.)", tip) for tip in changes] == [["–", "–"], ["0", "2"], ["1", "0"]]


def test_trends_part_months_of_format_1_from_newer_ones(laptop, released):
    laptop.open(released)
    assert "not computed as 2024-04 was" in laptop.text("#trends-notices")
    assert "published by rngc 0.1.0" in laptop.text("#table-note")
    marks = [laptop.count(f"#trend-links {mark}") for mark in ("circle", ".join", ".parting")]
    assert marks == [6, 2, 1]


def test_the_papers_figures_equal_the_tables(laptop, report, out):
    (shape,) = query(out, f"select {SHAPE} from metrics")
    assert numbers(row[1] for row in laptop.open(report).rows("#shape")) == shown(shape, 3)
    for degree in ("in_degree", "out_degree"):
        tips = laptop.values(f"#{degree} circle", "data-tip")
        found = {(tip[:3], *numbers(re.findall(r"\d[\d,]*", tip))) for tip in tips}
        assert found == set(query(out, f"select airport, flights, {degree} from airports"))
    for column in ("nodes", "links", "efficiency", "assortativity"):
        tips = laptop.values(f"#airline-{column} .row", "data-tip")
        found = {tip[:2]: numbers(tip.split()[1:2])[0] for tip in tips}
        sql = f"select {column} from metrics"
        expected = {name: query(out, sql, stratum=name)[0][0] for name in ("S1", "S2")}
        assert found == shown(expected, 3 if column in SHAPE else 0)


def test_every_chart_and_table_can_be_saved(laptop, report):
    laptop.open(report, "#airport=ORD")
    assert laptop.count("main svg") == laptop.count(".save:text('SVG')")
    assert laptop.count("main table") == laptop.count(".save:text('CSV')")
    picture = ElementTree.fromstring(laptop.save("#map-legend .save"))
    assert picture.tag == "{http://www.w3.org/2000/svg}svg"
    assert {"May 2024 · All airlines", "Delay carried to ORD", "DEN"} <= set(picture.itertext())
    assert laptop.text("#map-note") in picture.itertext()


def test_odd_codes_stay_text_on_the_page_and_in_what_it_saves(laptop, tmp_path):
    names = planted.ODD_NAMES
    laptop.open(write_report(planted.odd_month(tmp_path)), "#table=airports")
    odd = {names[code] for code in ("ORD", "ATL", "MCI", "MSP", "SFO")}
    assert odd <= set(laptop.texts("#table .code"))
    assert names["S1"] in laptop.texts("#airline-links text")
    saved = {line["airport"] for line in laptop.save_table("#table-tools .save")}
    assert {"'=1+1", "'1E5", names["ORD"], names["MSP"], "DEN"} <= saved
    picture = ElementTree.fromstring(laptop.save("#map-legend .save"))
    assert "Position unknown" in set(picture.itertext())
    laptop.type("#airport", names["MSP"]).key("Enter")
    assert laptop.text("#calendar-title") == f"Day by day at {names['MSP']}"
    assert laptop.count("body :is(img, b)") == 0
