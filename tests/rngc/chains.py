"""A few scheduled flights flown on many days, and the plain way to fly them again."""

from typing import NamedTuple

import numpy as np

from rngc.replay import NO_FLIGHT, Chains


class Days(NamedTuple):
    """By flight, in the order of the chains."""

    flight: np.ndarray
    inbound: np.ndarray
    slack: np.ndarray
    born: np.ndarray
    chains: Chains


def flown(seed, flights, days):
    """One aircraft flies them in order, but for a few that it skips and a few fresh starts."""
    rng = np.random.default_rng(seed)
    flight = np.tile(np.arange(flights), days)
    flight = flight[rng.random(len(flight)) < 0.9]
    follows = (np.diff(flight, prepend=flights) > 0) & (rng.random(len(flight)) < 0.9)
    inbound = np.where(follows, np.arange(len(flight)) - 1, NO_FLIGHT)
    slack = rng.integers(-3, 25, flights)[flight]
    born = rng.exponential(rng.uniform(1, 20, flights)[flight]).round()
    days = Days(flight, inbound, slack, born, None)
    delay = lateness_under(days, np.zeros(flights))
    return days._replace(chains=Chains.of(inbound, slack, delay - born, delay))


def lateness_under(days, shift):
    """By flight; `shift` may have a column for each of several plans."""
    delay = []
    for flight, inbound, slack, born in zip(*days[:4], strict=True):
        brought = 0 * shift[flight]
        if inbound != NO_FLIGHT:
            new_slack = slack + shift[flight] - shift[days.flight[inbound]]
            brought = np.maximum(delay[inbound] - new_slack, 0)
        delay.append(brought + born)
    return np.array(delay)
