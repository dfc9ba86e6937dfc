"""One airport's delay: what it is made of, where it comes from and goes, and when it is worst."""

import pandas as pd

from rngc_io.errors import InputError
from rngc_io.months import window_of
from rngc_io.output.schemas import ALL
from rngc_jobs.results.days import ACCOUNT, worst_days
from rngc_jobs.results.neighbours import neighbours
from rngc_jobs.results.noise import noise_warning
from rngc_jobs.results.published import Row, by_reach, choose_airport, read, records, window_length
from rngc_jobs.results.rates import minutes_per_flight
from rngc_jobs.results.scope import Answer, Scope, label

AIRPORT_COLUMNS = (
    "airport name city time_zone mean_delay born_minutes knock_on_minutes reach_minutes "
    "skip_reason in_degree out_degree control_out_degree"
)
TRUST_COLUMNS = "nodes links control_links tested_routes phantom_routes phantom_rate tail_share"


def month_holding(day: str, scope: Scope) -> str:
    """The day's own month, or else the first published window that covers it."""
    for month, run in scope.output.runs.items():
        if day[:7] in window_of(month, window_length(run)):
            return month
    return day[:7]


def explain(scope: Scope, code: str, day: str | None = None) -> Answer:
    """Of the month, or of one local date. Links and the airport's reach are always the month's."""
    about, airports = scope.about(), by_reach(scope.read("airports"))
    codes = airports["airport"].tolist()
    code = choose_airport(code, codes, f"airport in {label(about)}")
    (airport,) = records(airports[airports["airport"] == code])
    metrics = scope.metrics()[-1]
    if day:
        scope.require("route_days")
        if day[:7] not in window_of(scope.month, scope.window):
            raise InputError(f"{day} is not in {label(about)}. Leave out --month.")
    noise = noise_warning(metrics["links"], metrics["control_links"])
    answer = {name: airport[name] for name in AIRPORT_COLUMNS.split()} | about
    answer |= {
        "day": day,
        "has_minutes": scope.has("route_days"),
        "reach_rank": codes.index(code) + 1 if airport["reach_minutes"] else None,
        "warnings": scope.warnings(None if day else scope.previous) + ([noise] if noise else []),
        "trust": {name: metrics[name] for name in TRUST_COLUMNS.split()},
        "arrivals": {name: airport.get(name) for name in ACCOUNT},
        "usual": None,
        **neighbours(scope, code, day),
        **{name: [] for name in ("hours", "days", "airlines")},
    }
    return answer | _minutes(scope, airport, day) if scope.has("route_days") else answer


def _minutes(scope: Scope, airport: Row, day: str | None) -> Answer:
    everywhere = read(scope.output.source, "days", scope.runs)
    strata = everywhere[everywhere["airport"] == airport["airport"]]
    days = strata[strata["stratum"] == scope.stratum]
    # The other rows stay as zeros, so that a day without flights here is still a day of the month.
    here = everywhere.index.isin(days.index)
    calendar = everywhere.assign(**{n: everywhere[n] * here for n in ("delay_minutes", "arrived")})
    (usual,) = records(minutes_per_flight(calendar, scope.month, scope.window))
    ranking = worst_days(days, scope.month, scope.window)
    ranking = ranking.assign(rank=ranking.index + 1)
    if day:
        if day not in ranking["date"].tolist():
            raise InputError(f"No flight was due at {airport['airport']} on {day}.")
        strata, days = (rows[rows["date"] == day] for rows in (strata, days))
    airlines = strata[strata["stratum"] != ALL] if scope.stratum == ALL else strata[:0]
    airlines = airlines.groupby("stratum")[ACCOUNT].sum().rename_axis("airline").reset_index()
    return {
        "arrivals": {name: days[name].to_numpy().sum().item() for name in ACCOUNT},
        "usual": usual,
        "hours": _worst_first(_hours(scope, airport, day)),
        "days": records(ranking),
        "airlines": _worst_first(airlines),
    }


def _hours(scope: Scope, airport: Row, day: str | None) -> pd.DataFrame:
    """The arrivals by the hour of the airport's clock. In India those hours start at half past."""
    rows = scope.read("delays", airport["airport"])
    local = rows["hour"].dt.tz_convert(airport["time_zone"] or "UTC").dt.tz_localize(None)
    if day:
        rows = rows[local.dt.normalize() == day]
    minute = (local.dt.hour * 60 + local.dt.minute).rename("hour")
    hours = rows[["flights", "delay_minutes"]].groupby(minute).sum()
    hours = hours.rename(index=lambda minute: f"{minute // 60:02.0f}:{minute % 60:02.0f}")
    return hours.rename(columns={"flights": "arrived"}).reset_index()


def _worst_first(rows: pd.DataFrame) -> list[Row]:
    return records(rows.sort_values("delay_minutes", ascending=False, kind="stable"))
