"""How much of a delay a link passes on, and how sure that is.

An aircraft that is a minute later makes its flight later only if it has used up its turn's slack.
So a route passes on the share of such flights, its exposure, times the slope of their delay.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from rngc.estimators.grouped import Fits, robust_slopes
from rngc_jobs.model.links.inbound import Candidate

LIMIT_MINUTES = 30  # Delay that is born on a flight counts up to this, so that none sways a slope.
Z = ndtri(0.975)
# No fit sees the error of the exposure, which comes from a wrong turn time or a wrong guess of the
# aircraft. It spreads the square root of a share by this much, on timetables flown again.
KNOWN_SPREAD, GUESSED_SPREAD = 0.062, 0.12


class Effect(NamedTuple):
    """The columns of `edges`, in minutes for each minute at the source. NaN is unknown."""

    effect: float  # on the target's average arrival
    effect_low: float = np.nan
    effect_high: float = np.nan
    passed_on: float = np.nan  # to the route's average flight
    passed_on_low: float = np.nan
    passed_on_high: float = np.nan


def passed_on(
    delay: np.ndarray,
    day: np.ndarray,
    known: np.ndarray,
    candidate: Candidate,
    fits: Fits,
    starts: np.ndarray,
) -> np.ndarray:
    """A row for each route, which begins at one of `starts`: its share, and the interval's ends."""
    slope, error = robust_slopes(fits.news, candidate.brought, delay, starts, day, LIMIT_MINUTES)
    flights = np.diff(starts)
    exposure, known = (
        np.add.reduceat(each, starts[:-1], dtype=float) / flights
        for each in (candidate.exposure, known)
    )
    exposure = np.maximum(exposure, 1 / flights)  # A link has passed something on.
    # Without a slope in minutes, the test's own stands in, and the interval rules nothing out.
    error = np.where(slope > 0, error, np.inf)
    slope = np.where(slope > 0, slope, np.maximum(fits.slope, np.finfo(np.float32).tiny))
    # The square root of a share is about as uncertain whether the share is small or large.
    unseen = known * KNOWN_SPREAD**2 + (1 - known) * GUESSED_SPREAD**2
    margin = Z * np.sqrt(error**2 * exposure / (4 * slope) + unseen)
    root = np.sqrt(np.minimum(slope * exposure, 1))
    return np.array([root, root - margin, root + margin]).clip(0, 1).T ** 2


def off_route(news: np.ndarray, source: np.ndarray, delay: np.ndarray, day: np.ndarray) -> Effect:
    """By flight into the target. `source` is the hourly delay behind each, or NaN in a gap."""
    whole, observed = np.array([0, len(day)]), np.mean(~np.isnan(source))
    figures = robust_slopes(news, np.nan_to_num(source), delay, whole, day, LIMIT_MINUTES)
    effect, error = (figures[:, 0] * observed).tolist()
    return Effect(*np.maximum([effect, effect - Z * error, effect + Z * error], 0).tolist())
