"""Non-uniform embedding in three steps: grow, prune, weigh. No step knows its estimator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rngc.estimators.gaussian import gaussian_cmi
from rngc.search.problem import Problem
from rngc.search.significance import adjusted

Embedding = tuple[int, ...]
STAND_IN_P_VALUE = 0.01
FEWEST_COMPLETE_ROWS, LEAST_COMPLETE_SHARE = 30, 1 / 3


@dataclass(frozen=True)
class Link:
    """A series that drives the target."""

    source: int
    lag: int  # the strongest
    lags: tuple[int, ...]
    weight: float  # nats
    p_value: float


class Scorer(Protocol):
    """An estimator at work on one problem."""

    def winner(self, embedding: Embedding) -> int | None:
        """The candidate that adds most to `embedding`, if it is significant."""

    def information(self, candidate: int, given: Embedding) -> float:
        """I(target; candidate | given), in nats."""


class Tester(Scorer, Protocol):
    def p_value(self, candidate: int, given: Embedding, rows: np.ndarray | None = None) -> float:
        """Of one candidate alone. `rows` marks the steps to use, if not all."""


def grow(scorer: Scorer, longest: int) -> Embedding:
    """Equations 2 and 3: add winners until one is not significant."""
    embedding: Embedding = ()
    while len(embedding) < longest and (winner := scorer.winner(embedding)) is not None:
        embedding += (winner,)
    return embedding


def prune(problem: Problem, tester: Tester, embedding: Embedding, alpha: float) -> dict[int, float]:
    """Drop the weakest member until each is significant given the rest, and is no stand-in.
    Returns the members with their adjusted p-values."""
    while embedding:
        raw = np.array([tester.p_value(m, without(embedding, m)) for m in embedding])
        p_values = adjusted(problem, np.array(embedding), raw)
        if p_values.max() > alpha:
            embedding = without(embedding, embedding[np.lexsort((raw, p_values))[-1]])
            continue
        weakest_first = [embedding[i] for i in np.argsort(-raw)]
        stand_ins = (m for m in weakest_first if _stands_in(problem, tester, m, embedding))
        if (member := next(stand_ins, None)) is None:
            return dict(zip(embedding, p_values.tolist(), strict=True))
        embedding = without(embedding, member)
    return {}


def weigh(problem: Problem, scorer: Scorer, p_values: dict[int, float]) -> list[Link]:
    """Equation 9, by the chain rule: each source's members, given the rest of the embedding."""
    links = []
    for source in sorted(set(problem.sources[list(p_values)].tolist()) - {problem.target}):
        members = tuple(m for m in p_values if problem.sources[m] == source)
        rest = tuple(m for m in p_values if m not in members)
        weight = sum(scorer.information(m, rest + members[:i]) for i, m in enumerate(members))
        lags = [family.lags(m) for family, m in map(problem.family_of, members)]
        strongest = min(members, key=p_values.__getitem__)
        lag = _strongest_lag(problem, source, lags[members.index(strongest)])
        every_lag = tuple(np.unique(np.concatenate(lags)).tolist())
        links.append(Link(source, lag, every_lag, float(weight), p_values[strongest]))
    return links


def without(embedding: Embedding, member: int) -> Embedding:
    return tuple(other for other in embedding if other != member)


def _stands_in(problem: Problem, tester: Tester, member: int, embedding: Embedding) -> bool:
    """Whether a member only fills in for another condition's missing values: then it is
    needless at the steps at which they are known. An airport's gap hides nothing."""
    if member < problem.max_lag or problem.exposure:
        return False
    rest = without(embedding, member)
    rows = _complete_rows(problem, [*rest, *range(problem.max_lag)])
    return not rows.all() and tester.p_value(member, rest, rows) > STAND_IN_P_VALUE


def _complete_rows(problem: Problem, conditions: Sequence[int]) -> np.ndarray:
    """The steps without a gap in as many of the conditions as leave enough, the first first."""
    rows = np.ones(len(problem.steps), bool)
    if not problem.targets.has_gaps:
        return rows
    needed = max(FEWEST_COMPLETE_ROWS, LEAST_COMPLETE_SHARE * len(rows))
    for condition in conditions:
        (values,) = problem.values(problem.targets.raw, problem.drivers.raw, np.array([condition]))
        if (fewer := rows & ~np.isnan(values)).sum() >= needed:
            rows = fewer
    return rows


def _strongest_lag(problem: Problem, source: int, lags: np.ndarray) -> int:
    """Of the lags that one candidate reads, that which says most alone, given the target's past."""
    if len(lags) == 1:
        return int(lags[0])
    past = problem.drivers.gaussian[source][problem.steps - lags[:, None] - problem.shift]
    y = problem.targets.gaussian[problem.target]
    own = y[problem.steps - np.arange(1, problem.max_lag + 1)[:, None]]
    return int(lags[gaussian_cmi(past, y[problem.steps], own).argmax()])
