"""`rngc replay` and `rngc retime` in words."""

from rngc_io.wording import counted
from rngc_jobs.results.published import Row, records
from rngc_jobs.results.scope import Answer, label
from rngc_jobs.results.text import layout
from rngc_jobs.results.text.layout import number, paragraphs, ratio

NOT_MODELLED = (
    "Aircraft are taken to fly the same legs, and all other delay to arise as it did. Crews, gates "
    "and passengers' connections are not modelled."
)


def describe_replay(answer: Answer, top: int) -> str:
    whose = label(answer)
    if answer["kind"] == "system":
        whose = f"{answer['month']}, {', '.join(answer['airlines']) or 'all airlines'}"
    title = f"Flown again under the plan: {whose}"
    saved, short = answer["saved_minutes"], answer["turns_too_short"]
    opening = (
        f"The plan moves {answer['moved_flights']:,} of {counted(answer['flights'], 'flight')}, "
        f"and {'saves' if saved >= 0 else 'costs'} {abs(saved):,.0f} minutes of lateness."
    )
    figures = [
        _change(answer, "lateness, min", "delay_minutes", ",.0f"),
        _change(answer, "carried, min", "carried_minutes", ",.0f"),
        _change(answer, "on time", "on_time_share", ".2%"),
    ]
    shortened = (
        f"It makes {counted(short, 'turn')} ({ratio(short, answer['turns'], '.1%')}) shorter than "
        "needed, and their cost is counted."
    )
    return layout.page(
        paragraphs(title, opening),
        layout.warnings(answer["warnings"]),
        layout.table("Before and after", figures),
        paragraphs(_ground_time(answer), shortened if short else "It makes no turn too short."),
        *(
            layout.table(heading, [*map(cells, records(answer[name][:top]))], len(answer[name]))
            for heading, name, cells in (
                ("Turns made too short", "short_turns", _short_turn),
                ("Rows that match no flight", "unmatched", _unmatched),
            )
        ),
        paragraphs(NOT_MODELLED, layout.aircraft(answer["tail_share"])),
    )


def _change(answer: Answer, name: str, figure: str, form: str) -> dict[str, str]:
    before, after, interval = answer["before"][figure], answer["after"][figure], ""
    if answer["low"] is not None:
        ends = 0 - answer["high"], 0 - answer["low"]
        if figure == "on_time_share":
            ends = answer["on_time_low"], answer["on_time_high"]
        interval = " to ".join(format(end, f"+{form}") for end in ends)
    return {
        "": name,
        "before": number(before, form),
        "after": number(after, form),
        "change": number(after - before, f"+{form}"),
        "95% interval": interval,
    }


def _ground_time(answer: Answer) -> str:
    added = answer["ground_minutes_added"]
    if not added:
        return "It adds no ground time."
    amount = f"{abs(added):,.0f} minutes of ground time, {abs(added) / answer['turns']:.2f} a turn"
    if added < 0:
        return f"It takes away {amount}."
    return (
        f"It adds {amount}. Spread evenly, those would have saved "
        f"{answer['even_saved_minutes']:,.0f}, so the plan's net saving is "
        f"{answer['net_saved_minutes']:,.0f}."
    )


def _flight(row: Row) -> dict[str, str]:
    return {"flight": layout.flight(row), "from": row["source"], "to": row["target"]}


def _short_turn(row: Row) -> dict[str, str]:
    return _flight(row) | {
        "after flight": row["inbound_number"] or layout.UNKNOWN,
        "turns": number(row["turns"]),
        "planned min": number(row["turn_minutes"]),
        "needed min": number(row["needed_minutes"]),
    }


def _unmatched(row: Row) -> dict[str, str]:
    return _flight(row) | {"line": str(row["line"])}


def describe_retime(answer: Answer, top: int) -> str:
    title, warnings = f"A plan from {label(answer)}", layout.warnings(answer["warnings"])
    if answer["no_plan"]:
        return layout.page(paragraphs(f"No plan from {label(answer)}", answer["no_plan"]), warnings)
    plan, expected = answer["plan"], answer["expected"]
    opening = (
        f"Move {counted(len(plan), 'scheduled flight')}, and expect "
        f"{expected['saved_minutes']:,.0f} fewer minutes of lateness a month (95% interval "
        f"{expected['low']:,.0f} to {expected['high']:,.0f}): {expected['carried_share']:.1%} of "
        f"what aircraft carry, and {expected['delay_share']:.1%} of all."
    )
    source = (
        f"That is what plans saved on the last {expected['trial_days']} days, each fitted only on "
        "earlier ones, less the worth of any ground time beyond the budget, and less again if the "
        "period is short. A month in which the timetable changes much saves less."
    )
    ground = (
        f"Ground time changes by {answer['ground_minutes_per_turn']:+z.2f} minutes a turn, and on "
        f"those days changed by {expected['ground_minutes_per_turn']:+z.2f}. The budget is "
        f"{answer['budget']:g}."
    )
    together = "The rows depend on each other. Try any part of the plan with `rngc replay` first."
    return layout.page(
        paragraphs(title, opening, source, ground),
        warnings,
        layout.table("In local times", [*map(_move, records(plan[:top]))], len(plan)),
        paragraphs(together, NOT_MODELLED, layout.aircraft(answer["tail_share"])),
        paragraphs(answer.get("file") and f"The plan is in {answer['file']}"),
    )


def _move(row: Row) -> dict[str, str]:
    return _flight(row) | {
        "leaves": row["departure"],
        "new": row["new_departure"],
        "saves": number(row["expected_minutes"]),
        "purpose": row["purpose"],
    }
