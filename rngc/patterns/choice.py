"""Which patterns a series holds: those that predict it better than its own past does alone.

That is just what another series with the same pattern could add to the prediction, and so be
taken for a source. A series that only swings slowly, or is chaotic, keeps all that it has.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import chdtri

from rngc.patterns.fit import Fit, Pattern, less_levels, without_outliers
from rngc.patterns.proposals import Proposal, propose

ORDER = 6  # lags of the own past, as in the search by default
CHANCE = 1e-3  # that one scan finds a pattern in a series that has none
CHANCE_IF_SHARED = 0.05  # The same for a pattern that the table as a whole is known to hold.
MOST_PATTERNS = 24  # bounds the time. A daily and a weekly rhythm on a bent trend take about six.
LARGEST_FIT = 0.5  # of the steps, so that enough freedom is left to test links with
EXACT = 1e-7  # of a series' spread. What is left below this is rounding.
# The most that a series' memory is taken to explain of one curve's gain. With 3, random walks lose
# their course and their links. With no limit, a strong trend passes for memory.
MOST_MEMORY = 5.0


def extended(
    fit: Fit, values: np.ndarray, calendar: Sequence[Pattern], shared: Sequence[Pattern]
) -> tuple[Fit, np.ndarray]:
    """The fit with every further pattern that the values hold, and what it leaves of them."""
    spread = without_outliers(values).std()
    while True:
        rest = fit.robust_residual(values)
        if rest.std() <= EXACT * spread:
            return fit, np.zeros(len(rest))
        full = len(fit.patterns) >= MOST_PATTERNS
        if full or not (pattern := best(fit, without_outliers(rest), calendar, shared)):
            return fit, rest
        fit = fit.plus(pattern)


def best(
    fit: Fit, rest: np.ndarray, calendar: Sequence[Pattern], shared: Sequence[Pattern]
) -> Pattern | None:
    """The pattern that adds most to `fit`, of those that add more than chance would."""
    rest = fit.residual(rest)
    if not rest.std():
        return None
    rest /= rest.std()
    padded = _padded(fit, rest[None])
    taken = _autocovariances(_padded(fit, fit.span)).sum(axis=0)
    taken[0] = fit.size + 1
    (error,), (weights,) = _own_past(padded, taken[None])
    whitening = np.append(1, -weights[::-1])
    surprises = np.convolve(padded[0], whitening, "valid")[fit.steps]
    surprises[fit.steps < ORDER] = 0  # These have no past, so a trend would make them huge.
    proposals = [
        *propose(fit, rest, surprises),
        *(Proposal([pattern], [len(calendar)]) for pattern in calendar),
        *(Proposal([pattern], [CHANCE / CHANCE_IF_SHARED]) for pattern in shared),
    ]
    largest = LARGEST_FIT * len(rest) - fit.size
    proposals = [p for p in proposals if p.patterns and p.patterns[0].size <= largest]
    proposals = [p for p in proposals if p.patterns[0] not in fit.patterns]
    if not proposals:
        return None
    patterns = [pattern for proposal in proposals for pattern in proposal.patterns]
    tries = np.concatenate([proposal.tries for proposal in proposals])
    sizes = np.array([pattern.size for pattern in patterns])
    trials = [_trial(fit, rest, whitening, proposal) for proposal in proposals]
    left, more, by_memory, leverage = map(np.concatenate, zip(*trials, strict=True))
    errors, _ = _own_past(_padded(fit, left), taken + more)
    # Twice the log of the likelihood ratio, less what chance gives it in a series with this memory.
    gains = (len(rest) - fit.size - sizes - ORDER) * np.log(error / errors) - by_memory
    # Curves that lie in a volatile stretch gain more by chance, in proportion to its variance.
    variance = leverage @ surprises**2 / sizes / np.mean(surprises**2)
    gains = (gains + sizes) / np.maximum(variance, 1) - sizes
    passing = (gains + sizes > chdtri(sizes, CHANCE / tries)) & (sizes <= largest)
    merit = np.where(passing, gains - sizes - 2 * np.log(tries), -np.inf)  # Akaike's criterion
    return patterns[merit.argmax()] if passing.any() else None


class _Trial(NamedTuple):
    """A row for each of a proposal's patterns."""

    left: np.ndarray  # what it would leave of the series
    taken: np.ndarray  # the autocovariances that it would take out of white noise
    by_memory: np.ndarray  # what it would gain from the series' memory alone
    leverage: np.ndarray  # how much of each step it would fit


def _trial(fit: Fit, rest: np.ndarray, whitening: np.ndarray, proposal: Proposal) -> _Trial:
    largest = proposal.patterns[-1]
    if largest.phases is not None:
        left = less_levels(rest[None], largest.phases[fit.steps])
        evenly = np.full(left.shape, largest.size / len(rest))
        return _Trial(left, largest.size * np.eye(1, ORDER + 1), np.zeros(1), evenly)
    assert largest.curves is not None
    curves = fit.residual(largest.curves[:, fit.steps])
    # The ridge lets curves through that the fit holds already.
    lower = np.linalg.cholesky(curves @ curves.T + 1e-9 * len(rest) * np.eye(len(curves)))
    span = np.linalg.inv(lower) @ curves
    used = np.arange(len(span)) < [[pattern.size] for pattern in proposal.patterns]
    taken = _autocovariances(_padded(fit, span))
    # Where the own past makes a series swing widely, any curve gains the log of that power.
    response = np.correlate(whitening, whitening, "full")[ORDER:] * np.r_[1, [2] * ORDER]
    power = -np.log(np.clip(taken @ response, np.exp(-MOST_MEMORY), 1))
    return _Trial(rest - (used * (span @ rest)) @ span, used @ taken, used @ power, used @ span**2)


def _padded(fit: Fit, rows: np.ndarray) -> np.ndarray:
    """On the whole time axis, with zeros in the gaps and for ORDER steps at each end."""
    padded = np.zeros((len(rows), fit.length + 2 * ORDER))
    padded[:, fit.steps + ORDER if len(fit.steps) < fit.length else slice(ORDER, -ORDER)] = rows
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
