"""From raw files to the lake."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING

from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_io.flights.delivery import Delivery, digest
from rngc_io.flights.discover import InputFile, discover
from rngc_io.flights.month import Months
from rngc_io.lake.intake import Ingested, Intake, read_delivery
from rngc_io.lake.precedence import by_age
from rngc_io.lake.store import Lake
from rngc_io.lock import lock
from rngc_io.storage import Url, absolute
from rngc_jobs.pipeline.progress import progress

if TYPE_CHECKING:
    from distributed import Client

DEFAULTS = Settings.model_validate({})
CLUSTER_BYTES = 50 * 2**20  # Less input than this is read before a cluster would have started.


def ingest(
    inputs: Sequence[Url],
    lake: Url,
    settings: Settings = DEFAULTS,
    *,
    force: bool = False,
    replace: bool = False,
    client: Client | None = None,
    bars: bool = False,
    on_month: Callable[[Ingested], None] = lambda _: None,
) -> list[Ingested]:
    """Add the flights of `inputs` to `lake`. With `force`, also of files that it has taken in.
    With `replace`, they are the whole truth for their dates and airlines.

    A bad file or month does not hold up the others: their errors are raised together at the end.
    """
    inside = f"{absolute(lake)}/month=", f"{absolute(lake)}/_"
    files = [file for file in discover(list(map(str, inputs))) if not file.url.startswith(inside)]
    if not files:
        raise InputError("The input holds no flight files, only the lake's own.")
    as_delivered = [Delivery(file.url, modified=file.modified) for file in files]
    files = [files[at] for at in by_age(as_delivered)]
    if replace and len(files) > 1:
        _require_readable(files, settings, client)
    forced = digest(files) if force or replace else ""
    with lock(lake, settings.lease_seconds) as lease, progress(bars) as shown:
        store = Lake(lake, lease)
        errors = store.migrate()
        intake = Intake(store, settings.input, forced, replace, on_month)
        files = intake.unseen(files)
        with closing(_read_all(files, settings, client)) as results:
            for done, result in enumerate(results, 1):
                shown.update("Reading", done, len(files), "files")
                try:
                    if isinstance(result, InputError):
                        raise result
                    intake.add(result)
                except InputError as error:
                    errors.append(str(error))
        errors = list(dict.fromkeys(errors + intake.flush()))
    if errors:
        raise InputError("\n".join(errors))
    return [intake.outcomes[month] for month in sorted(intake.outcomes)]


def _require_readable(
    files: Sequence[InputFile], settings: Settings, client: Client | None
) -> None:
    """Without one of them, the other files would take its flights for removed."""
    with closing(_read_all(files, settings, client)) as results:
        if errors := [str(result) for result in results if isinstance(result, InputError)]:
            raise InputError("\n".join([*errors, "Nothing is replaced until every file is read."]))


def _read_all(
    files: Sequence[InputFile], settings: Settings, client: Client | None
) -> Generator[Months | InputError, None, None]:
    """Each file's months, in order. Workers run only a little ahead of the lake's writer."""
    named = client or settings.scheduler or settings.scheduler_file or settings.workers
    worthwhile = len(files) > 1 and sum(file.size for file in files) > CLUSTER_BYTES
    if not (files and (named or worthwhile)):
        yield from (read_delivery(file, settings.input) for file in files)
        return
    from rngc_jobs.cluster import connect
    from rngc_jobs.cluster.watch import Watch

    with connect(settings, client) as client:
        watch = Watch(client, settings.deadline_seconds)
        submitted = (
            client.submit(read_delivery, file, settings.input, pure=False) for file in files
        )
        ahead: deque = deque()
        for _ in files:
            watch.poll()
            ahead.extend(islice(submitted, max(0, 2 * watch.threads - len(ahead))))
            yield watch.result(ahead.popleft())
