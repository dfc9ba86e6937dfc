"""`rngc compare` in words."""

from rngc_jobs.results.published import Row, records
from rngc_jobs.results.rates import FEWEST_DAYS
from rngc_jobs.results.scope import Answer, stratum_label
from rngc_jobs.results.text import layout
from rngc_jobs.results.text.layout import number, paragraphs

PARTS = {"carried": "with the aircraft", "ground": "on the ground", "air": "en route"}


def describe(answer: Answer, top: int) -> str:
    place = f", arrivals at {answer['airport']}" if answer["airport"] else ""
    title = f"From {answer['before']} to {answer['after']}, {stratum_label(answer)}{place}"
    shares = (
        _share(answer["on_time_share"], "The on-time share"),
        _share(answer["cancelled_share"], "Cancellations"),
    )
    method = (
        "Figures are minutes late for each flight that arrived, and extra min is the change over "
        f"all arrivals of {answer['after']}. A change is real if its interval leaves out 0."
    )
    promise = (
        "Among many rows some would do so by chance, so the intervals in a list are wider: at most "
        f"{answer['error_rate']:.0%} of its real changes are expected to be chance. The others may "
        "be true too, but days differ too much to show it."
    )
    alone = "To ask about one airport, name it with --airport, which tests it by itself."
    levels = ["routes"] if answer["airport"] else ["airports", "routes"]
    return layout.page(
        paragraphs(title, *_system(answer["system"]), *shares),
        layout.warnings(answer["warnings"]),
        *(_level(answer, level, top) for level in levels),
        paragraphs(method, promise, None if answer["airport"] else alone),
    )


def _system(row: Row) -> list[str]:
    if row["change"] is None:
        return ["In one of the periods no flight arrived."]
    parts = [
        f"{after - before:+z.1f} {words}"
        for part, words in PARTS.items()
        if (before := row[f"{part}_before"]) is not None
        and (after := row[f"{part}_after"]) is not None
    ]
    return [
        f"Lateness went from {row['before']:.1f} to {row['after']:.1f} minutes per flight: "
        f"{row['change']:+z.1f}{_verdict(row)}",
        f"By its parts: {', '.join(parts)}." * bool(parts),
    ]


def _share(row: Row | None, name: str) -> str | None:
    if row is None:
        return None
    return (
        f"{name} went from {row['before']:.1%} to {row['after']:.1%}: "
        f"{100 * row['change']:+z.1f} points{_verdict(row, 100)}"
    )


def _verdict(row: Row, scale: int = 1) -> str:
    if row["low"] is None:
        return f". It takes {FEWEST_DAYS} days on each side to tell that from chance."
    verdict = "That change is real." if row["real"] else "That may be chance."
    return f" (95% interval {_interval(row, scale)}). {verdict}"


def _level(answer: Answer, level: str, top: int) -> str:
    rows = answer[level].dropna(subset="low")
    worse = (rows["change"][rows["real"]] > 0).tolist()
    found = f"{sum(worse):,} really worse, {worse.count(False):,} really better"
    title = f"{level.title()}: {found if worse else 'no real change'} among {len(rows):,}"
    if thin := len(answer[level]) - len(rows):
        title += f"; {thin:,} more had too few days to judge"
    cells = [_cells(row, answer) for row in records(rows[:top])]
    return layout.table(title, cells) or title


def _interval(row: Row, scale: int = 1) -> str:
    """An end that is nearly 0 keeps a digit, so that rounding never belies the verdict."""
    ends = (scale * row[end] for end in ("low", "high"))
    return " to ".join(format(end, "+.1g" if 0 < abs(end) < 0.05 else "+z.1f") for end in ends)


def _cells(row: Row, answer: Answer) -> dict[str, str]:
    name = {"route": f"{row['source']}-{row['target']}"} if "source" in row else {}
    return (name or {"airport": row["airport"]}) | {
        "arrivals": number(row["arrived_after"]),
        answer["before"]: number(row["before"], ".1f"),
        answer["after"]: number(row["after"], ".1f"),
        "change": number(row["change"], "+z.1f"),
        "interval": _interval(row),
        "extra min": number(row["extra_minutes"], "+z,.0f"),
        "verdict": "real" if row["real"] else "may be chance",
    }
