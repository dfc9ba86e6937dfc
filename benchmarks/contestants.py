"""One timed piece of work, ours or a peer's, in a process of its own on one core.

python benchmarks/contestants.py NAME DATA.npz  prints the seconds. The peers' environment has no
rngc, and ours has no peers, so each function imports what it needs.
"""

import os
import signal
import sys
import time
from collections.abc import Callable, Mapping

import numpy as np

Data = Mapping[str, np.ndarray]
Work = Callable[[], object]
K, HENON_LAG, FLIGHT_LAG = 5, 5, 6
PCMCI_SECONDS = 60  # after which it is stopped, so that its time is a lower bound
ENOUGH_SECONDS = 0.5


def rngc_cmi(data: Data) -> Work:
    import rngc

    return lambda: rngc.cmi(data["x"], data["y"], data["z"], K, scale=False)


def rngc_cmi_scaled(data: Data) -> Work:
    import rngc

    return lambda: rngc.cmi(data["x"], data["y"], data["z"], K)


def pycit(data: Data) -> Work:
    from pycit.estimators import ksg_cmi

    return lambda: ksg_cmi(data["x"][:, 0], data["y"], data["z"], K)


def causationentropy(data: Data) -> Work:
    from causationentropy.core.information.conditional_mutual_information import (
        knn_conditional_mutual_information as cmi,
    )

    x, y, z = data["x"][:, :1], data["y"][:, None], data["z"]
    return lambda: cmi(x, y, z, metric="chebyshev", k=K)


def tigramite(data: Data) -> Work:
    from tigramite.independence_tests.cmiknn import CMIknn

    array = np.vstack([data["x"][:, 0], data["y"], data["z"].T])
    roles = np.array([0, 1] + [2] * data["z"].shape[1])
    test = CMIknn(knn=K, transform="none", workers=1)
    return lambda: test.get_dependence_measure(array.copy(), roles)


def infomeasure(data: Data) -> Work:
    from infomeasure import conditional_mutual_information as cmi

    return lambda: cmi(data["x"][:, 0], data["y"], cond=data["z"], approach="ksg", k=K)


def rngc_infer(data: Data, preset: str = "default") -> Work:
    import rngc

    options = {"max_lag": int(data["max_lag"]), "period": int(data["period"]) or None}
    squared = np.random.default_rng(0).normal(size=(200, 2))
    squared[1:, 1] = squared[:-1, 0] ** 2
    rngc.infer(squared, preset)  # Loads the kernels, as a peer's import loads its code.
    return lambda: rngc.infer(data["series"], preset, **options)


def rngc_infer_paper(data: Data) -> Work:
    return rngc_infer(data, "paper")


def rngc_analyse(data: Data) -> Work:
    import pandas as pd

    from rngc_configs.method import Method
    from rngc_jobs import analyse
    from rngc_jobs.model.warm_up import warm_up

    flights = pd.read_parquet(str(data["month"]))
    warm_up(Method())  # Loads the kernels, as a peer's import loads its code.
    return lambda: analyse(flights)


def delaynet(data: Data, test: str = "gc", **options: str) -> Work:
    """Its linear Granger test on every matrix, with gaps as zeros since it takes none."""
    from delaynet import reconstruct_network

    matrices = [np.nan_to_num(values) for values in data.values() if values.ndim == 2]
    return lambda: [reconstruct_network(m, test, FLIGHT_LAG, 1, **options) for m in matrices]


def delaynet_te(data: Data) -> Work:
    """Its transfer entropy by KSG, with its own default test."""
    return delaynet(data, "te", approach="ksg")


def pcmci(data: Data) -> Work:
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.cmiknn import CMIknn
    from tigramite.pcmci import PCMCI

    search = PCMCI(DataFrame(data["series"]), CMIknn(workers=1))

    def give_up(*_: object) -> None:
        print(f"\n{PCMCI_SECONDS}", flush=True)
        os._exit(0)

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(PCMCI_SECONDS)
    return lambda: search.run_pcmci(tau_min=1, tau_max=HENON_LAG)


def pcmci_linear(data: Data) -> Work:
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    lag = int(data["max_lag"])
    return lambda: PCMCI(DataFrame(data["series"]), ParCorr()).run_pcmci(tau_min=1, tau_max=lag)


def best_seconds(work: Work) -> float:
    """The best of as many runs as fit in a moment, and of two unless the first is long."""
    runs: list[float] = []
    while sum(runs[1:]) < ENOUGH_SECONDS and sum(runs) < 10:
        start = time.perf_counter()
        work()
        runs.append(time.perf_counter() - start)
    return min(runs)


if __name__ == "__main__":
    print(f"\n{best_seconds(globals()[sys.argv[1]](dict(np.load(sys.argv[2]))))}")
