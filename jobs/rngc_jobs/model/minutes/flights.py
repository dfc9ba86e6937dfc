"""The table `flights`: each flight with its aircraft's previous one and its minutes."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from rngc_io.flights.schema import CAUSES
from rngc_io.output.schemas import GROUP_ROWS, result_schema
from rngc_jobs.model.legs import MINUTES_PER_DAY, UNKNOWN
from rngc_jobs.model.minutes.parts import Minutes
from rngc_jobs.model.month import Month

AS_READ = (
    *("airline", "brand", "flight_number", "tail", "flight_date"),
    *("scheduled_departure", "scheduled_arrival", "status", *CAUSES),
)


def flight_rows(month: Month, minutes: Minutes, flights: pa.Table) -> Iterator[pa.Table]:
    """The table in pieces, since the whole would take more memory than all else of the month.

    It is in order of airline, so that a reader of one airline's flights can skip the others.
    """
    legs, verdict, schema = month.legs, minutes.support.verdict, result_schema("flights")
    inbound, guessed = minutes.rotations.inbound, minutes.rotations.guessed
    if verdict.carried_withheld:
        inbound, guessed = np.where(guessed, UNKNOWN, inbound), np.zeros_like(guessed)
    order = np.argsort(legs.airline, kind="stable")
    flight_id = np.empty(len(legs), np.int32)
    flight_id[order] = np.arange(len(legs))
    by_flight = minutes.parts() | {
        "flight_id": flight_id,
        "departure_delay": legs.departure_delay,
        "arrival_delay": legs.arrival_delay,
        "guessed": guessed,
        "knock_on_minutes": minutes.spread.knock_on(len(legs)),
    }
    read = flights.select([*AS_READ, "origin", "destination"]).combine_chunks()
    read = read.rename_columns([*AS_READ, "source", "target"])
    for start in range(0, len(legs), GROUP_ROWS):
        rows = order[start : start + GROUP_ROWS]
        day = month.clocks.local(legs.destination[rows], legs.arrival[rows]) // MINUTES_PER_DAY
        turned = np.where(inbound[rows] == UNKNOWN, np.nan, 1)
        computed = {name: values[rows] for name, values in by_flight.items()} | {
            "date": legs.start.astype("M8[D]") + day,
            "inbound_id": flight_id[inbound[rows]] * turned,
            "needed_minutes": minutes.needed[rows] * turned,
            "slack_minutes": minutes.slack[rows] * turned,
        }
        piece = read.take(legs.row[rows])
        for name, values in verdict.masked(computed).items():
            piece = piece.append_column(name, pa.array(values, from_pandas=True))
        yield piece.select(schema.names).cast(schema)
