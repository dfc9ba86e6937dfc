import csv
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pandas as pd
import pyarrow.parquet as pq

from rngc_jobs.simulate.flights import System, simulate
from tests.rngc.test_network import chain


def rngc(*arguments, code=0):
    command = [Path(sys.executable).with_name("rngc"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done.stdout if code == 0 else done.stderr


def row(printed, first):
    line = next(line for line in printed.splitlines() if line.startswith(f"| {first}"))
    return [cell.strip() for cell in line.split("|")[1:-1]]


def test_the_demo_beats_the_route_map_and_writes_a_report(tmp_path):
    printed = rngc("demo", "--out", tmp_path)
    ours, routes = (
        [*map(float, pair)] for pair in re.findall(r"precision (\S+), recall (\S+)", printed)
    )
    assert ours[0] >= 0.9 and ours[1] >= 0.7 and routes[0] <= 0.6
    assert pd.read_parquet(tmp_path / "edges")["stratum"].nunique() == 7
    assert (tmp_path / "report.html").stat().st_size > 100_000


def test_the_demo_leaves_real_results_alone(tmp_path):
    pq.write_table(simulate(System(8, 2), "2024-05", 0), tmp_path / "may.parquet")
    rngc("run", tmp_path / "may.parquet", "--out", tmp_path / "out", "--airlines", "none")
    assert "real results" in rngc("demo", "--out", tmp_path / "out", code=2)


def test_validate_henon_prints_ours_beside_the_published():
    printed = rngc("validate", "henon", "--realisations", 1, "--preset", "gc")
    assert row(printed, "15")[-1] == ".936 / .909 / .711"
    assert 0.3 < float(row(printed, "15")[-2]) < 0.9


def rows(printed, title):
    """Those of one printed table, as numbers by column, keyed by their first cells."""
    header, _, *lines = (
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in printed.split(f"{title}\n\n")[1].split("\n\n")[0].splitlines()
    )
    numbers = pd.DataFrame(lines, columns=header).replace("[%,`]", "", regex=True)
    return numbers.set_index(header[1] if "column" in header else header[0]).apply(
        pd.to_numeric, errors="coerce"
    )


def test_may_2006_meets_its_goals(shared, monkeypatch):
    monkeypatch.setenv("RNGC_AIRLINES", "none")
    printed = rngc("validate", "flights", shared / "data/us/2006-05.parquet", "--realisations", 1)
    links = rows(printed, "Links of the whole system").loc["2006-05"]
    assert links["precision"] >= 0.95 and links["carried minutes"] >= 85
    assert links["reported minutes"] >= 85 and links["top 100"] >= 98
    assert links["hubs' sources"] >= 20
    assert links["phantoms"] <= 5 and links["control"] <= 5
    minutes = rows(printed, "Minutes, with tails and with guessed aircraft")
    assert len(minutes) == 3 and (minutes.filter(like=": r").filter(regex="r$") >= 0.95).all(
        axis=None
    )
    assert minutes.filter(like="ratio").stack().between(0.8, 1.2).all()


def test_infer_writes_the_links_of_a_file(tmp_path):
    table = chain().rename(columns={"a": "=a"})
    table.set_axis(pd.date_range("2024", periods=600, freq="h")).to_csv(tmp_path / "in.csv")
    lines = rngc("infer", tmp_path / "in.csv", "--alpha", 0.01).splitlines()
    assert [cells[:3] for cells in csv.reader(lines[1:])] == [["'=a", "b", "2"], ["b", "c", "1"]]
    for name in ("out.parquet", "out.graphml"):
        rngc("infer", tmp_path / "in.csv", "--alpha", 0.01, "--to", tmp_path / name)
    assert list(nx.read_graphml(tmp_path / "out.graphml").edges) == [("=a", "b"), ("b", "c")]
    assert pd.read_parquet(tmp_path / "out.parquet")["source"].tolist() == ["=a", "b"]


def test_infer_refuses_what_it_cannot_search(tmp_path):
    chain()[:10].to_csv(tmp_path / "in.csv", index=False)
    assert "too little data" in rngc("infer", tmp_path / "in.csv", code=2)
    assert "format" in rngc("infer", tmp_path / "in.csv", "--to", tmp_path / "x.doc", code=2)
