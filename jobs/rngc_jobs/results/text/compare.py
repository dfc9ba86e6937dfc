"""`rngc compare` in words."""

from rngc_jobs.results.published import Row, records
from rngc_jobs.results.rates import FEWEST_DAYS
from rngc_jobs.results.scope import Answer, stratum_label
from rngc_jobs.results.text import layout
from rngc_jobs.results.text.layout import number, paragraphs, ratio

PARTS = {"carried": "with the aircraft", "ground": "on the ground", "air": "en route"}


def describe(answer: Answer, top: int) -> str:
    system = answer["system"]
    title = f"From {answer['before']} to {answer['after']}, {stratum_label(answer)}"
    cancelled = (
        ratio(system[f"cancelled_{side}"], system[f"flights_{side}"], ".1%")
        for side in ("before", "after")
    )
    method = (
        "Figures are minutes late for each flight that arrived, and extra min is the change over "
        f"all arrivals of {answer['after']}. Intervals come from resampling runs of whole days."
    )
    promise = (
        "Among so many rows some intervals miss 0 by chance, so a real change must pass a stricter "
        f"test: at most {answer['error_rate']:.0%} of those that pass are expected to be chance. "
        "The others may be true too, but days differ too much to show it."
    )
    return layout.page(
        paragraphs(title, *_system(system), "Cancellations went from {} to {}.".format(*cancelled)),
        layout.warnings(answer["warnings"]),
        *(_level(answer, level, top) for level in ("airports", "routes")),
        paragraphs(method, promise),
    )


def _system(row: Row) -> list[str]:
    if row["change"] is None:
        return ["In one of the months no flight arrived."]
    if row["low"] is None:
        verdict = f"It takes {FEWEST_DAYS} days in each month to tell that from chance."
    else:
        verdict = "That change is real." if row["real"] else "That may be chance."
    interval = "" if row["low"] is None else f" (95% interval {_interval(row)})"
    parts = (f"{row[f'{p}_after'] - row[f'{p}_before']:+z.1f} {PARTS[p]}" for p in PARTS)
    return [
        f"Lateness went from {row['before']:.1f} to {row['after']:.1f} minutes per flight: "
        f"{row['change']:+z.1f}{interval}. {verdict}",
        f"By its parts: {', '.join(parts)}.",
    ]


def _level(answer: Answer, level: str, top: int) -> str:
    rows = answer[level].dropna(subset="low")
    worse = (rows["change"][rows["real"]] > 0).tolist()
    found = f"{sum(worse):,} really worse, {worse.count(False):,} really better"
    title = f"{level.title()}: {found if worse else 'no real change'} among {len(rows):,}"
    if thin := len(answer[level]) - len(rows):
        title += f"; {thin:,} more had too few days to judge"
    cells = [_cells(row, answer) for row in records(rows[:top])]
    return layout.table(title, cells) or title


def _interval(row: Row) -> str:
    return f"{row['low']:+z.1f} to {row['high']:+z.1f}"


def _cells(row: Row, answer: Answer) -> dict[str, str]:
    name = {"route": f"{row['source']}-{row['target']}"} if "source" in row else {}
    return (name or {"airport": row["airport"]}) | {
        "arrivals": number(row["arrived_after"]),
        answer["before"]: number(row["before"], ".1f"),
        answer["after"]: number(row["after"], ".1f"),
        "change": number(row["change"], "+z.1f"),
        "95% interval": _interval(row),
        "extra min": number(row["extra_minutes"], "+z,.0f"),
        "verdict": "real" if row["real"] else "may be chance",
    }
