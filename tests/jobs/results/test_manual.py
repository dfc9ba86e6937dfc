"""The SQL of docs/analysis.md gives what the commands give."""

import re
from pathlib import Path

import pytest

from tests.jobs.results.asking import answered, columns, sql

MANUAL = Path(__file__).parents[3] / "docs" / "analysis.md"


def test_each_query_agrees_with_its_command(out):
    may = "--month", "2024-05"
    month, changes = (
        answered("explain", out, "ORD", *may),
        answered("compare", out, "2024-04", "2024-05"),
    )
    day = answered("explain", out, "ORD", "--day", "2024-05-11")
    airlines = answered("airlines", out, "--month", "2024-Q2")["airlines"]
    flights = answered("flights", out, *may, "--airline", "S1")["flights"]
    tail = flights[0]["worst_tail"]
    legs = answered("aircraft", out, tail, "--day", "2024-05-21")["legs"]
    by_change = sorted(changes["airports"], key=lambda row: -abs(row["change"]))
    expected = [
        (airlines, "airline on_time_share multiplier"),
        (month["sources"], "source delay_minutes carried_minutes"),
        (month["hours"], "hour delay_minutes"),
        (month["lands_at"], "airport delay_minutes"),
        (answered("explain", out, *may)["spreaders"], "airport knock_on_minutes born_minutes"),
        (month["days"], "date lost_minutes"),
        (day["sources"], "source delay_minutes"),
        (flights, "flight_number steady_minutes source target"),
        (legs, "source delay_minutes carried_minutes"),
        (by_change, "airport change"),
    ]
    manual = MANUAL.read_text().replace("2006-", "2024-").replace("WN", "S1")
    queries = re.findall(r"```sql\n(.*?)```", manual.replace("N614SW", tail), re.DOTALL)
    for query, (rows, names) in zip(queries, expected, strict=True):
        found, shown = sql(out, query), columns(rows[:10], *names.split())
        assert found
        for (name, *figures), ours in zip(found, shown, strict=True):
            assert (str(name), *figures)[: len(ours)] == pytest.approx(ours), query
