"""The lake: `month=2006-05/<hash>.parquet`, one file a month, replaced without risk.

A new file is staged whole outside the month's folder, the old one is deleted, and the new one moves
in. So a glob never sees a flight twice, and after a kill the staged file stands in for the month
(see `discover.in_folder`) until the next ingest moves it.
"""

import hashlib
import io
import re
from contextlib import suppress
from dataclasses import dataclass

from rngc_io import storage
from rngc_io.errors import InputError
from rngc_io.flights.delivery import Delivery
from rngc_io.flights.discover import (
    LAKE_NAME,
    STAGED_SUFFIX,
    STAGING,
    InputFile,
    as_files,
    in_folder,
)
from rngc_io.flights.month import MonthFlights
from rngc_io.lake.combining import merge
from rngc_io.lake.holding import Holding
from rngc_io.lake.stored import (
    FORMAT_VERSION,
    Footer,
    read_footer,
    read_holdings,
    read_month,
    to_parquet,
)
from rngc_io.lock import Lease
from rngc_io.text.containers import is_parquet, opened

OUR_NAME = re.compile(f"/{LAKE_NAME}")


@dataclass(frozen=True)
class StoredMonth:
    """A month in the lake. It has no footer if its folder holds another tool's file."""

    file: InputFile
    footer: Footer | None


class Lake:
    """A lake whose lock we hold. Opening it completes what an interrupted ingest began."""

    def __init__(self, url: storage.Url, lease: Lease) -> None:
        self._fs, self._root = storage.locate(url)
        self._lease = lease
        self._months: dict[str, StoredMonth] = {}
        with storage.reaching(url):
            self._survey()  # This refuses a newer format before anything is touched.
            if staged := [m for m, each in self._months.items() if self._is_staged(each.file)]:
                for month in staged:
                    self._move_in(month, storage.locate(self._months[month].file.url)[1])
                self._survey()
            storage.remove_folder(self._fs, f"{self._root}/{STAGING}")

    def deliveries(self, month: str) -> list[Delivery]:
        """The files that a month has taken in, the oldest first."""
        stored = self._months.get(month)
        return stored.footer.deliveries if stored and stored.footer else []

    def months(self) -> list[str]:
        return sorted(self._months)

    def migrate(self) -> list[str]:
        """Give the months of an older format the present one, with the same flights, so that one
        glob reads them all. Give the errors of those that cannot be read."""
        errors = []
        for month, stored in sorted(self._months.items()):
            if stored.footer and stored.footer.format_version < FORMAT_VERSION:
                try:
                    self.write(month, *self.read(month))
                except InputError as error:
                    errors.append(str(error))
        return errors

    def read(self, month: str) -> tuple[MonthFlights, list[Holding]]:
        """The month's flights and the holdings behind them, which are none if the lake lacks it."""
        if not (stored := self._months.get(month)):
            return merge([]), []
        if not stored.footer:
            raise InputError(
                f"{month} is left as it is: {stored.file.url} was not ingested there. "
                "Move that file out of the lake, and ingest it like any other."
            )
        with opened(stored.file.url) as stream:
            flights = read_month(stream, stored.footer.deliveries)
            return flights, read_holdings(stream, stored.footer, flights)

    def write(self, month: str, flights: MonthFlights, held: list[Holding]) -> None:
        data = to_parquet(flights, held)
        name = hashlib.sha256(data).hexdigest()[:20]  # So a path never gets new content.
        staged = f"{self._root}/{STAGING}/month={month}/{name}{STAGED_SUFFIX}"
        with storage.reaching(self._url(self._root)):
            self._lease.check()
            storage.write(self._fs, staged, data)
            path = self._move_in(month, staged)
            storage.remove_folder(self._fs, f"{self._root}/{STAGING}")
            (file,) = as_files(self._fs, {path: self._fs.info(path)}, self._root)
        self._months[month] = StoredMonth(file, read_footer(io.BytesIO(data)))

    def remove(self, month: str) -> None:
        with storage.reaching(self._url(self._root)):
            self._lease.check()
            self._fs.rm_file(storage.locate(self._months.pop(month).file.url)[1])
        if storage.is_local(self._fs):
            with suppress(OSError):  # The folder stays if anything else lies in it.
                self._fs.rmdir(f"{self._root}/month={month}")

    def _survey(self) -> None:
        self._months.clear()
        for file in as_files(self._fs, in_folder(self._fs, self._root), self._root):
            home = self._url(f"{self._root}/month={file.month}/")
            if not (file.month and (file.url.startswith(home) or self._is_staged(file))):
                continue
            with opened(file.url) as stream:
                footer = read_footer(stream) if is_parquet(stream) else None
            is_ours = OUR_NAME.fullmatch(file.url[len(home) - 1 :]) or self._is_staged(file)
            # A second file in a month's folder is another lake's, even if it is named as ours are.
            if not is_ours or self.deliveries(file.month):
                self._months[file.month] = StoredMonth(file, None)
            elif file.month not in self._months:
                self._months[file.month] = StoredMonth(file, footer)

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
        return storage.url_of(self._fs, path)
