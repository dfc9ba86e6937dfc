"""Months from before the tables of minutes, as the first release wrote them and migrated."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from rngc_io.errors import InputError
from rngc_io.lock import lock
from rngc_io.output.migrate import migrate
from rngc_io.tables import read_table
from tests.jobs import planted
from tests.jobs.results.asking import answered, listed, prose, said

RELEASED = Path(__file__).parents[2] / "parts" / "format_1" / "out"
CURE = "lacks the tables of minutes. To add them, run `rngc run FLIGHTS --out"


@pytest.fixture(params=["as it is", "migrated"])
def old(request, tmp_path):
    out = shutil.copytree(RELEASED, tmp_path / "out")
    if request.param == "migrated":
        with lock(out, 60) as lease:
            migrate(out, lease)
    return out


def test_explain_and_export_show_the_links_and_say_what_is_lacking(old, tmp_path, caplog):
    edges = read_table(old, "edges", ["2006-04"]).to_pandas().query("stratum == 'all'")
    link = edges.loc[edges["weight"].idxmax()]
    text = said("explain", old, link["target"])
    first = listed(text, "Delay comes from")[0]
    assert (first[0], first[-1]) == (link["source"], str(link["lag"]))
    assert "mean delay" in text
    arrivals = answered("explain", old, link["target"], "--month", "2006")["arrivals"]
    assert arrivals["flights"] > 0
    assert (arrivals["on_time"], arrivals["carried_minutes"]) == (None, None)
    assert CURE in prose("explain", old)
    assert CURE in " ".join(text.split())
    said("export", old, "--to", tmp_path / "links.csv")
    assert len(pd.read_csv(tmp_path / "links.csv")) == len(edges)
    assert CURE in caplog.text


def test_questions_of_minutes_say_how_to_add_them(old):
    airport = read_table(old, "airports")["airport"][0].as_py()
    for command, *arguments in (
        ["buffers"],
        ["airlines"],
        ["flights"],
        ["aircraft", "N1", "--day", "2006-04-03"],
        ["compare", "2006-03", "2006-04"],
        ["explain", airport, "--day", "2006-04-03"],
    ):
        with pytest.raises(InputError, match=CURE):
            said(command, old, *arguments)


def test_a_new_month_is_explained_beside_an_old_one(old):
    flights, links = planted.simulated()
    text = prose("explain", planted.publish(old, flights, "2024-04", links), "ORD")
    assert "came with the aircraft" in text
    assert "2006-04 was published by an earlier rngc" in text
    whole = answered("explain", old, "ORD", "--month", "2006..2024")
    assert (whole["arrivals"]["carried_minutes"], whole["lands_at"]) == (None, [])
    assert whole["airlines"] == []
    assert {row["delay_minutes"] for row in whole["sources"]} <= {None}
