"""`rngc airlines` in words."""

from collections.abc import Iterator

from rngc_io.output.schemas import ON_TIME_MINUTES
from rngc_io.output.withheld import withheld
from rngc_io.wording import counted
from rngc_jobs.results.published import Row, records
from rngc_jobs.results.scope import Answer, label
from rngc_jobs.results.text import layout
from rngc_jobs.results.text.layout import number, paragraphs

CAUSES = {
    "carrier": "airline",
    "late_aircraft": "late aircraft",
    "nas": "air traffic",
    "weather": "weather",
    "security": "security",
}


def describe(answer: Answer, top: int | None) -> str:
    place = f" at {answer['airport']}" if answer["airport"] else ""
    title, total = f"Airlines{place}: {label(answer)}", answer["total"]
    if total is None:
        return layout.page(paragraphs(title, "No flights."), layout.warnings(answer["warnings"]))
    every, groups = records(answer["airlines"]), records(answer["groups"])
    ranked = [row for row in every if row["rank"]]
    ranked = [*ranked, *(row for row in every if row["airline"] is None)] if ranked else every
    rows, small = ranked[:top], len(every) - len(ranked)
    opening = (
        f"Of {counted(total['flights'], 'scheduled arrival')}, "
        f"{number(total['on_time_share'], '.1%')} were on time and "
        f"{number(total['cancelled_share'], '.1%')} were cancelled."
    )
    reported = [row for row in rows + groups if row["reported_carrier_share"] is not None]
    return layout.page(
        paragraphs(title, opening),
        layout.warnings(answer["warnings"]),
        layout.table("By on-time share", [*map(_cells, rows)], len(ranked)),
        layout.table("Groups and brands, whose flights are also above", [*map(_cells, groups)]),
        layout.table("Causes that the airlines reported", [*map(_causes, reported)]),
        paragraphs(*_key(answer, small), *_dashes(rows + groups, total)),
    )


def _code(row: Row) -> str:
    return row.get("airline") or row.get("stratum") or "unknown"


def _cells(row: Row) -> dict[str, str]:
    return {
        "airline": _code(row),
        "name": layout.short(row.get("name")),
        "flights": number(row["flights"]),
        "on time": number(row["on_time_share"], ".1%"),
        "left": number(row["departure_on_time_share"], ".1%"),
        "first": number(row["first_on_time_share"], ".1%"),
        "cancelled": number(row["cancelled_share"], ".1%"),
        "late min": number(row["minutes_per_flight"], ".1f"),
        "carried": number(row["carried_share"], ".0%"),
        "multiplier": number(row["multiplier"], ".2f"),
    }


def _causes(row: Row) -> dict[str, str]:
    shares = {words: number(row[f"reported_{c}_share"], ".0%") for c, words in CAUSES.items()}
    return {"code": _code(row), **shares}


def _key(answer: Answer, small: int) -> Iterator[str | None]:
    yield (
        f"On time is under {ON_TIME_MINUTES} minutes late, over all scheduled flights. Left is the "
        "same for departures, and first for each aircraft's first departure of the day. Late min "
        "is for each arrival, and carried is the share of it that came with the aircraft. The "
        "multiplier is all the minutes that follow from each minute born."
    )
    if airport := answer["airport"]:
        yield f"Left and first count departures from {airport}, and the rest its arrivals."
    if small:
        yield f"Not ranked, with less than a flight a day: {small:,} more. --json lists them."
    yield layout.aircraft(answer["tail_share"])


def _dashes(rows: list[Row], total: Row) -> Iterator[str]:
    """The warnings tell what all rows lack."""
    lacking = [row for row in rows if not set(withheld(row)) <= set(withheld(total))]
    if lacking:
        first = lacking[0]
        yield (
            f"The flights of {', '.join(map(_code, lacking))} cannot support every figure, and "
            f"--json says why for each. For {_code(first)}: {' '.join(withheld(first))}"
        )
