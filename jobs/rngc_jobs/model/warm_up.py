"""Compiling the kernels, or loading them from the cache, before a real month needs them."""

import numpy as np
import pyarrow as pa

from rngc import metrics
from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_io.flights.schema import completed
from rngc_io.output.schemas import ALL
from rngc_jobs.model.steps import compute_month

HOURS = 7 * 24  # the least that is searched


def warm_up(method: Method, networks_first: bool = False) -> None:
    """Compute a tiny month, in which one aircraft shuttles between two airports.

    The kernels for networks come last, and are a third of all. A worker that begins with them finds
    the others in the cache, where another worker has put them meanwhile.
    """
    if networks_first:
        rng = np.random.default_rng(0)
        (source,), (target,) = metrics.random_links(2, 1, 1, rng)
        metrics.describe(2, source, target, rng)
    hour = np.arange(HOURS)
    leaves = np.datetime64("2024-05-01", "us") + hour.astype("m8[h]")
    lands, late = leaves + np.timedelta64(30, "m"), (hour**2 % 23).astype("m8[m]")
    columns = {
        "tail": ["N1"] * HOURS,
        "origin": np.where(hour % 2, "ORD", "MSN"),
        "destination": np.where(hour % 2, "MSN", "ORD"),
        "flight_date": leaves.astype("M8[D]"),
        "scheduled_departure": leaves,
        "scheduled_arrival": lands,
        "actual_arrival": lands + late,
        "status": ["arrived"] * HOURS,
    }
    quick = Method(preset=method.preset, k=method.k, m=method.m, max_lag=1, random_networks=2)
    compute_month(completed(pa.table(columns)), "2024-05", [ALL], quick, InputSettings())
