"""Each airport's names, position and clock, once for the whole page."""

from importlib.resources import files

import pandas as pd

from rngc_configs.inputs import InputSettings
from rngc_io.airports import OTHER_CODES, describe

COLUMNS = ["name", "city", "time_zone", "latitude", "longitude"]


def places_of(airports: pd.DataFrame, month: str) -> pd.DataFrame:
    """The latest that the months say of each airport, the `area` that it serves with others, its
    other `codes`, and the `clock_minute` that it shows at a full hour of UTC in `month`, such as
    30 in India."""
    places = airports.sort_values("month").groupby("airport")[COLUMNS].last()
    listed = describe(places.index, InputSettings())
    for column in ("city", "time_zone"):
        known = {code: getattr(airport, column) for code, airport in listed.items()}
        places[column] = places[column].astype(object).fillna(known)
    zones, start = places["time_zone"].fillna("UTC"), pd.Timestamp(month, tz="UTC")
    minutes = {zone: start.tz_convert(zone).minute for zone in set(zones)}
    areas = _listed("iata_macs.csv", "Airport Code", "City Name", "City Code")
    icao = _listed("airports.csv", "iata", "icao")["icao"]
    codes = pd.concat(
        [icao, areas["City Code"], pd.Series(list(OTHER_CODES), OTHER_CODES.values())]
    )
    return places.assign(
        area=areas["City Name"],
        codes=codes[codes.index.isin(places.index)].groupby(level=0).agg(" ".join),
        clock_minute=zones.map(minutes),
    ).reset_index()


def _listed(name: str, key: str, *columns: str) -> pd.DataFrame:
    """A list of `airportsdata`. The package's own loader first builds 28,000 dicts."""
    with (files("airportsdata") / name).open("rb") as file:
        return pd.read_csv(file, usecols=[key, *columns], index_col=key, keep_default_na=False)
