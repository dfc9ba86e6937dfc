"""Getting a client: the caller's own, one of a scheduler that is named, or one of local workers."""

from __future__ import annotations

import json
import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_jobs.cluster.local import local_cluster
from rngc_jobs.cluster.watch import ClusterError, Watch

if TYPE_CHECKING:
    from distributed import Client

CLOSE_SECONDS = 3  # A scheduler that hangs must not hold up the exit.

log = logging.getLogger(__name__)


@contextmanager
def connect(
    settings: Settings, client: Client | None = None, light: bool = False
) -> Iterator[Client]:
    """A client whose workers have our version: `client`, or one on the cluster of `settings`.

    What this starts, it ends. A cluster that it joins and a client that it is given stay open.
    """
    deadline, report = settings.deadline_seconds, settings.performance_report
    if report and not find_spec("bokeh"):
        raise InputError('The performance report needs `pip install ".[profile]"` in a clone.')
    if report and (report.is_dir() or not report.parent.is_dir()):
        raise InputError(f"Cannot write the report to {report}. Name a file in an existing folder.")
    with ExitStack() as stack:
        if client is None:
            if address := settings.scheduler or _address_in(settings.scheduler_file, deadline):
                log.info("Joining the scheduler at %s.", address)
            else:
                address = stack.enter_context(local_cluster(settings.workers, bool(report), light))
            client = stack.enter_context(_joined(address, deadline))
        Watch(client, deadline).wait_for_a_worker()
        if report:
            stack.enter_context(_reporting(client, report))
        yield client


@contextmanager
def _joined(address: str, deadline_seconds: float) -> Iterator[Client]:
    from distributed import Client

    try:
        client = Client(address, timeout=deadline_seconds, set_as_default=False)
    except OSError as error:
        raise ClusterError(
            f"No scheduler answers at {address} within {deadline_seconds:g} s: "
            f"{error.__cause__ or error}. "
            "Check the address, and for tls:// the certificates in Dask's settings."
        ) from None
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot use the scheduler address {address}: {error}") from None
    try:
        yield client
    finally:
        with suppress(Exception):  # The scheduler drops a lost client's tasks by itself.
            client.close(timeout=CLOSE_SECONDS)


def _address_in(file: Path | None, deadline_seconds: float) -> str | None:
    """Dask itself would wait for ever for a scheduler file to appear."""
    if file is None:
        return None
    end = time.monotonic() + deadline_seconds
    while time.monotonic() < end:
        with suppress(FileNotFoundError, ValueError, KeyError):
            return json.loads(file.read_bytes())["address"]
        time.sleep(0.1)
    raise ClusterError(f"No scheduler has written {file} within {deadline_seconds:g} s.")


@contextmanager
def _reporting(client: Client, path: Path) -> Iterator[None]:
    """Write Dask's report only after work that ended well: a lost scheduler would never send it."""
    from distributed import performance_report

    report = performance_report(str(path), mode="inline")
    with client.as_current():
        report.__enter__()
        yield
        report.__exit__(None, None, None)
    log.info("Wrote Dask's performance report to %s.", path)
