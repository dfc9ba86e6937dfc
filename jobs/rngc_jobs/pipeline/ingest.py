"""From raw files to the lake."""

from __future__ import annotations

import hashlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Literal

from rngc_configs.inputs import InputSettings
from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_io.flights.account import Account
from rngc_io.flights.discover import InputFile, discover
from rngc_io.flights.month import MonthFlights, check, fingerprint, merge
from rngc_io.flights.reader import read_file
from rngc_io.flights.stored import Source
from rngc_io.lake import Lake
from rngc_io.lock import lock
from rngc_io.storage import Url, absolute
from rngc_jobs.pipeline.progress import progress

if TYPE_CHECKING:
    from distributed import Client

State = Literal["added", "updated", "rebuilt", "unchanged"]

DEFAULTS = Settings.model_validate({})
PENDING_ROWS = 1_500_000  # Past this the months read so far are written, which bounds memory.
CLUSTER_BYTES = 50 * 2**20  # Less input than this is read before a cluster would have started.


@dataclass(frozen=True)
class Part:
    """What one file holds of one month."""

    source: Source
    flights: MonthFlights


@dataclass(frozen=True)
class Ingested:
    """What became of a month. The account covers all that the lake has taken in for it."""

    month: str
    state: State
    account: Account | None = None


def ingest(
    inputs: Sequence[Url],
    lake: Url,
    settings: Settings = DEFAULTS,
    *,
    force: bool = False,
    client: Client | None = None,
    bars: bool = False,
    on_month: Callable[[Ingested], None] = lambda _: None,
) -> list[Ingested]:
    """Add the flights of `inputs` to `lake`. With `force`, also of files that it has taken in.

    A bad file or month does not hold up the others: their errors are raised together at the end.
    """
    inside = f"{absolute(lake)}/month=", f"{absolute(lake)}/_"
    files = [file for file in discover(list(map(str, inputs))) if not file.url.startswith(inside)]
    if not files:
        raise InputError("The input holds no flight files, only the lake's own.")
    errors: list[str] = []
    with lock(lake, settings.lease_seconds) as lease, progress(bars) as shown:
        intake = _Intake(Lake(lake, lease), force, on_month)
        if not force:
            files = intake.unseen(files, _digest(settings.input.model_dump_json()))
        with closing(_read_all(files, settings, client)) as results:
            for done, result in enumerate(results, 1):
                shown.update("Reading", done, len(files), "files")
                if isinstance(result, InputError):
                    errors.append(str(result))
                else:
                    intake.add(result)
        errors += intake.flush()
    if errors:
        raise InputError("\n".join(errors))
    return [intake.outcomes[month] for month in sorted(intake.outcomes)]


def read_parts(file: InputFile, settings: InputSettings) -> dict[str, Part] | InputError:
    """The task that Dask spreads over files."""
    try:
        months = read_file(file, settings)
    except InputError as error:
        return error
    # Among a month's good days such a file would pass as a few bad rows.
    account = sum((flights.account for flights in months.values()), Account())
    if account.rows_unreadable and not account.rows_used:
        return InputError(f"Cannot read {file.url}: none of its rows can be used.\n{account}")
    parts, under = {}, _digest(settings.model_dump_json())
    for month, flights in months.items():
        content = _digest(fingerprint(flights.coded), sorted(flights.account.rows_dropped.items()))
        source = Source(file.url, file.size, file.stamp, under, content, list(months))
        parts[month] = Part(source, flights)
    return parts


def _read_all(
    files: Sequence[InputFile], settings: Settings, client: Client | None
) -> Generator[dict[str, Part] | InputError, None, None]:
    """Each file's parts, in order. Workers run only a little ahead of the lake's writer."""
    named = client or settings.scheduler or settings.scheduler_file or settings.workers
    worthwhile = len(files) > 1 and sum(file.size for file in files) > CLUSTER_BYTES
    if not (files and (named or worthwhile)):
        yield from (read_parts(file, settings.input) for file in files)
        return
    from rngc_jobs.pipeline.cluster import connect
    from rngc_jobs.pipeline.watch import Watch

    with connect(settings, client) as client:
        watch = Watch(client, settings.deadline_seconds)
        submitted = (client.submit(read_parts, file, settings.input, pure=False) for file in files)
        ahead: deque = deque()
        for _ in files:
            watch.poll()
            ahead.extend(islice(submitted, max(0, 2 * watch.threads - len(ahead))))
            yield watch.gather([ahead.popleft()])[0]


class _Intake:
    """The parts on their way into the lake."""

    def __init__(self, lake: Lake, force: bool, on_month: Callable[[Ingested], None]) -> None:
        self._lake, self._force, self._on_month = lake, force, on_month
        self._pending: dict[str, list[Part]] = {}
        self._pending_rows = 0
        self.outcomes: dict[str, Ingested] = {}

    def unseen(self, files: Iterable[InputFile], settings: str) -> list[InputFile]:
        """The files that need reading: all but those that each of their months has taken in."""
        holding: dict[tuple, set[str]] = {}
        wanted: dict[tuple, list[str]] = {}
        for month in self._lake.months():
            for source in self._lake.sources(month):
                key = (*_version(source), source.settings)
                holding.setdefault(key, set()).add(month)
                wanted[key] = source.months
        unseen = []
        for file in files:
            key = (*_version(file), settings)
            if key in wanted and holding[key] >= set(wanted[key]):
                self.outcomes |= {month: Ingested(month, "unchanged") for month in wanted[key]}
            else:
                unseen.append(file)
        return unseen

    def add(self, parts: dict[str, Part]) -> None:
        for month, part in parts.items():
            self._pending.setdefault(month, []).append(part)
            self._pending_rows += len(part.flights.coded)
        if self._pending_rows > PENDING_ROWS:
            self.flush()

    def flush(self) -> list[str]:
        """Write the pending months. A refused one stays pending, since later files may mend it."""
        refusals = []
        for month in sorted(self._pending):
            try:
                outcome = self._write(month, self._pending[month])
            except InputError as error:
                refusals.append(str(error))
                continue
            del self._pending[month]
            if outcome.account or month not in self.outcomes:
                self.outcomes[month] = outcome
            if outcome.account:
                self._on_month(outcome)
        self._pending_rows = 0
        return refusals

    def _write(self, month: str, parts: list[Part]) -> Ingested:
        sources = list(self._lake.sources(month))
        rebuilt = _needs_rebuilding(month, sources, parts)
        if rebuilt:
            sources = []
        new = []
        for part in parts:
            if self._force or not _has_taken(sources, part.source):
                sources.append(part.source)
                new.append(part.flights)
        if not new:
            return Ingested(month, "unchanged")
        before = [] if rebuilt else self._lake.read(month)
        flights = merge([*before, *new])
        check(month, flights)
        self._lake.write(month, flights, sources)
        state: State = "rebuilt" if rebuilt else "updated" if before else "added"
        return Ingested(month, state, flights.account)


def _has_taken(sources: Sequence[Source], source: Source) -> bool:
    """Whether these rows came in before. A file that is put back as it was is a correction."""
    earlier = [each.content for each in sources if each.url == source.url]
    if source.content in earlier:
        return source.content == earlier[-1]
    return any(each.content == source.content for each in sources)


def _needs_rebuilding(month: str, sources: Sequence[Source], parts: Sequence[Part]) -> bool:
    """Whether a file now reads otherwise: under another time zone its flights would count twice."""
    now = {_version(part.source): part.source.content for part in parts}
    changed = [each for each in sources if now.get(_version(each), each.content) != each.content]
    if changed and (absent := [each for each in sources if _version(each) not in now]):
        raise InputError(
            f"{month} is left as it is: {changed[0].url} now reads otherwise than when it was "
            f"ingested. To rebuild the month, name all of its files ({absent[0].url} is missing or "
            f"has changed), or delete the lake's folder month={month} and ingest them again."
        )
    return bool(changed)


def _version(file: InputFile | Source) -> tuple[str, int, str]:
    return file.url, file.size, file.stamp


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]
