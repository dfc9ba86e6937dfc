"""Getting the kernels into a worker, so that a machine compiles each of them once."""

import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from numba.core import event

Step = Callable[[], object]


def load_kernels(steps: Mapping[str, Step]) -> None:
    """Call each step, which compiles kernels or loads them. Its key is a file to lock meanwhile.

    Workers load from Numba's cache side by side. Where the cache is cold, the first worker
    compiles a step while the next takes on another, and then each loads what the others made.
    """
    left = {}
    for file, step in steps.items():
        if not _is_cached(step):
            with _locked(file, wait=False) as ours:
                if ours:
                    step()
                else:
                    left[file] = step
    for file, step in left.items():
        with _locked(file, wait=True):
            pass  # Not held for the step: where no cache is writable, all compile at once.
        step()


class _NotCached(Exception):
    pass


class _RefuseToCompile(event.Listener):
    """Numba sends this event only after it has missed in the cache."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def on_start(self, _: event.Event) -> None:
        if threading.get_ident() == self._thread:  # A shared worker may run others' tasks.
            raise _NotCached

    def on_end(self, _: event.Event) -> None:
        pass


def _is_cached(step: Step) -> bool:
    with suppress(_NotCached), event.install_listener("numba:compile", _RefuseToCompile()):
        step()
        return True
    return False


@contextmanager
def _locked(path: str, *, wait: bool) -> Iterator[bool]:
    """False if another process has the lock. Where there are no locks, each worker compiles."""
    with Path(path).open("rb") as file:
        ours = True
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_SH if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                ours = not isinstance(error, BlockingIOError)
        yield ours
