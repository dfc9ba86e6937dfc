"""Where airports are: the distances between them, and their local time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from rngc_io.airports import Airport
from rngc_jobs.model.legs import Legs

EARTH_RADIUS_KM = 6371


def distances_km(airports: Iterable[Airport]) -> np.ndarray:
    """Between each two airports, along the ground; infinite where a position is unknown."""
    degrees = np.array([(airport.latitude, airport.longitude) for airport in airports], float)
    latitude, longitude = np.radians(degrees).T
    ring = np.cos(latitude)
    points = np.array([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
    kilometres = EARTH_RADIUS_KM * np.arccos((points.T @ points).clip(-1, 1), dtype=np.float32)
    return np.nan_to_num(kilometres, nan=np.inf)


@dataclass(frozen=True)
class Clocks:
    """Each airport's offset from UTC through the month. UTC stands in for an unknown zone."""

    zone: np.ndarray  # by airport
    offset_minutes: np.ndarray  # zones × hours

    @classmethod
    def of(cls, airports: Sequence[Airport], legs: Legs) -> "Clocks":
        names, zone = np.unique([a.time_zone or "UTC" for a in airports], return_inverse=True)
        start = datetime.fromisoformat(f"{legs.start}Z")
        hours = [start + timedelta(hours=hour) for hour in range(legs.hours)]
        offsets = [
            [hour.astimezone(tz).utcoffset() for hour in hours] for tz in map(ZoneInfo, names)
        ]
        return cls(zone, (np.array(offsets, object) // timedelta(minutes=1)).astype(np.int32))

    def local(self, airport: np.ndarray, minute: np.ndarray) -> np.ndarray:
        """Times in the minutes of `Legs`, as the airport's clock shows them."""
        hour = (minute // 60).clip(0, self.offset_minutes.shape[1] - 1)
        return minute + self.offset_minutes[self.zone[airport], hour]
