"""What a plan would have done in a period."""

import numpy as np
import pandas as pd

from rngc_io.output.schemas import ALL
from rngc_io.plans import FLIGHT, read_plan, with_airports_of
from rngc_io.storage import Url
from rngc_io.wording import counted
from rngc_jobs.advice.flown import Flown, per, read
from rngc_jobs.results import published
from rngc_jobs.results.output import Source
from rngc_jobs.results.scope import Answer, Scope


def replay(
    source: Source,
    plan: Url | pd.DataFrame,
    *,
    month: str | None = None,
    airline: str | None = None,
    encoding: str = "utf-8",
) -> Answer:
    """Fly the period again under the plan: the flights of `airline`, or else of those it names."""
    rows, scope = read_plan(plan, encoding), Scope.of_flights(source, month, airline or ALL)
    named = [] if airline else sorted(set(rows["airline"]))
    if len(named) == 1:
        scope, named = Scope.of_flights(source, month, named[0]), []
    flown = read(scope, named)
    if not len(flown.dates):  # This says which airlines there are.
        published.choose(named[0], scope.strata, f"airline in {scope.period}")
    timetable = flown.timetable[flown.flights_flown > 0]
    rows = with_airports_of(rows, {*timetable["source"], *timetable["target"]})
    flight = rows.merge(timetable.reset_index(), "left", FLIGHT)["index"]
    found, shift = flight.notna(), np.zeros(len(flown.timetable))
    shift[flight[found].astype(int)] = rows["shift_minutes"][found]

    days, warnings = flown.under(shift), scope.warnings()
    if not found.all():
        warnings.append(f"No flight matches {(~found).sum():,} of the {counted(len(rows), 'row')}.")
    return scope.about() | {
        "airlines": tuple(sorted(timetable["airline"].dropna().unique())),
        "plan_rows": len(rows),
        "moved_flights": int(flown.flights_flown[shift != 0].sum()),
        **_figures(days),
        "tail_share": flown.tail_share,
        "warnings": warnings,
        "short_turns": _short_turns(flown, shift),
        "unmatched": rows[~found].reset_index(drop=True),
        "days": days[["date", "flights", "delay_minutes", "saved_minutes"]],
    }


def _figures(days: pd.DataFrame) -> Answer:
    total = days.drop(columns="date").sum().to_dict()
    flights, saved = int(total["flights"]), total["saved_minutes"]
    gained = days["on_time_after"] - days["on_time_before"]
    _, low, high = per(days["saved_minutes"], days["flights"], flights)
    change, change_low, change_high = per(gained, days["flights"])

    def state(when: str, less: float) -> Answer:
        """All that a plan changes is what aircraft bring."""
        minutes = {name: total[name] - less for name in ("delay_minutes", "carried_minutes")}
        return minutes | {"on_time_share": total[f"on_time_{when}"] / flights}

    return {
        "flights": flights,
        "before": state("before", 0),
        "after": state("after", saved),
        "saved_minutes": saved,
        "low": low,
        "high": high,
        "on_time_change": change,
        "on_time_low": change_low,
        "on_time_high": change_high,
        "turns": int(total["turns"]),
        "ground_minutes_added": total["ground_minutes_added"],
        "even_saved_minutes": total["even_saved_minutes"],
        "net_saved_minutes": saved - total["even_saved_minutes"],
        "turns_too_short": int(total["turns_too_short"]),
    }


def _short_turns(flown: Flown, shift: np.ndarray) -> pd.DataFrame:
    """By pair of scheduled flights, the most frequent first."""
    (entry,) = flown.too_short(shift).nonzero()
    inbound, flight = flown["flight"][entry - 1], flown["flight"][entry]
    stay = flown["stay"][entry]
    turns = flown.timetable.iloc[flight].assign(
        inbound_number=flown.timetable["flight_number"].to_numpy()[inbound],
        turn_minutes=stay + shift[flight] - shift[inbound],
        needed_minutes=stay - flown["slack"][entry],
    )
    pairs = turns.groupby([*FLIGHT, "inbound_number"], dropna=False)
    rows = pairs.median().assign(turns=pairs.size()).reset_index()
    return rows.sort_values("turns", ascending=False, kind="stable", ignore_index=True)
