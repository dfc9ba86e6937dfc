"""The hourly delays by each airport's own clock."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rngc_io.output.schemas import ALL

HOURS_PER_DAY = 24


def hourly_tables(delays: pd.DataFrame, zones: Mapping[str, str]) -> dict[str, pd.DataFrame]:
    """`clock` has the totals for each hour of the day, and `hours` the minutes per arrival in each
    local hour since 1970. A month without minutes of lateness has its mean delays in their place.

    `hours` holds the whole system alone: the airlines' would be a quarter of the page.
    """
    minutes = delays["delay_minutes"].fillna(delays["mean_delay"] * delays["flights"])
    rows = delays[["stratum", "airport", "flights"]].assign(minutes=minutes)
    hour = _local_hours(delays, zones)
    by_clock = rows.assign(hour=hour % HOURS_PER_DAY)
    clock = by_clock.groupby(["stratum", "airport", "hour"], observed=True).sum().round()
    per_arrival = (minutes / delays["flights"]).round().astype(int)
    hours = rows[["stratum", "airport"]].assign(hour=hour, minutes=per_arrival)
    return {"clock": clock.reset_index(), "hours": hours[hours["stratum"] == ALL]}


def _local_hours(delays: pd.DataFrame, zones: Mapping[str, str]) -> np.ndarray:
    """Each zone converts the month's few hundred hours once, and the rows look theirs up."""
    (hour, hours), (airport, airports) = (pd.factorize(delays[key]) for key in ("hour", "airport"))
    zone, names = pd.factorize(pd.Index([zones.get(code, "UTC") for code in airports]))
    local = np.zeros((len(names), len(hours)), "M8[h]")
    for i, name in enumerate(names):
        local[i] = hours.tz_convert(name).tz_localize(None)
    return local[zone[airport], hour].astype(np.int64)
