"""Evidence for the links of real months, taken from the job's published tables alone."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import stdtr

from rngc.estimators.gaussian import basis, t_statistics
from rngc.scores import score
from rngc_configs.settings import Settings
from rngc_io.tables import read_table
from rngc_jobs.pipeline.run import run
from rngc_jobs.validate.scoring import markdown

if TYPE_CHECKING:
    from distributed import Client

AGAIN_P_VALUE = 0.01
OWN_LAGS = range(1, 7)
FEWEST_HOURS = 30
FEWEST_AIRLINE_LINKS = 5
UNKNOWN = "n/a"


@dataclass(frozen=True)
class Month:
    """Hours × airports."""

    delay: pd.DataFrame
    scores: pd.DataFrame  # Gaussian, within the hour of the day

    @classmethod
    def of(cls, delays: pd.DataFrame) -> "Month":
        delay = delays.pivot(index="hour", columns="airport", values="mean_delay")
        delay = delay.reindex(pd.date_range(delay.index[0].floor("D"), delay.index[-1], freq="h"))
        return cls.of_matrix(delay)

    @classmethod
    def of_matrix(cls, delay: pd.DataFrame) -> "Month":
        gaussian = score(delay.to_numpy(), 24).gaussian.T.astype(float)
        return cls(delay, pd.DataFrame(gaussian, delay.index, delay.columns))

    def hours(self, airport: str) -> np.ndarray:
        """Those with arrivals and a past."""
        known = (
            np.flatnonzero(self.delay[airport].notna())
            if airport in self.delay
            else np.zeros(0, int)
        )
        return known[known >= max(OWN_LAGS)]


def real_tables(client: "Client", settings: Settings, inputs: Sequence[str]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as out:
        run(inputs, out, settings, client=client)
        edges, airports, metrics, delays = (
            read_table(out, table).to_pandas()
            for table in ("edges", "airports", "metrics", "delays")
        )
    edges, airports, delays = (rows[rows["stratum"] == "all"] for rows in (edges, airports, delays))
    months = {str(month): Month.of(rows) for month, rows in delays.groupby("month")}
    links, findings = [], []
    for month, strata in metrics.groupby("month"):
        whole, found = strata[strata["stratum"] == "all"].iloc[0], edges[edges["month"] == month]
        later = months.get(str(np.datetime64(month) + 1))
        evidence = (
            (again(found, later), _gain(found, months[month], later))
            if later and len(found)
            else (UNKNOWN,) * 2
        )
        linked = _percent(whole["control_targets"], whole["nodes"])
        direct = _percent((found["flights"] > 0).sum(), len(found))
        links.append((month, len(found), whole["control_links"], linked, direct, *evidence))
        findings.append((month, *_findings(airports[airports["month"] == month], strata)))
    header = [
        "month",
        "links",
        "control links",
        "targets linked in the control",
        "on a direct route",
    ]
    header += ["significant again next month", "next month's squared error"]
    yield markdown("Real months, stratum `all`", header, links)
    header = ["month", "airport: out-degree", "airline: links", "airline: efficiency"]
    header += ["airline: efficiency over random"]
    yield markdown(
        "Rank correlation with the number of flights, less the control", header, findings
    )


def again(edges: pd.DataFrame, later: Month) -> str:
    """The share of links whose source and lag pass a plain test in the next month: two-sided,
    with the same sign, given the target's own lags, and blind to flights. A link whose airport
    has gone counts as failed."""
    passed = 0
    for source, target, lag in edges[["source", "target", "lag"]].itertuples(index=False):
        hours = later.hours(target)
        if source in later.delay and len(hours) >= FEWEST_HOURS:
            own = basis(_past(later.scores, hours, [(target, own_lag) for own_lag in OWN_LAGS]))
            x, y = (
                _past(later.scores, hours, [(source, lag)]),
                later.scores[target].to_numpy()[hours],
            )
            t, freedom = t_statistics(x, y, own)
            passed += 2 * stdtr(freedom, -t[0]) < AGAIN_P_VALUE
    return _percent(passed, len(edges))


def _gain(edges: pd.DataFrame, month: Month, later: Month) -> str:
    """How the links change the squared error of the next month's hourly delay at their targets,
    beside each target's own past. Both regressions are fitted, in minutes, on the first month."""
    usual = month.delay.groupby(month.delay.index.hour).mean().reindex(range(24)).fillna(0)
    fit, test = (
        (m.delay.reindex(columns=usual.columns) - usual.to_numpy()[m.delay.index.hour]).fillna(0)
        for m in (month, later)
    )
    errors = np.zeros(2)
    for target, links in edges.groupby("target"):
        own = [(target, lag) for lag in OWN_LAGS]
        before, after = month.hours(target), later.hours(target)
        for index, terms in enumerate(
            (own, [*own, *zip(links["source"], links["lag"], strict=True)])
        ):
            slopes = np.linalg.lstsq(_past(fit, before, terms).T, fit[target].to_numpy()[before])[0]
            errors[index] += np.sum(
                (test[target].to_numpy()[after] - slopes @ _past(test, after, terms)) ** 2
            )
    return f"{errors[1] / errors[0] - 1:+.1%}" if errors[0] else UNKNOWN


def _findings(airports: pd.DataFrame, strata: pd.DataFrame) -> list[str]:
    """The paper's findings predict the signs −, + and −."""
    nodes = airports[airports["analysed"]]
    airlines = strata[(strata["stratum"] != "all") & (strata["links"] >= FEWEST_AIRLINE_LINKS)]
    pairs = [
        (nodes, nodes["out_degree"] - nodes["control_out_degree"]),
        (airlines, airlines["links"] - airlines["control_links"]),
        (airlines, airlines["efficiency"]),
        (airlines, airlines["efficiency"] - airlines["efficiency_random"]),
    ]
    return [
        f"{rows['flights'].corr(figure, 'spearman'):+.2f}" if figure.nunique() > 2 else UNKNOWN
        for rows, figure in pairs
    ]


def _past(table: pd.DataFrame, hours: np.ndarray, terms: Sequence[tuple[str, int]]) -> np.ndarray:
    return np.array([table[airport].to_numpy()[hours - lag] for airport, lag in terms])


def _percent(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else UNKNOWN
