"""The search `routes` for one target in one stratum: grow, prune and weigh its candidates.

This search is rngc's own. It keeps the steps of the paper's, which is `rngc.search.published`, but
neither its hourly means nor its estimator, which serves only that search and the one on series.

A source with a route has one candidate, which is judged on that route's flights. Any other source
has one for each lag, which is judged on all flights into the target, under the same conditions.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rngc.estimators.grouped import Fits, fit_groups
from rngc.search.embedding import Embedding, Link, grow, prune, weigh
from rngc.search.significance import required_alpha
from rngc_jobs.model.legs import UNKNOWN
from rngc_jobs.model.links.effects import Effect, off_route
from rngc_jobs.model.links.matrix import Matrices
from rngc_jobs.model.links.routes import Arrivals, Regressions, Routes
from rngc_jobs.model.links.screening import screen

FEWEST_ROUTE_FLIGHTS = 20  # The fit has seven to eleven terms, and needs rows to spare.
ROUTE_SHARE = 0.99  # of α; aircraft fly on routes, so little else can carry delay
# A target's first link must pass at this share of its α. That loses next to no true links, and
# keeps a month's control below α although its targets share their storms.
# Where aircraft are known the test has more power, and can afford a wider margin.
FIRST_LINK_SHARE, FIRST_KNOWN_SHARE = 0.5, 0.2
NOTABLE_SHARE = 0.1  # A lag that holds this share of a route's flights is one of its lags.


@dataclass(frozen=True)
class EligibleSources:
    """Who may drive one target in one stratum, and their shares of α. No delay decides this,
    so the search, its control and its phantoms have the same ones."""

    matrices: Matrices
    routes: Routes
    tested: np.ndarray  # the routes with enough flights, from another airport that is a node
    route_shares: np.ndarray
    off_route: np.ndarray  # by node: whether it is a source without a tested route
    lag_share: float  # of each lag of such a source
    first_share: float

    @classmethod
    def of(cls, arrivals: Arrivals, matrices: Matrices, max_lag: int) -> "EligibleSources":
        routes = arrivals.routes(matrices.stratum)
        node = matrices.node_of[routes.source]
        possible = (node != UNKNOWN) & (routes.source != arrivals.target)
        (tested,) = (possible & (routes.flights >= FEWEST_ROUTE_FLIGHTS)).nonzero()
        off_route = matrices.nodes != arrivals.target
        off_route[node[tested]] = False
        size = np.sqrt(routes.flights[tested])  # A busy route is the likelier link.
        lag_share = (1 - ROUTE_SHARE) / max(int(np.count_nonzero(off_route)) * max_lag, 1)
        shares = ROUTE_SHARE * size / max(size.sum(), 1)
        mostly_known = 2 * np.count_nonzero(arrivals.known[routes.rows]) > len(routes.rows)
        first_share = FIRST_KNOWN_SHARE if mostly_known else FIRST_LINK_SHARE
        return cls(matrices, routes, tested, shares, off_route, lag_share, first_share)


def search(
    regressions: Regressions, eligible: EligibleSources, alpha: float, max_lag: int
) -> "RouteSearch":
    found = RouteSearch(regressions, eligible, alpha, max_lag)
    members = prune(found, found, grow(found, len(found.sources)), alpha)
    found.links = weigh(found, found, members)
    return found


def phantom_links(
    phantoms: Regressions, eligible: EligibleSources, alpha: float, links: int
) -> tuple[int, int]:
    """How many phantom routes were tested, and how many would be links in place of their real
    ones, beside the `links` that were found."""
    fits, tested = phantoms.fits(eligible.routes), eligible.routes.group[eligible.tested]
    passed = required_alpha(fits.p_value[tested], eligible.route_shares, links) <= alpha
    return int(np.count_nonzero(fits.slope[tested])), int(np.count_nonzero(passed))


class RouteSearch:
    """The candidates of one target and their tests. Routes are numbered first."""

    def __init__(
        self, regressions: Regressions, eligible: EligibleSources, alpha: float, max_lag: int
    ) -> None:
        self.regressions, self.matrices, self.alpha = regressions, eligible.matrices, alpha
        self.target, self.routes = regressions.arrivals.target, eligible.routes
        self.tested, self.fits = eligible.tested, regressions.fits(eligible.routes)
        self.links: list[Link] = []
        self._first_share, rows = eligible.first_share, self.routes.rows

        errors = self.fits.errors[rows] + regressions.arrivals.after_gate[rows]
        hourly = np.bincount(self.routes.hour, errors, regressions.arrivals.legs.hours)
        shift = regressions.shift_hours
        self._off_route = screen(hourly, self.matrices, eligible.off_route, max_lag, shift)
        self.sources, self.shares = self.routes.source[self.tested], eligible.route_shares
        self._groups = self.routes.group[self.tested]
        self._p_values = self.fits.p_value[self._groups]
        queue = (self._p_values / self.shares).argsort(kind="stable")
        self._queue = queue[self._p_values[queue] <= alpha].tolist()  # No other can ever pass.
        if nodes := [node for node, _ in self._off_route]:
            self.sources = np.append(self.sources, self.matrices.nodes[nodes])
            self.shares = np.append(self.shares, [eligible.lag_share] * len(nodes))
        self._fitted: dict[tuple[int, Embedding], Fits] = {}

    def winner(self, embedding: Embedding) -> int | None:
        """Routes have no flights in common, so none changes another's test."""
        taken, links = set(embedding), len(embedding) or self._first_share - 1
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
            share = self.routes.flights[self.tested[candidate]] / len(self.routes.rows)
            return share * self.fits.information[self._groups[candidate]]
        return self._fit_off_route(candidate, given).information[0]

    def lags(self, candidate: int) -> tuple[int, ...]:
        if candidate >= len(self.tested):
            return (self._off_route[candidate - len(self.tested)][1],)
        lags = self.regressions.candidate.lag[self._rows(candidate)]
        flights = [0, *np.bincount(lags).tolist()[1:]]
        least = min(NOTABLE_SHARE * sum(flights), max(flights))
        notable = [lag for lag, count in enumerate(flights) if count >= least]
        return tuple(sorted(notable, key=flights.__getitem__, reverse=True))

    def effect(self, link: Link) -> Effect:
        """A route's effect on the target is diluted by the flights of its other routes."""
        if (candidate := link.members[0]) >= len(self.tested):
            return self._effect_off_route(link)
        shares = self.regressions.passed_on(self.routes)[self._groups[candidate]].tolist()
        part = int(self.routes.flights[self.tested[candidate]]) / len(self.routes.rows)
        return Effect(*(part * share for share in shares), *shares)

    def _effect_off_route(self, link: Link) -> Effect:
        """Its lags add up, and so do the ends of their intervals."""
        arrivals, rows, parts = self.regressions.arrivals, self.routes.rows, []
        members = {member for each in self.links for member in each.members}
        for candidate in link.members:
            news = self._fit_off_route(candidate, members - {candidate}).news
            hourly = self.matrices.source_delay[self.matrices.node_of[link.source]]
            source, delay = hourly[self._source_hour(candidate)], arrivals.legs.arrival_delay[rows]
            parts.append(off_route(news, source.astype(np.float32), delay, arrivals.day[rows]))
        return Effect(*np.sum(parts, axis=0).tolist())

    def _rows(self, candidate: int) -> slice:
        route = self.tested[candidate]
        start = self.routes.starts[route]
        return slice(start, start + self.routes.flights[route])

    def _source_hour(self, candidate: int) -> np.ndarray:
        legs, (_, lag) = (
            self.regressions.arrivals.legs,
            self._off_route[candidate - len(self.tested)],
        )
        return (self.routes.hour - lag - self.regressions.shift_hours) % legs.hours

    def _source_damped(self, candidate: int) -> np.ndarray:
        node, _ = self._off_route[candidate - len(self.tested)]
        return self.matrices.source_damped[self._source_hour(candidate), node]

    def _fit_off_route(self, candidate: int, given: Iterable[int]) -> Fits:
        others = tuple(sorted(member for member in given if member >= len(self.tested)))
        if (candidate, others) not in self._fitted:
            self._fitted[candidate, others] = self._fit(candidate, others)
        return self._fitted[candidate, others]

    def _fit(self, candidate: int, given: Embedding) -> Fits:
        """Given also each flight's own route, and the region of this source."""
        arrivals, rows = self.regressions.arrivals, self.routes.rows
        known = self.regressions.variables[:-1, rows]
        source, hour = self.sources[candidate], self._source_hour(candidate)
        region = arrivals.conditions.month.around(source, hour, self.target)
        sources = map(self._source_damped, (*given, candidate))
        variables = np.array([*known, region, *sources, arrivals.damped[rows]], np.float32)
        return fit_groups(
            variables, np.array([0, len(rows)]), arrivals.slot[rows], arrivals.day[rows]
        )
