"""The main job: flights in, published networks out."""

import json
import logging
import os
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rngc_configs.settings import Settings
from rngc_io import checkpoints, tables
from rngc_io.errors import InputError, RunError
from rngc_io.flights.discover import InputFile, discover
from rngc_io.lock import Lease, lock
from rngc_io.months import parse_months, window_of
from rngc_io.output import migrate, publish
from rngc_io.output.schemas import FORMAT_VERSION, SCHEMAS
from rngc_io.redaction import redact
from rngc_io.storage import Url, absolute
from rngc_jobs.pipeline import ledger, plan
from rngc_jobs.pipeline.graph import Graph
from rngc_jobs.pipeline.inventory import Inventory, take_inventory
from rngc_jobs.pipeline.ledger import Survey
from rngc_jobs.pipeline.outcome import Outcome
from rngc_jobs.pipeline.progress import Progress, progress
from rngc_jobs.pipeline.watch import Awaited, ClusterError, Job
from rngc_jobs.version import VERSION

if TYPE_CHECKING:
    from distributed import Client, Future

Window = dict[str, list[InputFile]]  # the files of each month behind one network

# A further month in flight hides the serial start and end of the others. On two workers it would
# save little, and take a third more memory.
THREADS_PER_MONTH = 4

log = logging.getLogger(__name__)


def run(
    inputs: Url | Iterable[Url],
    out: Url,
    settings: Settings | None = None,
    *,
    months: Sequence[str] = (),
    force: bool = False,
    client: "Client | None" = None,
    bars: bool = False,
    on_outcome: Callable[[Outcome], None] = lambda outcome: None,
) -> list[Outcome]:
    """Publish to `out` each month of `inputs`, or each of `months`, that is new or has changed.

    A month that fails does not stop the others. Once they are published, this raises RunError if
    a retry may help with any failure, and otherwise InputError.
    """
    settings = settings or Settings()
    months = parse_months(months)
    files = _find_files(inputs, out)
    with (
        lock(out, settings.lease_seconds) as lease,
        Graph(settings, client) as graph,
        progress(bars) as shown,
    ):
        job = _Run(out, settings, force, lease, graph, shown, on_outcome)
        outcomes = job.execute(files, months)
    if failed := [outcome for outcome in outcomes if outcome.error]:
        lasting = all(isinstance(outcome.error, InputError) for outcome in failed)
        reasons = dict.fromkeys(outcome.reason for outcome in failed)
        raise (InputError if lasting else RunError)("\n".join(reasons)) from failed[0].error
    return outcomes


def _find_files(inputs: Url | Iterable[Url], out: Url) -> list[InputFile]:
    """The input's files, without our own tables where the output lies within the input."""
    ours = tuple(f"{absolute(out)}/{folder}/" for folder in SCHEMAS)
    urls = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    files = [file for file in discover(list(map(str, urls))) if not file.url.startswith(ours)]
    if not files:
        raise InputError("The input holds no flight files, only the output's own tables.")
    return files


class _Run:
    """One run, while it holds the output's lock."""

    def __init__(
        self,
        out: Url,
        settings: Settings,
        force: bool,
        lease: Lease,
        graph: Graph,
        shown: Progress,
        on_outcome: Callable[[Outcome], None],
    ) -> None:
        self.out, self.settings, self.force, self.lease = out, settings, force, lease
        self.graph, self.progress, self.on_outcome = graph, shown, on_outcome
        self.outcomes: list[Outcome] = []
        self.published = tables.runs(out)
        for month in publish.recover(out, lease):
            log.info("%s: finished the publishing that an earlier run began.", month)
            self.published = tables.runs(out)
        plan.require_same_window(self.published, settings.window, absolute(out))
        self.damaged = tables.damaged(out, self.published)
        self.unfinished = checkpoints.saved(out)
        self.stored = ledger.load(out)
        self.ledger = self.stored.for_settings(settings.deciding())

    def execute(self, files: list[InputFile], months: list[str]) -> list[Outcome]:
        wanted = {each for month in months for each in window_of(month, self.settings.window)}
        inventory = take_inventory(files, wanted, self.ledger, self.graph, self.progress)
        self.ledger.forget_replaced({file.url for file in files}, inventory.files)
        todo = self._triage(inventory, months)
        if todo:
            needed = [file for window in todo.values() for held in window.values() for file in held]
            self.graph.drive(self._jobs(todo), needed, THREADS_PER_MONTH)
        # Input that is bad throughout leaves the output as it was.
        if not all(isinstance(o.error, InputError) or o.state == "skipped" for o in self.outcomes):
            self._migrate()
            self._remember()
        return sorted(self.outcomes, key=lambda outcome: outcome.month)

    def _triage(self, inventory: Inventory, months: list[str]) -> dict[str, Window]:
        """Settle the months that need no cluster. For the others, give their windows' files."""
        present = inventory.files.keys() | inventory.errors.keys()
        unplaced = sorted(label for label in inventory.errors if "/" in label)
        candidates = months or sorted(present - set(unplaced))
        windows = {month: window_of(month, self.settings.window) for month in candidates}
        if not unplaced:  # What seems to be lacking may be in a file that cannot be read.
            plan.require_months(windows, present, every=bool(months))
        if not inventory.errors:
            plan.require_airlines(self.settings.airlines, inventory.airlines)
        for url in unplaced:
            self._fail(url, inventory.errors[url])

        todo = {}
        for month, window in windows.items():
            strays = set() if months else inventory.strays.keys()
            if errors := [inventory.errors[each] for each in window if each in inventory.errors]:
                self._fail(month, errors[0])
            elif month in strays:
                reason = f"{inventory.strays[month]:,} stray rows, which only --month would publish"
                self._conclude(Outcome(month, "skipped", reason))
            elif missing := [each for each in window if each not in present or each in strays]:
                self._conclude(Outcome(month, "skipped", f"the input lacks {', '.join(missing)}"))
            else:
                files = {each: inventory.files[each] for each in window}
                survey = self.ledger.survey(files)
                if survey and isinstance(decision := self._decide(month, survey), plan.Keep):
                    self._keep(month, decision)
                else:
                    todo[month] = files
        return todo

    def _jobs(self, todo: dict[str, Window]) -> Iterable[Job]:
        last_use = {
            file.url: month
            for month, window in todo.items()
            for files in window.values()
            for file in files
        }
        for month, window in todo.items():
            flights = {
                each: self.graph.submit("merge", each, [self.graph.read(file) for file in files])
                for each, files in window.items()
            }
            self.graph.keep_reads({url for url, last in last_use.items() if last > month})
            yield self._month(month, window, flights)

    def _month(self, month: str, files: Window, flights: "dict[str, Future]") -> Job:
        started = time.monotonic()
        try:
            for each in files:
                surveyed = yield self.graph.submit("survey", each, flights[each])
                self.ledger.enter(each, files[each], surveyed)
            survey = self.ledger.survey(files)
            assert survey
            decision = self._decide(month, survey)
            if isinstance(decision, plan.Keep):
                self._keep(month, decision)
                return
            strata = yield from self._strata(month, survey, decision, list(flights.values()))
            flights.clear()  # Lets the workers forget them.
            run_id = publish.new_run_id()
            row = survey.run_columns() | {
                "format_version": FORMAT_VERSION,
                "version": VERSION,
                "settings": json.dumps(self.settings.deciding(), sort_keys=True),
                "inputs": list(dict.fromkeys(file.url for held in files.values() for file in held)),
                "strata": decision.strata,
                "seconds": time.monotonic() - started,
            }
            contents, headline = yield self.graph.submit("encode", strata, row, run_id)
        except ClusterError:
            raise
        except Exception as error:
            self._fail(month, error)
            return
        finally:
            flights.clear()
            self.progress.finish(month)
        self._migrate()
        publish.publish(self.out, month, run_id, contents, self.lease)
        checkpoints.discard(self.out, month)
        self._conclude(Outcome(month, "published", decision.reason, survey, headline))
        self._remember()

    def _strata(
        self, month: str, survey: Survey, decision: plan.Compute, flights: "list[Future]"
    ) -> Generator[Awaited, Any, list[bytes]]:
        """Compute the strata that no killed run has left, and save each as it finishes."""
        key = ledger.digest(survey.fingerprint, self.settings.deciding(), VERSION)
        done = checkpoints.load(self.out, month, key) if month in self.unfinished else {}
        left = [name for name in decision.strata if name not in done]
        kept = len(decision.strata) - len(left)
        log.info(
            f"{month}: computing {len(left)} of {len(decision.strata)} strata "
            f"from {survey.account.rows_used:,} flights ({decision.reason}).",
            extra={"fields": {"event": "computing", "month": month, "strata": left, "kept": kept}},
        )

        def save(name: str, content: bytes) -> None:
            checkpoints.save(self.out, month, key, name, content)
            done[name] = content

        yield from self.graph.strata(month, left, flights, self.progress, save)
        return [done[name] for name in decision.strata]

    def _decide(self, month: str, survey: Survey) -> plan.Compute | plan.Keep:
        published, damaged = self.published.get(month), month in self.damaged
        return plan.decide(survey, published, self.settings, force=self.force, damaged=damaged)

    def _keep(self, month: str, decision: plan.Keep) -> None:
        if month in self.unfinished:  # A forced run was killed, and nobody asks for it again.
            checkpoints.discard(self.out, month)
        reason = "; ".join(filter(None, [decision.held, *decision.out_of_date]))
        self._conclude(Outcome(month, "out of date" if reason else "unchanged", reason))
        if decision.held:
            self.ledger.held[month] = decision.held

    def _fail(self, month: str, error: Exception) -> None:
        reason = str(error)
        if not isinstance(error, InputError | RunError):
            log.error("%s: a task failed.", month, exc_info=error)
            reason = f"{month}: {type(error).__name__}: {error}"
        # Without its traceback, whose frames would keep the month's flights on the workers.
        self._conclude(Outcome(month, "failed", redact(reason), error=error.with_traceback(None)))

    def _conclude(self, outcome: Outcome) -> None:
        if outcome.state != "skipped":
            self.ledger.held.pop(outcome.month, None)
            self.ledger.failed.pop(outcome.month, None)
        if outcome.error:
            self.ledger.failed[outcome.month] = outcome.reason
        self.outcomes.append(outcome)
        self.on_outcome(outcome)

    def _migrate(self) -> None:
        if migrate.outdated(self.published):
            migrate.migrate(self.out, self.lease)
            self.published = tables.runs(self.out)

    def _remember(self) -> None:
        if self.ledger != self.stored:
            self.lease.check()
            ledger.save(self.out, self.ledger)
            self.stored = self.ledger.model_copy(deep=True)
