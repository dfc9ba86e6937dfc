"""Taking files into the lake: which are new, and what each does to its months."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from rngc_configs.inputs import InputSettings
from rngc_io.errors import InputError
from rngc_io.flights.account import Account
from rngc_io.flights.delivery import (
    Delivery,
    content_digest,
    reading_of,
    settings_digest,
    stray_months,
)
from rngc_io.flights.discover import InputFile
from rngc_io.flights.fingerprints import fingerprint
from rngc_io.flights.gaps import lacking_shares
from rngc_io.flights.month import MonthFlights, Months, check, delivered, from_deliveries
from rngc_io.flights.reader import read_file
from rngc_io.lake import misreadings
from rngc_io.lake.combining import merge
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
    return {
        month: _changed(
            flights,
            settings=settings_digest(settings),
            content=content_digest(fingerprint(flights.coded), flights.account),
            sample=sample,
            date_order=date_order,
        )
        for month, flights in months.items()
    }


class Intake:
    """The deliveries on their way into the lake. With `force`, each counts as new and newest."""

    def __init__(
        self, lake: Lake, settings: InputSettings, force: bool, on_month: Callable[[Ingested], None]
    ) -> None:
        self._lake, self._settings, self._force, self._on_month = lake, settings, force, on_month
        self._pending: dict[str, list[MonthFlights]] = defaultdict(list)
        self._pending_rows = 0
        self.outcomes: dict[str, Ingested] = {}
        self.wanted_again: set[str] = set()  # files that had lost flights to misdated ones

    def unseen(self, files: Iterable[InputFile]) -> list[InputFile]:
        """The files that need reading: all but those that each of their months has taken in."""
        taken_by: dict[str, set[str]] = defaultdict(set)
        months: dict[str, list[str]] = {}
        for month in self._lake.months():
            for delivery in self._lake.deliveries(month):
                taken_by[delivery.reading].add(month)
                months[delivery.reading] = delivery.months
        unseen, settings = [], settings_digest(self._settings)
        for file in files:
            reading = reading_of(file, settings)
            if not self._force and reading in months and taken_by[reading] >= set(months[reading]):
                for month in months[reading]:
                    self._report(Ingested(month, "unchanged"))
            else:
                unseen.append(file)
        return unseen

    def add(self, months: Months) -> None:
        """Take what `read_delivery` gave for one file. After an InputError it is still unseen."""
        if months and not _is_refused(months):  # A reading that is refused corrects no earlier one.
            self._take_out_misdated(months)
        for month, flights in months.items():
            self._pending[month].append(flights)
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
        known = self._lake.deliveries(month)
        new: list[MonthFlights] = []
        misread: set[int] = set()
        renewed: dict[int, Delivery] = {}
        taken = list(known)
        for part in parts:
            (delivery,) = part.deliveries
            readings = [
                at for at, old in enumerate(known) if misreadings.is_read_again(old, delivery)
            ]
            if wrong := [at for at in readings if known[at].content != delivery.content]:
                misread.update(wrong)
                modified = known[wrong[-1]].modified  # Corrections that came since still win.
            elif not self._force and _has_taken(taken, delivery):
                renewed |= {
                    at: delivery
                    for at in readings
                    if known[at].url == delivery.url and known[at].reading != delivery.reading
                }
                continue
            else:
                # A file that is put back from a backup is still that file's newest version.
                rivals = [each for each in taken if self._force or each.url == delivery.url]
                modified = max(each.modified for each in [delivery, *rivals])
            new.append(_changed(part, modified=modified))
            taken += new[-1].deliveries
        if not (new or renewed):
            return Ingested(month, "unchanged")

        stored = _renewed(self._lake.read(month), renewed)
        # Pooled deliveries can only be forgotten together.
        pooled = {at for at, each in enumerate(known) if each.pooled}
        stuck = set() if pooled <= misread else pooled & misread
        if forgotten := misread - stuck:
            stored = misreadings.without(stored, np.zeros(len(stored.coded), bool), forgotten)
        flights = merge([stored, *new] if stored.deliveries else new)
        _require_no_doubling(month, [known[at] for at in stuck], stored, new, flights)
        if not is_stray:  # A few bad rows must not fail every ingest. No run publishes them.
            check(month, flights)
        self._lake.write(month, flights)
        if not new:
            return Ingested(month, "unchanged")
        state: State = "rebuilt" if misread else "updated" if known else "added"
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
            forgotten, suspects = [], []
            for at, old in enumerate(self._lake.deliveries(month)):
                if misreadings.is_read_again(old, new) and not old.pooled:
                    if month not in months:  # `_write` sees to the file's own months.
                        forgotten.append(at)
                elif month in swapped and misreadings.may_be_misdated(old, new, date_order):
                    suspects.append(at)
            if forgotten or suspects:
                stored = self._lake.read(month)
                rows = misreadings.misdated_rows(stored, suspects, months)
                if forgotten or rows.any():
                    self._replace(month, misreadings.without(stored, rows, forgotten))

    def _replace(self, month: str, flights: MonthFlights) -> None:
        """Write a month that has lost misdated flights, which may have replaced true ones."""
        deliveries = list(flights.deliveries)
        for at, each in enumerate(deliveries):
            if each.pooled or each.account.rows_used < each.rows:
                self.wanted_again.add(each.url)
                deliveries[at] = replace(each, stamp="", content="")  # So it counts as unseen.
        if len(flights.coded):
            self._lake.write(month, from_deliveries(flights.coded, deliveries, flights.owner))
            self._report(Ingested(month, "rebuilt", flights.account))
        else:
            self._lake.remove(month)
            self._report(Ingested(month, "removed"))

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


def _has_taken(taken: Sequence[Delivery], delivery: Delivery) -> bool:
    """Whether these rows are the latest of their file or, if its name is new, of any file."""
    latest = {each.url: each.content for each in taken}
    if delivery.url in latest:
        return delivery.content == latest[delivery.url]
    return delivery.content in latest.values()


def _changed(flights: MonthFlights, **fields: Any) -> MonthFlights:
    """The same flights, with these fields of their one delivery changed."""
    return from_deliveries(flights.coded, [replace(flights.deliveries[0], **fields)])


def _renewed(stored: MonthFlights, readings: dict[int, Delivery]) -> MonthFlights:
    """Note that these deliveries read the same under new settings, to spare the next reading."""
    deliveries = list(stored.deliveries)
    for at, new in readings.items():
        deliveries[at] = replace(deliveries[at], stamp=new.stamp, settings=new.settings)
    return from_deliveries(stored.coded, deliveries, stored.owner)


def _require_no_doubling(
    month: str,
    stuck: Sequence[Delivery],
    stored: MonthFlights,
    new: Sequence[MonthFlights],
    merged: MonthFlights,
) -> None:
    """Refuse a new reading of a pooled file that does not find its own flights in the month."""
    for old in stuck:
        again = [part for part in new if misreadings.is_read_again(old, part.deliveries[0])]
        others = sum(len(part.coded) for part in new) - len(again[0].coded)
        added = len(merged.coded) - len(stored.coded) - others
        if old.months == again[0].deliveries[0].months and 2 * added > len(again[0].coded):
            raise InputError(
                f"{month} is left as it is: {old.url} now reads otherwise than when it was "
                "ingested, and the lake cannot tell its flights from the others. Name all of the "
                f"month's files, or delete the lake's folder month={month} and ingest them again."
            )
