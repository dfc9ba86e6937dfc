import csv
import io

import numpy as np
import pandas as pd

from tests.jobs.results.asking import said
from tests.rngc.test_network import chain


def test_a_name_with_a_rare_line_break_is_printed_whole(tmp_path):
    noise = np.random.default_rng(0).normal(size=(2, 200))
    series = {"wind\u2028speed": noise[0], "b": np.roll(noise[0], 1) + noise[1] / 5}
    pd.DataFrame(series).to_parquet(tmp_path / "series.parquet")
    printed = said("infer", tmp_path / "series.parquet", "--preset", "gc", "--max-lag", 1)
    assert next(csv.DictReader(io.StringIO(printed)))["source"] == "wind\u2028speed"


def test_a_panel_is_searched_by_its_runs(tmp_path):
    runs = [chain(seed, 20).assign(site=f"s{seed}", step=range(20)) for seed in range(30)]
    pd.concat(runs).sample(frac=1, random_state=0).to_csv(tmp_path / "panel.csv", index=False)
    printed = said("infer", tmp_path / "panel.csv", "--id", "site", "--max-lag", 3, "--alpha", 0.01)
    links = [(row["source"], row["target"]) for row in csv.DictReader(io.StringIO(printed))]
    assert links == [("a", "b"), ("b", "c")]
