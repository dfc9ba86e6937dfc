"""Who spreads the most delay, and where it lands."""

from collections.abc import Sequence

import pandas as pd


def by_spread(airports: pd.DataFrame) -> pd.DataFrame:
    """The one ranking of who spreads the most delay."""
    ranking = ["knock_on_minutes", "flights", "airport"]
    return airports.sort_values(ranking, ascending=[False, False, True])


def landings(spread: pd.DataFrame, by: Sequence[str] = ("born_at", "airport")) -> pd.DataFrame:
    """Rows of `spread`, of any months, added up with the most minutes first. `delay_minutes` is
    `born_minutes`, on the flight itself, and `knock_on_minutes`, on later legs."""
    minutes = spread["delay_minutes"]
    parts = spread.assign(born_minutes=minutes.where(spread["legs"] == 0, 0))
    sums = parts.groupby(list(by), as_index=False)[["delay_minutes", "born_minutes"]].sum()
    sums["knock_on_minutes"] = sums["delay_minutes"] - sums["born_minutes"]
    return sums.sort_values("delay_minutes", ascending=False, kind="stable", ignore_index=True)
