"""Which months the input holds, and in which files."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rngc_io.flights.delivery import stray_months
from rngc_io.flights.discover import InputFile
from rngc_io.months import month_in_name
from rngc_jobs.pipeline.graph import Graph
from rngc_jobs.pipeline.ledger import Contents, Ledger
from rngc_jobs.pipeline.progress import Progress
from rngc_jobs.pipeline.watch import ClusterError, Job


@dataclass(frozen=True)
class Inventory:
    files: dict[str, list[InputFile]]  # by month
    strays: dict[str, int]  # the rows of months that are only a trace in other months' files
    airlines: set[str]
    errors: dict[str, Exception]  # of unreadable files, by month or, where that is unknown, URL


def take_inventory(
    files: Sequence[InputFile],
    wanted: Collection[str],
    ledger: Ledger,
    graph: Graph,
    progress: Progress,
) -> Inventory:
    """Read the files that the ledger does not know, and enter them. No `wanted` means all."""
    # In a lake the folder tells, so other months' files need no reading.
    relevant = [file for file in files if not (wanted and file.month) or file.month in wanted]
    new = [file for file in relevant if not ledger.knows(file)]
    errors: dict[str, Exception] = {}
    pending = {file.url for file in new}
    first_month: dict[str, str] = {}

    def look_into(file: InputFile) -> Job:
        try:
            ledger.files[file.url] = yield graph.submit("contents", file, graph.read(file))
        except ClusterError:
            raise
        except Exception as error:
            for label in _likely_months(file, ledger) or [file.url]:
                errors.setdefault(label, error)
        else:
            months = [m for m in _main_months(ledger.files[file.url]) if not wanted or m in wanted]
            if months:
                first_month[file.url] = min(months)
        pending.remove(file.url)
        progress.update("Reading", len(new) - len(pending), len(new), "files")
        # The month to be computed first stays in memory. Later ones are read again in their turn.
        earliest = min(first_month.values(), default=None)
        graph.keep_reads(pending | {url for url, month in first_month.items() if month == earliest})

    if new:
        progress.update("Reading", 0, len(new), "files")
        graph.drive(map(look_into, new), new, threads_per_job=1)
        progress.finish("Reading")

    known = {file: ledger.files[file.url] for file in relevant if ledger.knows(file)}
    by_month: dict[str, list[InputFile]] = {
        file.month: [] for file in set(files) - set(relevant) if file.month
    }
    for file, contents in known.items():
        for month in contents.rows:
            by_month.setdefault(month, []).append(file)
    rows = {month: sum(known[file].rows[month] for file in by_month[month]) for month in by_month}
    deliveries = [each for file in known.values() for each in file.deliveries or [tuple(file.rows)]]
    strays = {month: rows[month] for month in stray_months(rows, deliveries)}
    airlines = {code for contents in known.values() for code in contents.airlines}
    return Inventory(dict(sorted(by_month.items())), strays, airlines, errors)


def _main_months(contents: Contents) -> list[str]:
    return sorted(contents.rows.keys() - stray_months(contents.rows, [contents.rows]))


def _likely_months(file: InputFile, ledger: Ledger) -> list[str]:
    """The months that must wait for an unreadable file: those it held before, or its name says."""
    if file.url in ledger.files:
        return _main_months(ledger.files[file.url])
    month = file.month or month_in_name(file.url.rpartition("/")[2])
    return [month] if month else []
