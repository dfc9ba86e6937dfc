"""Each benchmark once, on small input, so that none rots. Their figures are not judged here."""

import sys

import pyarrow.parquet as pq
import pytest

from benchmarks import months, projection, scale, speed
from benchmarks.cost import Cost
from rngc_jobs.simulate.flights import System, simulate


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    file = tmp_path_factory.mktemp("flights") / "month.parquet"
    pq.write_table(simulate(System(6, 1), "2024-05", 0), file)
    return file


def test_the_estimator_runs_beside_a_peer(tmp_path, month, monkeypatch):
    monkeypatch.setattr(speed, "ESTIMATORS", ("pycit",))
    arena = speed.Arena(sys.executable, tmp_path, month)
    work, ours, peer, theirs = next(speed.single(arena))
    assert peer == "pycit" and ours.megabytes > 0
    assert "n = 200" in speed.table("", [(work, ours, peer, theirs)])
    assert {name: matrix.shape[1] for name, matrix in arena.matrices().items()} == {
        "all": 6,
        "S1": 6,
    }


def test_the_job_and_analyse_are_set_beside_the_peer(tmp_path, month, monkeypatch):
    def time(arena, name, timed=speed.Arena.time):
        return Cost(8 / 15, 1, "") if name == "delaynet" else timed(arena, name)

    monkeypatch.setattr(speed.Arena, "time", time)  # The peer is not among the tests' packages.
    monkeypatch.setattr(speed, "ROUNDS", 1)
    rows = list(speed.job(speed.Arena(sys.executable, tmp_path, month)))
    assert [(ours.megabytes > 0, peer.seconds) for _, ours, _, peer in rows] == [
        (True, pytest.approx(4)),  # The peer is timed on 2 of 30 pairs.
        (True, pytest.approx(8)),
    ]


def test_months_are_compared_and_their_questions_timed(tmp_path, month):
    pq.write_table(simulate(System(6, 1), "2024-06", 0), june := tmp_path / "june.parquet")
    lines = list(months.compare([str(month), str(june)], rounds=1))
    assert "times as fast as one worker" in lines[2] and sum("×" in line for line in lines) == 13


def test_lengths_are_compared():
    assert len(list(scale.length((100, 200), 5))) == 6


def test_the_projection_counts_every_target(month):
    assert any(line.startswith("  search: 6 tasks") for line in projection.project([str(month)]))
