"""The SQL of docs/analysis.md gives what the commands give."""

import re
from pathlib import Path

import pandas as pd
import pytest

from tests.jobs.results.asking import answered, columns, said, sql

MANUAL = Path(__file__).parents[3] / "docs" / "analysis.md"


def test_each_query_agrees_with_its_command(out, tmp_path):
    may = "--month", "2024-05"
    month, changes = (
        answered("explain", out, "ORD", *may),
        answered("compare", out, "2024-04", "2024-05"),
    )
    day = answered("explain", out, "ORD", "--day", "2024-05-11")
    said("export", out, *may, "--airports", "--to", tmp_path / "airports.csv")
    by_change = sorted(changes["airports"], key=lambda row: -abs(row["change"]))
    expected = [
        (month["sources"], "source delay_minutes carried_minutes"),
        (month["hours"], "hour delay_minutes"),
        (month["days"], "date lost_minutes"),
        (day["sources"], "source delay_minutes"),
        (by_change, "airport change"),
        (pd.read_csv(tmp_path / "airports.csv").to_dict("records"), "airport reach_minutes"),
    ]
    queries = re.findall(r"```sql\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    for query, (rows, names) in zip(queries, expected, strict=True):
        found = sql(out, query.replace("2006-", "2024-"))
        assert len(found) == 10
        for (name, *figures), ours in zip(found, columns(rows, *names.split()), strict=False):
            assert (str(name), *figures)[: len(ours)] == pytest.approx(ours), query
