"""Made-up days with a long tail, weather that rows share, and bad days that come in runs."""

import numpy as np
from scipy.signal import lfilter

from rngc_jobs.results.days import Daily

MEMORY = 0.3


def days_of_flights(rng, rows, days, shared=0.3):
    shocks = np.sqrt(shared) * rng.normal(size=days + 10)
    shocks = shocks + np.sqrt(1 - shared) * rng.normal(size=(rows, days + 10))
    weather = lfilter([np.sqrt(1 - MEMORY**2)], [1, -MEMORY], shocks)[:, 10:]
    arrived = rng.poisson(8, (rows, days)).astype(float)
    return Daily(arrived * 10 * np.exp(0.7 * weather), arrived)
