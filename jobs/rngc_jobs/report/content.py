"""What the page is told. A table is a dictionary of columns."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rngc_jobs.analysis.published import Published, read
from rngc_jobs.report.geography import graph_layout

MONTHS_IN_FULL = 12
TREND_SPREADERS = 5
RUN_COLUMNS = ("rows_read", "rows_used", "rows_dropped", "days", "complete", "settings")


def window(months: list[str], month: str) -> list[str]:
    """The months that the page holds in full: a year of them, ending at `month` if it can."""
    first = max(months.index(month) + 1 - MONTHS_IN_FULL, 0)
    return months[first : first + MONTHS_IN_FULL]


def overview(published: Published, months: list[str], month: str) -> dict[str, Any]:
    """What spans the months: the runs, the trends and the layout."""
    airports, links = published.airports, published.links
    keys = ["month", "stratum"]
    changes = {
        change: (links["change"] == change).groupby([links[key] for key in keys]).sum()
        for change in ("new", "gone")
    }
    metrics = published.metrics.join(pd.DataFrame(changes), on=keys).fillna({"new": 0, "gone": 0})
    held = airports[airports["month"].isin(months)]
    spreaders = held[held["reach_minutes"] > 0].groupby(keys).head(TREND_SPREADERS)
    reach = airports.merge(spreaders[["stratum", "airport"]].drop_duplicates())
    return {
        "month": month,
        "months": months,
        "runs": {m: {key: run[key] for key in RUN_COLUMNS} for m, run in published.runs.items()},
        "metrics": _columns(metrics),
        "reach": _columns(reach[[*keys, "airport", "reach_minutes"]]),
        "layout": graph_layout(held, links[links["month"].isin(months)]),
    }


def one_month(out: str, published: Published, month: str) -> dict[str, Any]:
    """A month's strata, airports, links and hourly delays."""
    airports, links = (
        frame[frame["month"] == month].drop(columns="month")
        for frame in (published.airports, published.links)
    )
    delays = read(out, "delays", {month: published.runs[month]})
    return {
        "strata": published.strata(month),
        "airports": _columns(airports.drop(columns=["in_strength", "out_strength"])),
        "links": _columns(links.drop(columns="lags")),
        **_hourly(delays),
    }


def _hourly(delays: pa.Table) -> dict[str, Any]:
    """Each airport's series in whole minutes. Hours are given as steps, which pack well."""
    hour = delays["hour"].to_numpy().astype("M8[h]").astype(np.int64)
    minutes = np.rint(delays["mean_delay"].to_numpy()).astype(np.int64)
    series = delays.select(["stratum", "airport"]).to_pandas().groupby(["stratum", "airport"])
    return {
        "hours": [int(hour.min()), int(hour.max())] if len(hour) else [0, 0],
        "delays": [
            [stratum, airport, np.diff(hour[rows], prepend=0).tolist(), minutes[rows].tolist()]
            for (stratum, airport), rows in series.indices.items()
        ],
    }


def _columns(frame: pd.DataFrame) -> dict[str, list[Any]]:
    return pa.Table.from_pandas(frame, preserve_index=False).to_pydict()
