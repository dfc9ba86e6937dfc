"""From the results at each target of one stratum to the figures of its network."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rngc import lyapunov, metrics
from rngc.seeding import generator
from rngc_jobs.model.legs import Legs
from rngc_jobs.model.links.damping import Hourly
from rngc_jobs.model.links.effects import Effect
from rngc_jobs.model.links.inputs import SearchInputs
from rngc_jobs.model.links.matrix import airports_of, hourly_delay, mean_delay
from rngc_jobs.model.links.targets import TargetResult, too_few_hours
from rngc_jobs.model.month import Month
from rngc_jobs.model.tables import Columns, texts


@dataclass(frozen=True)
class Network:
    """The columns of each table that do not count minutes."""

    edges: Columns
    route_numbers: np.ndarray  # of the rows of `edges`
    airports: Columns  # for every airport of the month
    metrics: dict[str, float]
    delays: Columns  # in order of airport and hour


@dataclass(frozen=True)
class _Links:
    """The results in order of target, and their links. Airports are numbered as in `Legs`."""

    results: list[TargetResult]
    source: np.ndarray
    target: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, results: Sequence[TargetResult]) -> "_Links":
        ordered = sorted(results, key=lambda result: result.target)
        return cls(
            ordered,
            source=np.array([link.source for r in ordered for link in r.links], np.int64),
            target=np.array([r.target for r in ordered for _ in r.links], np.int64),
            weight=np.array([link.weight for r in ordered for link in r.links], float),
        )


def describe_network(inputs: SearchInputs, name: str, results: Sequence[TargetResult]) -> Network:
    def rng(purpose: str) -> np.random.Generator:
        return generator(month.method.seed, month.name, name, "reduce", purpose)

    month, nodes, links = inputs.month, inputs.matrices[name].nodes, _Links.of(results)
    legs = month.legs[month.strata[name].rows(month.legs)]
    airports = airports_of(legs)
    hourly = hourly_delay(legs, airports)
    source, target = np.searchsorted(nodes, [links.source, links.target])
    shape = metrics.describe(len(nodes), source, target, rng("community"))

    by_airport = _searched(month, links)
    observed = np.count_nonzero(hourly.flights, axis=1)
    by_airport["observed_hours"] = np.nan_to_num(_placed(legs, airports, observed))
    for column, values in (_degrees(legs, nodes, links) | shape.by_node).items():
        by_airport[column] = _placed(legs, nodes, values)
    figures = {
        "nodes": len(nodes),
        "links": len(source),
        **_checks(results, by_route=inputs.routes is not None),
        **_exponents(hourly, rng("surrogates")),
        **shape.metrics,
    }
    count = month.method.random_networks
    baseline = metrics.random_baseline(len(nodes), len(source), count, rng("baseline"))
    for metric, (mean, deviation) in baseline.items():
        figures |= {f"{metric}_random": mean, f"{metric}_random_std": deviation}
    routes = legs.route_number(links.source, links.target)
    return Network(
        _edges(legs, links), routes, by_airport, figures, _delays(legs, airports, hourly)
    )


def _edges(legs: Legs, links: _Links) -> Columns:
    found = [link for result in links.results for link in result.links]
    effects = [effect for result in links.results for effect in result.effects]
    return {
        "source": texts(legs.airports, links.source),
        "target": texts(legs.airports, links.target),
        "lag": [link.lag for link in found],
        "lags": [link.lags for link in found],
        "weight": links.weight,
        "p_value": [link.p_value for link in found],
        **{column: [getattr(each, column) for each in effects] for column in Effect._fields},
    }


def _searched(month: Month, links: _Links) -> Columns:
    reasons = np.full(len(month.airports), too_few_hours(month), object)
    for result in links.results:
        reasons[result.target] = result.skip_reason
    return {"analysed": ~reasons.astype(bool), "skip_reason": reasons}


def _degrees(legs: Legs, nodes: np.ndarray, links: _Links) -> Columns:
    def by_node(airport: Any, weight: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(np.array(airport, np.int64), weight, len(legs.airports))[nodes]

    return {
        "in_degree": by_node(links.target),
        "out_degree": by_node(links.source),
        "control_out_degree": by_node([s for r in links.results for s in r.control_sources]),
        "in_strength": by_node(links.target, links.weight),
        "out_strength": by_node(links.source, links.weight),
    }


def _placed(legs: Legs, airports: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A value for every airport of the month. The others were never asked, and have NaN."""
    column = np.full(len(legs.airports), np.nan)
    column[airports] = values
    return column


def _checks(results: Sequence[TargetResult], by_route: bool) -> dict[str, float]:
    """The control and the phantom routes. A search that knows no routes has no phantoms."""
    phantoms = sum(result.phantom_routes for result in results)
    return {
        "control_links": sum(len(result.control_sources) for result in results),
        "control_targets": sum(bool(result.control_sources) for result in results),
        "tested_routes": sum(result.tested_routes for result in results) if by_route else np.nan,
        "phantom_routes": phantoms if by_route else np.nan,
        "phantom_rate": sum(result.phantom_links for result in results) / (phantoms or np.nan),
    }


def _exponents(hourly: Hourly, rng: np.random.Generator) -> dict[str, float]:
    series = mean_delay(Hourly(hourly.total.sum(axis=0, dtype=float), hourly.flights.sum(axis=0)))
    return {
        "lyapunov": lyapunov.largest_exponent(series),
        "lyapunov_surrogate": lyapunov.surrogate_exponent(series, rng),
    }


def _delays(legs: Legs, airports: np.ndarray, hourly: Hourly) -> Columns:
    row, hour = cells = np.nonzero(hourly.flights)
    return {
        "airport": texts(legs.airports, airports[row]),
        "hour": (legs.start + 60 * hour).astype("M8[us]"),
        "mean_delay": hourly.total[cells].astype(float) / hourly.flights[cells],
        "flights": hourly.flights[cells],
    }
