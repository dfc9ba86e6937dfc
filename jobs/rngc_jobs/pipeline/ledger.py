"""What earlier runs learned about the input, so that a night with nothing new reads no flights.

The ledger is only a memory. The `runs` table says what is published, and without the ledger a run
reads its input again and comes to the same decisions.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError

from rngc_io.errors import InputError, RunError
from rngc_io.flights import READER_VERSION
from rngc_io.flights.delivery import reading_of
from rngc_io.flights.discover import InputFile
from rngc_io.months import is_month
from rngc_io.output.schemas import FORMAT_VERSION
from rngc_io.storage import Url, exists, is_local, locate, reaching, write
from rngc_jobs.pipeline.outcome import Outcome
from rngc_jobs.pipeline.survey import Survey, combined, digest
from rngc_jobs.version import VERSION

PATH = "_rngc/ledger.json"


class Contents(BaseModel):
    """What a file held when it was last read."""

    reading: str = ""  # A ledger of rngc 0.1.0 has none, so its files are read again.
    rows: dict[str, int]  # by month
    days: dict[str, int] = {}
    airlines: list[str]
    deliveries: list[tuple[str, ...]] = []  # the months of each file behind it


class Ledger(BaseModel):
    written_by: str = ""
    settings: dict[str, Any] = {}  # of the last run
    files: dict[str, Contents] = {}
    surveys: dict[str, tuple[str, Survey]] = {}  # by month, with a digest of the files surveyed
    held: dict[str, str] = {}  # why a month's newer input was not published
    failed: dict[str, str] = {}  # each failed month's error
    blamed: dict[str, list[str]] = {}  # the files that a month's failure may be due to
    unreadable: dict[str, str] = {}  # the error of each unreadable file whose month is unknown

    def begin(self, settings: dict[str, Any]) -> None:
        """Start a run. With other input settings or another version, files may read otherwise."""
        writer = f"{VERSION}, format {FORMAT_VERSION}, reader {READER_VERSION}"
        if (settings["input"], writer) != (self.settings.get("input"), self.written_by):
            self.files, self.surveys = {}, {}
        self.settings, self.written_by, self.unreadable = settings, writer, {}

    def reading(self, file: InputFile) -> str:
        # `begin` forgets all files when the settings change. That leaves the folder's month.
        return reading_of(file, file.month or "")

    def knows(self, file: InputFile) -> bool:
        return file.url in self.files and self.files[file.url].reading == self.reading(file)

    def enter(self, month: str, files: Sequence[InputFile], survey: Survey) -> None:
        self.surveys[month] = self._signature(files), survey

    def survey(self, window: Mapping[str, Sequence[InputFile]]) -> Survey | None:
        """The survey of these months, if each was made from just these files."""
        for month, files in window.items():
            if month not in self.surveys or self.surveys[month][0] != self._signature(files):
                return None
        return combined([self.surveys[month][1] for month in window])

    def forget_replaced(self, urls: Collection[str], months: Collection[str]) -> None:
        """Drop the files whose months now come from other files."""
        self.files = {
            url: contents
            for url, contents in self.files.items()
            if url in urls or not any(month in months for month in contents.rows)
        }

    def note(self, outcome: Outcome) -> None:
        """Keep what `rngc status` tells of an outcome."""
        if outcome.month is None:
            self.unreadable[outcome.files[0]] = outcome.reason
        elif outcome.state != "skipped":
            self.clear(outcome.month)
            if outcome.withheld:
                self.held[outcome.month] = outcome.withheld
            if outcome.state == "failed":
                self.failed[outcome.month] = outcome.reason
                self.blamed[outcome.month] = list(outcome.files)

    def clear(self, month: str) -> None:
        """Forget what went wrong with a month."""
        for troubles in (self.held, self.failed, self.blamed):
            troubles.pop(month, None)

    def clear_mended(self) -> None:
        """Forget the failures of files that are gone."""
        self.unreadable = {url: error for url, error in self.unreadable.items() if not _gone(url)}
        for month in list(self.failed):
            if any(map(_gone, self.blamed.get(month, []))) or not is_month(month):
                self.clear(month)

    def _signature(self, files: Sequence[InputFile]) -> str:
        # Times decide between files, and on S3 a file's time can change while its stamp stays.
        times = [file.modified for file in files] if len(files) > 1 else []
        return digest([self.reading(file) for file in files], times)


def load(out: Url) -> Ledger:
    fs, root = locate(out)
    with reaching(out), suppress(FileNotFoundError, ValidationError):
        if exists(fs, f"{root}/{PATH}"):
            return Ledger.model_validate_json(fs.cat_file(f"{root}/{PATH}"))
    return Ledger()


def save(out: Url, ledger: Ledger) -> None:
    fs, root = locate(out)
    with reaching(out):
        write(fs, f"{root}/{PATH}", json.dumps(ledger.model_dump()).encode())


def _gone(url: str) -> bool:
    """Where the file's folder cannot be seen, as from another machine, the file may be there."""
    with suppress(InputError, RunError), reaching(url):
        fs, path = locate(url)
        return not exists(fs, path) and (not is_local(fs) or fs.isdir(path.rpartition("/")[0]))
    return False
