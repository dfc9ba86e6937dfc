"""Taking files into the lake: which are new, and what each does to its months."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from rngc_configs.inputs import InputSettings
from rngc_io.errors import InputError
from rngc_io.flights.account import Account
from rngc_io.flights.delivery import Delivery, reading_of, settings_digest, stray_months
from rngc_io.flights.discover import InputFile
from rngc_io.flights.fingerprints import fingerprint
from rngc_io.flights.gaps import lacking_shares
from rngc_io.flights.month import MonthFlights, Months, check, content_digest, delivered
from rngc_io.flights.reader import read_file
from rngc_io.lake import misreadings, versions
from rngc_io.lake.filling import without_repeats
from rngc_io.lake.holding import Holding, holdings_of
from rngc_io.lake.store import Lake

State = Literal["added", "updated", "rebuilt", "removed", "unchanged"]

PENDING_ROWS = 1_500_000  # Past this the months read so far are written, which bounds memory.


@dataclass(frozen=True)
class Ingested:
    """What became of a month. The account covers all that the lake has taken in for it."""

    month: str
    state: State
    account: Account | None = None
    lacking: dict[str, float] | None = None


def read_delivery(file: InputFile, settings: InputSettings) -> Months | InputError:
    """A file's months, each as one delivery with all that the lake records of it."""
    try:
        months = delivered(file, read_file(file, settings))
        sample = misreadings.sample_digest(file)
    except InputError as error:
        return error
    # Among a month's good days such a file would pass as a few bad rows.
    account = sum((flights.account for flights in months.values()), Account())
    if account.rows_unreadable and not account.rows_used:
        return InputError(f"Cannot read {file.url}: none of its rows can be used.\n{account}")
    date_order = str(settings.date_order) if misreadings.could_swap_dates(months) else None
    fields = {"settings": settings_digest(settings), "sample": sample, "date_order": date_order}
    return {
        month: without_repeats(flights.changed(content=content_digest(flights), **fields))
        for month, flights in months.items()
    }


class Intake:
    """The deliveries on their way into the lake.

    If `forced` names a command, each counts as new and newest. With `replace` it is also the whole
    truth for its dates and airlines.
    """

    def __init__(
        self,
        lake: Lake,
        settings: InputSettings,
        forced: str,
        replace: bool,
        on_month: Callable[[Ingested], None],
    ) -> None:
        self._lake, self._settings, self._on_month = lake, settings, on_month
        self._forced, self._replace = forced, replace
        self._pending: dict[str, list[MonthFlights]] = defaultdict(list)
        self._pending_rows = 0
        self.outcomes: dict[str, Ingested] = {}

    def unseen(self, files: Iterable[InputFile]) -> list[InputFile]:
        """The files that need reading: all but those that each of their months holds in full."""
        taken: dict[str, dict[str, Delivery]] = defaultdict(dict)  # by file and month: the latest
        for month in self._lake.months():
            for delivery in self._lake.deliveries(month):
                taken[delivery.url][month] = delivery
        unseen, settings = [], settings_digest(self._settings)
        for file in files:
            reading, latest = reading_of(file, settings), taken[file.url].items()
            has = {m: d.months for m, d in latest if d.reading == reading and not d.partial}
            if self._forced or not has or not all(has.keys() >= set(m) for m in has.values()):
                unseen.append(file)
            else:
                for month in has:
                    self._report(Ingested(month, "unchanged"))
        return unseen

    def add(self, months: Months) -> None:
        """Take what `read_delivery` gave for one file. After an InputError it is still unseen."""
        if months and not _is_refused(months):  # A reading that is refused corrects no earlier one.
            self._take_out_misdated(months)
        rows = {month: flights.account.rows_distinct for month, flights in months.items()}
        for month, flights in months.items():
            fields = {"forced": self._forced}
            # A few rows that stray into the next month are not the truth of their date.
            if self._replace and month not in stray_months(rows, [rows]):
                fields |= versions.scope_of(flights.coded)
            self._pending[month].append(flights.changed(**fields))
            self._pending_rows += len(flights.coded)
        if self._pending_rows > PENDING_ROWS:
            self.flush()

    def flush(self) -> list[str]:
        """Write the pending months. A refused one stays pending, since later files may mend it."""
        refusals, strays = [], self._strays()
        for month in sorted(self._pending, key=lambda month: (month in strays, month)):
            beside = {each for part in self._pending[month] for each in part.deliveries[0].months}
            if month in strays and (beside - strays).isdisjoint(self._lake.months()):
                continue  # Without the refused month of their file, they would pass for a month.
            try:
                self._report(self._write(month, self._pending[month], month in strays))
                del self._pending[month]
            except InputError as error:
                refusals.append(str(error))
        self._pending_rows = 0
        return refusals

    def _strays(self) -> set[str]:
        deliveries = [(m, each) for m in self._lake.months() for each in self._lake.deliveries(m)]
        deliveries += [(m, each.deliveries[0]) for m in self._pending for each in self._pending[m]]
        rows: Counter[str] = Counter()
        for month, delivery in deliveries:
            rows[month] += delivery.account.rows_distinct
        return stray_months(rows, {tuple(delivery.months) for _, delivery in deliveries})

    def _write(self, month: str, parts: list[MonthFlights], is_stray: bool) -> Ingested:
        stored, before = self._lake.read(month)
        arrivals = [holding for part in parts for holding in holdings_of(part)]
        if (held := versions.taken_in(before, arrivals, month)) == before:
            return Ingested(month, "unchanged")
        flights, held = versions.flights_of(held)
        news = {versions.news(before, each.delivery) for each in arrivals}
        if news <= {"copy", "reading"} and fingerprint(flights.coded) == fingerprint(stored.coded):
            if "reading" in news:
                self._lake.write(month, flights, held)
            return Ingested(month, "unchanged")
        if not is_stray:  # A few bad rows must not fail every ingest. No run publishes them.
            check(month, flights)
        self._lake.write(month, flights, held)
        state: State = "rebuilt" if "misreading" in news else "updated" if before else "added"
        return Ingested(month, state, flights.account, lacking_shares(flights))

    def _take_out_misdated(self, months: Months) -> None:
        """Take out of the lake what an earlier reading of this file put on the wrong dates.

        This comes before the right flights are written. After a kill in between the file is still
        unseen, so the next ingest completes the work.
        """
        (new,) = next(iter(months.values())).deliveries
        date_order = str(self._settings.date_order)
        swapped = misreadings.swapped_months(months)
        for month in self._lake.months():
            forgotten, suspects = set(), set()
            for old in self._lake.deliveries(month):
                if misreadings.is_read_again(old, new) and not old.pooled:
                    if month not in months:  # `_write` sees to the file's own months.
                        forgotten.add(old.reading)
                elif month in swapped and misreadings.may_be_misdated(old, new, date_order):
                    suspects |= {old.reading, Delivery().reading if old.pooled else ""}
            if not (forgotten or suspects):
                continue
            before, held = self._lake.read(month)[1], list[Holding]()
            for each in before:
                left = each
                if each.delivery.reading in suspects and len(each.rows):
                    left = misreadings.without_misdated(each, months)
                if each.delivery.reading not in forgotten and (len(left.rows) or left is each):
                    held.append(left if len(left.rows) < len(each.rows) else each)
            if not any(len(each.rows) for each in held):
                self._lake.remove(month)
                self._report(Ingested(month, "removed"))
            elif held != before:
                flights, held = versions.flights_of(held)
                self._lake.write(month, flights, held)
                self._report(Ingested(month, "rebuilt", flights.account))

    def _report(self, outcome: Ingested) -> None:
        if outcome.state == "unchanged":
            self.outcomes.setdefault(outcome.month, outcome)
        else:
            self.outcomes[outcome.month] = outcome
            self._on_month(outcome)


def _is_refused(months: Months) -> bool:
    """Whether a file's main month would be refused if it stood alone."""
    main = max(months, key=lambda month: months[month].account.rows_read)
    try:
        check(main, months[main])
    except InputError:
        return True
    return False
