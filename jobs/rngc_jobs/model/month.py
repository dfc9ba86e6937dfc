"""What the links and the minutes of one month both start from."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_io.airports import Airport, describe
from rngc_jobs.model.geography import Clocks
from rngc_jobs.model.legs import Legs, read_legs
from rngc_jobs.model.strata import Stratum
from rngc_jobs.model.tails import Tails, follow_tails
from rngc_jobs.model.turns import Stays


@dataclass(frozen=True)
class Month:
    name: str
    method: Method
    legs: Legs
    airports: tuple[Airport, ...]  # as `legs` numbers them
    clocks: Clocks
    stays: Stays
    tails: Tails
    strata: dict[str, Stratum]


def build_month(
    flights: pa.Table, name: str, strata: Sequence[str], method: Method, inputs: InputSettings
) -> Month:
    """`flights` has the schema FLIGHTS or CODED, and holds every airline whatever `strata` are."""
    legs = read_legs(flights)
    airports = tuple(describe(legs.airports, inputs).values())
    named = {each: Stratum.named(each, method.groups) for each in strata}
    clocks = Clocks.of(airports, legs)
    return Month(name, method, legs, airports, clocks, Stays.of(legs), follow_tails(legs), named)
