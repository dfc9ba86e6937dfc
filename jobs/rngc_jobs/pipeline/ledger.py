"""What earlier runs learned about the input, so that a night with nothing new reads no flights.

The ledger is only a memory. The `runs` table says what is published, and without the ledger a run
reads its input again and comes to the same decisions.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from rngc_io.flights.account import Account
from rngc_io.flights.discover import InputFile
from rngc_io.storage import Url, locate, reaching, write

PATH = "_rngc/ledger.json"


class Contents(BaseModel):
    """What a file held when it had this size and stamp."""

    stamp: str
    rows: dict[str, int]  # by month
    airlines: list[str]
    deliveries: list[tuple[str, ...]] = []  # the months of each file behind it


class Survey(BaseModel):
    """All that a decision needs to know of the flights of a month, or of a window of months."""

    fingerprint: str
    account: Account
    days: int
    complete: bool
    airlines: dict[str, int]  # flights

    def run_columns(self) -> dict[str, Any]:
        """Its part of a row of `runs`."""
        return self.model_dump(include={"fingerprint", "days", "complete"}) | {
            "rows_read": self.account.rows_read,
            "rows_used": self.account.rows_used,
            "rows_dropped": dict(sorted(self.account.rows_dropped.items())),
            "dropped_examples": dict(sorted(self.account.examples.items())),
        }


class Ledger(BaseModel):
    settings: dict[str, Any] = {}  # of the last run
    files: dict[str, Contents] = {}
    surveys: dict[str, tuple[str, Survey]] = {}  # by month, with a digest of the files surveyed
    held: dict[str, str] = {}  # why a month's newer input was not published
    failed: dict[str, str] = {}  # the error, by month or, where that is unknown, by file

    def for_settings(self, settings: dict[str, Any]) -> "Ledger":
        """A copy for a run with `settings`. Other input settings may read other flights."""
        reads_alike = settings["input"] == self.settings.get("input")
        forgotten: dict[str, Any] = {} if reads_alike else {"files": {}, "surveys": {}}
        return self.model_copy(update={"settings": settings, **forgotten}, deep=True)

    def knows(self, file: InputFile) -> bool:
        return file.url in self.files and self.files[file.url].stamp == stamp(file)

    def enter(self, month: str, files: Sequence[InputFile], survey: Survey) -> None:
        self.surveys[month] = _signature(files), survey

    def survey(self, window: Mapping[str, Sequence[InputFile]]) -> Survey | None:
        """The survey of these months, if each was made from just these files."""
        for month, files in window.items():
            if month not in self.surveys or self.surveys[month][0] != _signature(files):
                return None
        return _combined([self.surveys[month][1] for month in window])

    def forget_replaced(self, urls: Collection[str], months: Collection[str]) -> None:
        """Drop files whose months now come from other files, and the errors of single files."""
        self.files = {
            url: contents
            for url, contents in self.files.items()
            if url in urls or not any(month in months for month in contents.rows)
        }
        self.failed = {label: error for label, error in self.failed.items() if "/" not in label}


def load(out: Url) -> Ledger:
    fs, root = locate(out)
    with reaching(out):
        try:
            return Ledger.model_validate_json(fs.cat_file(f"{root}/{PATH}"))
        except (FileNotFoundError, ValidationError):
            return Ledger()


def save(out: Url, ledger: Ledger) -> None:
    fs, root = locate(out)
    with reaching(out):
        write(fs, f"{root}/{PATH}", json.dumps(ledger.model_dump()).encode())


def stamp(file: InputFile) -> str:
    return f"{file.size} {file.stamp}"


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def _signature(files: Sequence[InputFile]) -> str:
    return digest([(file.url, stamp(file)) for file in files])


def _combined(surveys: Sequence[Survey]) -> Survey:
    """The survey of a window, from those of its months."""
    if len(surveys) == 1:
        return surveys[0]
    return Survey(
        fingerprint=digest([survey.fingerprint for survey in surveys]),
        account=sum((survey.account for survey in surveys), Account()),
        days=sum(survey.days for survey in surveys),
        complete=all(survey.complete for survey in surveys),
        airlines=sum((Counter(survey.airlines) for survey in surveys), Counter()),
    )
