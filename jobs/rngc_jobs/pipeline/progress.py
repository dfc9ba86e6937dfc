"""Progress on stderr: bars on a terminal, and log lines elsewhere."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as rich
from rich.console import Console

# The first line soon shows that work is going on. Later ones are rarer, to keep logs short.
FIRST_LINE_SECONDS, LINE_SECONDS = 2, 10

log = logging.getLogger(__name__)


class Progress:
    """Counts of finished work, by label. Each label is updated by one thread."""

    def __init__(self, bars: rich.Progress) -> None:
        self._bars = bars
        self._tasks: dict[str, rich.TaskID] = {}
        self._next_line = time.monotonic() + FIRST_LINE_SECONDS

    def update(self, label: str, done: int, total: int, unit: str) -> None:
        """A `total` of 0 is one that is not known yet."""
        if label not in self._tasks:
            self._tasks[label] = self._bars.add_task(label, total=total or None, unit=unit)
        self._bars.update(self._tasks[label], completed=done, total=total or None)
        if self._bars.disable and total and time.monotonic() > self._next_line:
            self._next_line = time.monotonic() + LINE_SECONDS
            for task in self._bars.tasks:
                _log(task)

    def finish(self, label: str) -> None:
        if label in self._tasks:
            self._bars.remove_task(self._tasks.pop(label))


def _log(task: rich.Task) -> None:
    done, total, left = int(task.completed), int(task.total or 0), task.time_remaining
    if total:
        line = f"{task.description}: {done:,} of {total:,} {task.fields['unit']}"
        line += f", about {left:,.0f} s left." if left else "."
        fields = {"event": "progress", "step": task.description, "done": done, "total": total}
        log.info("%s", line, extra={"fields": fields | {"seconds_left": left}})


@contextmanager
def progress(bars: bool) -> Iterator[Progress]:
    with rich.Progress(
        rich.TextColumn("{task.description}"),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TextColumn("{task.fields[unit]}"),
        rich.TimeElapsedColumn(),
        rich.TimeRemainingColumn(),
        rich.TextColumn("left"),
        console=Console(stderr=True, quiet=not bars),
        disable=not bars,
        transient=True,
        refresh_per_second=4,
        speed_estimate_period=3600,  # A single month or target may take minutes.
        redirect_stdout=sys.stdout.isatty(),  # Results must still reach a pipe.
    ) as shown:
        yield Progress(shown)
