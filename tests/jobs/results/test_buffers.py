import pandas as pd

from rngc_jobs.model.minutes.sums import WHAT_IF_MINUTES
from rngc_jobs.results.buffers import BUFFER_MINUTES, rank_buffers
from tests.jobs.results.asking import answered, columns, listed, prose, said, sql


def test_the_ranking_is_by_minutes_saved_for_each_minute_spent(out):
    expected = sql(
        out,
        f"select airport, hour, saved_minutes / ({WHAT_IF_MINUTES} * turns) from turns "
        "where month = '2024-05' and stratum = 'S1' and turns >= 20 and saved_minutes > 0 "
        "order by 3 desc, 1, 2",
    )
    question = "buffers", out, "--month", "2024-05", "--airline", "s1"
    rows = answered(*question)["buffers"]
    assert columns(rows, "airport", "hour", "saved_per_minute") == expected
    shown = [row[:2] for row in listed(said(*question), "By local hour")]
    assert shown == [[airport, f"{hour:02}:00"] for airport, hour, _ in expected[:10]]
    assert f"This assumes that each of those turns has {BUFFER_MINUTES} more" in prose(*question)


def test_a_few_unlucky_turns_do_not_top_the_list():
    turns = {"airport": ["A", "B"], "hour": 9, "turns": [2, 300], "saved_minutes": [90.0, 900.0]}
    assert rank_buffers(pd.DataFrame(turns))["airport"].tolist() == ["B"]


def test_options_narrow_the_list(out):
    rows = answered("buffers", out, "--airport", "ord")["buffers"]
    assert {row["airport"] for row in rows} == {"ORD"}
    assert answered("buffers", out, "--airport", "kord")["buffers"] == rows
    assert "A lower --min-turns" in prose("buffers", out, "--min-turns", 10**6)
