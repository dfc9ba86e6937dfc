"""Times and hourly delays by each airport's own clock."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rngc_io.output.schemas import ALL

HOURS_PER_DAY = 24
SUMS = ["flights", "delay_minutes"]


def local_times(times: pd.Series, airports: pd.Series, zones: Mapping[str, str]) -> np.ndarray:
    """What the airports' clocks show. Each zone converts each of the few distinct times once."""
    (time, distinct), (airport, codes) = pd.factorize(times), pd.factorize(airports)
    zone, names = pd.factorize(pd.Index([zones.get(code, "UTC") for code in codes]))
    local = np.zeros((len(names), len(distinct)), "M8[m]")
    for i, name in enumerate(names):
        local[i] = distinct.tz_convert(name).tz_localize(None)
    return local[zone[airport], time]


def hourly_tables(delays: pd.DataFrame, zones: Mapping[str, str]) -> dict[str, pd.DataFrame]:
    """The totals of `clock` are for each hour of the day, and those of `hours` for each local hour
    since 1970. `hours` holds the whole system alone: the airlines' would be a quarter of the page.
    """
    hour = local_times(delays["hour"], delays["airport"], zones).astype("M8[h]").astype(np.int64)
    clock = delays.assign(hour=hour % HOURS_PER_DAY).groupby(
        ["stratum", "airport", "hour"], observed=True
    )
    hours = delays.assign(hour=hour)[delays["stratum"] == ALL].groupby(
        ["airport", "hour"], observed=True
    )
    return {
        name: groups[SUMS].sum(min_count=1).reset_index()
        for name, groups in {"clock": clock, "hours": hours}.items()
    }
