"""`rngc explain` in words: the answer, the tables behind it, and how far to trust it."""

from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from rngc_io.wording import counted
from rngc_jobs.results.days import CANCELLED_MINUTES
from rngc_jobs.results.published import Row, records
from rngc_jobs.results.scope import Answer
from rngc_jobs.results.text import layout
from rngc_jobs.results.text.layout import UNKNOWN, number, paragraphs, ratio
from rngc_jobs.results.text.opening import opening

Cells = dict[str, str]


def describe(answer: Answer, top: int | None) -> str:
    def table(name: str, title: str, cells: Callable[[Row], Cells]) -> str:
        rows = answer[name]
        return layout.table(title, [cells(row) for row in records(rows[:top])], len(rows))

    def period(text: str) -> str:
        return "" if answer["day"] else text

    if code := answer["airport"]:
        route = partial(_route, answer=answer)
        unconfirmed = f"Links of {answer['previous_month']} that are not confirmed"
        clock = "local time" if answer["time_zone"] else "UTC, as its time zone is unknown"
        lands = partial(_landing, end="airport", whole=answer["lands_at"])
        causes = partial(_landing, end="born_at", whole=answer["caused_by"])
        tables = [
            table("sources", "Delay comes from", partial(route, end="source")),
            table("targets", "Delay goes to", partial(route, end="target")),
            period(table("caused_by", f"What {code} suffered was caused by", causes)),
            period(table("lands_at", f"What {code} caused landed at", lands)),
            table("links_without_flights", "Links with no direct flight", _link),
            table("not_confirmed", unconfirmed, partial(_unconfirmed, answer=answer)),
            table("hours", f"Worst hours of arrival, in {clock}", _hour),
        ]
    else:
        tables = [
            period(table("spreaders", "Who spreads the most delay", _spreader)),
            table("airports", "Who suffers the most", partial(_account, end="airport")),
            table("routes", "Worst routes", partial(_account, end=None)),
        ]
    counting = f"counting {CANCELLED_MINUTES} minutes for a cancelled or diverted flight"
    return layout.page(
        paragraphs(*opening(answer)),
        layout.warnings(answer["warnings"]),
        *tables,
        period(table("days", f"Worst days, {counting}", _day)),
        table("airlines", "Airlines", partial(_airline, whole=answer["arrivals"])),
        paragraphs("How far to trust this", *_trust(answer)),
    )


def _trust(answer: Answer) -> Iterator[str | None]:
    trust = answer["trust"]
    if answer.get("skip_reason"):
        yield f"Its sources were not searched for links: {answer['skip_reason']}."
    elif answer["airport"] and not answer["day"] and answer["in_degree"] is not None:
        yield (
            f"The search found {counted(answer['in_degree'], 'link')} into this airport and "
            f"{answer['out_degree']:,} out of it."
        )
    control = answer.get("control_out_degree")
    several = len(answer["months"]) > answer["window"]
    yield (
        f"Beside {counted(trust['links'], 'link')} in all{', month by month' * several}, the "
        f"control, in which none is real, found {trust['control_links']:,}"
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


def _link(row: Row) -> Cells:
    return {
        **_name(row, None),
        "lag h": number(row["lag"]),
        "weight": number(row["weight"], ".3f"),
        "p": number(row["p_value"], ".1g"),
        "min per min": number(row["effect"], "z.2f"),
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


def _punctuality(row: Row) -> Cells:
    return {
        "flights": number(row["flights"]),
        "on time": ratio(row["on_time"], row["flights"]),
        "cancelled": number(row["cancelled"]),
        **_lateness(row),
    }


def _account(row: Row, end: str | None) -> Cells:
    return {**_name(row, end), **_punctuality(row), **_parts(row)}


def _airline(row: Row, whole: Row) -> Cells:
    return {
        "airline": row["airline"],
        "name": layout.short(row["name"]),
        **_punctuality(row),
        "share": ratio(row["delay_minutes"], whole["delay_minutes"]),
        "carried": ratio(row["carried_minutes"], row["delay_minutes"]),
    }


def _landing(row: Row, end: str, whole: pd.DataFrame) -> Cells:
    return {
        "airport": row[end],
        "late min": number(row["delay_minutes"]),
        "share": ratio(row["delay_minutes"], whole["delay_minutes"].sum()),
        "on the same flight": number(row["born_minutes"]),
        "on later legs": number(row["knock_on_minutes"], "z,.0f"),
    }


def _spreader(row: Row) -> Cells:
    return {
        "airport": row["airport"],
        "knock-on min": number(row["knock_on_minutes"]),
        "born min": number(row["born_minutes"]),
        "suffered min": number(row["delay_minutes"]),
        "arrivals": number(row["flights"]),
    }
