"""Non-uniform embedding in three steps: grow, prune, weigh. No step knows its estimator."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Protocol

import numpy as np

from rngc.search.significance import Candidates, adjusted

Embedding = tuple[int, ...]


@dataclass(frozen=True)
class Link:
    """A series that drives the target."""

    source: int
    lag: int  # the strongest
    lags: tuple[int, ...]
    weight: float  # nats
    p_value: float
    members: Embedding = ()  # the source's candidates in the embedding


class Scorer(Protocol):
    """An estimator at work on one problem."""

    def winner(self, embedding: Embedding) -> int | None:
        """The candidate that adds most to `embedding`, if it is significant."""

    def information(self, candidate: int, given: Embedding) -> float:
        """I(target; candidate | given), in nats."""


class Tester(Scorer, Protocol):
    def p_value(self, candidate: int, given: Embedding) -> float:
        """Of one candidate alone."""


def grow(scorer: Scorer, longest: int) -> Embedding:
    """Equations 2 and 3: add winners until one is not significant."""
    embedding: Embedding = ()
    while len(embedding) < longest and (winner := scorer.winner(embedding)) is not None:
        embedding += (winner,)
    return embedding


def prune(
    candidates: Candidates,
    tester: Tester,
    embedding: Embedding,
    alpha: float,
    is_needless: Callable[[int, Embedding], bool] = lambda member, embedding: False,
) -> dict[int, float]:
    """Drop the weakest member until each is significant given the rest, and none `is_needless`.
    Returns the members with their adjusted p-values."""
    while embedding:
        raw = np.array([tester.p_value(m, without(embedding, m)) for m in embedding])
        p_values = adjusted(candidates, np.array(embedding), raw)
        if p_values.max() > alpha:
            embedding = without(embedding, embedding[np.lexsort((raw, p_values))[-1]])
            continue
        weakest_first = [embedding[i] for i in np.argsort(-raw)]
        needless = (member for member in weakest_first if is_needless(member, embedding))
        if (member := next(needless, None)) is None:
            return dict(zip(embedding, p_values.tolist(), strict=True))
        embedding = without(embedding, member)
    return {}


def weigh(candidates: Candidates, scorer: Scorer, p_values: dict[int, float]) -> list[Link]:
    """Equation 9, by the chain rule: each source's members, given the rest of the embedding."""
    by_source: dict[int, Embedding] = defaultdict(tuple)
    for member in p_values:
        by_source[int(candidates.sources[member])] += (member,)
    links, embedding = [], tuple(p_values)
    for source in sorted(by_source.keys() - {candidates.target}):
        members = by_source[source]
        rest = reduce(without, members, embedding)
        weight = sum(scorer.information(m, rest + members[:i]) for i, m in enumerate(members))
        lags = {member: candidates.lags(member) for member in members}
        strongest = min(members, key=p_values.__getitem__)
        every_lag = tuple(sorted({lag for each in lags.values() for lag in each}))
        lag, p_value = lags[strongest][0], p_values[strongest]
        links.append(Link(source, lag, every_lag, float(weight), p_value, members))
    return links


def without(embedding: Embedding, member: int) -> Embedding:
    place = embedding.index(member)
    return embedding[:place] + embedding[place + 1 :]
