"""The map and the airport's panel."""

import re
from itertools import permutations

import pytest

from rngc_jobs.report.build import write_report
from tests.jobs import planted
from tests.jobs.report.reader import numbers, query, rough, shown

NEIGHBOURS = ("ORD", "MDW", "EWR", "LGA", "JFK", "DFW", "DAL", "IAH", "HOU")


def dot(code, chart="#map"):
    return f"{chart} circle[data-airport={code}]"


def apart(reader, first="ORD", second="DEN"):
    return reader.centre(dot(first))[0] - reader.centre(dot(second))[0]


def test_each_of_a_citys_airports_opens_from_its_own_dot(reader, report):
    reader.open(report)
    for code in NEIGHBOURS:  # The press between them keeps two from being one double click.
        assert reader.press(dot(code)).press("#network-title").state() == {"airport": code}


def test_a_label_opens_its_airport(reader, report):
    codes = reader.open(report).values("#map .label", "data-airport")
    assert "ORD" in codes and len(codes) >= 10
    for code in codes[:3]:
        assert reader.press(f"#map .label[data-airport={code}]").state() == {"airport": code}
        reader.press("#panel .action:text('Close')")


def test_a_dot_of_the_papers_figure_opens_its_airport_too(reader, report):
    reader.open(report).press(dot("ORD", "#out_degree"))
    assert reader.state() == {"airport": "ORD"} and reader.sees("#panel-title")


def test_a_tap_is_one_step_and_leaves_no_tooltip(touchscreen, report):
    phone = touchscreen
    x, y = phone.open(report).centre(dot("DEN"))
    assert phone.press_at(x, y + 12).state() == {"airport": "DEN"}  # A finger may miss a little.
    assert phone.page.is_hidden("#tip")
    assert phone.back().state() == {}
    assert phone.press("#clock .slot").page.is_visible("#tip")
    assert phone.press("#clock-title").page.is_hidden("#tip")


def test_the_map_opens_on_all_of_the_main_area_with_airports_on_land(reader, report):
    reader.open(report).centre("#map")
    assert all(reader.sees(dot(code)) for code in ("SFO", "BOS", "DEN"))
    land = """dot => {
        const { x, y } = dot.getBoundingClientRect();
        return document.elementsFromPoint(x, y).some(node => node.matches(".land"));
    }"""
    assert reader.page.locator(dot("DEN")).evaluate(land)
    assert reader.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_mouse_and_the_keys_move_the_map_and_reload_keeps_it(laptop, report):
    (x, y), mouse = laptop.open(report).centre(dot("DEN")), laptop.page.mouse
    mouse.move(x, y)
    assert laptop.text("#tip").startswith("DEN Denver")
    mouse.down()
    mouse.move(x + 60, y + 30, steps=3)
    mouse.up()
    assert laptop.settled().centre(dot("DEN")) == pytest.approx([x + 60, y + 30], abs=1)
    assert list(laptop.state()) == ["map"]
    before = apart(laptop)
    laptop.key("+").press("#zoom-in").page.reload()
    assert apart(laptop.settled()) == pytest.approx(before * 1.6**2, abs=1)
    assert "Outside this view" in laptop.text("#map-beyond")
    assert laptop.press("#everything").text("#map-beyond") == ""


def test_one_finger_scrolls_the_page_and_two_move_the_map(touchscreen, report):
    phone = touchscreen
    x, y = phone.open(report).centre(dot("DEN"))
    before = apart(phone)
    phone.swipe([(x - 30, y), (x + 30, y)], [(x, y), (x + 120, y)])
    assert phone.centre(dot("DEN")) == pytest.approx([x + 60, y], abs=1)
    assert apart(phone) == pytest.approx(2 * before, abs=2)
    assert list(phone.state()) == ["map"]
    state, top = phone.state(), phone.page.evaluate("scrollY")
    phone.swipe([(x, y)], [(x - 20, y - 150)])
    assert phone.state() == state and phone.page.evaluate("scrollY") > top + 100


def test_a_pick_moves_nothing_so_a_double_tap_picks_one_airport(phone, report):
    place = phone.open(report).centre(dot("DFW"))
    assert phone.press_at(*place).press_at(*place).state() == {"airport": "DFW"}
    box = phone.page.locator(dot("DFW")).bounding_box()
    assert [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2] == pytest.approx(
        place, abs=1
    )


def test_the_map_draws_the_links_with_the_most_minutes_the_widest(laptop, tmp_path):
    flights, _ = planted.simulated()
    links = dict.fromkeys(permutations(flights["origin"].unique().to_pylist(), 2), (1,))
    out = planted.publish(tmp_path, flights, "2024-04", links, False)
    assert laptop.open(write_report(out)).count("#map .arrow") == 150
    sql = "select source || ' ' || target, carried_minutes from edges where carried_minutes > 0"
    minutes = dict(query(out, sql, "2024-04"))
    drawn = laptop.choose("#links", "60").values("#map .arrow", "data-route")
    widths = dict(zip(drawn, laptop.values(".arrow :first-child", "stroke-width"), strict=True))
    in_order = numbers(widths[route] for route in sorted(minutes, key=minutes.get))
    assert in_order == sorted(in_order) and in_order[-1] > 2 * in_order[0]
    assert laptop.choose("#links", "all").count("#map .arrow") == 14 * 13
    assert laptop.choose("#colour", "community").text("#map-legend").startswith("Around")


def test_with_no_position_at_all_the_links_lay_the_airports_out(laptop, tmp_path):
    flights, links = planted.simulated()
    names = {code: f"X-{code}" for code in flights["origin"].unique().to_pylist()}
    flights, links = planted.renamed(flights, links, names)
    laptop.open(write_report(planted.publish(tmp_path, flights, "2024-04", links, False)))
    assert (laptop.count("#map .land"), laptop.count("#map .arrow")) == (0, len(links))
    assert laptop.press(dot("X-DEN")).state() == {"airport": "X-DEN"}
    assert laptop.type("#find", "x-ord-x-den").routes() == [("X-ORD", "X-DEN")]


def test_the_map_shows_where_an_airports_delay_lands(laptop, report, out):
    sql = "select airport, sum(delay_minutes) from spread where born_at = 'ORD' group by 1"
    lands = query(out, f"{sql} order by 2 desc")
    laptop.open(report, "#airport=ORD").press("#caused .action")
    assert [(code, *numbers(cells)) for code, *cells in laptop.rows("#caused")] == [
        (code, shown(minutes)) for code, minutes in lands[:4]
    ]
    arrows = laptop.values("#map .arrow", "data-route")[::-1]
    assert arrows == [f"ORD {code}" for code, _ in lands if code != "ORD"]
    assert laptop.state()["links"] == "lands" and "100% of it" in laptop.text("#map-note")
    sql = "select born_minutes, knock_on_minutes from airports where airport = 'ORD'"
    said = numbers(re.findall(r"\d[\d,]*", laptop.text("#caused .hint")))
    assert [said[0], said[-1]] == list(map(rough, query(out, sql)[0]))


def test_the_panel_equals_the_tables(laptop, report, out):
    laptop.open(report, "#airport=ORD")
    parts = "sum(carried_minutes), sum(ground_minutes), sum(air_minutes)"
    (minutes,) = query(out, f"select {parts} from routes where target = 'ORD'")
    shares = re.findall(r"\d+%", laptop.text("#suffered .legend"))
    assert shares == [f"{part / sum(minutes):.0%}" for part in minutes]
    for table, here, there in (("#sources", "target", "source"), ("#targets", "source", "target")):
        sql = f"select {there}, carried_minutes from routes where {here} = 'ORD' order by 2 desc"
        expected = [(code, shown(carried)) for code, carried in query(out, f"{sql} limit 4")]
        assert [(row[0], *numbers(row[1:2])) for row in laptop.rows(table)] == expected

    days = query(
        out,
        """select date::text, flights, cancelled from days
        where airport = 'ORD' and month(date) = 5 order by date""",
    )
    tips = laptop.values("#calendar [role=button]", "data-tip")
    counts = [tuple(map(int, re.search(r"(\d+) flights?, (\d+) canc", t).groups())) for t in tips]
    assert counts == [day[1:] for day in days] and any(day[2] for day in days)

    # Chicago is five hours behind UTC in May.
    local = "make_timestamp(epoch_us(hour)) - interval 5 hour"
    sql = (
        f"select hour({local}), sum(delay_minutes) / sum(flights) from delays where airport = 'ORD'"
    )
    laptop.press("#calendar [data-name='2024-05-14']")
    assert "Tuesday 14 May at ORD" in laptop.text("#day-title")
    for chart, day in (("#clock", ""), ("#day", f"and day({local}) = 14")):
        tips = laptop.values(f"{chart} .slot", "data-tip")
        hours = {int(tip[:2]): int(re.search(r"\n(\d+)", tip)[1]) for tip in tips}
        assert hours == shown(dict(query(out, f"{sql} {day} group by 1")))
