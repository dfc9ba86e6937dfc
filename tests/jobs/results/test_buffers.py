import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rngc_jobs
from rngc_jobs.model.minutes.sums import WHAT_IF_MINUTES
from rngc_jobs.results.buffers import BUFFER_MINUTES, rank_buffers
from tests.jobs import planted
from tests.jobs.results.asking import answered, columns, listed, prose, said, sql

MANUAL = Path(__file__).parents[3] / "docs" / "advice.md"


def turns(airport, count, saved, month="2024-04", stratum="all"):
    rows = {"airport": list(airport), "hour": 9, "turns": count, "saved_minutes": saved}
    return pd.DataFrame(rows).assign(carried_minutes=0.0, month=month, stratum=stratum)


def test_the_ranking_is_that_of_the_query_in_the_manual(out):
    (query,) = re.findall(r"```sql\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    expected = sql(out, query.replace("2006-", "2024-").replace("'UA'", "'S1'"))
    question = "buffers", out, "--month", "2024-05", "--airline", "s1"
    rows = answered(*question, "--top", 10)["buffers"]
    ours = columns(rows, "airport", "hour", "saved_per_minute", "expected_per_minute")
    assert ours == [pytest.approx(row) for row in expected]
    assert all(row["low"] < row["expected_per_minute"] < row["high"] for row in rows)
    shown = [row[:2] for row in listed(said(*question), "By local hour")]
    assert shown == [[airport, f"{hour:02}:00"] for airport, hour, *_ in expected]
    assert BUFFER_MINUTES == WHAT_IF_MINUTES


def test_it_says_what_must_move(out):
    text = prose("buffers", out)
    assert "all of its aircraft's later flights that day must move 10 minutes later" in text
    assert "`rngc retime`" in text


def test_many_turns_outrank_a_few_unlucky_ones_and_no_saving_is_not_listed():
    rows = turns("ABCD", [2, 20, 300, 3000], [90.0, 220.0, 3000.0, 0.0])
    assert rank_buffers(rows)["airport"].tolist() == ["C", "B"]


def test_a_period_adds_up_and_leaves_out_what_is_no_longer_flown():
    months = [
        turns("ABC", 30, [300.0, 100.0, 900.0], "2024-03"),
        turns("AB", 30, [100.0, 300.0], "2024-04"),
    ]
    ranking = rank_buffers(pd.concat(months, ignore_index=True))
    assert ranking["airport"].tolist() == ["B", "A"]
    assert ranking["saved_per_minute"].tolist() == [400 / 600] * 2


def test_strata_ranked_together_get_the_figures_that_they_get_alone():
    strata = [turns("AB", 30, [300.0, 9.0], "2024-03", "X"), turns("AB", 40, [5.0, 70.0])]
    together = rank_buffers(pd.concat(strata, ignore_index=True)).query("stratum == 'X'")
    assert np.array_equal(together, rank_buffers(strata[0]))


def test_options_narrow_the_list(out):
    rows = answered("buffers", out, "--airport", "ord")["buffers"]
    assert rows == [row for row in answered("buffers", out)["buffers"] if row["airport"] == "ORD"]
    frame = rngc_jobs.buffers(out, airport="kord")["buffers"]
    assert frame.to_dict("records") == rows != []
    assert "A lower --min-turns" in prose("buffers", out, "--min-turns", 10**6)


def test_a_sample_of_the_flights_gives_no_figure(tmp_path):
    flights, _ = planted.simulated()
    out = planted.publish(tmp_path, flights.take(np.arange(0, len(flights), 7)), "2024-04", {})
    answer = answered("buffers", out)
    assert (answer["buffers"], answer["saved_minutes"]) == ([], None)
    assert "The flights cannot tell. Warning: 2024-04: The carried" in prose("buffers", out)
