"""All that one delivery says of a month, whether or not a newer one overrules it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from rngc_io.flights.delivery import Delivery
from rngc_io.flights.month import MonthFlights


@dataclass(frozen=True, eq=False)
class Holding:
    delivery: Delivery  # Its account counts these rows as used.
    table: pa.Table  # which holdings may share, so that a row that many repeat is held once
    rows: np.ndarray  # one for each flight

    def changed(self, **fields: Any) -> "Holding":
        return replace(self, delivery=replace(self.delivery, **fields))


def holdings_of(flights: MonthFlights) -> list[Holding]:
    """The rows that each delivery has among these flights."""
    order = np.argsort(flights.owners, kind="stable").astype(np.int32)
    ends = np.cumsum(np.bincount(flights.owners, minlength=len(flights.deliveries)))
    rows = zip(flights.deliveries, np.split(order, ends[:-1]), strict=False)
    return [Holding(delivery, flights.coded, its_rows) for delivery, its_rows in rows]


def side_by_side(holdings: list[Holding]) -> tuple[list[pa.Table], list[np.ndarray]]:
    """Their tables, each once, and the rows of each holding if those are put end to end."""
    tables = {id(each.table): each.table for each in holdings}
    starts = dict(zip(tables, np.cumsum([0, *map(len, tables.values())]).tolist(), strict=False))
    return list(tables.values()), [each.rows + starts[id(each.table)] for each in holdings]
