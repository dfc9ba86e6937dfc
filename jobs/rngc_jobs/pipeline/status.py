"""The state of an output folder, read without taking its lock."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from rngc_io import lock, tables
from rngc_io.errors import InputError, RunError
from rngc_io.output import publish
from rngc_io.output.lacking import lacking_warning
from rngc_io.output.provenance import staleness
from rngc_io.output.schemas import ALL
from rngc_io.storage import Url, absolute, is_folder, locate, reaching
from rngc_jobs.pipeline import ledger
from rngc_jobs.results.noise import noise_warning
from rngc_jobs.version import VERSION


@dataclass(frozen=True)
class MonthStatus:
    month: str
    state: Literal["done", "partial", "failed"]
    detail: str | None  # what is missing, or the error
    out_of_date: list[str]
    published: bool  # A month that is partial or failed may still have its earlier result.
    complete: bool | None = None  # It has all of its days, and `lacking` is empty.
    days: int | None = None  # From here on, as in its row of `runs`.
    rows_used: int | None = None
    strata: list[str] | None = None
    version: str | None = None
    run_id: str | None = None
    lacking: dict[str, float] = field(default_factory=dict)
    warning: str | None = None  # that it lacks flights, or that much of its network may be chance


@dataclass(frozen=True)
class Status:
    out: str
    writer: str | None  # the run that holds the lock
    months: list[MonthStatus]
    unreadable_files: dict[str, str]  # whose month is unknown, with their errors


def status(out: Url) -> Status:
    fs, root = locate(out)
    with reaching(out):
        if not is_folder(fs, root):
            raise InputError(f"There is no folder {absolute(out)}. Name the --out of a run.")
        writer, published, known = lock.holder(out), tables.runs(out), ledger.load(out)
        partial = dict.fromkeys(publish.begun(out), "a run has begun it and not finished")
        partial |= dict.fromkeys(tables.damaged(out, published), "a table's file is gone")
        partial |= dict.fromkeys(publish.interrupted(out), "publishing is not finished")
    known.clear_mended()

    def describe(month: str) -> MonthStatus:
        run = published.get(month)
        out_of_date = [known.held[month]] if month in known.held else []
        out_of_date += staleness(run, known.settings, VERSION) if run else []
        columns = ("days", "rows_used", "strata", "version", "run_id")
        lacking = dict(run.get("lacking") or {}) if run else {}
        warnings = [lacking_warning(month, lacking), _noise(out, month, run) if run else None]
        return MonthStatus(
            month,
            "failed" if month in known.failed else "partial" if month in partial else "done",
            known.failed.get(month) or partial.get(month),
            out_of_date,
            published=run is not None,
            complete=run["complete"] and not lacking if run else None,
            lacking=lacking,
            warning=" ".join(filter(None, warnings)) or None,
            **{column: run[column] for column in columns} if run else {},
        )

    months = sorted({*published, *partial, *known.failed})
    writing = str(writer) if writer else None
    return Status(absolute(out), writing, list(map(describe, months)), known.unreadable)


def _noise(out: Url, month: str, run: tables.Run) -> str | None:
    with suppress(InputError, RunError):  # The file may be damaged, or just being replaced.
        for row in tables.read_month(out, "metrics", month, run).to_pylist():
            if row["stratum"] == ALL:
                return noise_warning(row["links"], row["control_links"])
    return None
