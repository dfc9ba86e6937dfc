"""`rngc explain` in words: the answer, the tables behind it, and how far to trust it."""

from collections.abc import Callable, Iterator
from functools import partial

from rngc_io.wording import counted
from rngc_jobs.results.days import CANCELLED_MINUTES
from rngc_jobs.results.published import Row
from rngc_jobs.results.scope import Answer, label, stratum_label
from rngc_jobs.results.text import layout
from rngc_jobs.results.text.layout import UNKNOWN, number, paragraphs, ratio

Cells = dict[str, str]


def describe(answer: Answer, top: int | None) -> str:
    def table(name: str, title: str, cells: Callable[[Row], Cells]) -> str:
        rows = answer[name]
        return layout.table(title, [cells(row) for row in rows[:top]], len(rows))

    day, previous = answer["day"], answer["previous_month"]
    route = partial(_route, answer=answer) if answer["has_minutes"] else _link
    unconfirmed = partial(_unconfirmed, answer=answer)
    clock = "local time" if answer["time_zone"] else "UTC, as its time zone is unknown"
    counting = f"counting {CANCELLED_MINUTES} minutes for a cancelled or diverted flight"
    return layout.page(
        paragraphs(_title(answer), *_opening(answer)),
        layout.warnings(answer["warnings"]),
        table("sources", "Delay comes from", partial(route, end="source")),
        table("targets", "Delay goes to", partial(route, end="target")),
        table("links_without_flights", "Links with no direct flight", _link),
        table("not_confirmed", f"Links of {previous} that are not confirmed", unconfirmed),
        table("hours", f"Worst hours of arrival, in {clock}", _hour),
        "" if day else table("days", f"Worst days, {counting}", _day),
        table("airlines", "Airlines", partial(_airline, whole=answer["arrivals"])),
        paragraphs("How far to trust this", *_trust(answer)),
    )


def _title(answer: Answer) -> str:
    name = f" ({answer['name']})" if answer["name"] else ""
    day = answer["day"]
    scope = f"{day}, {stratum_label(answer)}" if day else label(answer)
    return f"{answer['airport']}{name}: {scope}"


def _opening(answer: Answer) -> list[str]:
    if not answer["day"]:
        return [*_shares(answer), _traffic(answer), *_spreading(answer)]
    (rank,) = (row["rank"] for row in answer["days"] if row["date"] == answer["day"])
    place = "the worst" if rank == 1 else f"number {rank} among the worst"
    ranking = f"Counting cancellations, it was {place} of {counted(len(answer['days']), 'day')}."
    return [ranking, _traffic(answer), *_shares(answer)]


def _shares(answer: Answer) -> Iterator[str]:
    arrivals = answer["arrivals"]
    if answer["has_minutes"] and (late := arrivals["delay_minutes"]):
        yield (
            f"Arrivals were {late:,.0f} minutes late in all: "
            f"{ratio(arrivals['carried_minutes'], late)} came with the aircraft, "
            f"{ratio(arrivals['ground_minutes'], late)} arose on the ground before they left, and "
            f"{ratio(arrivals['air_minutes'], late)} arose en route."
        )
        sources = (row for row in answer["sources"][:3] if row["delay_minutes"])
        most = (f"{row['source']} ({ratio(row['delay_minutes'], late)})" for row in sources)
        yield f"The most came on flights from {', '.join(most)}."


def _spreading(answer: Answer) -> Iterator[str]:
    if answer["born_minutes"]:
        yield (
            f"{answer['born_minutes']:,.0f} minutes were born here or on the way in, and caused "
            f"{answer['knock_on_minutes']:,.0f} more on later legs."
        )
    if answer["reach_rank"]:
        yield (
            f"Spreader number {answer['reach_rank']}: ten more minutes on each arrival would add "
            f"{answer['reach_minutes']:,.0f} minutes to later flights."
        )


def _traffic(answer: Answer) -> str:
    arrivals = answer["arrivals"]
    text = (
        f"{counted(arrivals['flights'], 'scheduled arrival')}, {arrivals['cancelled']:,} cancelled"
    )
    if arrivals["diverted"]:
        text += f", {arrivals['diverted']:,} diverted"
    if not answer["has_minutes"] and answer["mean_delay"] is not None:
        late = f"{arrivals['delay_minutes']:,.0f} minutes late in all"
        return f"{text}; mean delay {answer['mean_delay']:z.1f} min; {late}."
    if not arrivals["arrived"]:
        return f"{text}."
    usual = answer["usual"]
    text += f"; {ratio(arrivals['delay_minutes'], arrivals['arrived'], '.1f')} minutes per flight"
    if answer["day"]:
        return f"{text}, beside {usual['minutes_per_flight']:.1f} over all days."
    if usual["low"] is None:
        return f"{text}."
    return f"{text} (95% interval {usual['low']:.1f} to {usual['high']:.1f})."


def _trust(answer: Answer) -> Iterator[str | None]:
    trust = answer["trust"]
    if answer["skip_reason"]:
        yield f"Its sources were not searched for links: {answer['skip_reason']}."
    elif not answer["day"]:
        yield (
            f"The search found {counted(answer['in_degree'], 'link')} into this airport and "
            f"{answer['out_degree']:,} out of it."
        )
    control = answer["control_out_degree"]
    yield (
        f"Beside {counted(trust['links'], 'link')} in all, the control, in which none is real, "
        f"found {trust['control_links']:,}"
        + ("." if control is None else f" ({control:,} from here).")
    )
    if trust["phantom_rate"] is not None:
        yield (
            f"Of {counted(trust['phantom_routes'], 'phantom route')}, which share only the weather "
            f"of real ones, {trust['phantom_rate']:.1%} became links."
        )
    yield layout.aircraft(trust["tail_share"])


def _name(row: Row, end: str | None) -> Cells:
    return {"airport": row[end]} if end else {"route": f"{row['source']}-{row['target']}"}


def _months(row: Row) -> str:
    several = (row["months_published"] or 0) > 1
    return f"{row['months_found']} of {row['months_published']}" if several else UNKNOWN


def _parts(row: Row) -> Cells:
    return {name: number(row[f"{name}_minutes"]) for name in ("carried", "ground", "air")}


def _route(row: Row, end: str, answer: Answer) -> Cells:
    return {
        **_name(row, end),
        "flights": number(row["flights"]),
        "cancelled": number(row["cancelled"] if answer["day"] else None),
        "late min": number(row["delay_minutes"]),
        f"in {answer['previous_month']}": number(row["previous_minutes"]),
        **_parts(row),
        "link": row["link"] or UNKNOWN,
        "months": _months(row),
        "lag h": number(row["lag"]),
    }


def _link(row: Row, end: str | None = None) -> Cells:
    return {
        **_name(row, end),
        "lag h": number(row["lag"]),
        "weight": number(row["weight"], ".3f"),
        "p": number(row["p_value"], ".1g"),
        "min per min": number(row["effect"], "z.2f"),
        "flights": number(row["flights"] or None),
        "carried min": number(row["carried_minutes"] if row["flights"] else None),
        "months": _months(row),
        "link": row["link"],
    }


def _unconfirmed(row: Row, answer: Answer) -> Cells:
    return {
        **_name(row, None),
        f"late min in {answer['previous_month']}": number(row["previous_minutes"]),
        f"in {answer['month']}": number(row["delay_minutes"]),
        "months": _months(row),
    }


def _lateness(row: Row) -> Cells:
    return {
        "late min": number(row["delay_minutes"]),
        "per flight": ratio(row["delay_minutes"], row["arrived"], ".1f"),
    }


def _counts(row: Row) -> Cells:
    return {name: number(row[name]) for name in ("flights", "cancelled", "diverted")}


def _hour(row: Row) -> Cells:
    return {"hour": row["hour"], "arrivals": number(row["arrived"]), **_lateness(row)}


def _day(row: Row) -> Cells:
    lost = {"lost min": number(row["lost_minutes"])}
    return {"date": row["date"], **_counts(row), **_lateness(row), **lost}


def _airline(row: Row, whole: Row) -> Cells:
    share = {"share": ratio(row["delay_minutes"], whole["delay_minutes"])}
    return {"airline": row["airline"], **_counts(row), **_lateness(row), **share, **_parts(row)}
