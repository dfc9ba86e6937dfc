"""Real processes on loopback: the command, a Dask scheduler and its workers."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

LOOPBACK = "127.0.0.1"
BIN = Path(sys.executable).parent
QUIET_DASK = ["--host", LOOPBACK, "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]


def free_ports(count):
    with ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


def until(condition, seconds=120, pause=0.02):
    """The condition's first true value. The limit only ends a test that would hang."""
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "the condition never held"
        time.sleep(pause)
    return value


def listens(port):
    with suppress(OSError), socket.create_connection((LOOPBACK, port), 1):
        return True
    return False


def descendants(process):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(process.pid).children(recursive=True)
    return []


def living(processes):
    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(lives, processes))


@contextmanager
def started(*command, env=None, **options):
    """A process that ends with the block, and its children with it."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "text": True} | options
    environment = os.environ | (env or {})
    with subprocess.Popen(list(map(str, command)), env=environment, **options) as process:
        try:
            yield process
        finally:
            for each in [*(descendants(process) if process.poll() is None else []), process]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()


def start_rngc(*arguments, **options):
    return started(
        BIN / "rngc", *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
    )


def finish(process):
    stdout, stderr = process.communicate(timeout=280)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def rngc(*arguments, **options):
    with start_rngc(*arguments, **options) as process:
        return finish(process)


def read_until(process, text):
    """Consume the command's log up to the line that holds `text`."""
    lines = []
    for line in process.stderr:
        lines.append(line)
        if text in line:
            return
    raise AssertionError(f"the log never said {text!r}:\n{''.join(lines)}")


def local_workers(process):
    """The workers of a command's own cluster."""
    family = living(descendants(process))
    return [each for each in family if "--multiprocessing-fork" in each.cmdline()]


@dataclass(frozen=True)
class Scheduler:
    address: str
    process: subprocess.Popen


@contextmanager
def scheduler(*options, protocol="tcp", env=None):
    (port,) = free_ports(1)
    command = [BIN / "dask", "scheduler", "--port", port, "--protocol", protocol, *QUIET_DASK]
    with started(*command, *options, env=env) as process:
        until(lambda: listens(port))
        yield Scheduler(f"{protocol}://{LOOPBACK}:{port}", process)


def worker(address, *, threads=1, hidden=None, **options):
    """A `dask worker`. In its view of the disk, the folder `hidden` is empty."""
    command = [BIN / "dask", "worker", address, "--nthreads", threads, "--no-nanny", *QUIET_DASK]
    return started(*(with_own_disk(hidden) if hidden else []), *command, **options)


def with_own_disk(folder, size="64m"):
    """The start of a command line whose process alone sees a new, empty disk at `folder`."""
    script = f'mount -t tmpfs -o size={size} tmpfs "$0" && exec "$@"'
    return [
        "unshare",
        "--mount",
        *["--map-root-user"] * (os.geteuid() != 0),
        "sh",
        "-c",
        script,
        folder,
    ]


def can_mount(folder):
    with suppress(OSError):
        return not subprocess.run([*with_own_disk(folder), "true"], capture_output=True).returncode
    return False
