"""The month and stratum that a question is about. Only their rows are read."""

import json
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from rngc_io import tables
from rngc_io.errors import InputError
from rngc_io.output.provenance import differences
from rngc_io.output.schemas import ALL
from rngc_io.storage import Url
from rngc_jobs.results import published

Row = dict[str, Any]
Answer = dict[str, Any]  # as `--json` prints it, but a long list may be a DataFrame


@dataclass(frozen=True)
class Scope:
    out: Url
    runs: dict[str, tables.Run]  # of every published month
    month: str
    stratum: str

    @classmethod
    def of(cls, out: Url, month: str | None = None, airline: str = ALL) -> "Scope":
        return cls(out, published.require_runs(out), "", ALL).at(month, airline)

    def at(self, month: str | None, airline: str) -> "Scope":
        """Another part of the same output, as a user names it. None is the latest month."""
        month = published.choose_month(month, self.runs)
        stratum = published.choose(airline, self.runs[month]["strata"], f"airline in {month}")
        return replace(self, month=month, stratum=stratum)

    @property
    def run(self) -> tables.Run:
        return self.runs[self.month]

    @property
    def window(self) -> int:
        return json.loads(self.run["settings"])["window"]

    @property
    def months(self) -> list[str]:
        """Those that hold the stratum."""
        return [month for month, run in self.runs.items() if self.stratum in run["strata"]]

    @property
    def previous(self) -> "Scope | None":
        earlier = [month for month in self.months if month < self.month]
        return replace(self, month=earlier[-1]) if earlier else None

    @property
    def lack(self) -> str | None:
        return published.lack_of_minutes(self.out, self.month, self.run)

    def require_minutes(self) -> None:
        if self.lack:
            raise InputError(self.lack)

    def read(self, table: str, airport: str | None = None) -> pd.DataFrame:
        """The stratum's rows of this month: all, or those that name `airport`."""
        return published.frame(self.out, table, {self.month: self.run}, self.stratum, airport)

    def about(self) -> Answer:
        return {"month": self.month, "window": self.window, "stratum": self.stratum}

    def warnings(self, earlier: "Scope | None" = None) -> list[str]:
        """What a reader must know of this month, and of the one that it is set beside."""
        found = []
        for scope in filter(None, [earlier, self]):
            if not scope.run["complete"]:
                days = scope.run["days"]
                found.append(f"{scope.month} is incomplete: it has flights on {days} days.")
            if scope.lack:
                found.append(scope.lack)
        if earlier and (reasons := differences(earlier.run, self.run)):
            found.append(
                f"{earlier.month} was not computed as {self.month} was, which may itself make a "
                f"difference: it was {'; '.join(reasons)}."
            )
        return found


def label(about: Answer) -> str:
    """Such as `3 months to 2006-05, airline UA`."""
    months = f"{about['window']} months to " if about["window"] > 1 else ""
    return f"{months}{about['month']}, {stratum_label(about['stratum'])}"


def stratum_label(stratum: str) -> str:
    return "all airlines" if stratum == ALL else f"airline {stratum}"
