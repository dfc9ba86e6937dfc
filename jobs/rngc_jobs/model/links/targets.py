"""The task that explains one airport's delay, in every stratum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rngc.search.controlled import search_and_control
from rngc.search.embedding import Link
from rngc.search.problem import FEWEST_PERIODS, Problem
from rngc.seeding import generator
from rngc_io.wording import counted
from rngc_jobs.model.legs import HOURS_PER_DAY, UNKNOWN
from rngc_jobs.model.links.effects import Effect
from rngc_jobs.model.links.inputs import RouteInputs, SearchInputs
from rngc_jobs.model.links.matrix import Matrices
from rngc_jobs.model.links.routes import Arrivals, Regressions
from rngc_jobs.model.links.search import EligibleSources, phantom_links, search
from rngc_jobs.model.month import Month


@dataclass(frozen=True)
class TargetResult:
    """What the search and its two checks found in one stratum. Airports are as in `Legs`."""

    target: int
    links: tuple[Link, ...] = ()
    effects: tuple[Effect, ...] = ()  # by link
    control_sources: tuple[int, ...] = ()
    tested_routes: int = 0
    phantom_routes: int = 0
    phantom_links: int = 0
    skip_reason: str | None = None


def search_target(inputs: SearchInputs, target: int) -> dict[str, TargetResult]:
    """Search for one airport's sources, and again with every source shifted by whole days."""
    month, results, searched = inputs.month, {}, []
    for name, matrices in inputs.matrices.items():
        if matrices.node_of[target] == UNKNOWN:
            continue
        if reason := _skip_reason(month, matrices, target):
            results[name] = TargetResult(target, skip_reason=reason)
        else:
            searched.append(matrices)
    if searched and inputs.routes:
        return results | dict(_on_routes(month, inputs.routes, searched, target))
    return results | {each.stratum.name: _on_hours(month, each, target) for each in searched}


def too_few_hours(month: Month) -> str:
    return f"arrivals in fewer than {month.method.min_hours} hours"


def _skip_reason(month: Month, matrices: Matrices, target: int) -> str | None:
    node = matrices.node_of[target]
    if matrices.arrival_hours[node] < month.method.min_hours:
        return too_few_hours(month)  # It is a source only.
    if (days := int(matrices.arrival_days[node])) < FEWEST_PERIODS:
        return f"too short: {counted(days, 'day')}, {FEWEST_PERIODS} needed"
    return None


def _on_routes(
    month: Month, inputs: RouteInputs, strata: Sequence[Matrices], target: int
) -> Iterator[tuple[str, TargetResult]]:
    """Our own search, `routes`."""
    method, scheduled = month.method, month.legs.into(target)
    arrived = scheduled[scheduled.arrived]
    arrivals = Arrivals.of(target, arrived, inputs.sources.known(arrived), inputs.conditions)
    rng = generator(method.seed, month.name, month.legs.airports[target])
    shift_hours = HOURS_PER_DAY * int(rng.choice(inputs.shift_days))
    elsewhere = inputs.neighbours.phantom_origins(arrivals.legs, direct=scheduled.origin)

    given = arrivals, inputs.sources
    regressions = (
        Regressions.of(*given),
        Regressions.of(*given, shift_hours=shift_hours),
        Regressions.of(*given, origin=elsewhere),
    )
    for matrices in strata:
        real, shifted, phantom = (each.within(matrices.stratum) for each in regressions)
        eligible = EligibleSources.of(real.arrivals, matrices, method.max_lag)
        found = search(real, eligible, method.alpha, method.max_lag)
        control = search(shifted, eligible, method.alpha, method.max_lag)
        yield (
            matrices.stratum.name,
            TargetResult(
                target,
                tuple(found.links),
                tuple(map(found.effect, found.links)),
                tuple(link.source for link in control.links),
                len(eligible.tested),
                *phantom_links(phantom, eligible, method.alpha, len(found.links)),
            ),
        )


def _on_hours(month: Month, matrices: Matrices, target: int) -> TargetResult:
    """The paper's search or one of its baselines, which know hourly means and no routes."""
    method, nodes = month.method, matrices.nodes.tolist()
    problem = Problem(
        *matrices.scores, int(matrices.node_of[target]), np.arange(len(nodes)), method.max_lag
    )
    problem = replace(problem, k=method.k, m=method.m)
    if problem.skip_reason:
        return TargetResult(target, skip_reason=problem.skip_reason)
    rng = generator(method.seed, month.name, matrices.stratum.name, month.legs.airports[target])
    links, control = search_and_control(method.preset, problem, method.alpha, rng)
    return TargetResult(
        target,
        tuple(replace(link, source=nodes[link.source]) for link in links),
        tuple(map(Effect, matrices.hourly_effects(problem.target, links))),
        tuple(nodes[link.source] for link in control),
    )
