"""Following lateness along an aircraft's flights, in one month's rows of `flights`."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

NONE = -1
COLUMNS = ["flight_id", "inbound_id"]
BUFFER_MINUTES = 10  # on each turn, as in the definition of `turns.saved_minutes`


def inbound_rows(flights: pa.Table) -> np.ndarray:
    """The row of each flight's inbound flight, or NONE if that is not among these rows."""
    own, inbound = flights["flight_id"].to_numpy(), flights["inbound_id"].fill_null(NONE).to_numpy()
    row = np.full(max(own.max(initial=0), inbound.max(initial=0)) + 2, NONE, np.int32)
    row[own] = np.arange(len(own), dtype=np.int32)
    return row[inbound]


def upstream(inbound: np.ndarray, carried: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For one leg back, then two, and so on: the flights that carried lateness over so many legs,
    and the flight from which each did."""
    passes = (carried > 0) & (inbound != NONE)
    late = earlier = np.flatnonzero(passes)
    while len(late):
        earlier = inbound[earlier]
        yield late, earlier
        further = passes[earlier]
        late, earlier = late[further], earlier[further]


def born_at_ends(flights: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """The minutes that each flight's origin caused, and those that its destination did."""
    ground, air, held = (flights[f"{p}_minutes"].to_numpy() for p in ("ground", "air", "held"))
    moved = held - flights["taxi_minutes"].fill_null(0).to_numpy()
    return ground - moved, air + moved
