import duckdb
import pytest
from typer.testing import CliRunner

from rngc_io.errors import InputError
from rngc_jobs.cli.app import app
from tests.jobs import planted


def explain(*arguments):
    return CliRunner().invoke(app, ["explain", *arguments], catch_exceptions=False).stdout


def listed(text, heading):
    block = next(block for block in text.split("\n\n") if block.startswith(heading))
    return [line.split() for line in block.splitlines()[2:] if not line.startswith("Gone")]


@pytest.mark.parametrize("airline", ["all", "S1"])
def test_sources_and_targets_are_those_of_the_tables(out, airline):
    text = explain(out, "ord", "--month", "2024-04", "--airline", airline.lower())
    edges = duckdb.read_parquet(f"{out}/edges/month=2024-04/*").filter(f"stratum = '{airline}'")
    for heading, end, other in (("comes", "target", "source"), ("goes", "source", "target")):
        rows = edges.filter(f"{end} = 'ORD'").order("weight desc")
        expected = rows.select(f"{other}, effect").fetchall()
        expected = [(code, f"{effect:z.2f}") for code, effect in expected]
        assert [(row[0], row[4]) for row in listed(text, f"Delay {heading}")] == expected != []


def test_the_latest_month_is_the_default_and_changes_are_named(out):
    first, second = list(planted.simulated()[1])[:2]
    latest = explain(out, first[0])
    assert "2024-06, all airlines" in latest
    (row,) = (row for row in listed(latest, "Delay goes") if row[0] == first[1])
    assert row[-4:] == ["2", "of", "3", "new"]
    assert f"Gone since 2024-04: {first[0]}" in explain(out, first[1], "--month", "2024-05")
    assert "Gone" not in explain(out, second[1])


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["ORF"], "ORF is no airport in 2024-06, all airlines. Did you mean ORD?"),
        (["ORD", "--month", "2024-13"], "There are: 2024-04, 2024-05, 2024-06"),
        (["ORD", "--airline", "S1"], "S1 is no airline in 2024-06"),
    ],
)
def test_a_wrong_name_gets_the_right_ones(out, arguments, message):
    with pytest.raises(InputError, match=message):
        explain(out, *arguments)


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(InputError, match="no published months"):
        explain(str(tmp_path / "absent"), "ORD")


def test_an_airport_that_was_skipped_says_why(tmp_path):
    flights, _ = planted.simulated()
    out = planted.publish(tmp_path, flights[:5], "2024-04", {}, window=3)
    text = explain(out, flights["origin"][0].as_py())
    assert "3 months to 2024-04" in text
    assert "not searched: arrivals in fewer than 60 hours" in text
    assert "Delay comes" not in text


def test_a_code_cannot_steer_the_terminal(tmp_path):
    text = explain(planted.odd_month(tmp_path), "=1+1")
    assert "\\x1b[31mÅ" in text
    assert "\x1b" not in text
