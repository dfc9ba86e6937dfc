"""Which of two deliveries is the newer."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rngc_io.flights.delivery import Delivery
from rngc_io.storage import natural_order

TIE_SECONDS = 5  # Files that are copied or checked out together get their times in any order.
_SUFFIX = re.compile(r"\.[^.]*(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)


def by_age(deliveries: Sequence[Delivery]) -> list[int]:
    """Their places, from the oldest to the newest.

    The order in which they are listed matters only for the versions of one file, for those that
    were forced in, and for those of unknown age, which are the oldest.
    """
    times = sorted({each.modified for each in deliveries})
    moment = dict.fromkeys(times, 0.0)
    for before, time in pairwise(times):
        moment[time] = moment[before] if time - before <= TIE_SECONDS else time
    ages: list[tuple] = [
        (moment[each.modified], natural_order(_SUFFIX.sub("", each.name)), each.url, 1)
        if each.modified and not each.pooled
        else ()
        for each in deliveries
    ]
    contents = (each.content for each in deliveries)
    original = dict(sorted(zip(contents, ages, strict=True), reverse=True))
    latest: dict[str, tuple] = {}
    for at, each in enumerate(deliveries):
        if each.forced:
            ages[at] = max(ages[: at + 1])
        elif each.url in latest:
            ages[at] = max(ages[at], latest[each.url])
        elif each.content and () < original[each.content] < ages[at]:
            ages[at] = (*original[each.content][:-1], 0, ages[at])  # A copy is no news.
        latest[each.url] = ages[at]
    return sorted(range(len(ages)), key=ages.__getitem__)


def verdict(newer: Delivery, older: Delivery) -> str:
    """Why one of them wins, in the words of the account."""
    if not newer.url:
        return "A later file of the archive differs from an earlier one"
    ours, theirs = (newer.url, older.url) if newer.name == older.name else (newer.name, older.name)
    if older.pooled or newer.url == older.url:
        ours, theirs = newer.name, "what the lake held" if older.pooled else "its earlier version"
    elif not newer.forced and newer.modified <= older.modified + TIE_SECONDS:
        return f"{ours} was saved together with {theirs}, and wins by its later name"
    return f"{ours} {'replaces' if newer.whole_dates else 'is newer than'} {theirs}"
