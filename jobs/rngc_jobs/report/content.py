"""What the page is told. A table is a dictionary of columns."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rngc_jobs.report.geography import graph_layout
from rngc_jobs.results.published import Published, read

MONTHS_IN_FULL = 12
TREND_SPREADERS = 5
MINUTES_OFFSET = 64  # With it, nearly every hourly delay has a high byte of 0.
PLACE_COLUMNS = ("name", "latitude", "longitude")
UNSHOWN_COLUMNS = ("in_strength", "out_strength", "delay_minutes", "observed_hours")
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


def one_month(out: str, published: Published, month: str) -> tuple[dict[str, Any], bytes]:
    """A month's strata, airports and links, and its packed hourly delays."""
    airports, links = (
        frame[frame["month"] == month] for frame in (published.airports, published.links)
    )
    index, packed = _hourly(read(out, "delays", {month: published.runs[month]}))
    tables = {
        "places": airports[["airport", *PLACE_COLUMNS]].drop_duplicates(),
        "airports": airports.drop(columns=["month", *PLACE_COLUMNS, *UNSHOWN_COLUMNS]),
        "links": links.drop(columns=["month", "lags"]),
    }
    columns = {name: _columns(_rounded(frame)) for name, frame in tables.items()}
    return {"strata": published.strata(month), **columns, **index}, packed


def _hourly(delays: pa.Table) -> tuple[dict[str, Any], bytes]:
    """Where each airport's series lies in the bytes, and the bytes.

    Hourly delays are most of the page, so they are laid out for gzip: 16-bit numbers, all low bytes
    and then all high ones. First come the steps from hour to hour, then the whole minutes.
    """
    keys = ["stratum", "airport"]
    rows = delays.sort_by([(key, "ascending") for key in (*keys, "hour")])
    hour = rows["hour"].to_numpy().astype("M8[h]").astype(np.int64)
    series = rows.select(keys).to_pandas().drop_duplicates()
    first, last = (int(hour.min()), int(hour.max())) if len(hour) else (0, 0)
    steps = np.diff(hour, prepend=0)
    steps[series.index] = hour[series.index] - first
    minutes = np.rint(rows["mean_delay"].to_numpy()) + MINUTES_OFFSET
    numbers = np.concatenate([steps, minutes]).clip(-(2**15), 2**15 - 1).astype("<i2")
    ends = np.append(series.index, len(rows))
    index = {
        "hours": [first, last],
        "minutesOffset": MINUTES_OFFSET,
        "series": _columns(series.assign(start=ends[:-1], end=ends[1:])),
    }
    return index, numbers.view(np.uint8).reshape(-1, 2).T.tobytes()


def _rounded(frame: pd.DataFrame) -> pd.DataFrame:
    """To eight digits, well beyond those shown. The other nine would double a number's size."""
    floats = frame.select_dtypes(float).map(lambda value: float(f"{value:.8g}"))
    return frame.assign(**floats)


def _columns(frame: pd.DataFrame) -> dict[str, list[Any]]:
    return pa.Table.from_pandas(frame, preserve_index=False).to_pydict()
