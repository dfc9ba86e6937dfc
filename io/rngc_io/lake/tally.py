"""What combining did to the rows of each delivery, for the account."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from rngc_io.flights.account import Account, Reason
from rngc_io.flights.delivery import Delivery
from rngc_io.lake.filling import lost
from rngc_io.lake.matching import RowKeys
from rngc_io.lake.precedence import verdict


class Tally:
    """Rows are only listed as they come, and counted at the end, so that many files cost little."""

    def __init__(self) -> None:
        self._lost: dict[Reason, list[np.ndarray]] = defaultdict(list)
        self._pairs: list[np.ndarray] = []
        self._told: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)

    def lose(self, reason: Reason, rows: np.ndarray, owners: np.ndarray | int) -> None:
        self._lost[reason].append(np.array(np.broadcast_arrays(rows, owners), np.int32))

    def compare(self, newer: int, older: np.ndarray, new: np.ndarray, old: np.ndarray) -> None:
        """The rows `new` of one delivery have replaced the rows `old` of these older ones."""
        self._pairs.append(np.array(np.broadcast_arrays(newer, older, new, old))[:, new != old])

    def tell(self, what: str, newer: np.ndarray | int, older: np.ndarray) -> None:
        """Count one flight for each two deliveries."""
        pairs = zip(*(each.tolist() for each in np.broadcast_arrays(newer, older)), strict=True)
        for pair, count in Counter(pairs).items():
            self._told[pair][what] += count

    def counted(self, keys: RowKeys, deliveries: list[Delivery]) -> list[Delivery]:
        accounts = [each.account for each in deliveries]
        for reason, parts in self._lost.items():
            rows, owners = np.hstack(parts)
            for at in np.flatnonzero(np.bincount(owners)).tolist():
                name = "" if deliveries[at].pooled else deliveries[at].name
                accounts[at] += lost(reason, keys, rows[owners == at], name)
        newer, older, new, old = np.hstack(self._pairs)
        retimed = keys.departure[old] != keys.departure[new]
        changed = keys.contradict(old, new) & ~retimed
        self.tell("changed", newer[changed], older[changed])
        self.tell("retimed", newer[retimed], older[retimed])
        for (at, file), counts in sorted(self._told.items()):
            kinds = sorted(counts, key=lambda what: what not in ("changed", "retimed"))
            told = ", ".join(f"{counts[what]:,} {what}" for what in kinds)
            sentence = f"{verdict(deliveries[at], deliveries[file])}. Flights: {told}."
            accounts[at] += Account(differences=[sentence])
        return [replace(d, account=a) for d, a in zip(deliveries, accounts, strict=True)]
