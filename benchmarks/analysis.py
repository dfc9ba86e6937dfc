"""The checks of `effect`, `reach_minutes` and `carried_minutes`, and the cost of the reduce step.

python -m benchmarks.analysis [BTS_MONTH.parquet]
"""

import sys
import time

import duckdb
import numpy as np
import pyarrow as pa
from scipy.stats import spearmanr

from benchmarks.flights import main_month
from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_jobs.model import traffic
from rngc_jobs.model.matrix import Stratum, build_stratum
from rngc_jobs.model.reduce import reduce_stratum, warm_up
from rngc_jobs.model.spread import INJECTED_MINUTES
from rngc_jobs.model.targets import TargetResult, search_target
from rngc_jobs.simulate.flights import Injection, System, simulate

MONTH, METHOD = "2024-04", Method()


def search(flights: pa.Table, month: str, name: str) -> tuple[Stratum, list[TargetResult]]:
    stratum = build_stratum(flights, month, name, METHOD)
    return stratum, [search_target(stratum, int(node), METHOD) for node in stratum.nodes]


def estimated_and_injected(system: System, seed: int) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """`reach_minutes` and `effect`, each beside what really follows when delay is injected."""
    flights = simulate(system, MONTH, seed)
    stratum, results = search(flights, MONTH, "all")
    tables = reduce_stratum(flights, stratum, results, METHOD, InputSettings())
    codes, legs = stratum.airports, traffic.read_legs(flights, stratum.airports)
    followed = np.zeros((len(codes), len(codes)))  # from each airport, at each
    for column, code in enumerate(codes):
        disturbed = simulate(system, MONTH, seed, Injection(code, INJECTED_MINUTES))
        added = traffic.read_legs(disturbed, codes).arrival_delay - legs.arrival_delay
        added -= INJECTED_MINUTES * (legs.destination == column)
        followed[column] = np.bincount(legs.destination, np.nan_to_num(added), len(codes))
    per_minute = followed / stratum.flights.sum(axis=0) / INJECTED_MINUTES
    ends = (
        np.searchsorted(codes, tables["edges"][end].to_pylist()) for end in ("source", "target")
    )
    return {
        "reach_minutes": (tables["airports"]["reach_minutes"].to_numpy(), followed.sum(axis=1)),
        "effect": (tables["edges"]["effect"].to_numpy(), per_minute[*ends]),
    }


def check_injection() -> None:
    seeds = [estimated_and_injected(System(), seed) for seed in range(10, 20)]
    for column in seeds[0]:
        scores = [
            (ours.sum() / true.sum(), np.corrcoef(ours, true)[0, 1], spearmanr(ours, true)[0])
            for ours, true in (seed[column] for seed in seeds)
        ]
        names = ("estimated / injected", "correlation", "rank correlation")
        for name, v in zip(names, np.transpose(scores), strict=True):
            print(f"{column}, {name}: {v.mean():.2f} ({v.min():.2f} to {v.max():.2f})")


def check_month(path: str) -> None:
    month, flights = main_month(path)
    seconds = 0.0
    warm_up()
    for name in [*flights["airline"].unique().to_pylist(), "all"]:
        stratum, results = search(flights, month, name)
        start = time.process_time()
        reduce_stratum(flights, stratum, results, METHOD, InputSettings())
        seconds += time.process_time() - start
    print(f"Reducing every stratum of {month}: {seconds:.1f} CPU-seconds")

    legs = traffic.read_legs(flights, stratum.airports)
    # Airlines give causes only for arrivals that are 15 minutes late or more.
    carried = np.nan_to_num(traffic.carried_minutes(legs)) * (legs.arrival_delay >= 15)
    duckdb.register("traced", flights.append_column("carried", pa.array(carried)))
    query = """select sum(carried) / sum(reported), corr(carried, reported)
        from (select origin, destination, sum(carried) as carried from traced group by all)
        join (select origin, dest as destination, sum(try_cast(LateAircraftDelay as double))
              as reported from read_parquet(?) group by all) using (origin, destination)"""
    ratio, correlation = duckdb.execute(query, [path]).fetchall()[0]
    print(f"Carried / reported late-aircraft delay: {ratio:.2f}; by route, r = {correlation:.2f}")


if __name__ == "__main__":
    check_month(sys.argv[1]) if sys.argv[1:] else check_injection()
