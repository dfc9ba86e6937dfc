"""The benchmarks of the paper's search, on small input. Their figures are not judged here."""

import sys

import numpy as np
import pyarrow.parquet as pq
import pytest

from benchmarks import shortcuts, speed
from benchmarks.cost import Cost
from rngc_jobs.simulate.flights import System, simulate


@pytest.fixture
def arena(tmp_path, monkeypatch):
    """The peer is not among the tests' packages. Its stand-in takes a second for each pair."""

    def time(arena, name):
        matrices = [m for m in np.load(arena.folder / "data.npz").values() if m.ndim == 2]
        return Cost(sum(m.shape[1] * (m.shape[1] - 1) for m in matrices), 1, name)

    monkeypatch.setattr(speed.Arena, "time", time)
    monkeypatch.setattr(speed, "run_job", lambda *_, sampled=True: Cost(3 + sampled, 5, ""))
    pq.write_table(simulate(System(6, 1), "2024-05", 0), tmp_path / "month.parquet")
    return speed.Arena(sys.executable, tmp_path, tmp_path / "month.parquet")


def test_a_sample_of_the_peers_pairs_is_scaled_to_all(arena):
    ((_, ours, words, peer),) = speed.paper(arena)
    assert (ours.seconds, peer.seconds) == (3, 2 * 30 / 2)
    assert words.endswith("from 4 of 60 pairs")
    ((_, _, words, peer),) = speed.airline(arena)
    assert peer.seconds == 30 and words.endswith("from 12 of 30 pairs")


def test_the_shortcuts_are_compared_on_a_file(arena):
    assert "| control | 6 " in shortcuts.report(str(arena.month), ["S1"])
