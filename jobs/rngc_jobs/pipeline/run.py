"""The main job: flights in, published networks out."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

from rngc_configs.settings import Settings
from rngc_io import tables
from rngc_io.errors import InputError, RunError
from rngc_io.flights.discover import InputFile, discover
from rngc_io.lock import Lease, lock
from rngc_io.months import parse_months, window_of
from rngc_io.output import migrate, publish
from rngc_io.redaction import redact
from rngc_io.storage import Url, absolute
from rngc_io.wording import counted
from rngc_jobs.cluster.watch import ClusterError
from rngc_jobs.pipeline import ledger, loss, plan
from rngc_jobs.pipeline.assemble import run_row
from rngc_jobs.pipeline.graph import Graph
from rngc_jobs.pipeline.inventory import Inventory, take_inventory
from rngc_jobs.pipeline.outcome import Outcome
from rngc_jobs.pipeline.progress import Progress, progress
from rngc_jobs.pipeline.survey import Survey, combined
from rngc_jobs.pipeline.tasks import Computed

if TYPE_CHECKING:
    from distributed import Client, Future

Window = dict[str, list[InputFile]]  # the files of each month behind one network
Compute = Callable[[dict[str, Any], str], Computed]  # from a row of `runs` and the run's id

log = logging.getLogger(__name__)


def run(
    inputs: Url | Iterable[Url],
    out: Url,
    settings: Settings | None = None,
    *,
    months: Sequence[str] = (),
    force: bool = False,
    dry_run: bool = False,
    client: Client | None = None,
    bars: bool = False,
    on_outcome: Callable[[Outcome], None] = lambda outcome: None,
) -> list[Outcome]:
    """Publish to `out` each month of `inputs`, or each of `months`, that is new or has changed.

    A month that fails does not stop the others. Once they are published, this raises RunError if
    a retry may help with any failure, and otherwise InputError. A dry run writes nothing.
    """
    if hasattr(inputs, "columns"):
        raise InputError("run reads files. For a DataFrame or a table, call rngc_jobs.analyse.")
    settings, months = settings or Settings(), parse_months(months)
    urls = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    files = [f for f in discover(list(map(str, urls))) if not publish.is_ours(out, f.url)]
    if not files:
        raise InputError("The input holds no flight files, only the output's own tables.")
    with (
        nullcontext() if dry_run else lock(out, settings.lease_seconds) as lease,
        progress(bars) as shown,
        Graph(settings, client) as graph,
    ):
        outcomes = _Run(out, force, lease, graph, shown, on_outcome).execute(files, months)
    if errors := [outcome.error for outcome in outcomes if outcome.error]:
        lasting = all(isinstance(error, InputError) for error in errors)
        message = "\n".join(dict.fromkeys(map(str, errors)))
        raise (InputError if lasting else RunError)(message) from errors[0]
    return outcomes


class _Run:
    """One run. It holds the output's lock, unless it is a dry run, which has no lease."""

    def __init__(
        self,
        out: Url,
        force: bool,
        lease: Lease | None,
        graph: Graph,
        shown: Progress,
        on_outcome: Callable[[Outcome], None],
    ) -> None:
        self.out, self.settings, self.force, self.lease = out, graph.settings, force, lease
        self.graph, self.progress, self.on_outcome = graph, shown, on_outcome
        self.outcomes: list[Outcome] = []
        self.one_at_a_time = threading.Lock()  # for the ledger and the migration
        publish.require_only_ours(out)
        self.published = tables.runs(out)
        for month in publish.recover(out, lease) if lease else []:
            log.info("%s: finished the change that an earlier run began.", month)
            self.published = tables.runs(out)
        plan.require_same_window(self.published, self.settings.window, absolute(out))
        self.damaged = tables.damaged(out, self.published)
        self.ledger = ledger.load(out)
        self.saved = self.ledger.model_dump()
        self.ledger.begin(self.settings.deciding())
        self.ledger.clear_mended()

    def execute(self, files: list[InputFile], months: list[str]) -> list[Outcome]:
        wanted = {each for month in months for each in window_of(month, self.settings.window)}
        inventory = take_inventory(files, wanted, self.ledger, self.graph, self.progress)
        self.ledger.forget_replaced({file.url for file in files}, inventory.months.files)
        if todo := self._triage(inventory, months):
            self.graph.prepare([file for window in todo.values() for file in _files(window)])
            self.graph.months = len(todo)
            whole = self.graph.whole_months()
            outcomes = self.graph.side_by_side(self._jobs(todo, files, whole), at_once=whole)
            for done, outcome in enumerate(outcomes, 1):
                self._conclude(outcome)
                self.progress.update("All", done, len(todo), "months")
        # Input that is bad throughout leaves the output as it was.
        usable = any(o.state not in ("failed", "skipped") for o in self.outcomes)
        if usable or any(isinstance(o.error, RunError) for o in self.outcomes):
            self._save()
        return sorted(self.outcomes, key=lambda outcome: outcome.month or "")

    def _triage(self, inventory: Inventory, months: list[str]) -> dict[str, Window]:
        """Settle the months that need no cluster. For the others, give their windows' files."""
        held, unreadable = inventory.months, inventory.unreadable
        if not inventory.unplaced:  # What seems to be lacking may be in a file that cannot be read.
            held.require_months(self.settings.window, months)
            if not unreadable:
                plan.require_airlines(self.settings.airlines, held.airlines)
        for url, error in inventory.unplaced.items():
            self._conclude(_failure(None, [url], error))

        todo, (windows, skipped) = {}, held.choose(self.settings.window, months)
        for month in sorted(windows | skipped):
            behind = window_of(month, self.settings.window)
            if failures := [unreadable[each] for each in behind if each in unreadable]:
                url, error = failures[0]
                self._conclude(_failure(month, [url], error))
            elif month in skipped:
                self._conclude(Outcome(month, "skipped", skipped[month]))
            else:
                files = {each: held.files[each] for each in behind}
                survey = self.ledger.survey(files)
                if survey and isinstance(decision := self._decide(month, survey), Outcome):
                    self._conclude(decision)
                else:
                    todo[month] = files
        return todo

    def _jobs(
        self, todo: dict[str, Window], files: list[InputFile], whole: int
    ) -> Iterator[Callable[[], Outcome]]:
        """Each month's work, of which the first `whole` are one task each. A file is read once, and
        forgotten after the last month that it holds."""
        last_use = {file.url: month for month, window in todo.items() for file in _files(window)}
        self.graph.forget([file.url for file in files if file.url not in last_use])
        if len(todo) > 1:
            self.progress.update("All", 0, len(todo), "months")
        for place, (month, window) in enumerate(todo.items()):
            surveys, compute = (self._whole if place < whole else self._shared)(month, window)
            self.graph.forget([f.url for f in _files(window) if last_use[f.url] == month])
            yield partial(self._month, month, window, surveys, compute)

    def _whole(self, month: str, window: Window) -> tuple[dict[str, Future], Compute]:
        sources = {each: self.graph.sources(files) for each, files in window.items()}
        surveys = {each: self.graph.survey_unmerged(each, sources[each]) for each in window}
        return surveys, partial(self.graph.compute_whole, month, sources)

    def _shared(self, month: str, window: Window) -> tuple[dict[str, Future], Compute]:
        flights, show = (
            self.graph.merge(window),
            partial(self.progress.update, month, unit="targets"),
        )
        surveys = {each: self.graph.survey(each, flights[each]) for each in window}
        return surveys, partial(self.graph.compute, month, flights, on_progress=show)

    def _month(
        self, month: str, window: Window, surveying: dict[str, Future], compute: Compute
    ) -> Outcome:
        """Survey, decide, compute and publish one month, in a thread of its own."""
        urls = list(dict.fromkeys(file.url for file in _files(window)))
        try:
            surveys = {each: self.graph.watch.result(surveying[each]) for each in window}
        except Exception as error:
            return _failure(month, urls, error)
        with self.one_at_a_time:
            for each in window:
                self.ledger.enter(each, window[each], surveys[each])
            decision = self._decide(month, survey := combined(list(surveys.values())))
        if isinstance(decision, Outcome):
            return decision

        assert self.lease
        strata, run_id = decision.strata, publish.new_run_id()
        publish.begin(self.out, month, run_id, self.lease)
        log.info(
            f"{month}: computing {counted(len(strata), 'stratum', 'strata')} from "
            f"{counted(survey.account.rows_used, 'flight')} ({decision.reason}).",
            extra={"fields": {"event": "computing", "month": month, "strata": strata}},
        )
        row = run_row(survey, self.settings, strata, urls)
        try:
            files, headline = compute(row, run_id)
        except Exception as error:
            return _failure(month, urls, error)
        finally:
            self.progress.finish(month)
        self._save()
        publish.publish(self.out, month, run_id, files, self.lease)
        return Outcome(month, "published", decision.reason, survey, headline, strata=tuple(strata))

    def _decide(self, month: str, survey: Survey) -> plan.Compute | Outcome:
        """The month's outcome, unless it is to be computed."""
        published, damaged = self.published.get(month), month in self.damaged
        compare = partial(loss.change_of, self.out, month, survey)
        decision = plan.decide(
            survey, published, self.settings, compare, force=self.force, damaged=damaged
        )
        if isinstance(decision, plan.Compute):
            strata = tuple(decision.strata)
            planned = Outcome(month, "planned", decision.reason, survey, strata=strata)
            return decision if self.lease else planned
        reason = "; ".join(filter(None, [decision.withheld, *decision.out_of_date]))
        if not decision.withheld:
            return Outcome(month, "out of date" if reason else "unchanged", reason)
        error = InputError(
            f"{month} has new flights that are not published: {reason}. "
            f"To replace the published month, run with --month {month} --force."
        )
        return Outcome(
            month,
            "out of date",
            reason,
            error=error if decision.leaves_news else None,
            withheld=decision.withheld,
        )

    def _conclude(self, outcome: Outcome) -> None:
        with self.one_at_a_time:
            self.ledger.note(outcome)
        self.outcomes.append(outcome)
        self.on_outcome(outcome)

    def _save(self) -> None:
        """Bring the months of an earlier format to ours, and write the ledger if it changed."""
        with self.one_at_a_time:
            if self.lease and migrate.outdated(self.published):
                migrate.migrate(self.out, self.lease)
                self.published = tables.runs(self.out)
            if self.lease and self.saved != (now := self.ledger.model_dump()):
                self.lease.check()
                ledger.save(self.out, self.ledger)
                self.saved = now


def _files(window: Window) -> list[InputFile]:
    return [file for files in window.values() for file in files]


def _failure(month: str | None, urls: list[str], error: Exception) -> Outcome:
    """A month fails alone, but the failure of the cluster ends the run."""
    if isinstance(error, ClusterError):
        raise error
    if not isinstance(error, InputError | RunError):
        log.error("%s: a task failed.", month or urls[0], exc_info=error)
        error = RunError(f"{month or urls[0]}: {type(error).__name__}: {error}")
    # A new error has no traceback, whose frames would keep the month's flights on the workers.
    error = (InputError if isinstance(error, InputError) else RunError)(redact(str(error)))
    return Outcome(month, "failed", str(error), error=error, files=tuple(urls))
