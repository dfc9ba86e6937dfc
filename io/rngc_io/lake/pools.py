"""Months that rngc 0.1.0 made from several files, without a record of each one's flights.

One holding with no name, the pool, has all of those flights. The files stand below it, as `pooled`.
"""

from collections.abc import Collection
from dataclasses import replace

from rngc_io.flights.account import Account
from rngc_io.lake.holding import Holding


def size(held: list[Holding]) -> int:
    return sum(len(each.rows) for each in held if not each.delivery.url)


def without_needless_pool(held: list[Holding], read_now: Collection[int | None]) -> list[Holding]:
    """The pool goes once each file behind it is known in full. `read_now` are places in `held`."""
    files = {at: h.delivery for at, h in enumerate(held) if h.delivery.pooled and h.delivery.url}
    if not files or any(each.partial and at not in read_now for at, each in files.items()):
        return held
    return [each.changed(pooled=False) for each in held if each.delivery.url]


def giving_way(held: list[Holding], url: str) -> tuple[list[Holding], list[int]]:
    """Prepare for a new version of a file. If the file is pooled, the pool alone stands for its
    earlier version: give the holdings without the file's own rows, and the place of the pool."""
    held, pool = list(held), []
    for at, each in enumerate(held):
        if each.delivery.url == url and each.delivery.pooled:
            held[at] = replace(each, rows=each.rows[:0]).changed(account=Account(), partial=True)
            pool = [place for place, other in enumerate(held) if not other.delivery.url]
    return held, pool
