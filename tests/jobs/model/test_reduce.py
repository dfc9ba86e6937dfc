import duckdb
import networkx as nx
import numpy as np
import pyarrow as pa
import pytest

from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_io.output.schemas import RESULT_TABLES, result_schema
from rngc_jobs.model.steps import compute_month
from rngc_jobs.simulate.flying import without_tails
from tests.jobs import planted

MONTH = "2024-04"


@pytest.fixture(scope="module")
def month():
    """A simulated month, with one more airport that has too few flights to be a node."""
    flights, links = planted.simulated(MONTH)
    code = flights["destination"][0].as_py()
    rare, _ = planted.renamed(flights[:3], {}, {code: "AAA"})
    return pa.concat_tables([flights, rare]), links


def by_airport(tables):
    return {row["airport"]: row for row in tables["airports"].to_pylist()}


@pytest.mark.parametrize("stratum", ["all", "S2"])
def test_totals_equal_sql_over_the_flights(month, stratum):
    flights, links = month
    tables = planted.reduce(flights, MONTH, links, stratum)
    legs = duckdb.from_arrow(flights).filter(f"'{stratum}' in ('all', airline)")
    legs = legs.select("*, epoch(actual_arrival - scheduled_arrival) / 60 as late")
    airports = by_airport(tables)
    for code, *expected in legs.aggregate(
        "destination, count(*), count_if(status = 'cancelled'), avg(late), sum(greatest(late, 0))"
    ).fetchall():
        columns = ("flights", "cancelled", "mean_delay", "delay_minutes")
        assert [airports[code][column] for column in columns] == pytest.approx(expected)
    direct = {(s, t): n for s, t, n in legs.aggregate("origin, destination, count(*)").fetchall()}
    for edge in tables["edges"].to_pylist():
        assert edge["flights"] == direct.get((edge["source"], edge["target"]), 0)
    hourly = legs.filter("late is not null").aggregate(
        "destination, epoch(scheduled_arrival)::bigint // 3600, avg(late), count(*)"
    )
    delays = duckdb.from_arrow(tables["delays"])
    ours = delays.select("airport, epoch(hour)::bigint // 3600, mean_delay, flights")
    assert sorted(ours.fetchall()) == sorted(hourly.fetchall())


@pytest.mark.parametrize("stratum", ["all", "S2"])
def test_routes_and_days_equal_sql_over_the_flights(month, stratum):
    flights, links = month
    tables = planted.reduce(flights, MONTH, links, stratum)
    legs = flights.to_pandas()
    legs = legs[(legs["airline"] == stratum) | (stratum == "all")]
    zones = legs["destination"].map({c: row["time_zone"] for c, row in by_airport(tables).items()})
    dates = [
        due.tz_convert(z).date() for due, z in zip(legs["scheduled_arrival"], zones, strict=True)
    ]
    legs = duckdb.from_df(legs.assign(date=dates)).select(
        "*, origin as source, destination as target, destination as airport,"
        "epoch(actual_arrival - scheduled_arrival) / 60 as late"
    )
    keys = {
        "routes": "source, target",
        "days": "airport, date",
        "route_days": "source, target, date",
    }
    for table, key in keys.items():
        expected = legs.aggregate(
            f"{key}, count(*), count(late), count_if(status = 'cancelled'), sum(greatest(late, 0))"
        )
        rows = duckdb.from_arrow(tables[table])
        ours = rows.select(f"{key}, flights, arrived, cancelled, delay_minutes")
        assert sorted(ours.fetchall()) == sorted(expected.fetchall())
        rest = rows.select("delay_minutes - carried_minutes - ground_minutes - air_minutes")
        assert np.abs(rest.fetchall()).max() < 1e-6
    linked = {(r["source"], r["target"]) for r in tables["routes"].to_pylist() if r["linked"]}
    assert linked == {
        (e["source"], e["target"]) for e in tables["edges"].to_pylist() if e["flights"]
    }


@pytest.mark.parametrize("tails", [True, False])
def test_every_minute_is_born_somewhere_or_knocked_on(month, tails):
    flights = month[0] if tails else without_tails(month[0])
    whole, *airlines = (planted.reduce(flights, MONTH, {}, name) for name in ("all", "S1", "S2"))

    def total(tables, table, column):
        return tables[table][column].to_numpy().sum()

    born, knock_on = (total(whole, "airports", f"{part}_minutes") for part in ("born", "knock_on"))
    assert born + knock_on == pytest.approx(total(whole, "metrics", "delay_minutes"))
    assert knock_on == pytest.approx(total(whole, "routes", "carried_minutes"))
    assert knock_on == pytest.approx(total(whole, "turns", "carried_minutes"))
    assert knock_on == pytest.approx(sum(total(t, "days", "carried_minutes") for t in airlines))
    assert knock_on > 0.1 * born
    assert total(whole, "metrics", "tail_share") == tails


def test_degrees_and_metrics_describe_the_edges_table(month):
    flights, links = month
    control = [("ORD", "ATL"), ("ORD", "DEN"), ("DFW", "DEN")]
    tables = planted.reduce(flights, MONTH, links, control=control)
    nodes = {code: row for code, row in by_airport(tables).items() if row["analysed"]}
    graph = nx.empty_graph(nodes, nx.DiGraph)
    graph.add_edges_from((row["source"], row["target"], row) for row in tables["edges"].to_pylist())
    assert set(graph.edges) == set(links)
    for code, row in nodes.items():
        assert (row["in_degree"], row["out_degree"]) == (
            graph.in_degree[code],
            graph.out_degree[code],
        )
        assert row["out_strength"] == pytest.approx(graph.out_degree(code, "weight"))
        assert row["in_strength"] == pytest.approx(graph.in_degree(code, "weight"))
    (metrics,) = tables["metrics"].to_pylist()
    groups = nx.utils.groups({code: row["community"] for code, row in nodes.items()}).values()
    assert metrics["modularity"] == pytest.approx(nx.community.modularity(graph, groups, None))
    assert metrics["efficiency"] == pytest.approx(nx.global_efficiency(graph.to_undirected()))
    assert (metrics["nodes"], metrics["links"], metrics["flights"]) == (
        14,
        len(links),
        len(flights),
    )
    assert (metrics["control_links"], metrics["control_targets"]) == (3, 2)
    assert metrics["reciprocity"] == pytest.approx(np.mean([(t, s) in links for s, t in links]))
    central = {code: row["betweenness"] for code, row in nodes.items()}
    assert central == pytest.approx(nx.betweenness_centrality(graph))
    central = np.array([row["eigenvector_centrality"] for row in nodes.values()])
    matrix = nx.to_numpy_array(graph, weight=None)
    assert central @ matrix == pytest.approx(
        central * np.linalg.eigvals(matrix).real.max(), abs=1e-3
    )
    assert nodes["ORD"]["control_out_degree"] == 2


def test_an_airport_that_is_no_node_has_a_reason_and_no_degree(month):
    rare = by_airport(planted.reduce(month[0], MONTH, month[1]))["AAA"]
    assert (rare["analysed"], rare["skip_reason"]) == (False, "arrivals in fewer than 60 hours")
    assert [rare[c] for c in ("in_degree", "out_degree", "community", "betweenness")] == [None] * 4


@pytest.mark.parametrize("rows", [1, 100, None])
def test_an_empty_network_keeps_the_schemas_and_has_nulls(month, rows):
    tables = planted.reduce(month[0][:rows], MONTH, {})
    assert {name: table.schema for name, table in tables.items()} == {
        name: result_schema(name) for name in RESULT_TABLES
    }
    (metrics,) = tables["metrics"].to_pylist()
    undefined = ("assortativity", "clustering", "modularity", "modularity_random")
    assert [metrics[name] for name in undefined] == [None] * 4
    assert (metrics["links"], len(tables["edges"])) == (0, 0)


def test_only_the_seed_changes_the_rows(month):
    flights, links = month
    first = planted.reduce(flights, MONTH, links)
    assert planted.reduce(flights[::-1], MONTH, links) == first
    other = planted.reduce(flights, MONTH, links, method=Method(random_networks=20, seed=1))
    assert other["metrics"]["modularity_random"] != first["metrics"]["modularity_random"]


def test_a_stratum_whose_flights_were_all_cancelled_has_no_delay(month):
    flights = duckdb.from_arrow(month[0][:50]).select(
        "* replace ('cancelled' as status, null::timestamptz as actual_arrival)"
    )
    flights = flights.to_arrow_table().cast(month[0].schema)
    tables = compute_month(flights, MONTH, ["all"], planted.METHOD, InputSettings())
    assert tables["airports"]["mean_delay"].null_count == len(tables["airports"])
    assert (len(tables["delays"]), tables["metrics"]["lyapunov"][0].as_py()) == (0, None)
