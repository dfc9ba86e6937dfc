"""Each benchmark once, on small input, so that none rots. Their figures are not judged here."""

import sys

import pyarrow.parquet as pq
import pytest

from benchmarks import months, projection, questions, scale, speed
from rngc_jobs.simulate.flights import System, simulate
from tests.jobs import planted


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


def test_months_are_compared(month):
    assert "times the single runs" in list(months.compare([str(month)]))[-1]


def test_lengths_are_compared():
    assert len(list(scale.length((100, 200), 5))) == 6


def test_the_projection_counts_every_target(month):
    assert any(line.startswith("  search: 12 tasks") for line in projection.project([str(month)]))


def test_the_questions_are_timed(tmp_path):
    for name in ("2024-04", "2024-05"):
        planted.publish(tmp_path, simulate(System(6, 1), name, 0), name, {}, airlines=False)
    assert sum("×" in line for line in questions.measure(str(tmp_path), rounds=1)) == 5
