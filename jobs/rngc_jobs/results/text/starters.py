"""`rngc flights` in words."""

from rngc_jobs.results.published import Row, records
from rngc_jobs.results.scope import Answer, label
from rngc_jobs.results.text import layout
from rngc_jobs.results.text.layout import UNKNOWN, number, paragraphs


def describe(answer: Answer, top: int | None) -> str:
    place = f", from and to {answer['airport']}" if answer["airport"] else ""
    title = f"Flights that start the worst chains{place}: {label(answer)}"
    rows, warnings = records(answer["flights"][:top]), layout.warnings(answer["warnings"])
    if not rows:
        nothing = "They cannot be ranked." if answer["withheld"] else "No flight started a chain."
        return layout.page(paragraphs(title, nothing), warnings)
    first = rows[0]
    opening = (
        f"{layout.flight(first)} from {first['source']} to {first['target']} made later flights "
        f"late {first['chains']:,} of the {first['flights']:,} times that it was due, by "
        f"{first['knock_on_minutes']:,.0f} minutes in all."
    )
    key = (
        "Knock-on is the lateness on later legs that was born on the flight. Steady leaves out its "
        "worst day, and decides the rank. Legs is the number of later flights in its average "
        "chain. Born at names the end of the route that caused most of it. To follow the worst "
        "day, give `rngc aircraft` its tail, or the flight."
    )
    return layout.page(
        paragraphs(title, opening),
        warnings,
        layout.table("By steady minutes", [*map(_cells, rows)], len(answer["flights"])),
        paragraphs(key, layout.aircraft(answer["tail_share"])),
    )


def _cells(row: Row) -> dict[str, str]:
    share = row["origin_share"]
    return {
        "flight": layout.flight(row),
        "route": f"{row['source']}-{row['target']}",
        "chains": f"{row['chains']:,} of {row['flights']:,}",
        "knock-on": number(row["knock_on_minutes"]),
        "steady": number(row["steady_minutes"]),
        "legs": number(row["legs"], ".1f"),
        "born at": UNKNOWN if share is None else f"{row['born_at']} {max(share, 1 - share):.0%}",
        "worst day": row["worst_date"],
        "tail": row["worst_tail"] or UNKNOWN,
    }
