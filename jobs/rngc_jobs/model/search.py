"""The default search for one target in one stratum: grow, prune and weigh its candidates.

A source with a route has one candidate, which is judged on that route's flights. Any other source
has one for each lag, which is judged on all flights into the target, under the same conditions.
"""

from collections.abc import Iterable

import numpy as np

from rngc.estimators.grouped import Fits, fit_groups
from rngc.search.embedding import Embedding, Link, grow, prune, weigh
from rngc.search.significance import required_alpha
from rngc_jobs.model.matrix import Stratum
from rngc_jobs.model.routes import Evidence, Routes

FEWEST_ROUTE_FLIGHTS = 20  # The fit has seven terms, and needs rows to spare.
ROUTE_SHARE = 0.99  # of α; aircraft fly on routes, so little else can carry delay
# A target's first link must pass at this share of its α. That loses next to no true links, and
# keeps a month's control below α although its targets share their storms.
FIRST_LINK_SHARE = 0.5
NOTABLE_SHARE = 0.1  # A lag that holds this share of a route's flights is one of its lags.
# A source without a route needs a t of about 6 to pass. Those with less than this in a quick
# screening are not fitted at all, and of the others only the best few.
SCREENING_Z, MOST_SCREENED = 3.5, 6


def search(evidence: Evidence, stratum: Stratum, alpha: float, max_lag: int) -> "RouteSearch":
    found = RouteSearch(evidence, stratum, alpha, max_lag)
    members = prune(found, found, grow(found, len(found.sources)), alpha)
    found.links = weigh(found, found, members)
    return found


class RouteSearch:
    """The candidates of one target and their tests. Routes are numbered first."""

    def __init__(self, evidence: Evidence, stratum: Stratum, alpha: float, max_lag: int) -> None:
        self.evidence, self.stratum, self.alpha = evidence, stratum, alpha
        self.target = evidence.arrivals.target
        self.routes = routes = evidence.routes(stratum.name)
        self.tested = tested_routes(routes, stratum)
        self.links: list[Link] = []

        no_route = np.ones(len(evidence.arrivals.legs.airports), bool)
        no_route[routes.source[self.tested]] = no_route[self.target] = False
        others = np.flatnonzero(no_route[stratum.nodes])
        node, lag = self._screen(others, max_lag)
        self._off_route = list(zip(node.tolist(), lag.tolist(), strict=True))
        self.sources = np.concatenate([routes.source[self.tested], stratum.nodes[node]])
        size = np.sqrt(routes.flights[self.tested])  # A busy route is the likelier link.
        each_lag = (1 - ROUTE_SHARE) / max(len(others) * max_lag, 1)
        self.shares = np.append(ROUTE_SHARE * size / max(size.sum(), 1), [each_lag] * len(node))
        self._p_values = routes.fits.p_value[self.tested]
        self._queue = np.argsort(self._p_values / self.shares[: len(size)], kind="stable").tolist()
        self._fitted: dict[tuple[int, Embedding], Fits] = {}

    def winner(self, embedding: Embedding) -> int | None:
        """Routes have no flights in common, so none changes another's test."""
        taken, links = set(embedding), len(embedding) or FIRST_LINK_SHARE - 1
        for candidate in (*self._queue, *range(len(self.tested), len(self.sources))):
            if candidate not in taken:
                p_value = self.p_value(candidate, embedding)
                if required_alpha(p_value, self.shares[candidate], links) <= self.alpha:
                    return candidate
        return None

    def p_value(self, candidate: int, given: Embedding) -> float:
        if candidate < len(self.tested):
            return self._p_values[candidate]
        return self._fit_off_route(candidate, given).p_value[0]

    def information(self, candidate: int, given: Embedding) -> float:
        """About one arrival at the target. A route tells nothing about those of other routes."""
        if candidate < len(self.tested):
            route = self.tested[candidate]
            share = self.routes.flights[route] / len(self.routes.rows)
            return share * self.routes.fits.information[route]
        return self._fit_off_route(candidate, given).information[0]

    def lags(self, candidate: int) -> tuple[int, ...]:
        if candidate >= len(self.tested):
            return (self._off_route[candidate - len(self.tested)][1],)
        flights = np.bincount(self.evidence.candidate.lag[self._rows(candidate)])
        flights[0] = 0
        notable = np.count_nonzero(flights >= min(NOTABLE_SHARE * flights.sum(), flights.max()))
        return tuple(np.argsort(-flights, kind="stable")[:notable].tolist())

    def effect(self, link: Link) -> float:
        """The minutes by which the target's average arrival is later if the source is a minute
        later. Both sides of a fit are damped alike, so its slope is the share that is passed on."""
        minutes = 0.0
        for candidate in link.members:
            if candidate < len(self.tested):
                slope = self.routes.fits.slope[self.tested[candidate]]
                minutes += slope * self.evidence.candidate.exposure[self._rows(candidate)].sum()
            else:
                others = {m for each in self.links for m in each.members} - {candidate}
                slope = self._fit_off_route(candidate, others).slope[0]
                minutes += slope * np.count_nonzero(self._source_lateness(candidate))
        return float(minutes / len(self.routes.rows))

    def phantom_links(self, phantoms: Routes) -> tuple[int, int]:
        """How many phantom routes were tested, and how many would be links in place of their
        real ones."""
        p_values, shares = phantoms.fits.p_value[self.tested], self.shares[: len(self.tested)]
        passed = required_alpha(p_values, shares, len(self.links)) <= self.alpha
        return int(np.count_nonzero(phantoms.fits.slope[self.tested])), int(passed.sum())

    def _rows(self, candidate: int) -> slice:
        route = self.tested[candidate]
        return slice(self.routes.starts[route], self.routes.ends[route])

    def _source_hour(self, candidate: int) -> np.ndarray:
        legs, (_, lag) = self.evidence.arrivals.legs, self._off_route[candidate - len(self.tested)]
        hour = legs.arrival[self.routes.rows] // 60
        return (hour - lag - self.evidence.shift_hours) % legs.hours

    def _source_lateness(self, candidate: int) -> np.ndarray:
        node, _ = self._off_route[candidate - len(self.tested)]
        return self.stratum.source_lateness[node, self._source_hour(candidate)]

    def _fit_off_route(self, candidate: int, given: Iterable[int]) -> Fits:
        others = tuple(sorted(member for member in given if member >= len(self.tested)))
        if (candidate, others) not in self._fitted:
            self._fitted[candidate, others] = self._fit(candidate, others)
        return self._fitted[candidate, others]

    def _fit(self, candidate: int, given: Embedding) -> Fits:
        """Given also each flight's own route, and the region of this source."""
        arrivals, rows = self.evidence.arrivals, self.routes.rows
        *known, lateness = self.evidence.variables[:, rows]
        source, hour = self.sources[candidate], self._source_hour(candidate)
        region = arrivals.conditions.month.around(source, hour, self.target)
        sources = map(self._source_lateness, (*given, candidate))
        variables = np.array([*known, region, *sources, lateness], np.float32)
        return fit_groups(
            variables, np.array([0, len(rows)]), arrivals.slot[rows], arrivals.day[rows]
        )

    def _screen(self, nodes: np.ndarray, max_lag: int) -> tuple[np.ndarray, np.ndarray]:
        """Of `nodes` and their lags, those that go with what the routes leave unexplained."""
        legs, rows = self.evidence.arrivals.legs, self.routes.rows
        hourly = np.bincount(legs.arrival[rows] // 60, self.routes.fits.errors[rows], legs.hours)
        hourly = np.roll(hourly.astype(np.float32), -self.evidence.shift_hours - 1)
        errors = np.array([np.concatenate([hourly[lag:], hourly[:lag]]) for lag in range(max_lag)])
        late = self.stratum.source_lateness
        sums = (errors @ late.T)[:, nodes]
        even = self.stratum.source_spread[nodes] * np.sqrt(hourly @ hourly)
        lag, node = np.nonzero(sums > SCREENING_Z * even)
        # Sources and targets have rough hours together by chance, which the first z cannot see.
        z = sums[lag, node] / np.linalg.norm(late[nodes[node]] * errors[lag], axis=1)
        best = np.argsort(-z, kind="stable")[
            : min(np.count_nonzero(z > SCREENING_Z), MOST_SCREENED)
        ]
        return nodes[node[best]], lag[best] + 1


def tested_routes(routes: Routes, stratum: Stratum) -> np.ndarray:
    """Those with enough flights, from an airport that is a node."""
    from_node = np.array([source in stratum.node_of for source in routes.source.tolist()], bool)
    return np.flatnonzero(from_node & (routes.flights >= FEWEST_ROUTE_FLIGHTS))
