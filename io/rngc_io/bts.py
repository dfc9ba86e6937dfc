"""Downloading the monthly archives of the US Bureau of Transportation Statistics."""

import io
import logging
import re
import ssl
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from http.client import HTTPException
from itertools import islice
from typing import cast
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import tenacity
from fsspec import AbstractFileSystem

from rngc_io import storage
from rngc_io.errors import InputError, RunError
from rngc_io.lock import lock
from rngc_io.months import between, parse_months, shifted, window_of

BASE_URL = "https://transtats.bts.gov/PREZIP"
PREFIXES = {
    "reporting": "On_Time_Reporting_Carrier_On_Time_Performance_1987_present",
    "marketing": "On_Time_Marketing_Carrier_On_Time_Performance_Beginning_January_2018",
}
LATEST = "latest"
FIRST_MONTH = "1987-10"  # The agency's records begin here.
LOOK_BACK_MONTHS = 36  # A mirror may lag far behind the agency.
LARGEST_BYTES = 2**29  # A month is about 30 MB.
LARGEST_UNPACKED_BYTES = 2**32  # A month unpacks to about 300 MB.
LONGEST_PAUSE_SECONDS = 120  # Whatever a server asks for, the night must go on.
TRANSIENT_STATUSES = (408, 425, 429, 500, 502, 503, 504)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fetched:
    month: str
    url: str  # of our copy
    downloaded: bool  # or it was there already


class TransientError(Exception):
    """A failure that the next attempt may not meet."""

    def __init__(self, reason: object, pause_seconds: float = 0) -> None:
        super().__init__(reason)
        self.pause_seconds = min(pause_seconds, LONGEST_PAUSE_SECONDS)


class PageError(TransientError):
    """A web page came with status 200. It may stand for a busy server or for a missing month."""


@dataclass(frozen=True)
class Server:
    """Where the archives of one table are, and how patient to be with it."""

    base_url: str = BASE_URL
    table: str = "reporting"
    on_bytes: Callable[[str, int, int], None] = lambda month, done, total: None
    pauses_seconds: Sequence[float] = (1, 3, 10, 30)  # before each retry
    timeout_seconds: float = 120  # of silence

    def file_name(self, month: str) -> str:
        return f"{PREFIXES[self.table]}_{month[:4]}_{int(month[5:])}.zip"

    def download(self, month: str, retry_pages: bool = True) -> bytes | None:
        """The month's archive, checked; None if it is not published.

        Without `retry_pages`, a web page in place of the archive raises PageError at once.
        """

        def is_transient(error: BaseException) -> bool:
            return (
                retry_pages if isinstance(error, PageError) else isinstance(error, TransientError)
            )

        def warn(state: tenacity.RetryCallState) -> None:
            log.warning("%s: %s. Trying again in %g s.", month, _error(state), state.upcoming_sleep)

        planned = tenacity.wait_chain(*map(tenacity.wait_fixed, self.pauses_seconds))
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(is_transient),
            stop=tenacity.stop_after_attempt(len(self.pauses_seconds) + 1),
            wait=lambda state: max(planned(state), _error(state).pause_seconds),
            before_sleep=warn,
        )
        try:
            return retrying(self._attempt, month)
        except tenacity.RetryError as error:
            reason = error.last_attempt.exception()
            raise RunError(f"Cannot download {month}: {reason}. Try again later.") from None

    def _attempt(self, month: str) -> bytes | None:
        url = f"{self.base_url.rstrip('/')}/{self.file_name(month)}"
        data = io.BytesIO()
        try:
            request = Request(url, headers={"User-Agent": "rngc"})
            with urlopen(request, timeout=self.timeout_seconds) as response:
                log.info("Downloading %s.", month)
                total = response.length or 0
                while data.write(response.read(2**18)):
                    if max(total, data.tell()) > LARGEST_BYTES:
                        raise RunError(f"{url} is too large to be a month of flights.")
                    self.on_bytes(month, data.tell(), max(total, data.tell()))
        except HTTPError as error:
            with error:
                if error.code == 404:
                    return None
                answer = f"the server answered {error.code} {error.reason}"
                if error.code not in TRANSIENT_STATUSES:
                    raise RunError(f"Cannot download {url}: {answer}.") from None
                asked = error.headers.get("Retry-After", "")
                raise TransientError(answer, int(asked) if asked.isdecimal() else 0) from None
        except (OSError, HTTPException) as error:
            reason = getattr(error, "reason", error)
            if isinstance(reason, ssl.SSLCertVerificationError):
                raise RunError(f"Cannot download {url}: {reason}.") from None
            raise TransientError(reason) from None
        if re.match(rb"(\xef\xbb\xbf)?\s*<", data.getbuffer()):
            raise PageError("the server sent a web page, so it is busy or lacks this month")
        if not _is_whole(data):
            raise TransientError("what the server sent is not a whole archive of flights")
        return data.getvalue()


def fetch(
    months: Sequence[str], to: storage.Url, server: Server, today: date | None = None
) -> Iterator[Fetched]:
    """Bring each month, range of months or `latest` into the folder `to`, unless it is there.

    `latest` is every month after the folder's newest or, in an empty folder, the newest there is.
    """
    if not re.fullmatch(r"https?://[\w.\[\]:-]+(/[!-~]*)?", server.base_url, re.ASCII):
        raise InputError("The base URL must be like https://HOST/FOLDER, with no password.")
    named = parse_months(text for text in months if text != LATEST)
    last = shifted(f"{today or date.today():%Y-%m}", -1)  # The running month cannot be published.
    fs, folder = storage.locate(to)

    def path(month: str) -> str:
        return f"{folder}/{server.file_name(month)}"

    def keep(month: str, data: bytes | None) -> Fetched:
        if data:
            storage.write(fs, path(month), data)
        return Fetched(month, f"{storage.absolute(to)}/{server.file_name(month)}", bool(data))

    with lock(to), storage.reaching(to):
        absent = []
        for month in named:
            if _is_there(fs, path(month)):
                yield keep(month, None)
            elif month <= last and (data := server.download(month)):
                yield keep(month, data)
            else:
                absent.append(month)
        if LATEST in months:
            listed = storage.files_under(fs, folder)
            ours = (n for n in reversed(between(FIRST_MONTH, last)) if path(n) in listed)
            if newest := next((n for n in ours if _is_there(fs, path(n))), None):
                new = _published(server, between(shifted(newest, 1), last))
            else:
                new = islice(_published(server, window_of(last, LOOK_BACK_MONTHS)[::-1]), 1)
            yield from (keep(month, data) for month, data in new)
    if absent:
        shown = ", ".join(absent[:12]) + " and more" * (len(absent) > 12)
        raise InputError(
            f"Not published: {shown}. A month appears six to eight weeks after its end, "
            "and 1990 to 1999 are not offered as archives."
        )


def _published(server: Server, months: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """The archives of those `months` that the server has. A web page counts as no archive."""

    def ask(month: str) -> bytes | None:
        try:
            return server.download(month, retry_pages=False)
        except PageError:
            pages.append(month)
            return None

    pages: list[str] = []
    for month in months:
        if data := ask(month):
            # No later night looks behind this month, so a page that only meant "busy" must not
            # leave a hole there.
            earlier = [page for page in pages if page < month]
            pages.clear()
            yield from ((page, found) for page in earlier if (found := ask(page)))
            yield month, data
    if pages:
        log.info("The server sent a web page for %s, which is taken as not published.", min(pages))


def _error(state: tenacity.RetryCallState) -> TransientError:
    return cast(TransientError, state.outcome and state.outcome.exception())


def _is_there(fs: AbstractFileSystem, path: str) -> bool:
    """Ours appear only whole, but another tool may have left half a file under the same name."""
    if not storage.exists(fs, path):
        return False
    with fs.open(path) as file:
        return zipfile.is_zipfile(file)


def _is_whole(data: io.BytesIO) -> bool:
    try:
        with zipfile.ZipFile(data) as archive:
            members = archive.infolist()
            return (
                any(member.filename.lower().endswith(".csv") for member in members)
                and sum(member.file_size for member in members) <= LARGEST_UNPACKED_BYTES
                and archive.testzip() is None
            )
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        return False
