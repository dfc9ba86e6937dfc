import json

import duckdb
import networkx as nx
import pandas as pd
import pytest

from rngc_configs.inputs import InputSettings
from rngc_io.errors import InputError
from tests.jobs import planted
from tests.jobs.results.asking import said, sql


def export(out, to, *options):
    said("export", out, "--to", to, *options)
    return to


def table(out, name, columns):
    rows = duckdb.read_parquet(f"{out}/{name}/month=2024-05/*").filter("stratum = 'all'")
    return sorted(rows.select(columns).fetchall())


def test_graphml_holds_every_node_and_link(out, tmp_path):
    graph = nx.read_graphml(export(out, tmp_path / "may.graphml", "--month", "2024-05"))
    assert graph.is_directed()
    assert sorted(graph.edges(data="weight")) == table(out, "edges", "source, target, weight")
    assert sorted(graph.nodes(data="latitude")) == table(out, "airports", "airport, latitude")
    assert {type(degree) for _, degree in graph.nodes(data="out_degree")} == {int}


def test_geojson_puts_longitude_first(out, tmp_path):
    features = json.loads(export(out, tmp_path / "m.GeoJSON", "--month", "2024-05").read_text())
    place = {code: list(at) for code, *at in table(out, "airports", "airport, longitude, latitude")}
    shapes = [feature["geometry"]["coordinates"] for feature in features["features"]]
    lines = [[[place[s], place[t]]] for s, t in table(out, "edges", "source, target")]
    assert sorted(shapes, key=str) == sorted([*place.values(), *lines], key=str)


def test_a_line_over_the_antimeridian_is_cut_there(tmp_path):
    places = {"ORD": {"longitude": 170, "latitude": 10}, "MCI": {"longitude": -150, "latitude": 30}}
    flights, settings = planted.simulated()[0], InputSettings(airports=places)
    out = planted.publish(tmp_path, flights, "2024-04", {("ORD", "MCI"): (2,)}, settings=settings)
    line = json.loads(export(out, tmp_path / "a.geojson").read_text())["features"][-1]["geometry"]
    assert line["coordinates"] == [[[170, 10], [180, 15]], [[-180, 15], [-150, 30]]]


@pytest.mark.parametrize(
    "options, name, columns",
    [([], "edges", "source,target,effect"), (["--airports"], "airports", "airport,reach_minutes")],
)
def test_csv_equals_the_table(out, tmp_path, options, name, columns):
    path = export(out, tmp_path / "may.csv", "--month", "2024-05", *options)
    rows = duckdb.read_csv(str(path)).select(columns)
    assert sorted(rows.fetchall()) == table(out, name, columns)


def test_a_period_has_each_link_and_airport_once(out, tmp_path):
    links = pd.read_csv(export(out, tmp_path / "a.csv", "--month", "2024-Q2"))
    assert set(links[["source", "target", "carried_minutes"]].itertuples(index=False)) == set(
        sql(
            out,
            "select source, target, sum(carried_minutes) from routes where stratum = 'all' "
            "group by all having bool_or(linked)",
        )
    )
    graph = nx.read_graphml(export(out, tmp_path / "a.graphml", "--month", "2024-Q2"))
    assert graph.size() == len(links)
    assert dict(graph.nodes(data="out_degree")) == dict(graph.out_degree)
    query = "select target, avg(arrival_delay) from flights group by all"
    assert dict(graph.nodes(data="mean_delay")) == pytest.approx(dict(sql(out, query)))


def test_odd_codes_stay_text(tmp_path):
    out = planted.odd_month(tmp_path)
    cells = set(pd.read_csv(export(out, tmp_path / "a.csv", "--airports"))["airport"])
    assert {"'=1+1", "'1E5", planted.ODD_NAMES["ORD"], "DEN"} <= cells
    nodes = set(nx.read_graphml(export(out, tmp_path / "a.graphml")))
    assert {"=1+1", "1E5", planted.ODD_NAMES["MSP"], "\\x1b[31mÅ"} <= nodes
    features = json.loads(export(out, tmp_path / "a.geojson").read_text())["features"]
    assert [f["geometry"] for f in features if f["properties"].get("airport") == "1E5"] == [None]


def test_an_empty_network_exports_in_every_format(tmp_path):
    out = planted.publish(tmp_path, planted.simulated()[0], "2024-04", {})
    assert pd.read_csv(export(out, tmp_path / "a.csv"))["source"].empty
    graph = nx.read_graphml(export(out, tmp_path / "a.graphml"))
    assert (len(graph), graph.size(), "modularity" in graph.graph) == (14, 0, False)
    assert len(json.loads(export(out, tmp_path / "a.geojson").read_text())["features"]) == 14


def test_a_symbolic_link_is_written_through(out, tmp_path):
    (tmp_path / "latest.csv").symlink_to(tmp_path / "june.csv")
    assert export(out, tmp_path / "latest.csv").is_symlink()
    assert "source" in pd.read_csv(tmp_path / "june.csv")


def test_a_wrong_destination_is_refused(out, tmp_path):
    (tmp_path / "folder.csv").mkdir()
    for name, message in (("a.xlsx", ".graphml, .geojson or .csv"), ("folder.csv", "no ordinary")):
        with pytest.raises(InputError, match=message):
            export(out, tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["folder.csv"]


def test_the_most_minutes_come_first(out, tmp_path):
    links = pd.read_csv(export(out, tmp_path / "links.csv"))
    assert links["carried_minutes"].is_monotonic_decreasing
    assert not links["weight"].is_monotonic_decreasing
    airports = pd.read_csv(export(out, tmp_path / "airports.csv", "--airports"))
    assert airports["knock_on_minutes"].is_monotonic_decreasing
