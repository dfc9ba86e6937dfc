"""Slow and obvious twins of the estimators."""

import numpy as np
from scipy.special import digamma


def ksg(x, y, z, k):
    def distances(*columns):
        table = np.zeros((len(y), len(y)))
        for column in columns:
            table = np.maximum(table, np.abs(column[:, None] - column))
        np.fill_diagonal(table, np.inf)
        return table

    epsilon = np.sort(distances(x, y, *z.T), axis=1)[:, k - 1, None]
    n_xz, n_yz, n_z = ((distances(*c, *z.T) < epsilon).sum(axis=1) for c in ([x], [y], []))
    return digamma(k) + np.mean(digamma(n_z + 1) - digamma(n_xz + 1) - digamma(n_yz + 1))


def gaussian(x, y, z):
    def entropy(*columns):
        table = np.column_stack([*columns, z])
        return np.linalg.slogdet(np.atleast_2d(np.cov(table.T)))[1] / 2 if table.size else 0

    return entropy(x) + entropy(y) - entropy(x, y) - entropy()
