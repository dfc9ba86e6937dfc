"""The KSG estimator at work, on what a smooth surface leaves unexplained.

I(Y; W | V) equals I(Y − f(V); W | V) for any f. With f the surface fitted to V, the residual no
longer follows V, so a candidate gains nothing from merely resembling V: that is KSG's chief bias.
"""

from itertools import combinations

import numpy as np
from scipy.special import fdtrc, stdtr

from rngc.estimators import surface
from rngc.estimators.gaussian import basis, residual, t_statistics, two_sided
from rngc.scores import ranks
from rngc.search.embedding import Embedding
from rngc.search.hints import hint
from rngc.search.problem import Problem

NEIGHBOURS = 8  # More than the usual 5, as a test needs a low variance more than a low bias.
SURROGATES = 64  # two blocks of the kernel, which give the null's spread to within a tenth
SHORTLIST = 96  # the most candidates that KSG scores in one step: three blocks
NOMINEES = 4  # from each estimator. Each costs a fit of the surface.
CHANCE_NOMINEES = 0.5  # expected in one step. Growing is lenient, as pruning is strict.
CLEAR_GAIN = 0.02  # of the loss; short of it, pairs among the best few hints are tried as well
PAIRED = 3  # hints: the two factors of a product, and one that ranks among them by chance
LEAST_GAIN = 2  # standard errors by which a link must improve the prediction of unseen steps
NOISE_FLOOR = 0.01  # of the target's spread: anything finer is the surface's own error


class Nonlinear:
    """Both estimators nominate, and the nominee that best predicts unseen steps wins."""

    def __init__(
        self,
        problem: Problem,
        gaussian: np.ndarray,
        background: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        self.problem, self.gaussian, self.rng = problem, gaussian, rng
        y = problem.targets.smooth[problem.explained, problem.steps]
        self.y = y + rng.normal(0, NOISE_FLOOR * y.std(), len(y))
        self.x = problem.values(problem.targets.smooth, problem.drivers.smooth)
        self.given = np.vstack([self.x[: problem.max_lag], background], dtype=self.x.dtype)
        self._errors: dict[frozenset[int], np.ndarray] = {}

    def winner(self, embedding: Embedding) -> int | None:
        errors = self.errors(embedding)
        hints = hint(self.problem, errors)
        hints[list(embedding)] = -np.inf
        ranked = np.argsort(-hints)[: len(hints) - len(embedding)]
        if not len(ranked):
            return None
        shortlist = np.sort(ranked[:SHORTLIST])
        by_ksg = self._ksg_test(shortlist, embedding, errors, slice(None))
        by_slope = _t_test(self.x, self.y, basis(self._terms(embedding)))[ranked]
        nominees = self._nominees(shortlist, by_ksg) | self._nominees(ranked, by_slope)
        options = [(), *combinations(sorted(nominees), 1)]
        loss = {option: self._loss(embedding + option) for option in options}
        if min(loss.values()) > (1 - CLEAR_GAIN) * loss[()]:
            # The factors of a product help only together, though each shows in the spread.
            pairs = combinations(ranked[:PAIRED].tolist(), 2)
            loss |= {pair: self._loss(embedding + pair) / (1 - CLEAR_GAIN) for pair in pairs}
        return next(iter(min(loss, key=loss.__getitem__)), None)

    def p_value(self, candidate: int, given: Embedding, rows: np.ndarray | None = None) -> float:
        """The best of three tests: KSG for any dependence, F for a curve and t for a slope.

        Unless only some `rows` are asked about, the candidate must first improve the prediction of
        unseen steps. That is all that is asked of an own lag, which is never a link.
        """
        if rows is None:
            gains = np.abs(self.errors(given)) - np.abs(self.errors((*given, candidate)))
            if candidate < self.problem.max_lag:
                return float(gains.mean() <= 0)
            if gains.mean() <= LEAST_GAIN * gains.std() / np.sqrt(len(gains)):
                return 1.0
        used = slice(None) if rows is None else rows
        y, terms = self.y[used], self._terms(given)[:, used]
        errors, span = surface.unseen_errors(y, terms), basis(terms)
        return 3 * min(
            self._ksg_test(np.array([candidate]), given, errors, used)[0],
            _f_test(y, span, basis(self._terms((*given, candidate))[:, used])),
            _t_test(self.x[candidate, used][None], y, span)[0],
        )

    def information(self, candidate: int, given: Embedding) -> float:
        """The fall in the entropy of the unseen errors, which unlike KSG's estimate keeps its
        scale as the embedding grows."""
        return np.log(self._loss(given) / self._loss((*given, candidate)))

    def errors(self, embedding: Embedding) -> np.ndarray:
        """Of the surface on the embedding, at each step when that step is left out."""
        key = frozenset(embedding)
        if key not in self._errors:
            self._errors[key] = surface.unseen_errors(self.y, self._terms(embedding))
        return self._errors[key]

    def linear_errors(self, embedding: Embedding) -> np.ndarray:
        """The same of a plane."""
        return surface.unseen_errors(self.y, np.vstack([self.given, self.x[list(embedding)]]))

    def _nominees(self, candidates: np.ndarray, p_values: np.ndarray) -> set[int]:
        top = np.argsort(p_values)[:NOMINEES]
        return set(candidates[top[p_values[top] < CHANCE_NOMINEES / len(self.x)]].tolist())

    def _loss(self, embedding: Embedding) -> float:
        return np.abs(self.errors(embedding)).mean()

    def _terms(self, embedding: Embedding) -> np.ndarray:
        variables = self.x[sorted(embedding)]
        gaps = variables == 0  # Each gets a level of its own, as 0 need not be neutral on a curve.
        gaps = gaps[gaps.sum(axis=1) > 1]
        return np.vstack([self.given, surface.features(variables), gaps])

    def _ksg_test(
        self, candidates: np.ndarray, given: Embedding, errors: np.ndarray, rows: np.ndarray | slice
    ) -> np.ndarray:
        """Against a normal law fitted to shifted copies of the candidates."""
        # Loading Numba takes longer than most linear searches, so it waits until here.
        from rngc.estimators.ksg import ksg_cmi

        problem = self.problem
        drawn = np.sort(self.rng.choice(candidates, SURROGATES))
        shifts = self.rng.choice(problem.shifts, SURROGATES)
        shifted = problem.values(problem.targets.gaussian, problem.drivers.gaussian, drawn, shifts)
        x = _squashed(np.vstack([self.gaussian[candidates], shifted])[:, rows])
        conditions = _squashed(self.gaussian[list(given)][:, rows])
        estimates = ksg_cmi(x, ranks(errors), conditions, NEIGHBOURS, self.rng)
        observed, null = np.split(estimates, [len(candidates)])
        return stdtr(SURROGATES - 1, (null.mean() - observed) / max(null.std(ddof=1), 1e-9))


def _t_test(x: np.ndarray, y: np.ndarray, span: np.ndarray) -> np.ndarray:
    return two_sided(*t_statistics(x, y, span))


def _f_test(y: np.ndarray, small: np.ndarray, large: np.ndarray) -> float:
    before, after = (np.sum(residual(y, span) ** 2) for span in (small, large))
    added, freedom = len(large) - len(small), len(y) - len(large)
    if min(added, freedom) < 1 or before <= after:
        return 1.0
    return fdtrc(added, freedom, (before / after - 1) * freedom / added)


def _squashed(scores: np.ndarray) -> np.ndarray:
    """Gaussian scores spread almost evenly between 0 and 1."""
    return 0.5 + 0.5 * scores / np.sqrt(1.2 + scores * scores)
