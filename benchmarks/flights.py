"""The flights that a benchmark runs on."""

import numpy as np
import pyarrow as pa

from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_io.flights.discover import discover
from rngc_io.flights.reader import read_file
from rngc_jobs.model.legs import read_legs
from rngc_jobs.model.links.matrix import build_matrices
from rngc_jobs.model.strata import Stratum


def main_month(path: str) -> tuple[str, pa.Table]:
    """The month of which a file has most flights, and those flights."""
    months = read_file(discover([path])[0], InputSettings())
    month = max(months, key=lambda name: len(months[name].coded))
    return month, months[month].table


def hourly_delays(path: str) -> dict[str, np.ndarray]:
    """Hours × nodes for the whole system and each airline, as the job builds them."""
    legs = read_legs(main_month(path)[1])
    strata = (Stratum.named(name, {}) for name in ("all", *legs.airlines) if name)
    matrices = (build_matrices(legs, stratum, Method()) for stratum in strata)
    return {m.stratum.name: m.delay.T.astype(float) for m in matrices if len(m.nodes) > 1}
