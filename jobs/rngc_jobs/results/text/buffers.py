"""`rngc buffers` in words."""

from rngc_jobs.results.published import Row, records
from rngc_jobs.results.scope import Answer, label
from rngc_jobs.results.text import layout
from rngc_jobs.results.text.layout import number, paragraphs, ratio


def describe(answer: Answer, top: int) -> str:
    rows, minutes = records(answer["buffers"][:top]), answer["minutes_per_turn"]
    place = f" at {answer['airport']}" if answer["airport"] else ""
    title = f"Where {minutes} more minutes of turn time save the most{place}: {label(answer)}"
    if not rows:
        nothing = (
            "The flights cannot tell."
            if answer["turns"] is None
            else f"No hour has {answer['fewest_turns']} turns or more and saves anything. "
            "A lower --min-turns admits hours with fewer."
        )
        return layout.page(paragraphs(title, nothing), layout.warnings(answer["warnings"]))
    best, usual = rows[0], ratio(answer["saved_minutes"], minutes * answer["turns"], ".2f")
    opening = (
        f"Best is {best['airport']}, for departures in the hour from {_hour(best)}: next month, "
        f"expect each minute of buffer to save {best['expected_per_minute']:.2f} minutes of "
        f"lateness. The average turn{place} saved {usual}."
    )
    condition = (
        f"For that saving, the departure and all of its aircraft's later flights that day must "
        f"move {minutes} minutes later. Moving the departure alone takes the time from the next "
        "turn, and can cost more than it saves. `rngc retime` works out which flights to move."
    )
    reading = (
        "The expected figure allows for the luck that helps a row to the top. Rows overlap, so "
        f"their savings do not add up. Hours with fewer than {answer['fewest_turns']} turns are "
        "left out."
    )
    return layout.page(
        paragraphs(title, opening),
        layout.warnings(answer["warnings"]),
        layout.table("By local hour of departure", [*map(_cells, rows)], len(answer["buffers"])),
        paragraphs(condition, reading, layout.aircraft(answer["tail_share"])),
    )


def _hour(row: Row) -> str:
    return f"{row['hour']:02}:00"


def _cells(row: Row) -> dict[str, str]:
    return {
        "airport": row["airport"],
        "hour": _hour(row),
        "turns": number(row["turns"]),
        "buffer min": number(row["buffer_minutes"]),
        "saved min": number(row["saved_minutes"]),
        "saved per min": number(row["saved_per_minute"], ".2f"),
        "expected per min": number(row["expected_per_minute"], ".2f"),
        "95% interval": f"{row['low']:.2f} to {row['high']:.2f}",
    }
