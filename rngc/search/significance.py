"""From the p-values of single candidates to the error rate of a target."""

import numpy as np

from rngc.search.problem import Problem

# No candidate is tested above this share of α, however few the others and however many the links.
LARGEST_SHARE = 0.2


def bar(raw: np.ndarray, shares: np.ndarray, links: int) -> np.ndarray:
    """The α at which each candidate, with p-value `raw`, would pass as the next of `links`."""
    return raw / np.minimum(shares * (links + 1), LARGEST_SHARE)


def adjusted(problem: Problem, members: np.ndarray, raw: np.ndarray) -> np.ndarray:
    """The weighted Benjamini–Hochberg p-values of an embedding, over all of the candidates.

    Keeping those at or below α gives a target with no source a link with probability at most α.
    The rank counts sources, so that many lags of one source lower no bar.
    """
    sources, alone = problem.sources[members], raw / problem.shares[members]
    order = np.argsort(alone, kind="stable")
    ranks = [len(set(sources[order[: i + 1]]) - {problem.target}) for i in range(len(order))]
    stepped = np.minimum.accumulate((alone[order] / np.maximum(ranks, 1))[::-1])[::-1]
    return np.maximum(stepped[np.argsort(order)], raw / LARGEST_SHARE)


def surrogate_p_value(observed: float, surrogates: np.ndarray) -> float:
    """The rank of a statistic among its surrogates."""
    return float((1 + np.sum(surrogates >= observed)) / (1 + len(surrogates)))
