"""The task that explains one airport's delay."""

from dataclasses import dataclass

import numpy as np

from rngc.scores import score
from rngc.search.candidates import Exposure
from rngc.search.embedding import Link
from rngc.search.presets import PRESETS
from rngc.search.problem import Problem
from rngc.seeding import generator
from rngc_configs.method import Method
from rngc_jobs.model.matrix import AXIS_MINUTES, Stratum

# The minutes before a flight's departure in which its origin's delay can reach it: the usual time
# since its aircraft came in, or for departure delay the departure itself. Under an hour each.
WINDOW_MINUTES = {"arrival": (20, 70), "departure": (-1, 30)}


@dataclass(frozen=True)
class TargetResult:
    """What the search and its control found. Airports are columns of the stratum's matrix."""

    target: int
    links: tuple[Link, ...]
    control_sources: tuple[int, ...]
    skip_reason: str | None


def search_target(stratum: Stratum, target: int, method: Method) -> TargetResult:
    """Search for the sources of one node, and again with every source shifted by whole days."""
    if np.count_nonzero(stratum.flights[:, target]) < method.min_hours:  # a source only
        return TargetResult(target, (), (), f"arrivals in fewer than {method.min_hours} hours")
    exposure = _exposure(stratum, target, method)
    problem = Problem(
        stratum.scores, stratum.drivers, target, stratum.nodes, method.max_lag, exposure
    )
    if problem.skip_reason:
        return TargetResult(target, (), (), problem.skip_reason)
    search = PRESETS[method.preset]
    rng = generator(method.seed, stratum.month, stratum.name, stratum.airports[target])
    links = search(problem, method.alpha, rng)
    control = search(problem.control(rng.choice(problem.shifts)), method.alpha, rng)
    return TargetResult(target, tuple(links), tuple(link.source for link in control), None)


def warm_up(method: Method) -> None:
    """Compile the kernels of the search, or load them from the cache."""
    series = generator(0).normal(size=(200, 2))
    series[1:, 1] = series[:-1, 0] ** 2
    scores, steps = score(series, None), np.arange(200)
    exposure = Exposure(0 * steps, steps, 0 * steps + 1, np.ones(200))
    problem = Problem(scores, scores, 1, np.arange(2), 1, exposure)
    PRESETS[method.preset](problem, method.alpha, generator(0))


def _exposure(stratum: Stratum, target: int, method: Method) -> Exposure:
    """For each flight into the target, the hours at its origin that overlap its window.

    With arrival delay, those hours count by how many aircraft came in during the overlap.
    """
    arrivals, into = stratum.arrivals, stratum.arrivals.into(target)
    origin, departure = arrivals.origin[into].astype(int), arrivals.departure_minute[into]
    step = arrivals.slot[into] % AXIS_MINUTES // 60
    nearest, farthest = WINDOW_MINUTES[method.source]
    start, end = departure - farthest, departure - nearest
    hour = start // 60
    cuts = np.array([start, np.minimum(60 * hour + 60, end), end])
    weight = np.diff(cuts, axis=0) / (farthest - nearest)
    if method.source == "arrival":
        inbound = np.diff(arrivals.before(origin, cuts), axis=0)
        weight = np.where(inbound.any(axis=0), inbound / np.maximum(inbound.sum(axis=0), 1), weight)
    lag = step - np.array([hour, hour + 1])
    _, flight = kept = np.nonzero((weight > 0) & (lag >= 1) & (lag <= method.max_lag))
    share = weight[kept] / stratum.flights[step[flight], target]
    return Exposure(origin[flight], step[flight], lag[kept], share)
