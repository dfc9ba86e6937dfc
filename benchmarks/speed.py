"""rngc beside its peers, on the same data and cores.

python -m benchmarks.speed PEERS_PYTHON [--month FILE] [--only ROWS]
"""

import argparse
import platform
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import perm
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from benchmarks.cost import ONE_THREAD, Cost, measure, run_job
from benchmarks.flights import hourly_delays
from rngc_jobs.simulate.flights import System, simulate
from rngc_jobs.simulate.series import henon, returns
from rngc_jobs.validate.scoring import markdown

Row = tuple[str, Cost, str, Cost]  # the work, our cost, the peer, its cost
ESTIMATORS = ("pycit", "causationentropy", "tigramite", "infomeasure")
LARGEST_DENSE_N = 5000  # causationentropy holds four n × n matrices
CANDIDATES = 1800
ROUNDS = 3
LINEAR_SHARE, NONLINEAR_NODES = 0.3, 4  # The peer is timed on these, for about half a minute.


@dataclass(frozen=True)
class Arena:
    peers_python: str
    folder: Path
    month: Path

    def time(self, name: str, environment: dict[str, str] | None = None) -> Cost:
        """One contestant on the data that was laid out last."""
        python = sys.executable if name.startswith("rngc") else self.peers_python
        script = Path(__file__).with_name("contestants.py")
        command = [python, script, name, self.folder / "data.npz"]
        cost = measure(command, ONE_THREAD | (environment or {}))
        return replace(cost, seconds=float(cost.printed.split()[-1]))

    def lay_out(self, **arrays: object) -> None:
        np.savez(self.folder / "data.npz", **arrays)

    def matrices(self) -> dict[str, np.ndarray]:
        return hourly_delays(str(self.month))

    def time_sample(
        self, peer: str, matrices: dict[str, np.ndarray], share: float
    ) -> tuple[str, Cost]:
        """A pairwise peer on this share of each matrix's nodes, with its time scaled to all pairs.
        Returns the words that say so, and that cost."""
        rng, sample = np.random.default_rng(2024), {}
        for name, values in matrices.items():
            count = np.clip(round(share * values.shape[1]), 2, values.shape[1])
            sample[name] = rng.choice(values, count, replace=False, axis=1)
        timed, pairs = (
            sum(perm(values.shape[1], 2) for values in each.values()) for each in (sample, matrices)
        )
        self.lay_out(**sample)
        cost = self.time(peer)
        words = f"from {timed:,} of {pairs:,} pairs"
        return words, replace(cost, seconds=cost.seconds * pairs / timed)


def job(arena: Arena) -> Iterator[Row]:
    """The peer and the job take turns, and the round with the median ratio is shown."""
    matrices, rounds = arena.matrices(), []
    run_job([arena.month])  # This compiles the kernels.
    memory = run_job([arena.month])
    for _ in range(ROUNDS):
        words, peer = arena.time_sample("delaynet", matrices, LINEAR_SHARE)
        seconds = run_job([arena.month], sampled=False).seconds
        rounds.append((peer.seconds / 2 / seconds, seconds, peer))
    rounds.sort()
    _, seconds, peer = rounds[len(rounds) // 2]
    work = f"`rngc run` ({rounds[0][0]:.1f} to {rounds[-1][0]:.1f} times)"
    halved = replace(peer, seconds=peer.seconds / 2)
    yield work, replace(memory, seconds=seconds), f"delaynet, halved, {words}", halved
    arena.lay_out(month=str(arena.month))
    yield "`analyse`, one core", arena.time("rngc_analyse"), "delaynet", peer


def paper(arena: Arena) -> Iterator[Row]:
    words, peer = arena.time_sample("delaynet", arena.matrices(), LINEAR_SHARE)
    run = partial(run_job, [arena.month], "--preset", "paper", "--workers", 2)
    memory = run()  # This also compiles the kernels.
    ours = replace(memory, seconds=run(sampled=False).seconds)
    halved = replace(peer, seconds=peer.seconds / 2)
    yield "`rngc run --preset paper`, two cores", ours, f"delaynet, halved, {words}", halved


def airline(arena: Arena) -> Iterator[Row]:
    airlines = {name: values for name, values in arena.matrices().items() if name != "all"}
    name = max(airlines, key=lambda each: np.isfinite(airlines[each]).sum())
    nodes = airlines[name].shape[1]
    words, peer = arena.time_sample("delaynet_te", {name: airlines[name]}, NONLINEAR_NODES / nodes)
    arena.lay_out(series=airlines[name], max_lag=6, period=24)
    work = f'`rngc.infer(preset="paper")`, the {nodes} airports of {name}'
    yield work, arena.time("rngc_infer_paper"), f"delaynet's transfer entropy, {words}", peer


def workers(arena: Arena) -> Iterator[Row]:
    two, one = _jobs(arena, 2, 1)
    yield "`rngc run`, two workers", two, "one worker", one


def _jobs(arena: Arena, *workers: int) -> list[Cost]:
    """For each number of workers: the best time of some runs, and the memory of one more."""

    def each(sampled: bool) -> list[Cost]:
        return [run_job([arena.month], "--workers", n, sampled=sampled) for n in workers]

    times = zip(*[each(sampled=False) for _ in range(ROUNDS)], strict=True)
    memory = each(sampled=True)  # By now the kernels are compiled.
    return [replace(m, seconds=min(t).seconds) for m, t in zip(memory, times, strict=True)]


def matrix(arena: Arena) -> Iterator[Row]:
    arena.lay_out(series=arena.matrices()["all"], max_lag=6, period=24)
    yield (
        "`rngc.infer`, the month's matrix",
        arena.time("rngc_infer"),
        "delaynet",
        arena.time("delaynet"),
    )


def maps(arena: Arena) -> Iterator[Row]:
    arena.lay_out(series=henon(5, 256, np.random.default_rng(2024)).series, max_lag=5, period=0)
    yield (
        "`rngc.infer`, Hénon",
        arena.time("rngc_infer"),
        "PCMCI, CMIknn, cut short",
        arena.time("pcmci"),
    )


def stocks(arena: Arena) -> Iterator[Row]:
    series = returns(25, 4000, np.random.default_rng(2024)).series
    arena.lay_out(series=series, max_lag=5, period=0)
    ours, theirs = arena.time("rngc_infer"), arena.time("pcmci_linear")
    yield "`rngc.infer`, 25 stocks, 4,000 days", ours, "PCMCI, ParCorr", theirs


def batch(arena: Arena) -> Iterator[Row]:
    builds = {"": {}}
    if platform.machine() == "x86_64":
        builds[", AVX2 only"] = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
    _lay_out_uniform(arena, 744, CANDIDATES)
    peers = {name: arena.time(name) for name in ESTIMATORS}
    runs = [("rngc_cmi", f", `scale=False`{label}", build) for label, build in builds.items()]
    for contestant, label, environment in [*runs, ("rngc_cmi_scaled", "", {})]:
        ours = min(arena.time(contestant, environment) for _ in range(ROUNDS))
        ours = replace(ours, seconds=ours.seconds / CANDIDATES)
        for name in dict.fromkeys([min(peers, key=peers.__getitem__), "pycit"]):
            yield f"`rngc.cmi`, each of {CANDIDATES:,}{label}", ours, name, peers[name]


def single(arena: Arena) -> Iterator[Row]:
    for n in (200, 2000, 20_000):
        _lay_out_uniform(arena, n, 1)
        names = [e for e in ESTIMATORS if e != "causationentropy" or n <= LARGEST_DENSE_N]
        peer, name = min((arena.time(name), name) for name in names)
        yield f"`rngc.cmi`, one candidate, n = {n:,}", arena.time("rngc_cmi"), name, peer


def _lay_out_uniform(arena: Arena, n: int, candidates: int) -> None:
    rng = np.random.default_rng(2024)
    arena.lay_out(x=rng.random((n, candidates)), y=rng.random(n), z=rng.random((n, 3)))


def table(title: str, rows: list[Row]) -> str:
    def show(cost: Cost) -> str:
        digits = ".3g" if cost.seconds < 100 else ",.0f"
        return f"{cost.seconds:{digits}} s, {cost.megabytes:,.0f} MB"

    cells = [(w, show(a), peer, show(b), f"{b.seconds / a.seconds:,.2f}") for w, a, peer, b in rows]
    return markdown(title, ("work", "rngc", "beside", "its cost", "times faster"), cells)


def main() -> None:
    every = job, paper, airline, matrix, maps, stocks, batch, single, workers
    contests = {each.__name__: each for each in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers_python")
    parser.add_argument("--month", type=Path, help="flights; by default a simulated month")
    parser.add_argument("--only", nargs="+", choices=contests, default=list(contests))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        arena = Arena(
            options.peers_python, Path(folder), options.month or Path(folder, "m.parquet")
        )
        if not options.month:
            pq.write_table(simulate(System(280, 20, 30), "2024-05", 0), arena.month)
        for name in options.only:
            print(table(name, list(contests[name](arena))), flush=True)


if __name__ == "__main__":
    main()
