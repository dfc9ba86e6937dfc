import csv
import re
import shutil
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import pandas as pd
import pyarrow.parquet as pq
from typer.testing import CliRunner

from rngc_configs.settings import Settings
from rngc_jobs.cli.app import app
from rngc_jobs.simulate.flights import System, simulate
from rngc_jobs.validate import changes
from rngc_jobs.validate.real import real_tables
from tests.parts import processes
from tests.rngc.test_network import chain

REAL_RESULTS = Path(processes.__file__).with_name("format_1") / "out"
NO_CLUSTER = SimpleNamespace(map=lambda task, items, **_: map(task, items), gather=list)


def rngc(*arguments, code=0):
    done = processes.rngc(*arguments, env={"RNGC_WORKERS": "1"})
    assert done.returncode == code, done.stderr
    return done.stdout if code == 0 else done.stderr


def table(printed, title):
    """One of the printed tables, as text."""
    header, _, *lines = (
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in printed.split(f"{title}\n\n")[1].split("\n\n")[0].splitlines()
    )
    return pd.DataFrame(lines, columns=header)


def numbers(cells):
    return cells.replace("[%,]", "", regex=True).astype(float)


def test_the_demo_beats_the_route_map_and_writes_a_report(tmp_path):
    printed = rngc("demo", "--out", tmp_path)
    ours, busiest, routes = (
        [*map(float, pair)] for pair in re.findall(r"precision (\S+), recall (\S+)", printed)
    )
    assert ours[0] >= 0.9 and ours[1] >= 0.7 and max(routes[0], busiest[0]) <= 0.6
    assert pd.read_parquet(tmp_path / "edges")["stratum"].nunique() == 7
    assert (tmp_path / "report.html").stat().st_size > 100_000


def test_the_demo_leaves_real_results_alone(tmp_path):
    shutil.copytree(REAL_RESULTS, tmp_path / "out")
    assert "real results" in rngc("demo", "--out", tmp_path / "out", code=2)


def test_validate_henon_prints_ours_beside_the_published():
    printed = rngc("validate", "henon", "--realisations", 1, "--preset", "gc")
    row = table(printed, "means of 1 realisations").set_index("K").loc["15"]
    assert row["published"] == ".936 / .909 / .711"
    assert 0.3 < float(row["F1"]) < 0.9


def test_validate_flights_applies_the_users_settings_to_their_files_alone(tmp_path):
    flights = simulate(System(20, 2), "2024-05", 0).rename_columns({"tail": "Aircraft"})
    pq.write_table(flights, tmp_path / "may.parquet")
    config = tmp_path / "rngc.toml"
    config.write_text('airlines = "S2"\nwindow = 3\ninput.columns.tail = "Aircraft"')
    printed = rngc(
        "validate", "flights", tmp_path / "may.parquet", "--realisations", 1, "--config", config
    )
    assert (numbers(table(printed, "Simulated flights, 1 months each")["precision"]) > 0.9).all()
    assert set(table(printed, "over all months, with tails")["stratum"]) == {"S2"}
    assert table(printed, "calls real")["month"].tolist() == ["2024-05"]


def test_may_2006_meets_its_goals(shared, monkeypatch):
    # The table of changes has a test of its own, and its random halves take most of the time.
    monkeypatch.setattr(changes, "false_alarms", partial(changes.false_alarms, splits=1))
    may = str(shared / "data/us/2006-05.parquet")
    printed = "\n".join(real_tables(NO_CLUSTER, Settings(airlines="none"), [may]))
    known, guessed = (
        table(printed, f"Links of the whole system, {seen} tails")
        .drop(columns="month")
        .set_index("rule")
        for seen in ("with", "without")
    )
    known, links = numbers(known.loc["search"]), numbers(guessed.loc["search"])
    assert known["precision"] >= 0.975 and known["carried minutes"] >= 97
    assert known["`phantom_rate`"] <= 3 and known["control"] <= 5
    assert min(known["covered"], links["covered"]) >= 93 and links["at equal traffic"] > 1.5
    assert float(guessed.loc["naive", "precision"]) < 0.6
    assert links["precision"] >= 0.95 and links["carried minutes"] >= 85
    assert links["reported minutes"] >= 85 and links["top 100"] >= 98
    assert links["hubs' sources"] >= 20
    assert links["phantoms"] <= 5 and links["control"] <= 5
    minutes = table(printed, "Minutes, with tails and with guessed aircraft")
    assert len(minutes) == 3
    for aircraft in ("tails", "guessed"):
        assert (numbers(minutes[f"{aircraft}: r"]) >= 0.95).all()
        assert numbers(minutes[f"{aircraft}: ratio"]).between(0.8, 1.2).all()


def test_infer_writes_the_links_of_a_file(tmp_path):
    series = chain().rename(columns={"a": "=a"})
    series.set_axis(pd.date_range("2024", periods=600, freq="h")).to_csv(tmp_path / "in.csv")
    lines = rngc("infer", tmp_path / "in.csv", "--alpha", 0.01).splitlines()
    assert [cells[:3] for cells in csv.reader(lines[1:])] == [["'=a", "b", "2"], ["b", "c", "1"]]
    for name in ("out.parquet", "out.graphml"):
        arguments = ["infer", f"{tmp_path}/in.csv", "--alpha", "0.01", "--to", f"{tmp_path}/{name}"]
        assert CliRunner().invoke(app, arguments).exit_code == 0
    assert list(nx.read_graphml(tmp_path / "out.graphml").edges) == [("=a", "b"), ("b", "c")]
    assert pd.read_parquet(tmp_path / "out.parquet")["source"].tolist() == ["=a", "b"]


def test_infer_refuses_what_it_cannot_search(tmp_path):
    chain()[:10].to_csv(tmp_path / "in.csv", index=False)
    assert "too little data" in rngc("infer", tmp_path / "in.csv", code=2)
    assert "format" in rngc("infer", tmp_path / "in.csv", "--to", tmp_path / "x.doc", code=2)
