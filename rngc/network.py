"""The directed network of any table of time series."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from html import escape
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from rngc.changes import with_changes
from rngc.interpolation import interpolated
from rngc.patterns.runs import without_run_patterns
from rngc.scores import Scores, score
from rngc.search.presets import PRESETS
from rngc.search.problem import Problem
from rngc.search.readings import check_reading
from rngc.seeding import generator
from rngc.time_axis import calendar, joined, on_steps, places

if TYPE_CHECKING:
    import networkx as nx
    import plotly.graph_objects as go

SHOWN_ROWS = 20

Table: TypeAlias = pd.DataFrame | ArrayLike


@dataclass(frozen=True, eq=False)
class Network:
    """Who drives whom."""

    nodes: tuple[Hashable, ...]
    edges: pd.DataFrame  # source, target, lag, lags, weight (nats), p_value
    skipped: dict[Hashable, str]  # the series that were not searched, and why
    # For each series that was filled in by straight lines, how many values were taken as gaps.
    interpolated: dict[Hashable, int] = field(default_factory=dict)

    def to_networkx(self) -> "nx.DiGraph":
        """Every series as a node, and each link with the other columns as its attributes."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(self.nodes)
        for edge in self.edges.to_dict("records"):
            graph.add_edge(edge.pop("source"), edge.pop("target"), **edge)
        return graph

    def plot(self) -> "go.Figure":
        """The series on a circle, with an arrow for each link that is the wider the more it
        weighs. Pointing at an arrow shows its lags, weight and p-value."""
        from rngc.drawing import draw

        return draw(self.nodes, self.edges, self.skipped)

    def __repr__(self) -> str:
        table = [self._strongest().to_string(index=False)] if len(self.edges) else []
        return "\n".join([self._summary(), *table, *self._first_notes()])

    def _repr_html_(self) -> str:
        table = self._strongest().to_html(index=False) if len(self.edges) else ""
        notes = "".join(f"<p>{escape(note)}</p>" for note in self._first_notes())
        return f"<p><b>{self._summary()}</b></p>{table}{notes}"

    def _summary(self) -> str:
        count = len(self.edges)
        shown = f", of which these are the strongest {SHOWN_ROWS}" if count > SHOWN_ROWS else ""
        return f"{count} link{'' if count == 1 else 's'} among {len(self.nodes)} series{shown}"

    def _strongest(self) -> pd.DataFrame:
        edges = self.edges.nlargest(SHOWN_ROWS, "weight").round({"weight": 3})
        return edges.assign(p_value=[f"{p:.2g}" for p in edges["p_value"]])

    def notes(self) -> list[str]:
        """A sentence for each series that was skipped, or that was filled in."""
        notes = [f"{name} is skipped: {reason}." for name, reason in self.skipped.items()]
        notes += [
            f"{name} has {count:,} values on straight lines, which count as gaps."
            for name, count in self.interpolated.items()
        ]
        return notes

    def _first_notes(self) -> list[str]:
        notes = self.notes()
        more = [f"There are {len(notes) - SHOWN_ROWS} more notes."]
        return notes[:SHOWN_ROWS] + (more if len(notes) > SHOWN_ROWS else [])


def infer(
    series: Table | Sequence[Table],
    preset: str = "default",
    max_lag: int = 6,
    alpha: float = 0.05,
    period: int | None = None,
    seed: int = 0,
    k: int | None = None,
    m: int | None = None,
) -> Network:
    """Find which series drive which. Each row is a time step, and NaN is a gap.

    If the index holds times, the rows are put in their order and missing steps become gaps.
    The default preset takes out trends, level shifts and rhythms, and gives a series that nothing
    drives a link with probability at most `alpha`. `period` names a known rhythm, such as 24.
    A list of tables is a panel: several runs of one system, with no lag across two of them.
    `k` and `m` are the neighbours and the exact steps of the paper's search.

    >>> rng = np.random.default_rng(0)
    >>> wind = rng.normal(size=500)
    >>> delay = np.roll(wind, 2) ** 2 + rng.normal(size=500)
    >>> infer(pd.DataFrame({"wind": wind, "delay": delay})).edges[["source", "target", "lag"]]
      source target  lag
    0   wind  delay    2
    """
    _check_settings(preset, max_lag, alpha, period)
    check_reading(preset, k, m)
    table, runs = _table_and_runs(series)
    names, values = tuple(table.columns), on_steps(table, runs, period).to_numpy()
    filled = np.transpose([interpolated(column) for column in values.T])
    scores = score(np.where(filled, np.nan, values), period if period != 1 else None)
    if runs is not None:
        scores = replace(scores, places=places(table.index, runs, period))
    reasons = _skip_reasons(scores, names, max_lag)
    searched = np.flatnonzero([reason is None for reason in reasons])
    rows = []
    with threadpool_limits(1):  # The matrices are small, and threads would reorder their sums.
        if preset in ("default", "surface"):
            labels = calendar(table.index, runs, period)
            cleared = partial(
                without_run_patterns, calendar=labels, max_lag=max_lag, rng=generator(seed)
            )
            scores = with_changes(scores, searched, cleared, max_lag)
            for flat in searched[~scores.informative[searched]]:
                reasons[flat] = "constant apart from its trend and rhythm"
            searched = searched[scores.informative[searched]]
        else:
            scores = _centred(scores, searched)
        for target in searched.tolist():
            problem = Problem(scores, scores, target, searched, max_lag, k=k, m=m)
            for link in PRESETS[preset](problem, alpha, generator(seed, names[target])):
                ends = names[link.source], names[target]
                rows.append((*ends, link.lag, list(link.lags), link.weight, link.p_value))
    edges = pd.DataFrame(rows, columns=["source", "target", "lag", "lags", "weight", "p_value"])
    edges = edges.astype({"lag": int, "weight": float, "p_value": float})
    skipped = {name: reason for name, reason in zip(names, reasons, strict=True) if reason}
    counts = {name: int(each.sum()) for name, each in zip(names, filled.T, strict=True)}
    return Network(names, edges, skipped, {name: n for name, n in counts.items() if n})


def _centred(scores: Scores, searched: np.ndarray) -> Scores:
    """The paper's methods read the values as given, in float32, and take a gap for zero. Standard
    units make that the usual value, and keep the digits of a series that lies far from zero."""
    raw, values = scores.raw.copy(), scores.raw[searched]
    raw[searched] = (values - np.nanmean(values, 1)[:, None]) / np.nanstd(values, 1)[:, None]
    return replace(scores, raw=raw)


def _skip_reasons(scores: Scores, names: tuple[Hashable, ...], max_lag: int) -> list[str | None]:
    everyone = np.arange(len(names))
    reasons = [Problem(scores, scores, t, everyone, max_lag).skip_reason for t in everyone.tolist()]
    for copy in np.flatnonzero(scores.original != everyone):
        reasons[copy] = reasons[copy] or f"a duplicate of {names[scores.original[copy]]}"
    return reasons


def _check_settings(preset: str, max_lag: int, alpha: float, period: int | None) -> None:
    if preset not in PRESETS:
        raise ValueError(f"preset is {preset!r}, but must be one of {', '.join(PRESETS)}")
    if not 0 < alpha < 1:
        raise ValueError(f"alpha is {alpha}, but must lie between 0 and 1")
    for name, steps in (("max_lag", max_lag), ("period", 1 if period is None else period)):
        if not isinstance(steps, Integral) or steps < 1:
            raise ValueError(f"{name} is {steps}, but must be a whole number of steps, at least 1")


def _table_and_runs(series: Any) -> tuple[pd.DataFrame, np.ndarray | None]:
    """All rows, and in a panel the number of each one's run."""
    is_list = isinstance(series, list | tuple | np.ndarray) and np.iterable(series) and len(series)
    if not is_list or np.ndim(series[0]) != 2:
        return _numeric_table(series), None
    first, *others = map(_numeric_table, series)
    for number, table in enumerate(others, 2):
        if len(odd := first.columns.symmetric_difference(table.columns, sort=False)):
            raise ValueError(f"only one of the runs 1 and {number} has the series {odd[0]!r}")
    return joined([first, *others]) if others else (first, None)


def _numeric_table(series: Table) -> pd.DataFrame:
    if hasattr(series, "to_pandas"):  # Polars and Arrow tables would lose their names in an array.
        series = series.to_pandas()
    if np.ndim(series) != 2 or not np.size(series):
        raise ValueError(
            "series must be a table with a row for each step and a column for each series"
        )
    table = pd.DataFrame(series)
    if table.columns.has_duplicates:
        raise ValueError(f"two series are named {table.columns[table.columns.duplicated()][0]!r}")
    values = np.array([_numbers(column) for _, column in table.items()])
    return pd.DataFrame(values.T, table.index, table.columns, copy=False)


def _numbers(column: pd.Series) -> np.ndarray:
    """Floats, with NaN for each kind of missing value."""
    if column.dtype.kind not in "biuf":
        known = column.dropna().infer_objects()
        if len(known) and known.dtype.kind not in "biuf":
            raise ValueError(f"the series {column.name!r} is not numeric")
        column = column.astype(object).where(column.notna(), np.nan)
    numbers = column.to_numpy(float, na_value=np.nan)
    if np.isinf(numbers).any():
        raise ValueError(f"the series {column.name!r} is infinite; use NaN for a gap")
    return numbers
