"""`rngc aircraft` in words."""

from rngc_io.wording import counted
from rngc_jobs.results.published import Row, records
from rngc_jobs.results.scope import Answer
from rngc_jobs.results.text import layout
from rngc_jobs.results.text.layout import number, paragraphs


def describe(answer: Answer, _top: int | None) -> str:
    legs = records(answer["legs"])
    name = answer["tail"] or f"The aircraft of {answer['flight']}"
    late = counted(round(sum(leg["delay_minutes"] for leg in legs)), "minute")
    opening = f"{name} on {answer['day']}: {counted(len(legs), 'leg')}, {late} late."
    key = (
        "Due is the scheduled departure in local time, and left and arrived are minutes late. "
        "Slack is the time to spare in the turn before. The lateness was carried in by the "
        "aircraft, or arose on the ground or in the air. Knock-on is what those two caused later."
    )
    guess = "A leg marked as a guess is joined to its neighbour by the timetable, not by a tail."
    return layout.page(
        paragraphs(opening),
        layout.warnings(answer["warnings"]),
        layout.table("Leg by leg", [*map(_cells, legs)]),
        paragraphs(key, guess * any(leg["guessed"] for leg in legs)),
    )


def _cells(leg: Row) -> dict[str, str]:
    notes = [leg["status"]] * (leg["status"] != "arrived") + ["guess"] * leg["guessed"]
    parts = ("slack", "carried", "ground", "air", "knock_on")
    minutes = {part.replace("_", "-"): number(leg[f"{part}_minutes"], "z,.0f") for part in parts}
    return {
        "flight": layout.flight(leg),
        "route": f"{leg['source']}-{leg['target']}",
        "due": leg["scheduled_departure"][11:16],
        "left": number(leg["departure_delay"], "+z,.0f"),
        "arrived": number(leg["arrival_delay"], "+z,.0f"),
        **minutes,
        "note": ", ".join(notes),
    }
