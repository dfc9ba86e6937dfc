"""The table `flights`: each flight with its aircraft's previous one and its minutes."""

import numpy as np
import pyarrow as pa

from rngc_io.flights.schema import CAUSES
from rngc_io.output.schemas import result_schema
from rngc_jobs.model.legs import MINUTES_PER_DAY, UNKNOWN
from rngc_jobs.model.minutes.parts import Minutes
from rngc_jobs.model.month import Month

AS_READ = (
    *("airline", "brand", "flight_number", "tail", "flight_date"),
    *("scheduled_departure", "scheduled_arrival", "status", *CAUSES),
)


def flight_table(month: Month, minutes: Minutes, flights: pa.Table) -> pa.Table:
    """In order of airline, so that a reader of one airline's flights can skip the others.

    The columns from `flights` keep its types, which take far less memory than the published ones.
    """
    legs, verdict = month.legs, minutes.support.verdict
    inbound, guessed = minutes.rotations.inbound, minutes.rotations.guessed
    if verdict.carried_withheld:
        inbound, guessed = np.where(guessed, UNKNOWN, inbound), np.zeros_like(guessed)
    order = np.argsort(legs.airline, kind="stable")
    flight_id = np.empty(len(legs), np.int64)
    flight_id[order] = np.arange(len(legs))
    day = month.clocks.local(legs.destination, legs.arrival) // MINUTES_PER_DAY
    turned = np.where(inbound == UNKNOWN, np.nan, 1)
    computed = verdict.masked(
        {
            "flight_id": flight_id,
            "date": legs.start.astype("M8[D]") + day,
            "departure_delay": legs.departure_delay,
            "arrival_delay": legs.arrival_delay,
            "inbound_id": flight_id[inbound] * turned,
            "guessed": guessed,
            "needed_minutes": minutes.needed * turned,
            "slack_minutes": minutes.slack * turned,
            **minutes.parts(),
            "knock_on_minutes": minutes.spread.knock_on(len(legs)),
        }
    )
    read = flights.select([*AS_READ, "origin", "destination"]).take(legs.row[order])
    read = read.rename_columns([*AS_READ, "source", "target"])
    schema = result_schema("flights")
    for name, values in computed.items():
        column = pa.array(values[order], from_pandas=True).cast(schema.field(name).type)
        read = read.append_column(name, column)
    return read.select(schema.names)
