"""The tables that the page holds of one period, for all of its strata."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rngc_io.output.schemas import ALL
from rngc_jobs.report.hours import SUMS as HOUR_SUMS
from rngc_jobs.report.sums import (
    AIRPORT_SUMS,
    LANDING,
    ROUTE,
    ROUTE_SUMS,
    SEARCHED,
    STATION,
    Part,
    added_up,
    stacked,
)
from rngc_jobs.results.buffers import rank_buffers
from rngc_jobs.results.days import PARTS, dates_of, missed_minutes, span
from rngc_jobs.results.scope import Scope
from rngc_jobs.results.spreaders import by_spread

MOST_LANDINGS = {"system": 30, "other": 8}  # for each airport that causes delay
LEAST_SAVING = 0.05  # for each added minute; less would show as 0.0
LINK_FIGURES = ["lag", "weight", "effect", "p_value"]
BUFFER_COLUMNS = [*STATION, "hour", "turns", "saved_minutes", "expected_per_minute", "low", "high"]


@dataclass(frozen=True)
class Period:
    """A network belongs to a published month. Several have the links of all, and no shape."""

    scope: Scope
    parts: Sequence[Part]

    @property
    def is_month(self) -> bool:
        return len(self.scope.asked) == 1 and not self.scope.pieces[0].only

    def tables(self, metrics: pd.DataFrame, links: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """`metrics` and `links` hold the rows of every published month."""
        metrics, links = (rows[rows["month"].isin(self.scope.runs)] for rows in (metrics, links))
        airports = self._airports(links)
        clock = [part.hourly["clock"] for part in self.parts]
        return {
            "metrics": self._metrics(metrics, links, airports),
            "airports": airports,
            "routes": self._linked(self.routes(), links),
            "clock": added_up(clock, [*STATION, "hour"], HOUR_SUMS),
            "landings": self._landings(airports),
            **self._buffers(airports),
            **self._days(),
        }

    def routes(self) -> pd.DataFrame:
        """`unarrived` is mostly 0, and so packs far better than the arrivals."""
        rows = self._sum("routes", [part.routes for part in self.parts], ROUTE, ROUTE_SUMS)
        return rows.assign(unarrived=rows["flights"] - rows.pop("arrived"))

    def seams(self) -> list[str]:
        """The dates whose flights are not just those of one published month. For any other date,
        the page reads a longer period's airports and hours from that month."""
        dates = {*map(str, self._span())}
        for part in self.parts:
            own = map(str, np.unique(dates_of(part.stratum_days)))
            dates.update(date for date in own if not date.startswith(part.month))
        return sorted(dates)

    def _span(self) -> tuple[np.datetime64, np.datetime64]:
        return span(self.scope.months[0])[0], span(self.scope.months[-1])[1]

    def _sum(
        self, table: str, parts: list[pd.DataFrame], by: list[str], columns: list[str]
    ) -> pd.DataFrame:
        """No rows, if any month lacks the table."""
        return added_up(parts if self.scope.has(table) else [parts[0][:0]], by, columns)

    def _airports(self, links: pd.DataFrame) -> pd.DataFrame:
        rows = added_up([part.airports for part in self.parts], STATION, AIRPORT_SUMS)
        searched = stacked([part.airports for part in self.parts])[[*STATION, *SEARCHED]]
        searched = searched.sort_values(
            ["analysed", "out_degree"], na_position="first"
        ).drop_duplicates(STATION, keep="last")
        if not self.is_month:
            searched = searched.drop(columns="community").set_index(STATION)
            found = links[links["change"] != "gone"].drop_duplicates(ROUTE)
            for name, end in (("in_degree", "target"), ("out_degree", "source")):
                degree = (
                    found.groupby(["stratum", end]).size().reindex(searched.index, fill_value=0)
                )
                searched[name] = degree.where(searched[name].notna())
            searched = searched.reset_index()
        columns = ["arrived", "on_time", "held_minutes", *PARTS]
        arrivals = self._sum("days", [part.arrivals for part in self.parts], STATION, columns)
        rows = rows.merge(searched, "left", STATION).merge(arrivals, "left", STATION)
        return by_spread(rows).sort_values("stratum", kind="stable")

    def _metrics(
        self, metrics: pd.DataFrame, links: pd.DataFrame, airports: pd.DataFrame
    ) -> pd.DataFrame:
        by = ["stratum"]
        direct = links[(links["change"] != "gone") & (links["flights"] > 0)]
        rows = added_up([airports], by, ["flights", "cancelled", "delay_minutes"]).set_index(by)
        days = [part.stratum_days for part in self.parts]
        days = self._sum("days", days, by, ["arrived", "on_time", *PARTS]).set_index(by)
        rows = rows.assign(**days, direct_links=direct.groupby("stratum").size())
        if self.is_month:
            shape = metrics.set_index("stratum").select_dtypes("number")
            rows = rows.join(shape[shape.columns.difference(rows.columns)])
        return rows.reset_index()

    def _linked(self, routes: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
        """A row for each route or link. A link that is no route brings its own flights."""
        rows = _month_links(links) if self.is_month else self._period_links(links)
        rows = routes.merge(rows, "outer", ROUTE, suffixes=("", "_of_link"))
        for name in ("flights", "carried_minutes"):
            rows[name] = rows[name].fillna(rows.pop(f"{name}_of_link").astype(float))
        return rows

    def _period_links(self, links: pd.DataFrame) -> pd.DataFrame:
        groups = links[links["change"] != "gone"].groupby(ROUTE)
        rows = groups[["flights", "carried_minutes"]].sum(min_count=1)
        rows = rows.assign(link="yes", months_found=groups.size()).reset_index()
        months = Counter(name for run in self.scope.runs.values() for name in run["strata"])
        return rows.assign(months_published=rows["stratum"].map(months))

    def _landings(self, airports: pd.DataFrame) -> pd.DataFrame:
        rows = self._sum("spread", [p.landings for p in self.parts], LANDING, ["delay_minutes"])
        rows = _where_known(rows, airports, "born_minutes")
        rank = rows.groupby(LANDING[:2], observed=True)["delay_minutes"].rank(
            "first", ascending=False
        )
        most = np.where(rows["stratum"] == ALL, MOST_LANDINGS["system"], MOST_LANDINGS["other"])
        return rows[rank <= most].rename(columns={"delay_minutes": "landed_minutes"})

    def _buffers(self, airports: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """The turns of a window cannot be divided into months."""
        if not self.scope.has("turns") or any(piece.only for piece in self.scope.pieces):
            return {}
        rows = rank_buffers(stacked([part.turns for part in self.parts]))
        rows = _where_known(rows, airports, "carried_minutes")
        rows = rows.loc[rows["expected_per_minute"] >= LEAST_SAVING, BUFFER_COLUMNS]
        rows = rows.round({"saved_minutes": 0, "low": 1, "high": 1})
        return {"buffers": rows.sort_values([*STATION, "hour"])}

    def _days(self) -> dict[str, pd.DataFrame]:
        calendar = np.arange(self._span()[0], self._span()[1] + 1)
        dates = calendar[np.isin(calendar.astype("M8[M]").astype(str), self.scope.months)]
        own = dates if self.is_month else np.intersect1d(dates, np.array(self.seams(), "M8[D]"))
        hours = [part.hourly["hours"] for part in self.parts]
        hours = [rows[np.isin(rows["hour"] // 24, own.astype(int))] for rows in hours]
        hours = added_up(hours, ["airport", "hour"], HOUR_SUMS)
        return {
            "days": self._day_table([p.stratum_days for p in self.parts], ["stratum"], dates),
            "airportDays": self._day_table([part.days for part in self.parts], STATION, own),
            "hours": hours[["airport", "hour"]].assign(
                mean_minutes=(hours["delay_minutes"] / hours["flights"]).round()
            ),
        }

    def _day_table(
        self, parts: list[pd.DataFrame], by: list[str], dates: np.ndarray
    ) -> pd.DataFrame:
        """The page adds up a day's flights and lost minutes from parts that are mostly 0, because
        those pack far better. `unknown` counts the flights with no known end."""
        ends = ["arrived", "cancelled", "diverted"]
        parts = [rows[np.isin(dates_of(rows), dates)] for rows in parts]
        days = self._sum("days", parts, [*by, "date"], ["flights", *ends, "delay_minutes"])
        unknown = days.pop("flights") - sum(days[end] for end in ends)
        return days.assign(unknown=unknown, missed_minutes=missed_minutes(days))


def _month_links(links: pd.DataFrame) -> pd.DataFrame:
    """One that was not found again keeps none of its figures. A p-value is text of two digits."""
    figures = links[[*LINK_FIGURES, "flights", "carried_minutes"]].astype(float)
    figures = figures.mask(links["change"] == "gone").round({"weight": 4, "effect": 4})
    return links[[*ROUTE, "months_found", "months_published"]].assign(
        **figures.assign(p_value=figures["p_value"].map("{:.2g}".format, "ignore").astype(object)),
        link=links["change"].map({"new": "new", "gone": "not confirmed"}).fillna("yes"),
    )


def _where_known(rows: pd.DataFrame, airports: pd.DataFrame, figure: str) -> pd.DataFrame:
    """The rows of the strata that have `figure` in every month."""
    return rows[rows["stratum"].isin(airports["stratum"][airports[figure].notna()].unique())]
