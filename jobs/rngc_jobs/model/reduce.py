"""From one stratum's target results to its rows of the output tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from rngc import lyapunov, metrics
from rngc.seeding import generator
from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_io.airports import describe
from rngc_io.output.schemas import result_schema
from rngc_jobs.model import spread, traffic
from rngc_jobs.model.matrix import Stratum, select
from rngc_jobs.model.targets import TargetResult

Columns = Mapping[str, Any]


@dataclass(frozen=True)
class _Network:
    """The results in order of target, and their links as columns of the matrix."""

    results: list[TargetResult]
    source: np.ndarray
    target: np.ndarray
    weight: np.ndarray


def reduce_stratum(
    flights: pa.Table,
    stratum: Stratum,
    results: Sequence[TargetResult],
    method: Method,
    input_settings: InputSettings,
) -> dict[str, pa.Table]:
    """The tables `edges`, `airports`, `metrics` and `delays`. `flights` is the whole month's."""

    def rng(purpose: str) -> np.random.Generator:
        return generator(method.seed, stratum.month, stratum.name, "reduce", purpose)

    network = _network(results)
    legs = traffic.read_legs(select(flights, stratum.name), stratum.airports)
    in_minutes = spread.estimate_spread(
        stratum, network.results, legs, method.source == "departure"
    )
    nodes, links = len(stratum.nodes), len(network.source)
    ends = np.searchsorted(stratum.nodes, [network.source, network.target])
    shape = metrics.describe(nodes, ends[0], ends[1], rng("community"))

    edges = _edges(stratum, network, legs) | {"effect": in_minutes.effect}
    airports = _airports(stratum, network, legs, method.min_hours)
    known = describe(stratum.airports, input_settings)
    for column in ("name", "latitude", "longitude"):
        airports[column] = [getattr(known[code], column) for code in stratum.airports]
    airports["community"] = _for_nodes(stratum, shape.community)
    airports["reach_minutes"] = _for_nodes(stratum, in_minutes.reach_minutes[stratum.nodes])
    figures = {
        "nodes": nodes,
        "links": links,
        "flights": len(legs.origin),
        "delay_minutes": airports["delay_minutes"].sum(),
        "control_links": sum(len(result.control_sources) for result in results),
        "control_targets": sum(bool(result.control_sources) for result in results),
        "phantom_rate": None,
        **_exponents(stratum, rng("surrogates")),
        **shape.metrics,
    }
    baseline = metrics.random_baseline(nodes, links, method.random_networks, rng("baseline"))
    for name, (mean, deviation) in baseline.items():
        figures |= {f"{name}_random": mean, f"{name}_random_std": deviation}
    tables = {
        "edges": edges,
        "airports": airports,
        "metrics": {name: [value] for name, value in figures.items()},
        "delays": _delays(stratum),
    }
    return {name: _table(name, stratum.name, columns) for name, columns in tables.items()}


def warm_up() -> None:
    """Compile the kernels of this step, or load them from the cache."""
    metrics.describe(2, np.array([0]), np.array([1]), generator(0))
    lyapunov.largest_exponent(np.zeros(0))


def _network(results: Sequence[TargetResult]) -> _Network:
    ordered = sorted(results, key=lambda result: result.target)
    return _Network(
        ordered,
        source=np.array([link.source for r in ordered for link in r.links], np.int64),
        target=np.array([r.target for r in ordered for _ in r.links], np.int64),
        weight=np.array([link.weight for r in ordered for link in r.links], float),
    )


def _edges(stratum: Stratum, network: _Network, legs: traffic.Legs) -> dict[str, Any]:
    links = [link for result in network.results for link in result.links]
    return {
        "source": [stratum.airports[column] for column in network.source],
        "target": [stratum.airports[column] for column in network.target],
        "lag": [link.lag for link in links],
        "lags": [link.lags for link in links],
        "weight": network.weight,
        "p_value": [link.p_value for link in links],
        **traffic.route_columns(legs, network.source, network.target),
    }


def _airports(
    stratum: Stratum, network: _Network, legs: traffic.Legs, min_hours: int
) -> dict[str, Any]:
    def by_node(column: np.ndarray, weight: np.ndarray | None = None) -> np.ndarray:
        totals = np.bincount(column, weight, minlength=len(stratum.airports))
        return _for_nodes(stratum, totals[stratum.nodes])

    hours = (stratum.flights > 0).sum(axis=0)
    searched = {result.target: result.skip_reason for result in network.results}
    skip_reason = [
        searched.get(column, f"arrivals in fewer than {min_hours} hours")
        for column in range(len(hours))
    ]
    control = [source for result in network.results for source in result.control_sources]
    return {
        "airport": stratum.airports,
        **traffic.airport_columns(legs, len(stratum.airports)),
        "observed_hours": hours,
        "analysed": [reason is None for reason in skip_reason],
        "skip_reason": skip_reason,
        "in_degree": by_node(network.target),
        "out_degree": by_node(network.source),
        "control_out_degree": by_node(np.array(control, np.int64)),
        "in_strength": by_node(network.target, network.weight),
        "out_strength": by_node(network.source, network.weight),
    }


def _for_nodes(stratum: Stratum, values: np.ndarray) -> np.ndarray:
    """A value for every airport. One that is no node was never asked, so it has NaN and not 0."""
    column = np.full(len(stratum.airports), np.nan)
    column[stratum.nodes] = values
    return column


def _exponents(stratum: Stratum, rng: np.random.Generator) -> dict[str, float]:
    flights = stratum.flights.sum(axis=1)
    minutes = np.nansum(stratum.delay * stratum.flights, axis=1)
    series = minutes / np.where(flights > 0, flights, np.nan)
    return {
        "lyapunov": lyapunov.largest_exponent(series),
        "lyapunov_surrogate": lyapunov.surrogate_exponent(series, rng),
    }


def _delays(stratum: Stratum) -> dict[str, Any]:
    airport, hour = np.nonzero(stratum.flights.T)
    return {
        "airport": pa.array(stratum.airports, pa.string()).take(airport),
        "hour": (stratum.start + hour).astype("M8[us]"),
        "mean_delay": stratum.delay[hour, airport],
        "flights": stratum.flights[hour, airport],
    }


def _table(name: str, stratum: str, columns: Columns) -> pa.Table:
    """The columns in the table's schema, with null for NaN."""
    schema = result_schema(name)
    arrays = {
        column: pa.array(values, schema.field(column).type, from_pandas=True)
        for column, values in columns.items()
    }
    rows = len(next(iter(arrays.values())))
    return pa.table({"stratum": pa.repeat(stratum, rows), **arrays}, schema=schema)
