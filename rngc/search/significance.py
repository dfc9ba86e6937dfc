"""From the p-values of single candidates to the error rate of a target."""

from typing import Protocol

import numpy as np

# No candidate is tested above this share of α, however few the others and however many the links.
LARGEST_SHARE = 0.2


class Candidates(Protocol):
    """All that could explain one target, numbered from 0."""

    @property
    def target(self) -> int: ...

    @property
    def sources(self) -> np.ndarray:
        """The series behind each candidate."""

    @property
    def shares(self) -> np.ndarray:
        """Each candidate's share of the error rate."""

    def lags(self, candidate: int) -> tuple[int, ...]:
        """The lags that a candidate reads, the strongest first."""


def required_alpha(raw: np.ndarray | float, shares: np.ndarray, links: float) -> np.ndarray:
    """The α at which each candidate, with p-value `raw`, would pass as the next of `links`."""
    return raw / np.minimum(shares * (links + 1), LARGEST_SHARE)


def adjusted(candidates: Candidates, members: np.ndarray, raw: np.ndarray) -> np.ndarray:
    """The weighted Benjamini–Hochberg p-values of an embedding, over all of the candidates.

    Keeping those at or below α gives a target with no source a link with probability at most α.
    The rank counts sources, so that many lags of one source lower no bar.
    """
    sources, alone = candidates.sources[members], raw / candidates.shares[members]
    order = np.argsort(alone, kind="stable")
    is_new = np.zeros(len(order), bool)
    is_new[np.unique(sources[order], return_index=True)[1]] = True
    ranks = np.cumsum(is_new & (sources[order] != candidates.target))
    stepped = np.minimum.accumulate((alone[order] / np.maximum(ranks, 1))[::-1])[::-1]
    return np.maximum(stepped[np.argsort(order)], raw / LARGEST_SHARE)
