"""The first paragraph of `rngc explain`, which holds its answer."""

from collections.abc import Iterator

from rngc_io.wording import counted
from rngc_jobs.results.published import records
from rngc_jobs.results.scope import Answer, label, stratum_label
from rngc_jobs.results.text.layout import ratio

PARTS = {
    "carried_minutes": "came with the aircraft",
    "ground_minutes": "arose on the ground before they left",
    "air_minutes": "arose en route",
}


def opening(answer: Answer) -> list[str]:
    name = f" ({answer['name']})" if answer.get("name") else ""
    place, day = f"{answer['airport'] or 'All airports'}{name}", answer["day"]
    if not day:
        causes = _caused(answer) if answer["airport"] else _multiplied(answer)
        return [f"{place}: {label(answer)}", *_shares(answer), _traffic(answer), *causes]
    rank = answer["days"].set_index("date").loc[day, "rank"]
    worst = "the worst" if rank == 1 else f"number {rank} among the worst"
    ranking = f"Counting cancellations, it was {worst} of {counted(len(answer['days']), 'day')}."
    return [f"{place}: {day}, {stratum_label(answer)}", ranking, _traffic(answer), *_shares(answer)]


def _shares(answer: Answer) -> Iterator[str]:
    arrivals = answer["arrivals"]
    if not (late := arrivals["delay_minutes"]):
        return
    known = [name for name in PARTS if arrivals[name] is not None]
    parts = [f"{ratio(arrivals[name], late)} {PARTS[name]}" for name in known]
    parts[2:] = (f"and {part}" for part in parts[2:])
    yield f"Arrivals were {late:,.0f} minutes late in all{': ' * bool(parts)}{', '.join(parts)}."
    sources = records(answer["sources"][:3]) if answer["airport"] else []
    most = [
        f"{r['source']} ({ratio(r['delay_minutes'], late)})" for r in sources if r["delay_minutes"]
    ]
    if most:
        yield f"The most came on flights from {', '.join(most)}."


def _traffic(answer: Answer) -> str:
    arrivals, usual = answer["arrivals"], answer["usual"]
    text = counted(arrivals["flights"], "scheduled arrival")
    if arrivals["on_time"] is not None and arrivals["flights"]:
        text += f", {ratio(arrivals['on_time'], arrivals['flights'], '.1%')} on time"
    text += f", {arrivals['cancelled']:,} cancelled"
    if arrivals["diverted"]:
        text += f", {arrivals['diverted']:,} diverted"
    if not arrivals["arrived"]:
        mean = None if answer["day"] else answer.get("mean_delay")
        return f"{text}." if mean is None else f"{text}; mean delay {mean:z.1f} min."
    text += f"; {ratio(arrivals['delay_minutes'], arrivals['arrived'], '.1f')} minutes per flight"
    if answer["day"]:
        return f"{text}, beside {usual['minutes_per_flight']:.1f} over all days."
    if usual["low"] is None:
        return f"{text}."
    return f"{text} (95% interval {usual['low']:.1f} to {usual['high']:.1f})."


def _caused(answer: Answer) -> Iterator[str]:
    code, born, knock_on = answer["airport"], answer["born_minutes"], answer["knock_on_minutes"]
    causes, arrivals = answer["caused_by"], answer["arrivals"]
    own = causes.loc[causes["born_at"] == code, "delay_minutes"].sum()
    if not causes.empty:
        share = ratio(own, arrivals["delay_minutes"])
        yield f"Of the delay suffered here, {code} itself caused {share}."
    if born:
        held = arrivals["held_minutes"]
        holds = f", {held:,.0f} of them on flights held elsewhere for it" if held else ""
        later = f" Those caused {knock_on:,.0f} more on later legs." if knock_on else ""
        yield f"{code} caused {born:,.0f} minutes{holds}.{later}"
    if (rank := answer["spread_rank"]) and born:
        away = "" if causes.empty else ratio(born + knock_on - own, born + knock_on)
        yield (
            f"It is number {rank} among those who spread the most delay"
            + (f", and {away} of what it caused landed elsewhere." if away else ".")
        )


def _multiplied(answer: Answer) -> Iterator[str]:
    late, carried = (answer["arrivals"][f"{part}_minutes"] for part in ("delay", "carried"))
    if carried is not None and late > carried:
        yield f"Each minute that was born became {late / (late - carried):.2f} minutes in all."
