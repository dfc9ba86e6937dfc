"""The delay of one airport, or of all: what it is made of, who caused it, and when it is worst."""

import pandas as pd
import pyarrow as pa

from rngc_io.errors import InputError
from rngc_io.months import window_of
from rngc_io.output.schemas import ALL
from rngc_jobs.results import network
from rngc_jobs.results.clocks import clock
from rngc_jobs.results.days import SUMS, added_up, parse_day, worst_days
from rngc_jobs.results.neighbours import neighbours
from rngc_jobs.results.output import Output, Source
from rngc_jobs.results.published import Row, frame, records, window_length, with_month
from rngc_jobs.results.rates import rates_over
from rngc_jobs.results.scope import Answer, Piece, Scope, label
from rngc_jobs.results.spreaders import landings

AIRPORT_COLUMNS = (
    "airport name city time_zone mean_delay born_minutes knock_on_minutes reach_minutes "
    "skip_reason in_degree out_degree control_out_degree"
)
SPREADER_COLUMNS = "airport name flights delay_minutes born_minutes knock_on_minutes"


def explain(
    source: Source,
    airport: str | None = None,
    *,
    month: str | None = None,
    airline: str = ALL,
    day: str | None = None,
) -> Answer:
    """Of a period, or of one local date in it. Links, and who caused what, are always the
    period's. With no airport it tells of all flights of the system, airline or group."""
    if day is not None:
        day = parse_day(day)
        month = month or month_holding(day, Output.of(source))
    scope = Scope.of(source, month, airline)
    if day:
        scope.require("route_days")
        if day[:7] not in scope.months:
            raise InputError(f"{day} is not in {label(scope.about())}. Leave out --month.")
    airports = network.airports_of(scope)
    code = None if airport is None else scope.choose_airport(airport)
    here = airports[airports["airport"] == code] if code else airports
    warnings = scope.warnings(scope.previous if code and not day else None)
    answer = scope.about() | {
        "airport": code,
        "day": day,
        "warnings": warnings + network.noise_warnings(scope),
        "trust": network.trust(scope),
        **_arrivals(scope, here, code, day),
        "airlines": _airlines(scope, code, day),
    }
    if code is None:
        return answer | _everywhere(scope, airports, day)
    (row,) = records(here)
    place = airports["airport"].tolist().index(code) + 1
    return answer | {
        **{name: row[name] for name in AIRPORT_COLUMNS.split()},
        "spread_rank": place if row["knock_on_minutes"] else None,
        **neighbours(scope, code, day),
        **_caused_and_suffered(scope, row),
        "hours": _worst_first(_hours(scope, row, day)),
    }


def month_holding(day: str, output: Output) -> str:
    """The day's own month, or else the first published window that covers it."""
    for month, run in output.runs.items():
        if day[:7] in window_of(month, window_length(run)):
            return month
    return day[:7]


def _arrivals(scope: Scope, airports: pd.DataFrame, code: str | None, day: str | None) -> Answer:
    """The totals, the usual minutes per flight, and the ranking of days."""
    everywhere = scope.read("days", columns=["airport", "date", *SUMS])
    if not scope.has("days"):
        known = airports.reindex(columns=SUMS)
        return {"arrivals": _total(known), "usual": None, "days": worst_days(everywhere[:0], [])}
    here = everywhere["airport"] == code if code else pd.Series(True, everywhere.index)
    # The other rows stay as zeros, so that a day without flights here is still a day of the period.
    calendar = everywhere.assign(**{n: everywhere[n] * here for n in ("delay_minutes", "arrived")})
    (usual,) = records(rates_over(calendar, scope.months))
    days = everywhere[here]
    ranking = worst_days(days, scope.months)
    if day and day not in ranking["date"].tolist():
        raise InputError(f"No flight was due{f' at {code}' if code else ''} on {day}.")
    return {
        "arrivals": _total(_on(days, day)),
        "usual": usual,
        "days": ranking.assign(rank=ranking.index + 1),
    }


def _total(rows: pd.DataFrame) -> Row:
    return records(pd.DataFrame({name: [rows[name].sum(skipna=False)] for name in SUMS}))[0]


def _airlines(scope: Scope, code: str | None, day: str | None) -> pd.DataFrame:
    """The airlines of the system or of a group. Groups and brands would count flights twice."""

    def computed(month: str) -> list[str]:
        rows = (row for row in scope.every_metrics if row["month"] == month)
        names = (row["stratum"] for row in rows if row["kind"] in ("airline", None))
        return [name for name in names if name != ALL]  # Earlier formats have no `kind`.

    def rows_of(piece: Piece) -> pa.Table:
        members = scope.members(piece.month)
        strata = [name for name in computed(piece.month) if name != scope.stratum]
        if members:
            strata = [name for name in strata if name in members.get("airline", [])]
        where = {"stratum": strata} | ({"airport": [code]} if code else {})
        columns = ["stratum", "date", *SUMS]
        return with_month(scope.rows_of(piece, "days", columns, where), piece.month)

    rows = frame(pa.concat_tables(scope.each(rows_of)))
    # Unless a month has all its airlines, one that it lacks may have flown there uncounted.
    for month in scope.runs:
        flights = {r["stratum"]: r["flights"] for r in scope.every_metrics if r["month"] == month}
        named = computed(month)
        if sum(flights[name] for name in named) < flights[ALL]:
            rows = rows[rows["stratum"].isin(named)]
    rows = rows if scope.has("days") else rows[:0]  # Those of some months are no period's.
    rows = added_up(_on(rows, day), ["stratum"]).rename(columns={"stratum": "airline"})
    return _worst_first(rows.assign(name=[scope.name_of(each) for each in rows["airline"]]))


def _everywhere(scope: Scope, airports: pd.DataFrame, day: str | None) -> Answer:
    routes = _on(scope.read("route_days"), day) if day else scope.read("routes")
    routes = added_up(routes if scope.has("routes") else routes[:0], network.ROUTE)
    suffering = added_up(routes, ["target"]).rename(columns={"target": "airport"})
    spreaders = airports.dropna(subset="knock_on_minutes")[SPREADER_COLUMNS.split()]
    return {
        "spreaders": spreaders.reset_index(drop=True),
        "airports": _worst_first(suffering),
        "routes": _worst_first(routes),
    }


def _caused_and_suffered(scope: Scope, airport: Row) -> Answer:
    """Where the lateness that was born at the airport landed, and where its own was born."""
    code = airport["airport"]
    rows = scope.read("spread", code, ["born_at", "airport", "legs", "delay_minutes"])
    if not scope.has("spread") or airport["born_minutes"] is None:
        rows = rows[:0]
    return {
        "lands_at": landings(rows[rows["born_at"] == code], ["airport"]),
        "caused_by": landings(rows[rows["airport"] == code], ["born_at"]),
    }


def _hours(scope: Scope, airport: Row, day: str | None) -> pd.DataFrame:
    """The arrivals by the hour of the airport's clock. In India those hours start at half past."""
    rows = scope.read("delays", airport["airport"], ["hour", "flights", "delay_minutes"])
    local = rows["hour"].dt.tz_convert(airport["time_zone"] or "UTC").dt.tz_localize(None)
    rows = rows.assign(hour=local.dt.hour * 60 + local.dt.minute, date=local.dt.normalize())
    hours = added_up(_on(rows, day), ["hour"], ["flights", "delay_minutes"]).dropna()
    hours["hour"] = list(map(clock, hours["hour"]))
    return hours.rename(columns={"flights": "arrived"})


def _on(rows: pd.DataFrame, day: str | None) -> pd.DataFrame:
    return rows[rows["date"] == day] if day else rows


def _worst_first(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("delay_minutes", ascending=False, kind="stable", ignore_index=True)
