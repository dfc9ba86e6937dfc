"""What is known of a month's flights before its networks are searched."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from rngc_io.flights.account import Account
from rngc_io.flights.fingerprints import fingerprint_parts
from rngc_io.flights.gaps import lacking_shares
from rngc_io.flights.month import MonthFlights
from rngc_io.months import days_in

# The flights with a known arrival delay: by "day" (in UTC), by "airport" and by "airline".
Arrivals = dict[str, dict[str, int]]


class Survey(BaseModel):
    """All that a decision needs to know of the flights of a month, or of a window of months."""

    fingerprint: str
    optional_fingerprint: str = ""  # of the optional columns, if they hold anything
    account: Account
    days: int
    complete: bool
    airlines: dict[str, int]  # the flights of each
    brands: list[str] = []  # those under whose name another airline flies
    arrivals: Arrivals = {}
    lacking: dict[str, float] = {}  # large shares of flights that are dropped or have no outcome

    def run_columns(self) -> dict[str, Any]:
        """Its part of a row of `runs`."""
        return self.model_dump(include={"days", "complete", "lacking"}) | {
            "fingerprint": self.fingerprint + self.optional_fingerprint,
            "rows_read": self.account.rows_read,
            "rows_used": self.account.rows_used,
            "rows_dropped": dict(sorted(self.account.rows_dropped.items())),
            "dropped_examples": dict(sorted(self.account.examples.items())),
            "arrivals": sum(self.arrivals.get("day", {}).values()),
        }


def survey_month(month: str, flights: MonthFlights) -> Survey:
    table = flights.coded
    # A lake's folder may hold a few flights that are dated just outside its month.
    days = sum(str(day).startswith(month) for day in pc.unique(table["flight_date"]))
    arrived = table.select(["scheduled_arrival", "destination", "airline"])
    arrived = arrived.filter(table["actual_arrival"].is_valid())
    fingerprint, optional_fingerprint = fingerprint_parts(table)
    return Survey(
        fingerprint=fingerprint,
        optional_fingerprint=optional_fingerprint,
        account=flights.account,
        days=days,
        complete=days >= days_in(month),
        airlines=counts(table["airline"]),
        brands=_brands(table),
        lacking=lacking_shares(flights),
        arrivals={
            "day": counts(utc_day(arrived["scheduled_arrival"])),
            "airport": counts(arrived["destination"]),
            "airline": counts(arrived["airline"]),
        },
    )


def combined(surveys: Sequence[Survey]) -> Survey:
    """The survey of a window, from those of its months."""
    if len(surveys) == 1:
        return surveys[0]
    optional = [survey.optional_fingerprint for survey in surveys]
    return Survey(
        fingerprint=digest([survey.fingerprint for survey in surveys]),
        optional_fingerprint=digest(optional) if any(optional) else "",
        account=sum((survey.account for survey in surveys), Account()),
        days=sum(survey.days for survey in surveys),
        complete=all(survey.complete for survey in surveys),
        airlines=sum((Counter(survey.airlines) for survey in surveys), Counter()),
        brands=sorted({brand for survey in surveys for brand in survey.brands}),
        lacking={  # Each one's worst month stands for the window.
            name: max(survey.lacking.get(name, 0) for survey in surveys)
            for name in sorted({name for survey in surveys for name in survey.lacking})
        },
        arrivals={
            by: sum((Counter(survey.arrivals[by]) for survey in surveys), Counter())
            for by in surveys[0].arrivals
        },
    )


def counts(column: pa.ChunkedArray) -> dict[str, int]:
    """How often each value occurs, apart from null."""
    found = pc.value_counts(column).to_pylist()
    return {str(each["values"]): each["counts"] for each in found if each["values"]}


def _brands(table: pa.Table) -> list[str]:
    sold = table.select(["brand", "airline"]).filter(table["brand"].is_valid())
    brand, airline = (column.cast(pa.string()) for column in sold.columns)
    return sorted(counts(brand.filter(pc.not_equal(brand, airline))))


def utc_day(instants: pa.ChunkedArray) -> pa.ChunkedArray:
    return instants.cast(pa.timestamp("us")).cast(pa.date32())


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]
