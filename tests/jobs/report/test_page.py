import re
from itertools import permutations

import duckdb
import pytest

from rngc_jobs.report.build import write_report
from tests.jobs import planted

METRICS = ("average_degree", "density", "assortativity", "clustering", "modularity", "efficiency")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = planted.three_months(tmp_path_factory.mktemp("out"))
    write_report(out, month="2024-05")
    return out


@pytest.fixture
def report(visit, out):
    return visit(f"{out}/report.html")


def table(out, name, where="month = '2024-05' and stratum = 'all'", order="month"):
    rows = duckdb.read_parquet(f"{out}/{name}/*/*.parquet", hive_partitioning=True)
    return rows.filter(where).order(order).to_arrow_table().to_pylist()


def shown(value, digits=0):
    return pytest.approx(value, abs=0.5001 * 10**-digits)


def numbers(texts):
    return [float(text.replace(",", "").replace("−", "-")) for text in texts]


def check_against_tables(report, out, month, stratum):
    where = f"month = '{month}' and stratum = '{stratum}'"
    (metrics,), edges = table(out, "metrics", where), table(out, "edges", where, "weight desc")
    tiles = report.page.locator("#tiles dd").evaluate_all("all => all.map(t => t.firstChild.data)")
    totals = [metrics[key] for key in ("flights", "delay_minutes", "links", "control_links")]
    assert numbers(tiles) == shown(totals)
    assert numbers(row[1] for row in report.rows("shape")) == shown(
        [metrics[m] for m in METRICS], 3
    )
    baseline = [metrics[f"modularity_random{suffix}"] for suffix in ("", "_std")]
    assert numbers(report.rows("shape")[4][2].split(" ± ")) == shown(baseline, 3)
    keys = ("lag", "weight", "p_value", "effect", "flights", "carried_minutes")
    for row, edge in zip(report.rows("links"), edges, strict=True):
        assert row[:2] == [edge["source"], edge["target"]]
        expected = [shown(edge[key], d) for key, d in zip(keys, (0, 3, 3, 2, 0, 0), strict=True)]
        assert numbers(row[2:8]) == expected
    assert report.arrows() == len(edges)
    top = table(out, "airports", f"{where} and reach_minutes > 0", "reach_minutes desc")[:8]
    assert report.texts("#spreaders button") == [row["airport"] for row in top]
    assert numbers(report.texts("#spreaders strong")) == shown([r["reach_minutes"] for r in top])
    for degree in ("in_degree", "out_degree"):
        (dots,) = report.traces(degree)
        expected = [(row["flights"], row[degree]) for row in table(out, "airports", where)]
        assert sorted(zip(dots["x"], dots["y"], strict=True)) == sorted(expected)


def test_the_numbers_equal_the_tables_for_each_choice(report, out):
    check_against_tables(report, out, "2024-05", "all")
    assert report.texts("#dropped li") == ["duplicate: 7"]
    report.choose("stratum", "S1")
    check_against_tables(report, out, "2024-05", "S1")
    report.choose("month", "2024-04")
    check_against_tables(report, out, "2024-04", "S1")
    report.choose("month", "2024-06")  # It has no airlines.
    check_against_tables(report, out, "2024-06", "all")


def test_the_airline_figures_and_trends_equal_the_tables(report, out):
    airlines = table(out, "metrics", "month = '2024-05' and stratum != 'all'", "flights desc")
    for column in ("flights", "delay_minutes", "nodes", "links", "efficiency", "assortativity"):
        assert report.traces(f"airline-{column}")[0]["x"] == [row[column] for row in airlines]
    months = table(out, "metrics", "stratum = 'all'")
    assert [trace["y"] for trace in report.traces("trend-links")] == [
        [row[column] for row in months] for column in ("links", "control_links")
    ]
    assert [trace["y"] for trace in report.traces("trend-change")] == [[None, 0, 1], [None, 2, 0]]


def test_the_map_draws_airports_on_land_and_a_click_picks_one(report, out):
    (dots,) = report.traces("map", "airports")
    airports = {row["airport"]: row for row in table(out, "airports")}
    assert dots["x"] == shown([airports[code]["longitude"] for code in dots["customdata"]], 5)
    degrees = [airports[c]["in_degree"] + airports[c]["out_degree"] for c in dots["customdata"]]
    assert (degrees, dots["marker"]["size"]) == (
        sorted(degrees, reverse=True),
        sorted(dots["marker"]["size"], reverse=True),
    )
    points = report.page.locator("#map .trace").last.locator(".point")
    over_land = """point => {
        const { e: x, f: y } = point.transform.baseVal.consolidate().matrix;
        return document.querySelector("#map .js-fill").isPointInFill(new DOMPoint(x, y));
    }"""
    assert all(points.nth(dots["customdata"].index(c)).evaluate(over_land) for c in ("DEN", "ATL"))

    report.after(lambda: points.nth(dots["customdata"].index("ORD")).click(force=True, delay=100))
    edges = table(out, "edges", order="weight desc")
    sources = [edge["source"] for edge in edges if edge["target"] == "ORD"]
    targets = [edge["target"] for edge in edges if edge["source"] == "ORD"]
    assert report.page.input_value("#airport") == "ORD"
    assert [[row[0] for row in report.rows(t)] for t in ("sources", "targets")] == [
        sources,
        targets,
    ]
    assert report.arrows() == len(sources + targets)
    hours = table(
        out, "delays", "month = '2024-05' and stratum = 'all' and airport = 'ORD'", "hour"
    )
    (bars,) = report.traces("hourly")
    assert bars["x"] == [f"{row['hour']:%Y-%m-%dT%H:%M}" for row in hours]
    assert bars["y"] == shown([row["mean_delay"] for row in hours])


def test_a_dense_network_shows_its_strongest_links_until_asked_for_more(visit, tmp_path):
    flights, _ = planted.simulated()
    links = dict.fromkeys(permutations(flights["origin"].unique().to_pylist(), 2), (1,))
    report = visit(write_report(planted.publish(tmp_path, flights, "2024-04", links, False)))
    assert (report.arrows(), len(report.rows("links"))) == (150, 20)
    report.choose("shown", "Infinity")
    report.page.click("#more")
    assert (report.arrows(), len(report.rows("links"))) == (14 * 13, 100)
    report.choose("colouring", "community")
    assert report.texts("#map-legend span")[0].startswith("Around")
    report.page.click("#map [data-title='Zoom in']")
    report.page.wait_for_selector("#map-note:has-text('Outside this view')")
    report.choose("extent", "whole")
    assert report.texts("#map-note") == ["Showing 182 of 182 links."]


def test_the_links_sort_and_filter(report, out):
    edges = table(out, "edges", order="effect desc")
    routes = [[edge["source"], edge["target"]] for edge in edges]
    for expected in (routes, routes[::-1]):
        report.page.click("#links th:has-text('Effect') button")
        assert [row[:2] for row in report.rows("links")] == expected
    for typed in ("atl", "hartsfield"):
        report.page.fill("#filter", typed)
        assert [row[:2] for row in report.rows("links")] == [r for r in routes[::-1] if "ATL" in r]
    report.page.fill("#filter", "")
    report.page.select_option("#kind", "gone")
    gone = {tuple(row[:2]): row[8] for row in report.rows("links")}
    assert gone == dict(zip(planted.simulated()[1], ["2 of 3", "1 of 3"], strict=False))


def test_an_address_restores_the_choices_and_a_phone_needs_no_sideways_scroll(visit, out):
    report = visit(f"{out}/report.html", "#month=2024-04&airline=S2&airport=ATL", width=360)
    assert report.texts("#scope, #hourly-title") == [
        "April 2024 · S2",
        "Hourly arrival delay at ATL",
    ]
    assert report.page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("rows, reason", [(None, "measurably"), (3, "too few airports")])
def test_an_empty_network_says_so(visit, tmp_path, rows, reason):
    flights = planted.simulated()[0][:rows]
    out = planted.publish(tmp_path, flights, "2024-04", {}, window=2, complete=False)
    report = visit(write_report(out))
    assert re.match(f"No links were found: .*{reason}", report.texts("#headline")[0])
    assert re.search("the 2 months.*incomplete", report.texts("#notices")[0])
    assert [row[1] for row in report.rows("shape")[2:5]] == ["–"] * 3
    assert not re.search("NaN|null|undefined|Infinity", report.page.inner_text("main"))


def test_odd_codes_stay_text_and_unknown_airports_get_a_place(visit, tmp_path):
    report = visit(write_report(planted.odd_month(tmp_path)))
    odd = [planted.ODD_NAMES[code] for code in ("ORD", "MSP", "ATL")]
    assert set(odd) <= set(report.texts("#links button"))
    assert set(odd) <= set(report.texts("main .annotation-text"))
    assert planted.ODD_NAMES["S1"] in report.texts("#airline-links .ytick")
    assert "Position unknown" in report.texts("#map .annotation-text")
    assert report.arrows() == len(planted.simulated()[1])
    report.choose("airport", odd[1])
    assert report.texts("#hourly-title") == [f"Hourly arrival delay at {odd[1]}"]
    assert report.page.locator("main img").count() == 0


def test_with_no_position_at_all_the_links_lay_the_airports_out(visit, tmp_path):
    flights, links = planted.simulated()
    names = {code: f"X-{code}" for code in flights["origin"].unique().to_pylist()}
    flights, links = planted.renamed(flights, links, names)
    report = visit(write_report(planted.publish(tmp_path, flights, "2024-04", links)))
    (land,), dots = report.traces("map", "land"), report.traces("map", "airports")
    dots += report.traces("map", "faint airports")
    assert len({place for d in dots for place in zip(d["x"], d["y"], strict=True)}) == 14
    assert (land["x"], report.arrows()) == ([], len(links))
