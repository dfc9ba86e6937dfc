"""Which patterns a series holds: those that predict it better than its own past does alone.

That is just what another series with the same pattern could add to the prediction, and so be
taken for a source. A series that only swings slowly, or is chaotic, keeps all that it has.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import chdtri

from rngc.patterns.fit import Fit, Pattern, less_levels, without_outliers
from rngc.patterns.proposals import Proposal, propose

ORDER = 6  # lags of the own past, as in the search by default
CHANCE = 1e-3  # that one scan finds a pattern in a series that has none
CHANCE_IF_SHARED = 0.05  # The same for a pattern that the table as a whole is known to hold.
CLEAR_RHYTHM = 3  # times what a rhythm of its size would explain of white noise
MOST_PATTERNS = 24  # bounds the time. A daily and a weekly rhythm on a bent trend take about six.
LARGEST_FIT = 0.5  # of the steps, so that enough freedom is left to test links with
MOST_WAVES = 0.12  # of the steps. More shared waves are no rhythm, but the course of oscillators.
EXACT = 1e-7  # of a series' spread. What is left below this is rounding.
# The most that a series' memory is taken to explain of one curve's gain. With 3, random walks lose
# their course and their links. With no limit, a strong trend passes for memory.
MOST_MEMORY = 5.0


def extended(
    fit: Fit,
    values: np.ndarray,
    calendar: Sequence[Pattern],
    shared: Sequence[Pattern],
    scan: bool = True,
) -> tuple[Fit, np.ndarray]:
    """The fit with every further pattern that the values hold, and what it leaves of them.

    Without a `scan` of the values, only the given patterns are tried. A fit that is joint already
    only gains the shared patterns.
    """
    spread = without_outliers(values).std()
    complete, fit = fit.joint, joined(fit, values, shared)
    while True:
        rest = fit.robust_residual(values)
        if rest.std() <= EXACT * spread:
            return fit, np.zeros(len(rest))
        full = complete or len(fit.patterns) >= MOST_PATTERNS
        if full or not (pattern := best(fit, without_outliers(rest), calendar, shared, scan)):
            return fit, rest
        fit = fit.plus(pattern)


def joined(fit: Fit, values: np.ndarray, shared: Sequence[Pattern]) -> Fit:
    """The fit with all shared patterns at once, if the series has a part in a shared rhythm.

    The fit of a drifting rhythm also reads later steps. So a series that had lost more of the
    drift than another would tell that one's future.
    """
    size = sum(pattern.size for pattern in shared)
    waves = sum(pattern.size for pattern in shared if pattern.waves)
    if not size or fit.size + size > LARGEST_FIT * len(values) or waves > MOST_WAVES * len(values):
        return fit
    joint = _with_all(fit, tuple(shared))
    if fit.joint:
        return joint
    if not (rhythms := sum(pattern.size for pattern in shared if pattern.is_rhythm)):
        return fit
    values = without_outliers(values)
    by_chance = rhythms * joint.residual(values).var()
    explained = np.sum(joint.rhythm(values) ** 2 - fit.rhythm(values) ** 2)
    return joint if explained > CLEAR_RHYTHM * by_chance else fit


@lru_cache(maxsize=2)
def _with_all(fit: Fit, patterns: tuple[Pattern, ...]) -> Fit:
    """Remembered, as all series without gaps start from the same fit."""
    return Fit(fit.steps, fit.length, (*fit.patterns, *patterns), joint=True)


def best(
    fit: Fit, rest: np.ndarray, calendar: Sequence[Pattern], shared: Sequence[Pattern], scan: bool
) -> Pattern | None:
    """The pattern that adds most to `fit`, of those that add more than chance would."""
    rest = fit.residual(rest)
    if not rest.std():
        return None
    rest /= rest.std()
    padded = _padded(rest[None])
    taken = _autocovariances(_padded(fit.span)).sum(axis=0)
    taken[0] = fit.size + 1
    (error,), (weights,) = _own_past(padded, taken[None])
    whitening = np.append(1, -weights[::-1])
    surprises = np.convolve(padded[0], whitening, "valid")[: len(rest)]
    surprises[:ORDER] = 0  # These have no past, so a trend would make them huge.
    known = [
        *(Proposal([pattern], [len(calendar)]) for pattern in calendar),
        *(Proposal([pattern], [CHANCE / CHANCE_IF_SHARED]) for pattern in shared),
    ]
    proposals = [*propose(fit, rest, surprises)] if scan else []
    proposals += [p for p in known if p.patterns[0] not in fit.patterns]
    largest = LARGEST_FIT * len(rest) - fit.size
    proposals = [p for p in proposals if p.patterns and p.patterns[0].size <= largest]
    if not proposals:
        return None
    patterns = [pattern for proposal in proposals for pattern in proposal.patterns]
    tries = np.concatenate([proposal.tries for proposal in proposals])
    sizes = np.array([pattern.size for pattern in patterns])
    volatility = surprises**2 / np.mean(surprises**2)
    trials = [_trial(fit, rest, whitening, volatility, proposal) for proposal in proposals]
    left, more, by_memory, variance = map(np.concatenate, zip(*trials, strict=True))
    errors, _ = _own_past(_padded(left), taken + more)
    # Twice the log of the likelihood ratio, less what chance gives it in a series with this memory.
    gains = (len(rest) - fit.size - sizes - ORDER) * np.log(error / errors) - by_memory
    # Curves that lie in a volatile stretch gain more by chance, in proportion to its variance.
    gains = (gains + sizes) / np.maximum(variance / sizes, 1) - sizes
    passing = (gains + sizes > chdtri(sizes, CHANCE / tries)) & (sizes <= largest)
    merit = np.where(passing, gains - sizes - 2 * np.log(tries), -np.inf)  # Akaike's criterion
    return patterns[merit.argmax()] if passing.any() else None


class _Trial(NamedTuple):
    """A row for each of a proposal's patterns."""

    left: np.ndarray  # what it would leave of the series
    taken: np.ndarray  # the autocovariances that it would take out of white noise
    by_memory: np.ndarray  # what it would gain from the series' memory alone
    variance: np.ndarray  # the volatility of the steps, summed by how much of each it would fit


def _trial(
    fit: Fit, rest: np.ndarray, whitening: np.ndarray, volatility: np.ndarray, proposal: Proposal
) -> _Trial:
    largest = proposal.patterns[-1]
    if largest.phases is not None:
        left, size = less_levels(rest[None], fit.at_steps(largest.phases)), largest.size
        return _Trial(left, size * np.eye(1, ORDER + 1), np.zeros(1), np.array([size]))
    span, squares, taken = (_remembered if proposal.recurs else _added)(fit, largest)
    used = np.arange(len(span)) < [[pattern.size] for pattern in proposal.patterns]
    # Where the own past makes a series swing widely, any curve gains the log of that power.
    response = np.correlate(whitening, whitening, "full")[ORDER:] * [1, *[2] * ORDER]
    power = -np.log(np.clip(taken @ response, np.exp(-MOST_MEMORY), 1))
    left = rest - (used * (span @ rest)) @ span
    return _Trial(left, used @ taken, used @ power, used @ (squares @ volatility))


def _added(fit: Fit, pattern: Pattern) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Orthonormal rows for what each curve adds to the fit and to the curves before it, with their
    squares and their autocovariances. None of these depends on the series' values."""
    assert pattern.curves is not None
    curves = fit.residual(fit.at_steps(pattern.curves))
    # The ridge lets curves through that the fit holds already.
    lower = np.linalg.cholesky(curves @ curves.T + 1e-9 * len(fit.steps) * np.eye(len(curves)))
    span = np.linalg.inv(lower) @ curves
    return span, span**2, _autocovariances(_padded(span))


_remembered = lru_cache(maxsize=2)(_added)


def _padded(rows: np.ndarray) -> np.ndarray:
    """With ORDER zeros at each end. Gaps stay closed: zeros there would spoil the own past of a
    slow series, and any curve through its swings would then seem to be a pattern."""
    padded = np.zeros((len(rows), rows.shape[1] + 2 * ORDER))
    padded[:, ORDER:-ORDER] = rows
    return padded


def _autocovariances(padded: np.ndarray) -> np.ndarray:
    """The sums of each row's products with itself, at the lags from 0 to ORDER."""
    return np.vecdot(
        padded[:, None, :-ORDER], sliding_window_view(padded, padded.shape[1] - ORDER, 1)
    )


def _own_past(padded: np.ndarray, taken: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's regression on its own lags: the squared error, and the weights, oldest first.

    A fit also takes the noise out of the frequencies that it covers, and that hole would make any
    series seem predictable. So noise with the autocovariances `taken` is put back.
    """
    lags = np.abs(np.arange(ORDER + 1) - np.arange(ORDER + 1)[:, None])
    gram = _autocovariances(padded)[:, lags] + 1e-12 * padded.shape[1] * (lags == 0)
    for end in (padded[:, : 2 * ORDER], padded[:, -2 * ORDER :]):  # Take out the padded windows.
        windows = sliding_window_view(end, ORDER + 1, axis=1)
        gram -= windows.mT @ windows
    errors = np.zeros(len(gram))
    for _ in range(5):  # The noise's variance is the error's, which settles in a few rounds.
        filled = gram + (errors[:, None] * taken / padded.shape[1])[:, lags]
        weights = np.linalg.solve(filled[:, :-1, :-1], filled[:, :-1, -1:])[..., 0]
        errors = np.abs(filled[:, -1, -1] - np.vecdot(weights, filled[:, :-1, -1]))
    return errors, weights
