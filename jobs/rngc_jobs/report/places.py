"""Each airport's names, position and clock, once for the whole page."""

import airportsdata
import pandas as pd

from rngc_configs.inputs import InputSettings
from rngc_io.airports import describe

COLUMNS = ["name", "city", "time_zone", "latitude", "longitude"]


def places_of(airports: pd.DataFrame) -> pd.DataFrame:
    """The latest that the months say of each airport, and the `area` that it serves with others."""
    places = airports.sort_values("month").groupby("airport")[COLUMNS].last()
    # Months of format 1 have names, but neither cities nor zones.
    lacking = places.index[places["name"].notna() & places["time_zone"].isna()]
    listed = describe(lacking, InputSettings()) if len(lacking) else {}
    for column in ("city", "time_zone"):
        known = {code: getattr(airport, column) for code, airport in listed.items()}
        places[column] = places[column].astype(object).fillna(known)
    areas = {
        code: area["name"]
        for area in airportsdata.load_iata_macs().values()
        for code in area["airports"]
    }
    return places.assign(area=places.index.map(areas)).reset_index()
