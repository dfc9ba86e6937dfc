import numpy as np
import pandas as pd
import pytest

import rngc
from rngc.time_axis import joined, on_steps, places
from tests.rngc.test_network import chain, pairs

CHAIN = {("a", "b"), ("b", "c")}


def test_runs_too_short_alone_give_their_links_together():
    runs = [chain(seed, 20)[list("cab" if seed % 2 else "abc")] for seed in range(30)]
    assert pairs(rngc.infer(runs, max_lag=3, alpha=0.01)) == CHAIN
    assert pairs(
        rngc.infer(np.stack([run[list("abc")] for run in runs]), max_lag=3, alpha=0.01)
    ) == {
        (0, 1),
        (1, 2),
    }


@pytest.mark.parametrize("preset", ["surface", "gc"])
def test_no_lag_reaches_across_two_runs(preset):
    runs = np.random.default_rng(0).normal(size=(200, 6, 2))
    runs[1:, 0, 1] = 3 * runs[:-1, -1, 0]
    assert (0, 1) in pairs(rngc.infer(np.vstack(runs), preset, max_lag=2, alpha=0.01))
    assert rngc.infer(list(runs), preset, max_lag=2, alpha=0.01).edges.empty


@pytest.mark.parametrize(
    ("count", "n", "shared"),
    [
        (30, 25, lambda t, rng: 5 * rng.normal() + 0 * t),
        (30, 25, lambda t, rng: 8 * np.exp(-t / 6)),
        (4, 200, lambda t, rng: rng.normal() * t / 20),
        (4, 200, lambda t, rng: 3 * np.sin(t / 4 + rng.uniform(0, 6))),
    ],
    ids=["own levels", "one course", "own trends", "own phases"],
)
def test_what_the_series_of_a_run_share_is_no_link(count, n, shared):
    rng = np.random.default_rng(1)
    runs = [chain(seed, n).add(shared(np.arange(n), rng), axis=0) for seed in range(count)]
    assert pairs(rngc.infer(runs, max_lag=3, alpha=0.01)) == CHAIN


@pytest.mark.parametrize("period", [None, 24])
def test_runs_that_begin_at_other_hours_share_the_rhythm_of_the_clock(period):
    runs = []
    for seed in range(14):
        times = pd.date_range(f"2024-01-{2 * seed + 1} {seed}:00", periods=50, freq="h")
        runs.append(
            chain(seed, 50).set_axis(times).add(3 * np.sin(times.hour * np.pi / 12), axis=0)
        )
    assert pairs(rngc.infer(runs, period=period, alpha=0.01)) == CHAIN


def test_a_trait_of_the_run_is_skipped():
    runs = [chain(seed, 40).assign(age=seed % 3) for seed in range(10)]
    assert list(rngc.infer(runs).skipped) == ["age"]


def test_runs_share_one_step_and_keep_the_phase_of_a_period():
    start = pd.Timestamp("2024-01-01")
    runs = [
        pd.DataFrame({"hour": hours}, start + pd.to_timedelta(hours, "h"))
        for hours in ([2, 0, 1], [2, 4, 6], [1])
    ]
    table, numbers = joined(runs)
    np.testing.assert_array_equal(
        on_steps(table, numbers)["hour"], [0, 1, 2, 2, np.nan, 4, np.nan, 6, 1]
    )
    assert places(table.index, numbers, None).tolist() == [0, 1, 2, 0, 1, 2, 3, 4, 0]
    hours = on_steps(table, numbers, 3)["hour"].dropna()
    assert (hours % 3 == hours.index % 3).all()


def test_one_run_and_a_list_of_rows_are_plain_tables():
    table = chain(n=100).to_numpy()
    for same in ([table], table.tolist()):
        pd.testing.assert_frame_equal(rngc.infer(same).edges, rngc.infer(table).edges)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (chain().rename(columns={"c": "d"}), "runs 1 and 2 has the series 'c'"),
        (chain().set_axis(pd.date_range("2024", periods=600)), "same kind of time"),
    ],
)
def test_runs_that_do_not_match_are_refused(second, message):
    with pytest.raises(ValueError, match=message):
        rngc.infer([chain(), second])
