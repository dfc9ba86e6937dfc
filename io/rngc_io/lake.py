"""The lake: `month=2006-05/<hash>.parquet`, one file a month, replaced without risk.

A new file holds all that the old one did. It is staged whole outside the month's folder, the old
one is deleted, and the new one moves in. So a glob never sees a flight twice, and after a kill the
staged file stands in for the month (see `discover.in_folder`) until the next ingest moves it.
"""

import hashlib
import re
from dataclasses import dataclass

from rngc_configs.inputs import InputSettings
from rngc_io import storage
from rngc_io.errors import InputError
from rngc_io.flights.discover import STAGED_SUFFIX, STAGING, InputFile, as_files, in_folder
from rngc_io.flights.month import MonthFlights
from rngc_io.flights.reader import read_file
from rngc_io.flights.stored import Record, Source, read_record, to_parquet
from rngc_io.lock import Lease
from rngc_io.text.containers import is_parquet, opened

OUR_NAME = re.compile(r"/[0-9a-f]{20}\.parquet")


@dataclass(frozen=True)
class Held:
    """A month in the lake. It has no record if its folder holds another tool's file."""

    file: InputFile
    record: Record | None


class Lake:
    """A lake whose lock we hold. Opening it completes what an interrupted ingest began."""

    def __init__(self, url: storage.Url, lease: Lease) -> None:
        self._fs, self._root = storage.locate(url)
        self._lease = lease
        self._months: dict[str, Held] = {}
        with storage.reaching(url):
            self._survey()  # This refuses a newer format before anything is touched.
            if staged := [m for m, held in self._months.items() if self._is_staged(held.file)]:
                for month in staged:
                    self._move_in(month, storage.locate(self._months[month].file.url)[1])
                self._survey()
            storage.remove_folder(self._fs, f"{self._root}/{STAGING}")

    def sources(self, month: str) -> list[Source]:
        """The files that a month has taken in, the earliest first."""
        held = self._months.get(month)
        return held.record.sources if held and held.record else []

    def months(self) -> list[str]:
        return sorted(self._months)

    def read(self, month: str) -> list[MonthFlights]:
        """The month as a part to merge, or no part if the lake lacks it."""
        if not (held := self._months.get(month)):
            return []
        if not held.record:
            raise InputError(
                f"{month} is left as it is: {held.file.url} was not ingested there. "
                "Move that file out of the lake, and ingest it like any other."
            )
        return [read_file(held.file, InputSettings())[month]]

    def write(self, month: str, flights: MonthFlights, sources: list[Source]) -> None:
        data = to_parquet(flights, sources)
        name = hashlib.sha256(data).hexdigest()[:20]  # So a path never gets new content.
        staged = f"{self._root}/{STAGING}/month={month}/{name}{STAGED_SUFFIX}"
        with storage.reaching(self._url(self._root)):
            self._lease.check()
            storage.write(self._fs, staged, data)
            path = self._move_in(month, staged)
            storage.remove_folder(self._fs, f"{self._root}/{STAGING}")
            (file,) = as_files(self._fs, {path: self._fs.info(path)})
        self._months[month] = Held(file, Record(flights.account, sources))

    def _survey(self) -> None:
        self._months.clear()
        for file in as_files(self._fs, in_folder(self._fs, self._root)):
            home = self._url(f"{self._root}/month={file.month}/")
            if not (file.month and (file.url.startswith(home) or self._is_staged(file))):
                continue
            with opened(file.url) as stream:
                record = read_record(stream) if is_parquet(stream) else None
            if not (OUR_NAME.fullmatch(file.url[len(home) - 1 :]) or self._is_staged(file)):
                self._months[file.month] = Held(file, None)
            elif file.month not in self._months:
                self._months[file.month] = Held(file, record)
            elif self._months[file.month].record:  # A second file of ours is another lake's.
                self._months[file.month] = Held(file, None)

    def _move_in(self, month: str, staged: str) -> str:
        folder = f"{self._root}/month={month}"
        path = f"{folder}/{staged.rpartition('/')[2].removesuffix(STAGED_SUFFIX)}.parquet"
        self._lease.check()
        for old in in_folder(self._fs, folder):
            if old != path and OUR_NAME.fullmatch(old.removeprefix(folder)):
                self._fs.rm_file(old)
        storage.move(self._fs, staged, path)
        return path

    def _is_staged(self, file: InputFile) -> bool:
        return file.url.startswith(self._url(f"{self._root}/{STAGING}/"))

    def _url(self, path: str) -> str:
        return path if storage.is_local(self._fs) else f"s3://{path}"
