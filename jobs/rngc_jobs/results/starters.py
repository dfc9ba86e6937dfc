"""The scheduled flights that start the worst chains of late flights, day after day."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from rngc_io.output.schemas import ALL
from rngc_jobs.results import chains
from rngc_jobs.results.grouping import as_text, groups, is_among
from rngc_jobs.results.output import Source
from rngc_jobs.results.published import frame
from rngc_jobs.results.scope import Answer, Piece, Scope

FLIGHT = ("airline", "flight_number", "source", "target")
BORN = [f"{part}_minutes" for part in ("ground", "air", "held", "taxi")]
COLUMNS = [
    *(*FLIGHT, "tail", "flight_date", *chains.COLUMNS),
    *("knock_on_minutes", "carried_minutes", *BORN),
]
SUMS = ("flights", "chains", "legs", "knock_on_minutes", "from_origin_minutes")


def flights(
    source: Source, *, month: str | None = None, airline: str = ALL, airport: str | None = None
) -> Answer:
    """The ranking of a period's scheduled flights: all, or those from and to one airport."""
    scope = Scope.of_flights(source, month, airline)
    code = None if airport is None else scope.choose_airport(airport)

    def count(piece: Piece) -> pa.Table:
        rows = starts(scope.flights_of(piece, COLUMNS))
        if code:
            return rows.filter(is_among(rows["source"], code) | is_among(rows["target"], code))
        return rows

    rows = ranking(scope.each(count))
    # The table is null only where the whole month is, but an airline may lack what others have.
    verdicts = [row for row in scope.every_metrics if row["kind"] == "airline"]
    unfollowed, unsplit = (
        {row["stratum"] for row in verdicts if row[reason]}
        for reason in ("carried_withheld", "split_withheld")
    )
    rows.loc[rows["airline"].isin(unsplit), ["origin_share", "born_at"]] = None
    left_out = rows["airline"].isin(unfollowed)
    withheld = any(row["carried_withheld"] for row in scope.metrics())
    return scope.about() | {
        "airport": code,
        "tail_share": scope.tail_share(),
        "warnings": scope.warnings() + ([] if withheld else _left_out(rows[left_out])),
        "withheld": withheld,
        "flights": rows[:0] if withheld else rows[~left_out].reset_index(drop=True),
    }


def _left_out(rows: pd.DataFrame) -> list[str]:
    if not (codes := ", ".join(sorted(rows["airline"].unique()))):
        return []
    return [f"These airlines are left out, as their aircraft cannot be followed: {codes}."]


def starts(flights: pa.Table, by: Sequence[str] = FLIGHT) -> pa.Table:
    """From one month's `COLUMNS`, a row for each scheduled flight, for `ranking` to add up."""
    group, keys = groups(flights, by)
    knock_on = flights["knock_on_minutes"].to_numpy()
    legs = np.zeros(len(flights), np.int32)
    carried = flights["carried_minutes"].to_numpy()
    for count, (_, earlier) in enumerate(chains.upstream(chains.inbound_rows(flights), carried), 1):
        legs[earlier] = count
    started = knock_on > 0
    (rows,) = started.nonzero()
    at_origin, at_destination = chains.born_at_ends(flights.select(BORN).filter(started))
    minutes = knock_on[rows]
    sums = {
        "chains": None,
        "legs": legs[rows],
        "knock_on_minutes": minutes,
        "from_origin_minutes": minutes * at_origin / (at_origin + at_destination),
    }
    columns = {name: np.bincount(group[rows], values, len(keys)) for name, values in sums.items()}
    # A route's flights without a number make one row, which a bad day hits many times.
    date = flights["flight_date"].cast(pa.int32()).to_numpy()[rows]
    day, _ = pd.factorize(group[rows] << 32 | date.view(np.uint32))
    daily = np.bincount(day, minutes)[day]
    place = _highest(daily, group[rows], len(keys))
    dated = flights.select(["flight_date", "tail"]).take(pa.array(rows).take(place))
    worst = dated.add_column(0, "worst_minutes", pa.array(daily, pa.float64()).take(place))
    return pa.table(
        {
            **dict(zip(by, keys.columns, strict=True)),
            "flights": np.bincount(group, minlength=len(keys)),
            **{name: values.astype(float) for name, values in columns.items()},
            **dict(zip(("worst_minutes", "worst_date", "worst_tail"), worst.columns, strict=True)),
        }
    )


def ranking(months: Iterable[pa.Table], by: Sequence[str] = FLIGHT) -> pd.DataFrame:
    """The flights that started any chain. They rank by `steady_minutes`, their knock-on minutes
    without those of their worst day, since one storm says nothing of the timetable."""
    parts = pa.concat_tables(months).unify_dictionaries().combine_chunks()
    group, keys = groups(parts, by)
    sums = {name: np.bincount(group, parts[name].to_numpy(), len(keys)) for name in SUMS}
    worst = parts.select(["worst_minutes", "worst_date", "worst_tail"]).take(
        _highest(parts["worst_minutes"].fill_null(0).to_numpy(), group, len(keys))
    )
    worst = worst.set_column(1, "worst_date", worst["worst_date"].cast(pa.string()))
    kept = sums["chains"] > 0
    sums = {name: values[kept] for name, values in sums.items()}
    rows, worst = (frame(as_text(each.filter(kept))) for each in (keys, worst))
    origin_share = sums["from_origin_minutes"] / sums["knock_on_minutes"]
    rows = rows.assign(
        flights=sums["flights"].astype(int),
        chains=sums["chains"].astype(int),
        knock_on_minutes=sums["knock_on_minutes"],
        steady_minutes=sums["knock_on_minutes"] - worst["worst_minutes"],
        legs=sums["legs"] / sums["chains"],
        origin_share=origin_share,
        born_at=rows["source"].where(origin_share >= 0.5, rows["target"].where(origin_share < 0.5)),
    ).join(worst)
    order = np.lexsort((-rows["knock_on_minutes"], -rows["steady_minutes"]))
    return rows.take(order).reset_index(drop=True)


def _highest(values: np.ndarray, group: np.ndarray, count: int) -> pa.Array:
    """The place of each group's highest value; null for an empty group."""
    highest, place = np.zeros(count), np.full(count, -1)
    np.maximum.at(highest, group, values)
    (found,) = (values == highest[group]).nonzero()
    place[group[found]] = found
    return pa.array(place, mask=place < 0)
