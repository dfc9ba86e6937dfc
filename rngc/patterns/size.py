"""A shared rhythm whose size drifts, followed by a Kalman filter.

Each series is its own profile times one size, plus an autoregression of its own. What the whole
table tells of that size up to each step is taken out. The shocks that are left cannot be foretold
from any series' past. An estimate that read later steps would make links of its own.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import next_fast_len, rfft
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.linalg.lapack import dtbtrs
from scipy.signal import lfilter

from rngc.seeding import generator

LAGS = 2  # of each series' own autoregression
HARMONICS = 12  # which give a day of hours any shape
MOST_ROUNDS = 20  # of fitting the profiles and the size in turn
SETTLED = 0.01  # of the gain. A round that changes it by less is the last.
CLEAR_GAIN = 10  # twice the log of the likelihood ratio by which a drift must show
MOST_CORRELATED = 0.98  # two series' shocks, so that their covariance has an inverse
FINE = 16  # The periodogram is this much finer than the series' own frequencies.
OVERTONE = 0.1  # of the highest peak. A peak this high at a half or a third of it is the rhythm.


class Walk(NamedTuple):
    """How the size moves. Its changes are an autoregression."""

    spread: float  # of one change
    memory: float  # 0 is a random walk, and near 1 a smooth course

    @property
    def weights(self) -> np.ndarray:
        """Of the size and its lags, in one shock of unit variance."""
        return np.array([1, -1 - self.memory, self.memory]) / (
            self.spread * np.sqrt(1 - self.memory**2)
        )


WALKS = [Walk(*each) for each in product(0.1 / 2 ** np.arange(6), (0, 0.98))]


@dataclass(frozen=True)
class Evidence:
    """What each step says about the size at that step and the LAGS before it."""

    precisions: np.ndarray  # lags × lags × steps
    sums: np.ndarray  # lags × steps

    @staticmethod
    def of(surprises: np.ndarray, loadings: np.ndarray) -> "Evidence":
        """From series whose own shocks are uncorrelated, and have unit variance."""
        return Evidence(
            np.einsum("ikt,ilt->klt", loadings, loadings),
            np.einsum("ikt,it->kt", loadings, surprises),
        )

    def _posterior(self, walk: Walk) -> tuple[float, np.ndarray, np.ndarray]:
        """Twice the log likelihood that the walk gains over no drift, the likeliest course of the
        size, and the bands of the Cholesky factor of its precision."""
        length = self.sums.shape[1]
        precisions = self.precisions + np.outer(walk.weights, walk.weights)[..., None]
        bands, sums = np.zeros((LAGS + 1, length + LAGS)), np.zeros(length + LAGS)
        for lag in range(LAGS + 1):
            steps = slice(LAGS - lag, LAGS - lag + length)
            sums[steps] += self.sums[lag]
            bands[: lag + 1, steps] += precisions[lag, lag::-1]
        bands[:2, :2] += [[1 + walk.spread**-2, walk.spread**-2], [-(walk.spread**-2), 0]]
        lower = cholesky_banded(bands, lower=True, check_finite=False)
        size = cho_solve_banded((lower, True), sums, check_finite=False)
        prior = length * np.log(walk.weights[0]) - np.log(walk.spread)
        return sums @ size + 2 * (prior - np.log(lower[0]).sum()), size, lower

    def best(self) -> tuple[float, Walk]:
        """The largest gain, and the walk that has it."""
        return max((self._posterior(walk)[0], walk) for walk in WALKS)

    def drawn(self, walk: Walk) -> np.ndarray:
        """A likely course of the size. The likeliest one would leave too little noise."""
        _, size, lower = self._posterior(walk)
        noise = generator(0, "size").normal(size=len(size))
        return (size + dtbtrs(lower, noise, uplo="L", trans="T")[0])[LAGS:]

    def filtered(self, walk: Walk) -> np.ndarray:
        """Lags × steps: the size as each step and those before it tell it."""
        move, identity = np.eye(LAGS + 1, k=-1), np.eye(LAGS + 1)
        move[0, :-1] = -walk.weights[1:] / walk.weights[0]
        state, covariance = np.zeros(LAGS + 1), np.ones((LAGS + 1, LAGS + 1))
        states = []
        for precision, sums in zip(self.precisions.T, self.sums.T, strict=True):
            covariance = np.linalg.solve(identity + covariance @ precision, covariance)
            states.append(state + covariance @ (sums - precision @ state))
            state = move @ states[-1]
            covariance = move @ covariance @ move.T
            covariance[0, 0] += walk.weights[0] ** -2
        return np.transpose(states)


class Model:
    """Each row of `rests` is its profile times the drift, plus an autoregression."""

    @staticmethod
    def fitted(values: np.ndarray, waves: np.ndarray, drift: np.ndarray) -> "Model":
        """With the profiles that fit the values best under this drift."""
        curves = np.vstack([np.ones(len(drift)), (1 + drift) * waves])
        weights = np.array([_regression(curves, row) for row in values])
        profiles = weights[:, 1:] @ waves
        return Model(values - weights[:, :1] - profiles, profiles, drift)

    def __init__(self, rests: np.ndarray, profiles: np.ndarray, drift: np.ndarray | int) -> None:
        self.rests, own = rests, _with_lags(rests - drift * profiles)
        self.whitening = np.array([[1, *-_regression(rows[1:], rows[0])] for rows in own])
        self.loadings = self.whitening[..., None] * np.nan_to_num(_with_lags(profiles))
        self.shocks, self.surprises = (
            np.einsum("ik,ikt->it", self.whitening, rows) for rows in (own, _with_lags(self.rests))
        )

    def evidence(self, rows: slice = slice(None), correlated: bool = True) -> Evidence:
        known = ~np.isnan(self.shocks[rows])
        shocks = np.nan_to_num(self.shocks[rows]) / np.sqrt(known.sum(axis=1, keepdims=True) + 1)
        covariance = shocks @ shocks.T
        own = np.diag(np.diag(covariance) + 1e-9)
        covariance = own + correlated * MOST_CORRELATED * (covariance - own)
        unmixing = np.linalg.inv(np.linalg.cholesky(covariance))
        loadings = np.tensordot(unmixing, self.loadings[rows] * known[:, None], 1)
        return Evidence.of(unmixing @ np.nan_to_num(self.surprises[rows]), loadings)


def drifts_in_size(rests: np.ndarray, rhythms: np.ndarray) -> bool:
    """Whether what the patterns leave of the series still rises and falls with their rhythms."""
    return Model(rests, rhythms, 0).evidence().best()[0] > CLEAR_GAIN


def steadied(values: np.ndarray, rhythms: np.ndarray) -> tuple[np.ndarray, int] | None:
    """The standardised values less their rhythm and its drift, and the number of weights fitted to
    each. None unless one drift explains the series better than a drift for each."""
    waves = _waves(np.nan_to_num(values), rhythms)
    evidence = Model.fitted(values, waves, np.zeros(values.shape[1])).evidence()
    gain, walk = evidence.best()
    for _ in range(MOST_ROUNDS):
        # A rhythm in the size belongs to the profiles, and would leave it only in many rounds.
        size = 1 + evidence.drawn(walk)
        size /= _regression(waves, size) @ waves
        model = Model.fitted(values, waves, size - 1)
        evidence = model.evidence()
        before, (gain, walk) = gain, evidence.best()
        if abs(gain - before) < SETTLED * gain:
            break
    apart = sum(model.evidence(slice(row, row + 1)).best()[0] for row in range(len(values)))
    if model.evidence(correlated=False).best()[0] < apart:
        return None
    told = np.einsum("ikt,kt->it", model.loadings, evidence.filtered(walk))
    drift = [lfilter([1], *each) for each in zip(model.whitening, told, strict=True)]
    return model.rests - drift, len(waves)


def _waves(values: np.ndarray, rhythms: np.ndarray) -> np.ndarray:
    """A constant and the harmonics of the strongest rhythm. Its period is whole if it may be."""
    length = rhythms.shape[1]
    padded = FINE * next_fast_len(length, real=True)
    power, found = (
        reduce(np.add, (np.abs(rfft(row, padded)) ** 2 for row in rows.astype(np.float32)))
        for rows in (values, rhythms)
    )
    top = 3 * FINE + found[3 * FINE :].argmax()
    overtone = 1 + np.argmax([OVERTONE * power[top], power[round(top / 2)], power[round(top / 3)]])
    period = overtone * padded / top
    if abs(length / period - length / round(period)) < 0.25:
        period = round(period)
    harmonics = np.arange(1, min(HARMONICS, int(period / 2)) + 1)
    angles = 2 * np.pi / period * np.outer(harmonics, np.arange(length))
    return np.vstack([np.ones(length), np.cos(angles), np.sin(angles)])


def _with_lags(rows: np.ndarray) -> np.ndarray:
    """Series × lags × steps, from lag 0 on."""
    padded = np.pad(rows, ((0, 0), (LAGS, 0)), constant_values=np.nan)
    return sliding_window_view(padded, rows.shape[1], axis=1)[:, ::-1]


def _regression(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The weights of the rows of `x`, from the steps without a gap."""
    known = ~np.isnan(y + x.sum(axis=0))
    x = x[:, known]
    return np.linalg.lstsq(x @ x.T, x @ y[known], rcond=1e-10)[0]
