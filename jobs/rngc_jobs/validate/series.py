"""The paper's Tables 1 and 2, and systems that guard against fitting those alone."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

import rngc
from rngc.seeding import generator
from rngc_jobs.simulate import series as systems
from rngc_jobs.simulate.series import Known
from rngc_jobs.validate.scoring import Tally, markdown

if TYPE_CHECKING:
    import pandas as pd
    from distributed import Client

Maker = Callable[[np.random.Generator], Known]
Change = Callable[[Known, np.random.Generator], Known]
Trial = tuple[Tally, "pd.Series"]  # and each linked target's least p-value

MAX_LAG = 5
GC_MAX_LAG = 1  # With more lags, other maps stand in for the curve that a linear model lacks.
SERIES, STEPS, MISSING = 10, 744, 0.2
PRESETS = ("gc", "te", "ngc", "paper", "default")
# Sensitivity, specificity and F1 of GC, TE, NGC and RNGC in the paper, by maps and length.
PUBLISHED = {
    (5, 256): ".901 .937 .859, .993 .957 .934, .985 .960 .938, .988 .964 .941",
    (5, 512): ".993 .887 .845, 1.000 .942 .916, 1.000 .944 .919, 1.000 .952 .930",
    (5, 1024): "1.000 .866 .825, 1.000 .902 .865, 1.000 .913 .878, 1.000 .944 .919",
    (10, 256): ".911 .904 .755, .978 .945 .864, .979 .947 .869, .980 .950 .875",
    (15, 256): ".936 .909 .711, .965 .959 .847, .966 .961 .854, .967 .963 .861",
}
DIFFERENCES = f"""\
The largest lag is {MAX_LAG}, and {GC_MAX_LAG} for `gc`. The paper names no estimator, test
or largest lag: docs/paper.md gives our readings. Its specificity counts the diagonal.
"""
# The arguments of `systems.independent`, and the share of values that is missing.
UNLINKED: dict[str, tuple[dict[str, Any], float]] = {
    "white": ({}, 0),
    "autocorrelated (0.9)": ({"memory": 0.9}, 0),
    "random walks": ({"memory": 1.0}, 0),
    "heavy tails (t, 2 degrees)": ({"memory": 0.5, "heavy_tails": True}, 0),
    "a fifth missing": ({"memory": 0.9}, MISSING),
    "shared rhythm": ({"memory": 0.5, "period": 24}, 0),
    "all of these at once": ({"memory": 0.9, "heavy_tails": True, "period": 24}, MISSING),
}
# What may befall independent series, or a linear autoregression.
EVERYDAY: dict[str, Change] = {
    "a daily rhythm whose size drifts": systems.with_drifting_rhythm,
    "the same, peaking at other hours": partial(systems.with_drifting_rhythm, own_peaks=True),
    "prices, linked by their returns": systems.as_prices,
    "half are filled in by lines": systems.with_lines,
    "a panel of 6 runs": partial(systems.as_panel, runs=6),
    "a panel of 31 runs": partial(systems.as_panel, runs=31),
}

log = logging.getLogger(__name__)


def henon_tables(client: "Client", realisations: int, presets: Sequence[str]) -> Iterator[str]:
    rows = []
    for (maps, n), published in PUBLISHED.items():
        figures = dict(zip(PRESETS, [*published.split(", "), ""], strict=True))
        for preset in presets:
            log.info("%d maps of %d steps: %s.", maps, n, preset)
            make, lag = partial(systems.henon, maps, n), GC_MAX_LAG if preset == "gc" else MAX_LAG
            trials = _trials(client, make, 0, realisations, preset=preset, max_lag=lag)
            means = np.mean([(t.recall, t.specificity(maps), t.f1) for t, _ in trials], axis=0)
            rows.append((maps, n, preset, *means, figures[preset].replace(" ", " / ")))
    header = ("K", "n", "preset", "sensitivity", "specificity", "F1", "published")
    yield markdown(f"Coupled Hénon maps, means of {realisations} realisations", header, rows)
    yield DIFFERENCES


def series_tables(client: "Client", realisations: int) -> Iterator[str]:
    rows: list[tuple] = []
    for system in (systems.linear, systems.squares):
        for missing in (0, MISSING):
            trials = _trials(client, partial(system, SERIES, STEPS), missing, realisations)
            total, f1 = sum((t for t, _ in trials), Tally()), np.mean([t.f1 for t, _ in trials])
            rows.append((system.__name__, f"{missing:.0%}", f1, total.right, total.false))
    size = f"{realisations} realisations of {SERIES} series and {STEPS} steps"
    yield markdown(
        f"Autoregressions, {size}", ("couplings", "missing", "F1", "true", "false"), rows
    )

    rows = []
    for name, (traits, missing) in UNLINKED.items():
        make = partial(systems.independent, SERIES, STEPS, **traits)
        trials = _trials(client, make, missing, realisations, period=traits.get("period"))
        rows.append((name, *_linked_shares(trials)))
    header = ("series", "any link (α = 0.05)", "one with p_value ≤ 0.01")
    yield markdown(f"Share of targets with a link among independent series, {size}", header, rows)

    patterns = {kind: partial(_with_pattern, kind) for kind in systems.PATTERNS}
    for title, first, changes in (
        ("Series that share a pattern", "shared by all series", patterns),
        ("Everyday series", "series", EVERYDAY),
    ):
        rows = []
        for name, change in changes.items():
            alone, linked = (
                _trials(client, partial(changed, change, links), 0, realisations)
                for links in (False, True)
            )
            rows.append((name, *_linked_shares(alone), np.mean([t.f1 for t, _ in linked])))
        columns = (first, *header[1:], "F1 of links on top")
        yield markdown(f"{title}, with no options, {size}", columns, rows)


def changed(change: Change, links: bool, rng: np.random.Generator) -> Known:
    """Independent series or a linear autoregression, after a change."""
    if links:
        return change(systems.linear(SERIES, STEPS, rng), rng)
    return change(systems.independent(SERIES, STEPS, rng, memory=rng.uniform(0, 0.8)), rng)


def _with_pattern(kind: str, known: Known, rng: np.random.Generator) -> Known:
    return systems.with_pattern(known, kind, rng)


def _linked_shares(trials: Sequence[Trial]) -> list[float]:
    least = np.concatenate([p_values for _, p_values in trials])
    return [np.sum(least <= p) / (SERIES * len(trials)) for p in (0.05, 0.01)]


def trial(
    make: Maker, missing: float, realisation: int, max_lag: int = MAX_LAG, **options: Any
) -> Trial:
    """One realisation, scored."""
    rng = generator(0, "validate", realisation)
    known = systems.with_gaps(make(rng), missing, rng)
    edges = rngc.infer(known.series, max_lag=max_lag, **options).edges
    found = set(zip(edges["source"], edges["target"], strict=True))
    return Tally.of(found, known.links), edges.groupby("target")["p_value"].min()


def _trials(
    client: "Client", make: Maker, missing: float, count: int, **options: Any
) -> list[Trial]:
    return client.gather(client.map(partial(trial, make, missing, **options), range(count)))
