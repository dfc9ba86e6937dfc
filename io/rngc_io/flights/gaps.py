"""Which airlines and airports lack a fair share of a month's flights."""

from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rngc_io.arrays import text_array
from rngc_io.flights.codes import ENDS, FIRST_CODE
from rngc_io.flights.columns import Columns
from rngc_io.flights.month import MonthFlights

FAIR_SHARE = 0.1
# A small airport may lack a few by chance. In a small month fewer count, but never one.
FEWEST_FLIGHTS, FEWEST_OF_MONTH = 30, 0.05
WHOLE_MONTH = "all airlines"
KINDS = {"airline": "airline", **dict.fromkeys(ENDS, "airport")}


def count_lost(columns: Columns, rows: np.ndarray) -> dict[str, int]:
    """Dropped rows by the airline and airports that they name, such as {"airport DFW": 12}."""
    lost: Counter[str] = Counter()
    for name in ("airline", *ENDS):
        counts = np.bincount(columns.numbers[name][rows])[FIRST_CODE:].tolist()
        codes = columns.codes[name][FIRST_CODE:]
        lost += {f"{KINDS[name]} {code}": n for code, n in zip(codes, counts, strict=False)}
    return dict(lost)


def lacking_shares(flights: MonthFlights) -> dict[str, float]:
    """The share of flights that were dropped or have no outcome, wherever it is large."""
    lost: dict[str, float] = defaultdict(float)
    for account in [each.account for each in flights.deliveries] or [flights.account]:
        # A file's losses count as far as its flights still stand. So a corrected file mends them,
        # and files that overlap do not multiply them.
        brought = account.rows_used + account.rows_replaced
        for name, rows in (account.lost | {WHOLE_MONTH: account.rows_unreadable}).items():
            lost[name] += rows * (account.rows_used / brought if brought else 1)
    table = flights.coded.select(list(KINDS))
    unknown = _count(table.filter(pc.is_in(flights.coded["status"], text_array(["unknown"]))))
    lacking = {name: lost[name] + unknown[name] for name in {*lost, *unknown}}
    fewest = max(min(FEWEST_FLIGHTS, FEWEST_OF_MONTH * len(table)), 2)
    if not (lacking := {name: rows for name, rows in lacking.items() if rows >= fewest}):
        return {}
    kept = _count(table)
    shares = {name: rows / (kept[name] + lost[name]) for name, rows in sorted(lacking.items())}
    shares = {name: round(share, 3) for name, share in shares.items() if share >= FAIR_SHARE}
    if any(name.startswith("airline ") for name in shares):
        shares.pop(WHOLE_MONTH, None)  # It stands for rows that name no airline.
    return shares


def _count(table: pa.Table) -> Counter[str]:
    counts = Counter({WHOLE_MONTH: len(table)})
    for name, kind in KINDS.items():
        found = pc.value_counts(table[name]).to_pylist()
        counts += {f"{kind} {each['values']}": each["counts"] for each in found if each["values"]}
    return counts
