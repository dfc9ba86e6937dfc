"""Faults that strike a real `rngc run`, and what must hold after each."""

import os
import random
import resource
import signal
import subprocess
import time
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from rngc_io import tables
from rngc_io.output import publish
from rngc_io.output.schemas import SCHEMAS
from rngc_io.storage import files_under, is_local, locate
from tests.faults.reader import reading
from tests.parts import processes
from tests.parts.flights import QUICK_ENVIRONMENT, flights, rows, snapshot, write
from tests.parts.processes import finish, living, read_until, start_rngc, until

MONTHS = ("2006-04", "2006-05")


class Stage:
    """Two editions of the same months. Each trial replaces one with the other, under a fault."""

    def __init__(self, folder: Path, seed: int):
        self.folder, self.random, self.tally = folder, random.Random(seed), Counter()
        self.sources, self.expected, self.sizes = [], [], defaultdict(set)
        for edition in (0, 1):
            source, out = folder / f"flights-{edition}", folder / f"undisturbed-{edition}"
            for month in MONTHS:
                write(source / f"{month}.parquet", flights(month, seed=edition))
            with self._start(source, out) as process:
                start = time.monotonic()
                read_until(process, "computing")
                computing = time.monotonic()
                assert finish(process).returncode == 0
            self.start_seconds, self.work_seconds = computing - start, time.monotonic() - computing
            self.sources.append(source)
            self.expected.append(rows(out))
            for table, content in self.expected[-1].items():
                for month, size in Counter(content["month"].to_pylist()).items():
                    self.sizes[table, month].add(size)
        assert self.expected[0] != self.expected[1]
        self.editions = {}

    def _start(self, source, out, **options):
        command = ["run", source, "--out", out, "--workers", 2]
        return start_rngc(*command, env=QUICK_ENVIRONMENT, **options)

    def fill(self, out):
        """Publish the first edition, as earlier nights would have."""
        fs, root = locate(out)
        undisturbed = self.folder / "undisturbed-0"
        for path, content in snapshot(undisturbed).items():
            fs.pipe_file(root + path.removeprefix(str(undisturbed)), content)
        self.editions[out] = 0
        return out

    def reading(self, out):
        return reading(out, self.sizes, self.tally)

    @contextmanager
    def trial(self, out, **options):
        """Give a run to disturb. Then check that nothing is lost, and that the next run ends it."""
        edition = self.editions[out] = 1 - self.editions[out]
        before = {path: data for path, data in snapshot(out).items() if path.endswith(".parquet")}
        with self._start(self.sources[edition], out, **options) as process:
            yield process
        self._assert_nothing_lost(out, before, edition)
        if process.returncode != 0:
            self.tally[f"left {_wreckage(out)}"] += 1
            with self._start(self.sources[edition], out) as process:
                result = finish(process)
            assert result.returncode == 0, result.stderr
        assert rows(out) == self.expected[edition]
        left = [path for path in snapshot(out) if not path.endswith((".parquet", "ledger.json"))]
        assert not left, left
        assert len(snapshot(out)) == len(SCHEMAS) * len(MONTHS) + 1

    def _assert_nothing_lost(self, out, before, edition):
        """Each month is wholly replaced, or each of its old files is still there to the byte."""
        published, stored = tables.runs(out), set(snapshot(out).values())
        for month in MONTHS:
            old = {path: data for path, data in before.items() if f"month={month}/" in path}
            if month in published and not any(published[month]["run_id"] in path for path in old):
                assert rows(out, [month]) == rows(self.folder / f"undisturbed-{edition}", [month])
            else:
                assert len(old) == len(SCHEMAS)
                assert set(old.values()) <= stored

    def kill_client(self, out):
        """At any moment from its start to its end."""
        with self.trial(out) as process:
            if self.random.random() < 0.25:
                time.sleep(self.random.uniform(0, self.start_seconds))
            else:
                self._into_the_work(process)
            self._kill(process)

    def kill_publisher(self, out):
        with self.trial(out) as process:
            self._into_publishing(process, out)
            self._kill(process)

    def kill_worker(self, out):
        """The run itself must end well."""
        with self.trial(out) as process:
            self._into_the_work(process, share=0.6)
            with suppress(psutil.NoSuchProcess, IndexError):
                self.random.choice(processes.local_workers(process)).kill()
                self.tally["kills of a worker"] += 1
            result = finish(process)
            assert result.returncode == 0, result.stderr

    def fill_disk(self, disk: Path, room: float):
        """The output's disk has only `room` times a month's size left, until the run has failed."""
        out, ballast = str(disk / "out"), disk / "ballast"
        if out not in self.editions:
            self.fill(out)
        with suppress(OSError), ballast.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(4096))
        month_bytes = sum(map(len, snapshot(out).values())) / len(MONTHS)
        os.truncate(ballast, ballast.stat().st_size - int(room * month_bytes))
        with self.trial(out) as process:
            _assert_fails_clearly(process, "No space left on device")
            ballast.unlink()
        self.tally["full disks"] += 1

    def limit_files(self, out, size_bytes: int):
        """Where no disk can be mounted, a limit on a file's size cuts a write short likewise."""
        with self.trial(out) as process:
            read_until(process, "computing")
            psutil.Process(process.pid).rlimit(resource.RLIMIT_FSIZE, (size_bytes, size_bytes))
            _assert_fails_clearly(process, "File too large")
        self.tally["writes cut short by a size limit"] += 1

    def cut_s3(self, out, gate, *, publishing: bool):
        with self.trial(out) as process:
            if publishing:
                self._into_publishing(process, out, MONTHS[0])
            else:
                read_until(process, "computing")
            with gate.shut():
                _assert_fails_clearly(process, f"Cannot read or write {out}")
        self.tally["S3 outages"] += 1

    def _into_the_work(self, process, share=1.0):
        read_until(process, "computing")
        time.sleep(self.random.uniform(0, share * self.work_seconds))

    def _into_publishing(self, process, out, month=None):
        """Publishing is over in moments, so wait for a random one of its files to be moved."""
        fs, root = locate(out)
        month = month or self.random.choice(MONTHS)
        folder = self.random.choice([publish.STAGING, publish.RECOVERY, publish.RECOVERY])
        count = self.random.randint(1, len(SCHEMAS) - 1)

        def reached():
            moved = files_under(fs, f"{root}/{folder}/{month}")
            return (
                sum(publish.BEGUN not in path for path in moved) >= count
                or process.poll() is not None
            )

        read_until(process, f"{month}: computing")
        until(reached, pause=0.0002 if is_local(fs) else 0.005)

    def _kill(self, process):
        process.send_signal(signal.SIGSTOP)  # Listing its family takes too long to wait for.
        family = processes.descendants(process)
        process.kill()
        if process.wait() != 0:
            self.tally["kills of the client"] += 1
        until(lambda: not living(family))


def _assert_fails_clearly(process, message):
    result = finish(process)
    assert result.returncode == 1, result.stderr
    assert message in result.stderr, result.stderr
    assert "Traceback" not in result.stderr, result.stderr


def _wreckage(out):
    fs, root = locate(out)
    if publish.interrupted(out):
        return "a month half swapped"
    if staged := files_under(fs, f"{root}/{publish.STAGING}"):
        only_begun = all(path.endswith(publish.BEGUN) for path in staged)
        return "a month begun" if only_begun else "a month half staged"
    return "nothing half done"


@contextmanager
def small_disk(folder: Path):
    """An empty disk of 4 MB at `folder`, or None where this user may not mount one."""
    folder.mkdir()
    try:
        command = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder]
        subprocess.run(command, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        yield None
        return
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
