"""What combining did to the rows of each delivery, in the words of the account."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rngc_io.flights.account import Account, Reason
from rngc_io.flights.delivery import Delivery
from rngc_io.lake.filling import lost
from rngc_io.lake.lineup import NONE, Lineup
from rngc_io.lake.precedence import verdict

Difference = tuple[int, int, str, int]  # a newer and an older delivery, what, and how many flights


def accounted(lineup: Lineup, kept: list[Difference]) -> list[Delivery]:
    """The deliveries with their accounts. `kept` tells of the flights that corrections lack."""
    deliveries, accounts = lineup.deliveries, []
    for delivery, entries in zip(deliveries, lineup.entries, strict=True):
        name, wins = "" if delivery.pooled else delivery.name, lineup.wins(entries)
        removed = entries[wins & (lineup.removed_by[entries] != NONE)]
        accounts.append(
            delivery.account
            + lost(Reason.REPEATED, lineup.keys, lineup.row[entries[~wins]], name)
            + lost(Reason.REMOVED, lineup.keys, lineup.row[removed], name)
        )
    told: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for newer, older, what, flights in [*_differences(lineup), *kept]:
        if flights:
            told[newer, verdict(deliveries[newer], deliveries[older])][what] += flights
    for (newer, why), counts in told.items():
        flights_are = ", ".join(f"{count:,} {what}" for what, count in counts.items())
        accounts[newer] += Account(differences=[f"{why}. Flights: {flights_are}."])
    return [replace(d, account=a) for d, a in zip(deliveries, accounts, strict=True)]


def _differences(lineup: Lineup) -> Iterator[Difference]:
    keys, row, owner, rival = lineup.keys, lineup.row, lineup.owner, lineup.rival
    entries = np.flatnonzero((rival != NONE) & (row != row[rival]))
    old, new, beats = row[rival[entries]], row[entries], lineup.beats(entries)
    retimed = keys.departure[old] != keys.departure[new]
    for what, these in {
        "changed": entries[beats & ~retimed & keys.contradict(old, new)],
        "retimed": entries[beats & retimed],
        "kept because it does not know their outcome": entries[~beats],
    }.items():
        yield from _counted(owner[these], owner[rival[these]], what)
    removed = lineup.winners[lineup.removed_by[lineup.winners] != NONE]
    yield from _counted(lineup.removed_by[removed], owner[removed], "removed")


def _counted(newer: np.ndarray, older: np.ndarray, what: str) -> list[Difference]:
    pairs = Counter(zip(newer.tolist(), older.tolist(), strict=True))
    return [(*pair, what, flights) for pair, flights in sorted(pairs.items())]
