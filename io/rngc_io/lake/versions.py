"""What one more delivery does to the holdings of a month.

The lake keeps all that each file holds, and combines the files anew at every ingest, so their order
does not matter. Only the versions of one file are settled for good, as they come.
"""

from dataclasses import replace
from typing import Any, Literal

import pyarrow as pa

from rngc_io.errors import InputError
from rngc_io.flights.account import Account
from rngc_io.flights.delivery import Delivery
from rngc_io.flights.month import MonthFlights
from rngc_io.flights.schema import as_integers
from rngc_io.lake.combining import combine
from rngc_io.lake.holding import Holding, holdings_of
from rngc_io.lake.misreadings import is_read_again
from rngc_io.lake.precedence import by_age


def flights_of(held: list[Holding]) -> tuple[MonthFlights, list[Holding]]:
    """The month's flights, and the holdings in the order of its deliveries."""
    fresh = {each.delivery.url for each in held if not each.delivery.partial}
    flights = combine(held, [h.delivery.url if h.delivery.url in fresh else None for h in held])
    return flights, [held[at] for at in by_age([each.delivery for each in held])]


def says_the_same(old: Delivery, new: Delivery) -> bool:
    """Format 1 digested fewer columns, and `content_digest` begins with those."""
    return old.content in (new.content, new.content[:32] if old.partial else None)


def earlier_reading(held: list[Holding], new: Delivery) -> int | None:
    """The place of what is this very delivery, as it was read before."""
    latest = {each.delivery.url: at for at, each in enumerate(held) if each.delivery.url}
    for at in [latest[new.url]] if new.url in latest else latest.values():
        old = held[at].delivery
        is_same = says_the_same(old, new)
        # A copy stands in for its original only where the lake lacks some of that.
        if old.url == new.url and (is_same or is_read_again(old, new)):
            return at
        if old.partial if is_same else is_read_again(old, new):
            return at
    return None


def news(held: list[Holding], new: Delivery) -> Literal["file", "copy", "reading", "misreading"]:
    """What a delivery brings: a file or version, a copy of one, or a second reading of one, which
    may show the first to be wrong."""
    if (at := earlier_reading(held, new)) is not None:
        if not says_the_same(held[at].delivery, new):
            return "misreading"
        return "file" if new.forced else "reading"
    is_version = any(each.delivery.url == new.url for each in held)
    is_copy = any(says_the_same(each.delivery, new) for each in held)
    return "copy" if is_copy and not (is_version or new.forced) else "file"


def scope_of(table: pa.Table) -> dict[str, Any]:
    """The fields that make a delivery the whole truth for the dates and airlines of these rows."""
    dates, airlines = as_integers(table["flight_date"].unique()), table["airline"].unique()
    return {"whole_dates": dates.tolist(), "whole_airlines": airlines.to_pylist()}


def taken_in(held: list[Holding], arrivals: list[Holding], month: str) -> list[Holding]:
    held = list(held)
    places = {earlier_reading(held, each.delivery) for each in arrivals}
    pooled = [at for at, each in enumerate(held) if each.delivery.pooled]
    if pooled and all(
        at in places or _is_pool(held[at]) or not held[at].delivery.partial for at in pooled
    ):
        # Every file behind the pool is known in full now.
        held = [h.changed(pooled=False) if at in pooled else h for at, h in enumerate(held)]
        held = [each for each in held if each.delivery.url]
    for new in arrivals:
        _take(held, new, month)
    return held


def _take(held: list[Holding], new: Holding, month: str) -> None:
    if (at := earlier_reading(held, new.delivery)) is None:
        return _settle(held, new, len(held))
    old, now = held[at].delivery, new.delivery
    if now.forced and old.whole_dates and not now.whole_dates:  # It stays the whole truth.
        return _settle(held, new, len(held))
    if now.forced:
        del held[at]
        return _settle(held, new, len(held))
    if (is_same := says_the_same(old, now)) and not old.partial:
        if old.settings != now.settings:  # This spares the next reading.
            held[at] = held[at].changed(size=now.size, stamp=now.stamp, settings=now.settings)
        return None
    # It keeps its age, so that corrections which came since still win.
    was_forced = old.partial and old.stamp == now.stamp and old.modified > now.modified
    new = new.changed(
        modified=old.modified or now.modified,
        forced=old.forced or (old.reading if was_forced else ""),
        **(scope_of(new.table) if old.whole_dates else {}),
    )
    if is_same and old.url != now.url:
        new = new.changed(url=old.url, size=old.size, stamp=old.stamp)
    if is_same and old.pooled:  # The pool may hold corrections of it.
        held[at] = new.changed(pooled=True)
        return None
    before = sum(len(each.rows) for each in held if _is_pool(each))
    if not old.pooled:
        del held[at]
    _settle(held, new, len(held) if old.pooled else at)
    replaced = before - sum(len(each.rows) for each in held if _is_pool(each))
    if old.pooled and old.months == now.months and 2 * replaced < len(new.rows):
        raise InputError(
            f"{month} is left as it is: {old.url} now reads otherwise than when it was "
            "ingested, and the lake cannot tell its flights from the others. Name all of the "
            f"month's files, or delete the lake's folder month={month} and ingest them again."
        )
    return None


def _settle(held: list[Holding], new: Holding, place: int) -> None:
    """Put a delivery at this place, and apply it to the earlier versions of its file."""
    url, versions = new.delivery.url, []
    for at, each in enumerate(held[:place]):
        if each.delivery.url == url and each.delivery.pooled:  # Its flights are in the pool.
            held[at] = replace(each, rows=each.rows[:0]).changed(account=Account(), partial=True)
            versions += [pool for pool, other in enumerate(held) if _is_pool(other)]
        elif each.delivery.url == url:
            versions.append(at)
    held.insert(place, new)
    if versions:
        places = [*sorted(set(versions)), place]
        renamed = [held[at].changed(url=url) for at in places]
        flights = combine(renamed, [at == place for at in places])
        for at, each in zip(places, holdings_of(flights), strict=True):
            held[at] = each.changed(url=held[at].delivery.url)


def _is_pool(holding: Holding) -> bool:
    return not holding.delivery.url
