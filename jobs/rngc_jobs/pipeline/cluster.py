"""Starting or joining a Dask cluster, and noticing when it is of no use."""

from __future__ import annotations

import json
import logging
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

from rngc_configs.settings import Settings
from rngc_io.errors import InputError, RunError
from rngc_jobs.pipeline.local_workers import LOOPBACK, local_workers

if TYPE_CHECKING:
    from distributed import Client, Future

POLL_SECONDS = 1.0
CLOSE_SECONDS = 3
MOST_DEFAULT_WORKERS = 16  # Beyond this the scheduler in the client's process is the limit.
SLOWEST_LOCAL_START_SECONDS = 120
LOCAL_CONFIG = {
    # Tasks take milliseconds, so a worker that held only its next one would wait for the scheduler.
    "distributed.scheduler.worker-saturation": 16,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.profile.enabled": False,
}

log = logging.getLogger(__name__)


@contextmanager
def connect(settings: Settings, client: Client | None = None) -> Iterator[Client]:
    """A client whose workers have our version: `client`, or one on the cluster of `settings`.

    What this starts, it ends. A cluster that it joins and a client that it is given stay open.
    """
    with ExitStack() as stack:
        deadline = settings.deadline_seconds
        if client is None and (settings.scheduler or settings.scheduler_file):
            client = stack.enter_context(_joined(settings))
        elif client is None:
            client = stack.enter_context(_local(settings.workers))
            deadline = max(deadline, SLOWEST_LOCAL_START_SECONDS)
        watch = Watch(client, deadline)
        # Work in the queue is what makes an adaptive cluster start its first worker.
        watch.gather([client.submit(os.getpid, pure=False)])
        watch.check_versions()
        yield client


class Watch:
    """Puts a deadline on a cluster that would otherwise let its client wait for ever."""

    def __init__(self, client: Client, deadline_seconds: float) -> None:
        self._client, self._deadline = client, deadline_seconds
        self._address = client.scheduler.address if client.scheduler else "its address"
        self._polled = self._staffed = time.monotonic()
        self._checked: set[str] = set()

    def gather(self, futures: Iterable[Future]) -> list[Any]:
        """The futures' results, for as long as the cluster is there to compute them."""
        results = []
        for future in futures:
            done = Event()
            future.add_done_callback(lambda _, done=done: done.set())  # type: ignore[misc]
            while not done.wait(POLL_SECONDS):
                self.poll()
            results.append(self.result(future))
        return results

    def result(self, future: Future) -> Any:
        """The result of a future that is done, or its task's error."""
        if future.cancelled():
            raise self._lost()
        return future.result()

    def poll(self) -> None:
        """Raise if the scheduler is lost or has long had no worker. Cheap to call often."""
        if time.monotonic() - self._polled < POLL_SECONDS:
            return
        workers = self._ask(self._client.nthreads)
        self._polled = time.monotonic()
        if workers:
            self._staffed = self._polled
        elif self._polled - self._staffed > self._deadline:
            raise ClusterError(
                f"The scheduler at {self._address} has had no workers for {self._deadline:g} s. "
                "Start some, or wait longer with --deadline."
            )
        if workers.keys() - self._checked:
            self.check_versions()

    def check_versions(self) -> None:
        """Refuse workers that would compute other rows than we would."""
        ours = version("rngc")
        # A function of the standard library, since ours may not exist over there.
        found = self._ask(self._client.run, version, "rngc", on_error="return")
        for worker, theirs in found.items():
            if isinstance(theirs, OSError):  # It has just died.
                continue
            if theirs != ours:
                has = f"rngc {theirs}" if isinstance(theirs, str) else "no rngc"
                raise ClusterError(
                    f"The worker at {worker} has {has}, and this client has {ours}. "
                    "Install the same version on the scheduler and on every worker."
                )
            self._checked.add(worker)

    def _ask(self, question: Any, *args: Any, **options: Any) -> Any:
        if self._client.status != "running":
            raise self._lost()
        try:
            return self._client.sync(
                lambda: question(*args, **options), callback_timeout=self._deadline
            )
        except (OSError, AttributeError):  # A closing client has no `scheduler`.
            raise self._lost() from None

    def _lost(self) -> ClusterError:
        return ClusterError(
            f"Lost the scheduler at {self._address}. Finished work is kept; run again."
        )


class ClusterError(RunError):
    """The cluster failed, and with it every month that is left."""


@contextmanager
def _local(workers: int | None) -> Iterator[Client]:
    with local_workers() as join:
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
            join(cluster.scheduler_address, workers or min(CPU_COUNT, MOST_DEFAULT_WORKERS))
            yield client


@contextmanager
def _joined(settings: Settings) -> Iterator[Client]:
    from distributed import Client

    deadline = settings.deadline_seconds
    address = settings.scheduler or _address_in(Path(str(settings.scheduler_file)), deadline)
    log.info("Joining the scheduler at %s.", address)
    try:
        client = Client(address, timeout=deadline, set_as_default=False)
    except OSError as error:
        raise ClusterError(
            f"No scheduler answers at {address} within {deadline:g} s: {error.__cause__ or error}. "
            "Check the address, and for tls:// the certificates in Dask's settings."
        ) from None
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot use the scheduler address {address}: {error}") from None
    try:
        yield client
    finally:
        with suppress(OSError):  # The scheduler drops a lost client's tasks by itself.
            client.close(timeout=CLOSE_SECONDS)


def _address_in(file: Path, deadline_seconds: float) -> str:
    """Dask would wait for ever for a scheduler file to appear."""
    start = time.monotonic()
    while time.monotonic() - start < deadline_seconds:
        with suppress(FileNotFoundError, ValueError, KeyError):
            return json.loads(file.read_bytes())["address"]
        time.sleep(0.1)
    raise ClusterError(f"No scheduler has written {file} within {deadline_seconds:g} s.")
