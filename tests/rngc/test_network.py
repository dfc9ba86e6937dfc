import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats

import rngc
from rngc_jobs.simulate import series as systems


def pairs(network):
    return set(zip(network.edges["source"], network.edges["target"], strict=True))


def chain(seed=0, n=600):
    """a drives b at lag 2, and b drives c at lag 1."""
    a, b, c = np.random.default_rng(seed).normal(size=(3, n))
    b += 0.8 * np.roll(a, 2)
    return pd.DataFrame({"a": a, "b": b, "c": c + 0.8 * np.roll(b, 1)})


def test_a_chain_has_its_lags_and_no_shortcut():
    network = rngc.infer(chain(), alpha=0.01)
    assert network.edges[["source", "target", "lag", "lags"]].values.tolist() == [
        ["a", "b", 2, [2]],
        ["b", "c", 1, [1]],
    ]
    assert network.edges["weight"][0] == pytest.approx(np.log(1.64) / 2, abs=0.05)
    assert network.to_networkx()["a"]["b"]["lag"] == 2


@pytest.mark.parametrize("preset", ["paper", "ngc", "te", "gc"])
def test_each_baseline_finds_a_strong_chain(preset):
    edges = rngc.infer(chain(), preset, max_lag=2).edges.set_index(["source", "target"])
    assert (edges.loc[("a", "b"), "lag"], edges.loc[("b", "c"), "lag"]) == (2, 1)


@pytest.mark.parametrize("preset", ["default", "paper", "gc"])
def test_links_do_not_depend_on_units_or_origin_even_with_gaps(preset):
    table = chain(n=300).mask(np.random.default_rng(8).random((300, 3)) < 0.1)
    plain, moved = (rngc.infer(t, preset, max_lag=2) for t in (table, (table + 1e9) * 1e40))
    assert pairs(moved) == pairs(plain) >= {("a", "b"), ("b", "c")}
    np.testing.assert_allclose(moved.edges["weight"], plain.edges["weight"], atol=0.005)


def test_gc_is_the_f_test():
    table = chain()[["a", "b"]].assign(b=lambda t: t["b"] + 6 * np.sin(np.arange(600) ** 2.0))
    past = [table[name].shift(lag)[2:] for name in "ba" for lag in (1, 2)]
    small, large = (
        np.linalg.lstsq(np.column_stack([np.ones(598), *terms]), table["b"][2:])[1][0]
        for terms in (past[:2], past)
    )
    expected = stats.f.sf((small / large - 1) * 593 / 2, 2, 593)
    edges = rngc.infer(table, "gc", max_lag=2).edges.set_index("source")
    assert edges.loc["a", "p_value"] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    "curve",
    [
        np.square,
        np.abs,
        lambda x: np.cos(2 * x),
        lambda x: np.sin(3 * x),
        lambda x: x * np.roll(x, 1),
    ],
    ids=["square", "absolute", "cosine", "sine", "product"],
)
def test_couplings_without_correlation_are_found(curve):
    series = np.random.default_rng(1).normal(size=(744, 6))
    drive = curve(series[:, 0])
    series[:, 1] += np.roll(drive / drive.std(), 2)
    assert (0, 1) in pairs(rngc.infer(series))


def test_a_square_is_found_among_two_thousand_candidates():
    series = np.random.default_rng(2).normal(size=(744, 300))
    series[:, 1] += 0.5 * np.roll(series[:, 250] ** 2, 4)
    assert {source for source, target in pairs(rngc.infer(series)) if target == 1} == {250}


def test_a_weak_slope_is_kept_beside_a_strong_curve():
    a, b, c = np.random.default_rng(3).normal(size=(3, 1000))
    c += np.roll(a**2, 1) + 0.3 * np.roll(b, 3)
    assert pairs(rngc.infer(np.column_stack([a, b, c]), alpha=0.01)) == {(0, 2), (1, 2)}


def test_gaps_in_a_go_between_make_no_shortcut():
    shortcuts = 0
    for seed in range(20):
        table = chain(seed, 2000)
        table["b"] = table["b"].mask(np.random.default_rng(seed + 50).random(2000) < 0.3)
        shortcuts += ("a", "c") in pairs(rngc.infer(table))
    assert shortcuts <= 3


def test_shared_spells_of_volatility_are_no_links():
    spread = np.where(np.arange(744) // 30 % 8 == 0, 8, 1)[:, None]
    noise = np.random.default_rng(4).normal(size=(10, 744, 10))
    assert sum(rngc.infer(each * spread).edges["target"].nunique() for each in noise) <= 8


def test_a_short_series_gives_no_more_chance_links():
    noise = np.random.default_rng(5).normal(size=(40, 45, 10))
    assert sum(rngc.infer(each).edges["target"].nunique() for each in noise) <= 25


def test_ties_keep_the_links():
    assert pairs(rngc.infer(chain().round(), alpha=0.01)) == {("a", "b"), ("b", "c")}


def test_series_that_cannot_be_searched_are_skipped_with_a_reason():
    table = chain().assign(flat=3, twin=lambda t: t["a"], none=np.nan)
    table["thin"] = table["a"].where(table.index < 20)
    network = rngc.infer(table, alpha=0.01)
    assert pairs(network) == {("a", "b"), ("b", "c")}
    reasons = {name: reason.split(":")[0] for name, reason in network.skipped.items()}
    little = "too little data"
    assert reasons == {
        "flat": "constant",
        "twin": "a duplicate of a",
        "none": little,
        "thin": little,
    }
    assert list(network.to_networkx()) == list(table)


@pytest.mark.parametrize("period", [None, 12])
def test_meters_that_only_rise_are_no_duplicates(period):
    meters = chain().add(10 * np.arange(600), axis=0).assign(twin=lambda t: t["a"])
    network = rngc.infer(meters, alpha=0.01, period=period)
    assert network.skipped == {"twin": "a duplicate of a"}
    assert pairs(network) >= {("a", "b"), ("b", "c")}


@pytest.mark.parametrize(
    "convert",
    [
        pa.table,
        pd.DataFrame.convert_dtypes,
        lambda table: table.astype(object).where(table.notna(), pd.NA),
        lambda table: table.assign(empty=pd.NaT),
    ],
    ids=["Arrow", "nullable", "objects", "an empty column"],
)
def test_other_kinds_of_table_give_the_same_links(convert):
    table = chain(n=200).mask(np.random.default_rng(9).random((200, 3)) < 0.1)
    pd.testing.assert_frame_equal(rngc.infer(convert(table)).edges, rngc.infer(table).edges)


def test_a_linear_search_does_not_load_numba():
    code = (
        "import sys, numpy, rngc; a, b = numpy.random.default_rng(0).normal(size=(2, 300));"
        "links = rngc.infer(numpy.c_[a, b + numpy.roll(a, 1)]).edges;"
        "print(len(links), 'numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1 False\n"


def test_an_exact_delayed_copy_is_one_link_of_finite_weight():
    a = systems.independent(1, 500, np.random.default_rng(6), memory=0.7).series[:, 0]
    network = rngc.infer(np.column_stack([a[2:], a[:-2]]))
    assert pairs(network) == {(0, 1)}
    assert np.isfinite(network.edges["weight"]).all()


def test_the_same_seed_gives_the_same_rows():
    series = systems.henon(5, 256, np.random.default_rng(7)).series
    pd.testing.assert_frame_equal(rngc.infer(series).edges, rngc.infer(series).edges)


def test_no_links_keep_the_columns():
    edges = rngc.infer(np.ones((100, 3))).edges
    assert list(edges) == ["source", "target", "lag", "lags", "weight", "p_value"]
    assert edges.empty


@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        (chain(), {"preset": "best"}, "default, surface, paper"),
        (chain(), {"alpha": 5}, "alpha"),
        (chain(), {"k": 5}, "has no k"),
        (chain(), {"max_lag": 0}, "max_lag"),
        (chain(), {"period": 2.5}, "period"),
        (chain().assign(d="x"), {}, "'d' is not numeric"),
        (chain().assign(d=1j), {}, "'d' is not numeric"),
        (chain().assign(d=np.inf), {}, "'d' is infinite"),
        (chain().set_axis(list("aab"), axis=1), {}, "named 'a'"),
        (np.arange(9), {}, "a row for each step"),
    ],
)
def test_bad_arguments_are_named(series, options, message):
    with pytest.raises(ValueError, match=message):
        rngc.infer(series, **options)


def test_a_notebook_shows_the_links_and_keeps_names_as_text():
    network = rngc.infer(chain().rename(columns={"a": "<i>a"}).assign(**{"<hr>": 1}), alpha=0.01)
    assert repr(network).startswith("2 links among 4 series\n")
    page = network._repr_html_()
    assert "<td>&lt;i&gt;a</td>" in page and "&lt;hr&gt; is skipped: constant." in page


def test_the_plot_has_an_arrow_from_each_source_to_its_target():
    network = rngc.infer(chain().rename(columns={"a": "<i>a"}), alpha=0.01)
    *lines, arrows, nodes = network.plot().data
    assert nodes.text == ("&lt;i&gt;a", "b", "c")
    assert [text.split("<br>")[0] for text in arrows.hovertext] == ["&lt;i&gt;a → b", "b → c"]
    assert (lines[0].x[0], lines[0].y[0]) == pytest.approx((nodes.x[0], nodes.y[0]))
    assert not rngc.infer(np.ones((100, 3))).plot().data[0].hovertext


def test_surface_is_the_default():
    pd.testing.assert_frame_equal(rngc.infer(chain(), "surface").edges, rngc.infer(chain()).edges)


def test_k_and_m_reach_the_papers_search():
    def edges(preset, **reading):
        return rngc.infer(chain(n=150), preset, max_lag=2, **reading).edges

    pd.testing.assert_frame_equal(edges("paper", k=5, m=12), edges("te"))
    assert not edges("paper", k=20).equals(edges("paper"))
