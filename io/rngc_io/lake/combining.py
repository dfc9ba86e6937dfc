"""One month of flights from several deliveries, by the rules of docs/lake.md."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pyarrow as pa

from rngc_io.flights.month import MonthFlights, content_digest, from_deliveries
from rngc_io.flights.schema import CODED
from rngc_io.lake.differences import accounted
from rngc_io.lake.filling import filled, without_repeats
from rngc_io.lake.holding import Holding, holdings_of
from rngc_io.lake.lineup import NONE, Lineup
from rngc_io.lake.precedence import by_age
from rngc_io.lake.removals import apply_corrections


def merge(parts: Iterable[MonthFlights]) -> MonthFlights:
    """Each flight once, as the newest delivery has it, in order of scheduled departure."""
    # A lake's deliveries came before the files that are named beside it.
    parts = sorted(parts, key=lambda part: not any(each.settings for each in part.deliveries))
    sizes = Counter(part.account.rows_read for part in parts)
    holdings, groups = [], []
    for group, part in enumerate(parts):
        if len(part.deliveries) < 2:
            may_be_copy = sizes[part.account.rows_read] > 1
            part = without_repeats(
                part.changed(content=content_digest(part) if may_be_copy else "")
            )
        holdings += holdings_of(part)
        groups += [group] * len(part.deliveries)
    return combine(holdings, groups)


def combine(holdings: list[Holding], groups: Sequence[Hashable]) -> MonthFlights:
    """The flights of these holdings. Those of one group were compared before."""
    order = by_age([each.delivery for each in holdings])
    holdings = [holdings[at] for at in order]
    if len(holdings) == 1 and len(holdings[0].rows) == len(holdings[0].table):
        return from_deliveries(holdings[0].table, [holdings[0].delivery])
    if not any(len(each.rows) for each in holdings):
        return from_deliveries(pa.Table.from_batches([], CODED), (h.delivery for h in holdings))
    lineup = Lineup(holdings, [groups[at] for at in order])
    deliveries = accounted(lineup, apply_corrections(lineup))
    table, owners = _flights(lineup)
    return from_deliveries(table, deliveries, owners)


def _flights(lineup: Lineup) -> tuple[pa.Table, np.ndarray]:
    """The flights that were not removed, in order of departure, and the delivery of each."""
    stands = lineup.removed_by == NONE
    winners = lineup.winners[stands[lineup.winners]]
    winners = winners[np.argsort(lineup.keys.identity[lineup.row[winners]], kind="stable")]
    place = np.full(len(lineup.winners), NONE)  # of each flight in the result
    place[lineup.flight[winners]] = np.arange(len(winners))
    fills = stands & (place != NONE)[lineup.flight]
    fills &= lineup.row != lineup.row[lineup.winners][lineup.flight]
    table = filled(lineup.keys, lineup.row[winners], place[lineup.flight[fills]], lineup.row[fills])
    return table, lineup.owner[winners]
