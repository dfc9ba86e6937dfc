"""The Gaussian-copula estimator at work: the stronger one for weak, monotone couplings."""

import numpy as np

from rngc.estimators.gaussian import (
    EXPLAINED,
    basis,
    gaussian_cmi,
    residual,
    t_statistics,
    two_sided,
)
from rngc.scores import lagged
from rngc.search.embedding import Embedding
from rngc.search.problem import Problem
from rngc.search.significance import required_alpha

SHIFTS_PER_CANDIDATE = 27  # all that a month has
SURROGATES = 256  # for all candidates together, which gives their spread to within 5%
SHRINKAGE = 50  # a source's own surrogates weigh as much as all of them when it has this many
VALUES_AT_ONCE = 2**22  # of the surrogates, which would else take most of a long series' memory
ROWS_PER_MEMBER = 10  # the usual least for a stable regression
# Student's t. A drift must show clearly, and then a term too many costs less than one too few.
CLEAR_DRIFT_T, FURTHER_DRIFT_T = 2.5, 1
SOURCE_T = 5.5  # which the drift alone seldom gives a candidate, once some terms are chosen
FEWEST_AT_ONCE = 32  # surrogates, as each batch projects the target anew


class Linear:
    """Tests are t-tests of partial correlations, given the target's own lags and a trend.

    Slow swings and uneven spread make chance correlations larger than that test expects. So each
    statistic is divided by how much wider it runs in surrogates, in which its source is shifted.
    """

    def __init__(self, problem: Problem, alpha: float, rng: np.random.Generator) -> None:
        self.problem, self.alpha = problem, alpha
        self.y = problem.targets.gaussian[problem.explained, problem.steps].astype(float)
        self.x = problem.values(problem.targets.gaussian, problem.drivers.gaussian)
        self.trend = problem.steps / problem.steps[-1]
        self.background = self._own_changes()  # what is always given, beside the own lags
        self.drift = self._drift()
        self.background = np.vstack([self.background, self.drift])
        self.inflation = self._inflation(rng)

    def winner(self, embedding: Embedding) -> int | None:
        t, freedom = t_statistics(self.x, self.y, basis(self.conditions(embedding)))
        t[[*embedding, *range(self.problem.max_lag)]] = 0
        t /= self.inflation
        hopeful = np.flatnonzero(np.abs(t) > 1)  # The others cannot pass, and tails are slow.
        p_values, shares = two_sided(t[hopeful], freedom), self.problem.shares[hopeful]
        links = len(set(self.problem.sources[list(embedding)]))
        passing = required_alpha(p_values, shares, links) <= self.alpha
        if not passing.any():
            return None
        return int(hopeful[passing][np.argmin((p_values / shares)[passing])])

    def p_value(self, candidate: int, given: Embedding, rows: np.ndarray | None = None) -> float:
        """The larger of those with and without a drift's terms. They mix all series, so a source
        may seem to add to them only because it tells the mixture apart."""
        used, conditions = slice(None) if rows is None else rows, self.conditions(given)
        counts = {len(conditions), len(conditions) - len(self.drift)}
        return max(self._p_value(candidate, conditions[:count], used) for count in counts)

    def _p_value(self, candidate: int, conditions: np.ndarray, used: np.ndarray | slice) -> float:
        span = basis(conditions[:, used])
        x, y = residual(self.x[candidate, used], span), residual(self.y[used], span)
        freedom = len(y) - len(span) - 1
        if freedom < 1 or x @ x <= EXPLAINED * len(x):
            return 1.0
        errors = y - x * (x @ y) / (x @ x)
        # White's variance, if larger: it holds where source and target turn volatile together.
        plain, uneven = (x @ x) * (errors @ errors), len(x) * np.sum((x * errors) ** 2)
        variance = max(plain * self.inflation[candidate] ** 2, uneven, 1e-30) / freedom
        return float(two_sided(x @ y / np.sqrt(variance), freedom))

    def information(self, candidate: int, given: Embedding) -> float:
        return gaussian_cmi(self.x[candidate, None], self.y, self.conditions(given))[0]

    def conditions(self, embedding: Embedding) -> np.ndarray:
        lags = self.x[[*range(self.problem.max_lag), *embedding]]
        return np.vstack([lags, self.trend, self.background])

    def _own_changes(self) -> np.ndarray:
        problem = self.problem
        lags = np.arange(1, problem.max_lag + 1 if problem.explained != problem.target else 1)
        own = problem.targets.gaussian[[problem.explained]]
        return lagged(own, problem.steps, np.zeros_like(lags), lags)

    def _drift(self) -> np.ndarray:
        """The terms of a shared rhythm's drift that predict the target. They compete with the
        candidates, or the pooled past would take the place of a true source that is part of it."""
        problem = self.problem
        rows = sorted({problem.target, problem.explained} & problem.targets.drifts.keys())
        if not rows:
            return self.x[:0]
        drifts = [problem.targets.drifts[row] for row in rows]
        terms = np.vstack([drift.terms(problem.steps, problem.max_lag) for drift in drifts])
        chosen, n = terms[:0], len(self.y)
        embedding: Embedding = ()
        while len(embedding) + len(chosen) < n // ROWS_PER_MEMBER:
            span = basis(np.vstack([self.conditions(embedding), chosen]))
            by_term = np.abs(t_statistics(terms, self.y, span)[0])
            if (term := by_term.max()) < (FURTHER_DRIFT_T if len(chosen) else CLEAR_DRIFT_T):
                break
            by_source = np.abs(t_statistics(self.x, self.y, span)[0])
            # Among few series the pooled past is much like one source, and must be clearly better.
            lead = n * np.log((n + term**2) / (n + by_source.max() ** 2))
            if by_source.max() > SOURCE_T and lead < CLEAR_DRIFT_T**2:
                embedding += (int(by_source.argmax()),)
                continue
            best = terms[by_term.argmax()]
            # A doubtful term takes nothing from the sources that have won.
            chosen = np.vstack([chosen, best if term >= CLEAR_DRIFT_T else residual(best, span)])
        return chosen

    def _inflation(self, rng: np.random.Generator) -> np.ndarray:
        """For each candidate, the spread of t in the surrogates of its source, and at least 1."""
        problem = self.problem
        inflation, span = np.ones(len(self.x)), basis(self.conditions(()))
        # Patterns that were taken out of the target have used up some of its freedom.
        fitted = problem.targets.fitted[problem.explained]
        least = len(self.y) / max(len(self.y) - fitted, 1)
        shifts = rng.permutation(problem.shifts)[:SHIFTS_PER_CANDIDATE]
        others = np.arange(problem.max_lag, len(self.x))
        pairs = np.arange(len(others) * len(shifts))
        if not len(pairs):
            return inflation
        if len(pairs) > SURROGATES:
            pairs = np.sort(rng.choice(len(pairs), SURROGATES, replace=False))
        drawn, shifts = others[pairs // len(shifts)], shifts[pairs % len(shifts)]
        scales = problem.targets.gaussian, problem.drivers.gaussian
        size = max(VALUES_AT_ONCE // len(self.y), FEWEST_AT_ONCE)
        batches = (slice(first, first + size) for first in range(0, len(drawn), size))
        surrogates = (problem.values(*scales, drawn[each], shifts[each]) for each in batches)
        squares = np.concatenate([t_statistics(x, self.y, span)[0] for x in surrogates]) ** 2
        pooled = (squares.sum() + SHRINKAGE) / (np.count_nonzero(squares) + SHRINKAGE)
        sources, series = problem.rows[drawn], len(problem.drivers.raw)
        variance = np.bincount(sources, squares, series) + SHRINKAGE * pooled
        variance /= np.bincount(sources, squares > 0, series) + SHRINKAGE
        inflation[others] = np.sqrt(np.maximum(variance, least))[problem.rows[others]]
        return inflation
