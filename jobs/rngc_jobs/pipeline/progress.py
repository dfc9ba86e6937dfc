"""Progress on stderr: bars on a terminal, and log lines everywhere."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress

QUIET_SECONDS = 15

log = logging.getLogger(__name__)


class Progress:
    """Counts of finished work, by label. Without bars, a long step logs a line now and then."""

    def __init__(self, bars: "rich.progress.Progress | None" = None) -> None:
        self._bars = bars
        self._shown: dict[str, rich.progress.TaskID] = {}
        self._logged = time.monotonic()

    def update(self, label: str, done: int, total: int, unit: str) -> None:
        if self._bars is not None:
            if label not in self._shown:
                self._shown[label] = self._bars.add_task(label, total=total, unit=unit)
            self._bars.update(self._shown[label], completed=done, total=total)
        elif time.monotonic() - self._logged > QUIET_SECONDS:
            self._logged = time.monotonic()
            fields = {"event": "progress", "step": label, "done": done, "total": total}
            log.info("%s: %d of %d %s.", label, done, total, unit, extra={"fields": fields})

    def finish(self, label: str) -> None:
        if self._bars is not None and label in self._shown:
            self._bars.remove_task(self._shown.pop(label))


@contextmanager
def progress(bars: bool) -> Iterator[Progress]:
    if not bars:
        yield Progress()
        return
    import sys

    from rich import console
    from rich import progress as rich

    with rich.Progress(
        rich.TextColumn("{task.description}"),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TextColumn("{task.fields[unit]}"),
        rich.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),  # Results must still reach a pipe.
    ) as shown:
        yield Progress(shown)
