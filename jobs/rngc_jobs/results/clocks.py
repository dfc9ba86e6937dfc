"""Times on the clocks of airports. Where a zone is unknown, UTC stands in."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa


def time_zones(airports: pa.Table) -> dict[str, str]:
    """From rows of `airports`."""
    rows = airports.select(["airport", "time_zone"]).to_pylist()
    return {row["airport"]: row["time_zone"] or "UTC" for row in rows}


def local_minutes(times: np.ndarray, airports: pd.Series, zones: Mapping[str, str]) -> np.ndarray:
    """The minute of the day of each time in UTC, at its airport."""
    zone, names = pd.factorize(airports.map(zones))
    minutes = np.zeros(len(times), int)
    for number, name in enumerate(names):
        local = pd.DatetimeIndex(times[zone == number], tz="UTC").tz_convert(name)
        minutes[zone == number] = local.hour * 60 + local.minute
    return minutes


def clock(minute: int) -> str:
    return f"{minute // 60 % 24:02}:{minute % 60:02}"
