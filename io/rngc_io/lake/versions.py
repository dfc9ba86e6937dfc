"""What one more delivery does to the holdings of a month.

The lake keeps all that each file holds, and combines the files anew at every ingest, so their order
does not matter. Only the versions of one file are settled for good, as they come.
"""

from typing import Any, Literal

import pyarrow as pa

from rngc_io.errors import InputError
from rngc_io.flights.delivery import Delivery
from rngc_io.flights.month import MonthFlights
from rngc_io.flights.schema import as_integers
from rngc_io.lake import pools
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
    held = pools.without_needless_pool(held, {earlier_reading(held, h.delivery) for h in arrivals})
    for new in arrivals:
        if (at := earlier_reading(held, new.delivery)) is None:
            held = _with_version(held, new)
        elif not new.delivery.forced:
            held = _with_reading(held, at, new, month)
        elif held[at].delivery.whole_dates and not new.delivery.whole_dates:
            held = _with_version(held, new)  # The earlier reading stays the whole truth.
        else:
            held = _with_version([*held[:at], *held[at + 1 :]], new)
    return held


def _with_version(held: list[Holding], new: Holding) -> list[Holding]:
    """Add a delivery, and apply it to the earlier versions of its file."""
    url = new.delivery.url
    held, pool = pools.giving_way(held, url)
    versions = [at for at, h in enumerate(held) if h.delivery.url == url and not h.delivery.pooled]
    held.append(new)
    if versions or pool:
        places = [*pool, *versions, len(held) - 1]
        as_one_file = [held[at].changed(url=url) for at in places]
        flights = combine(as_one_file, [at == places[-1] for at in places])
        for at, each in zip(places, holdings_of(flights), strict=True):
            held[at] = each.changed(url=held[at].delivery.url)
    return held


def _with_reading(held: list[Holding], at: int, new: Holding, month: str) -> list[Holding]:
    """Put a second reading in the place of the first."""
    before, old, after = held[:at], held[at].delivery, held[at + 1 :]
    now, is_same = new.delivery, says_the_same(old, new.delivery)
    if is_same and not old.partial:
        if old.settings == now.settings:
            return held
        # Only its label changes, which spares the next reading.
        new = held[at].changed(size=now.size, stamp=now.stamp, settings=now.settings)
        return [*before, new, *after]
    new = _as_old_as(new, old)
    if not old.pooled:
        return [*_with_version(before, new), *after]
    if is_same:  # It stays below the pool, which may hold corrections of it.
        return [*before, new.changed(pooled=True), *after]
    corrected = _with_version(held, new)
    if old.months == now.months and 2 * (pools.size(held) - pools.size(corrected)) < len(new.rows):
        raise InputError(
            f"{month} is left as it is: {old.url} now reads otherwise than when it was "
            "ingested, and the lake cannot tell its flights from the others. Name all of the "
            f"month's files, or delete the lake's folder month={month} and ingest them again."
        )
    return corrected


def _as_old_as(new: Holding, old: Delivery) -> Holding:
    """A second reading keeps the rank of the first, so that corrections since then still win."""
    now = new.delivery
    was_forced = old.partial and old.stamp == now.stamp and old.modified > now.modified
    forced = old.forced or (old.reading if was_forced else "")  # Format 1 only raised the time.
    new = new.changed(modified=old.modified or now.modified, forced=forced)
    if old.whole_dates:
        new = new.changed(**scope_of(new.table))
    if says_the_same(old, now) and old.url != now.url:
        new = new.changed(url=old.url, size=old.size, stamp=old.stamp)
    return new
