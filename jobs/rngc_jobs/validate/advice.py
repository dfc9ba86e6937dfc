"""Advice from some months, followed in the next one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from rngc_io.months import shifted, window_of
from rngc_io.output.schemas import ALL
from rngc_jobs.advice.flown import COLUMNS, Flown, in_chains
from rngc_jobs.advice.planning import MONTHS_FITTED, advise
from rngc_jobs.model.month import build_month
from rngc_jobs.model.steps import count_minutes
from rngc_jobs.results.buffers import BUFFER_MINUTES, ROW, rank_buffers
from rngc_jobs.validate.months import RealMonth
from rngc_jobs.validate.scoring import shown, table_of

LARGE_AIRLINE_FLIGHTS = 5000  # in a month
BUDGET_MINUTES, TOP_ROWS = 1, 10


@dataclass(frozen=True)
class Airlines:
    """What advice needs of one month's large airlines."""

    chains: dict[str, pa.Table]
    turns: pd.DataFrame  # also of the whole system

    @classmethod
    def of(cls, month: RealMonth) -> "Airlines":
        flights, settings = month.flights(), month.settings
        strata = [ALL, *_large(flights)]
        built = build_month(flights, month.name, strata, settings.method, settings.input)
        counted = count_minutes(built, flights)
        return cls.published(pa.concat_tables(counted.flights), counted.tables["turns"].to_pandas())

    @classmethod
    def published(cls, flights: pa.Table, turns: pd.DataFrame) -> "Airlines":
        """An airline whose carried minutes are withheld has no turns, and is left out."""
        flights, strata = flights.select(COLUMNS), set(turns["stratum"])
        large = [code for code in _large(flights) if {code, ALL} <= strata]
        chains = {code: in_chains(flights, {"airline": [code]}) for code in large}
        return cls(chains, turns[turns["stratum"].isin([ALL, *large])])


def _large(flights: pa.Table) -> list[str]:
    counts = flights["airline"].to_pandas().value_counts()
    return sorted(counts.index[counts >= LARGE_AIRLINE_FLIGHTS])


def advice_tables(months: Mapping[str, Airlines]) -> Iterator[str]:
    periods = _periods(months)
    plans = pd.DataFrame(
        {"month": period[-1], "airline": code} | _followed([months[m].chains[code] for m in period])
        for period in periods
        for code in months[period[-1]].chains
        if all(code in months[m].chains for m in period)
    )
    if len(plans) and plans["planned"].any():
        for by in ("airline", "month"):
            rows = [{by: name} | _plan_cells(each) for name, each in plans.groupby(by)]
            yield table_of(
                f"Plans of `retime` in the next month, by {by}",
                [*rows, {by: "all"} | _plan_cells(plans)],
            )
    pairs = [(months[earlier].turns, months[month].turns) for *_, earlier, month in periods]
    if rows := _buffers(pairs) if pairs else []:
        yield table_of(f"The top {TOP_ROWS} rows of `buffers` in the next month", rows)


def _periods(months: Mapping[str, Airlines]) -> list[list[str]]:
    """Months to fit on and then the one to fly: three and one, or all of a shorter run."""
    periods = []
    for month in months:
        period = window_of(month, MONTHS_FITTED + 1)
        while not set(period) <= months.keys():
            period = period[1:]
        if len(period) > (MONTHS_FITTED if shifted(month, 1) in months else 1):
            periods.append(period)
    return periods


def _followed(months: list[pa.Table]) -> dict[str, float]:
    """The last month under plans from the others."""
    whole = Flown.of(months)
    is_new = whole.dates >= whole.dates[-1].astype("M8[M]")
    fitted, flown = whole.on(whole.dates[~is_new]), whole.on(whole.dates[is_new])
    free, paid = advise(fitted), advise(fitted, BUDGET_MINUTES)
    ours, bought = (flown.under(a.plan.shift_minutes).sum(numeric_only=True) for a in (free, paid))
    return {
        "planned": free.reason is None,
        "carried": ours["carried_minutes"],
        "turns": ours["turns"],
        "slipped": ours["ground_minutes_added"],
        "net": ours["saved_minutes"] - ours["even_saved_minutes"],
        "stated": free.expected["saved_minutes"] if free.expected else 0,
        "paid": bought["saved_minutes"],
        "even": bought["even_saved_minutes"],
    }


def _plan_cells(plans: pd.DataFrame) -> dict[str, str]:
    total = plans.sum(numeric_only=True)

    def share(part: str, whole: str, form: str) -> str:
        return shown(total[part] / (total[whole] or np.nan), form)

    return {
        "plans": f"{total['planned']:.0f} of {len(plans)}",
        "worse off": str((plans["net"] < 0).sum()),
        "carried cut": share("net", "carried", ".1%"),
        "of stated": share("net", "stated", ".0%"),
        "min added a turn": share("slipped", "turns", "+.2f"),
        "budget 1: cut": share("paid", "carried", ".1%"),
        "spread evenly": share("even", "carried", ".1%"),
        "ratio": share("paid", "even", ".2f"),
    }


def _buffers(pairs: list[tuple[pd.DataFrame, pd.DataFrame]]) -> list[dict[str, str]]:
    """Per minute spent next month. A row that is then no longer flown costs and saves nothing."""
    rows = []
    for ranked_by in ("expected_per_minute", "saved_per_minute"):
        tops = []
        for earlier, later in pairs:
            ranking = rank_buffers(earlier).sort_values(ranked_by, ascending=False, kind="stable")
            top = ranking.groupby("stratum").head(TOP_ROWS)
            tops.append(top[[*ROW, ranked_by, "low", "high"]].merge(later, on=ROW))
        every = pd.concat(tops, ignore_index=True)
        for is_system, top in every.groupby(every["stratum"] == ALL):
            spent, saved = BUFFER_MINUTES * top["turns"], top["saved_minutes"]
            within = (saved / spent).between(top["low"], top["high"]).mean()
            rows.append(
                {
                    "of": "the whole system" if is_system else "single airlines",
                    "ranked by": f"`{ranked_by}`",
                    "saved per minute": shown(saved.sum() / spent.sum(), ".2f"),
                    "of shown": shown(saved.sum() / (spent * top[ranked_by]).sum(), ".0%"),
                    "in interval": shown(within if "expected" in ranked_by else np.nan, ".0%"),
                }
            )
    return rows
