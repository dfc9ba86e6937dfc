"""Starting or joining a Dask cluster."""

from __future__ import annotations

import json
import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_jobs.pipeline.local_workers import LOOPBACK, local_workers
from rngc_jobs.pipeline.watch import ClusterError, Watch

if TYPE_CHECKING:
    from distributed import Client

CLOSE_SECONDS = 3
MOST_DEFAULT_WORKERS = 16  # Beyond this the scheduler in the client's process is the limit.
SLOWEST_LOCAL_START_SECONDS = 120
LOCAL_CONFIG = {
    # Tasks take milliseconds, so a worker that held only its next one would wait for the scheduler.
    "distributed.scheduler.worker-saturation": 48,
    # A worker's death counts against all of those tasks, most of which had not even begun.
    "distributed.scheduler.allowed-failures": 10,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.profile.enabled": False,
}

log = logging.getLogger(__name__)


@contextmanager
def connect(settings: Settings, client: Client | None = None) -> Iterator[Client]:
    """A client whose workers have our version: `client`, or one on the cluster of `settings`.

    What this starts, it ends. A cluster that it joins and a client that it is given stay open.
    """
    if report := settings.performance_report:
        _require_report(report)
    with ExitStack() as stack:
        if client is None and (settings.scheduler or settings.scheduler_file):
            client = stack.enter_context(_joined(settings))
        elif client is None:
            client = stack.enter_context(_local(settings))
        Watch(client, settings.deadline_seconds).wait_for_a_worker()
        with _reporting(client, report) if report else nullcontext():
            yield client


def _require_report(report: Path) -> None:
    if not find_spec("bokeh"):
        raise InputError('The performance report needs `pip install ".[profile]"` in a clone.')
    if report.is_dir() or not report.parent.is_dir():
        raise InputError(f"Cannot write the report to {report}. Name a file in an existing folder.")


@contextmanager
def _reporting(client: Client, path: Path) -> Iterator[None]:
    """Write Dask's report after work that ended well: a lost scheduler would never send it."""
    from distributed import performance_report

    report = performance_report(str(path), mode="inline")
    with client.as_current():
        report.__enter__()
        yield
        report.__exit__(None, None, None)
    log.info("Wrote Dask's performance report to %s.", path)


@contextmanager
def _local(settings: Settings) -> Iterator[Client]:
    with local_workers(profiled=settings.performance_report is not None) as workers:
        import dask
        from dask.system import CPU_COUNT
        from distributed import Client, LocalCluster

        with (
            dask.config.set(LOCAL_CONFIG),
            LocalCluster(
                n_workers=0,
                host=LOOPBACK,
                dashboard_address=f"{LOOPBACK}:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            ) as cluster,
            Client(cluster, set_as_default=False) as client,
        ):
            count = settings.workers or min(CPU_COUNT, MOST_DEFAULT_WORKERS)
            workers.join(cluster.scheduler_address, count)
            end = time.monotonic() + SLOWEST_LOCAL_START_SECONDS
            while len(cluster.scheduler.workers) < count:
                if workers.failed() or time.monotonic() > end:
                    raise ClusterError(f"The {count} local workers did not start.")
                time.sleep(0.005)
            yield client


@contextmanager
def _joined(settings: Settings) -> Iterator[Client]:
    from distributed import Client

    deadline = settings.deadline_seconds
    address = settings.scheduler or _address_in(Path(str(settings.scheduler_file)), deadline)
    log.info("Joining the scheduler at %s.", address)
    # In two steps, since a client that failed to start must be closed too, or it stalls the exit.
    client = Client.__new__(Client)
    try:
        _start(client, address, deadline)
        yield client
    finally:
        with suppress(Exception):  # The scheduler drops a lost client's tasks by itself.
            client.close(timeout=CLOSE_SECONDS)
        client.status = "closed"


def _start(client: Client, address: str, deadline: float) -> None:
    try:
        type(client).__init__(client, address, timeout=deadline, set_as_default=False)
    except OSError as error:
        raise ClusterError(
            f"No scheduler answers at {address} within {deadline:g} s: {error.__cause__ or error}. "
            "Check the address, and for tls:// the certificates in Dask's settings."
        ) from None
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot use the scheduler address {address}: {error}") from None


def _address_in(file: Path, deadline_seconds: float) -> str:
    """Dask would wait for ever for a scheduler file to appear."""
    start = time.monotonic()
    while time.monotonic() - start < deadline_seconds:
        with suppress(FileNotFoundError, ValueError, KeyError):
            return json.loads(file.read_bytes())["address"]
        time.sleep(0.1)
    raise ClusterError(f"No scheduler has written {file} within {deadline_seconds:g} s.")
