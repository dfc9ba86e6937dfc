"""Which months to compute, from what the files hold. `run`, `analyse` and `validate` ask here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_io.flights.delivery import rows_of_month, stray_months
from rngc_io.flights.discover import InputFile
from rngc_io.months import window_of
from rngc_io.wording import counted
from rngc_jobs.pipeline import plan
from rngc_jobs.pipeline.ledger import Contents


class Choice(NamedTuple):
    windows: dict[str, list[str]]  # the months behind each one that can be computed
    skipped: dict[str, str]  # why each of the others cannot


@dataclass(frozen=True)
class InputMonths:
    files: dict[str, list[InputFile]]  # by month, in order
    strays: dict[str, int]  # the rows of months that are only a trace in other months' files
    airlines: set[str]

    @classmethod
    def of(cls, known: Mapping[InputFile, Contents], unread: Collection[str] = ()) -> "InputMonths":
        """The months in `unread` are there too, in files that were not looked into."""
        months = sorted({*unread, *(month for each in known.values() for month in each.rows)})
        files = {month: [file for file in known if month in known[file].rows] for month in months}
        rows = {
            month: rows_of_month([(known[f].rows[month], known[f].days[month]) for f in its_files])
            for month, its_files in files.items()
            if its_files
        }
        deliveries = [each for contents in known.values() for each in contents.deliveries]
        strays = {month: rows[month] for month in stray_months(rows, deliveries)}
        return cls(files, strays, {code for each in known.values() for code in each.airlines})

    def choose(self, window: int, asked: Sequence[str] = ()) -> Choice:
        """Of the months that were asked for, which may be strays, or else of all."""
        choice, strays = Choice({}, {}), {} if asked else self.strays
        for month in asked or self.files:
            behind = window_of(month, window)
            if month in strays:
                rows = counted(strays[month], "stray row")
                choice.skipped[month] = f"{rows}, which only --month would publish"
            elif missing := [each for each in behind if each not in self.files or each in strays]:
                choice.skipped[month] = f"the input lacks {', '.join(missing)}"
            else:
                choice.windows[month] = behind
        return choice

    def require_months(self, window: int, asked: Sequence[str] = ()) -> None:
        """The input must hold every window that was asked for, or else at least one."""
        if not self.files:
            raise InputError("The input holds no flights.")
        usable = set(self.files) - set(() if asked else self.strays) or set(self.files)
        wanted = [window_of(month, window) for month in asked or sorted(usable)]
        lacking = [months for months in wanted if set(months) - usable]
        if lacking and (asked or len(lacking) == len(wanted)):
            months = lacking[-1]
            missing = ", ".join(month for month in months if month not in usable)
            purpose = f" for the window {months[0]} to {months[-1]}" if window > 1 else ""
            raise InputError(
                f"The input lacks {missing}{purpose}. It has {', '.join(sorted(usable))}."
            )

    def require(self, settings: Settings) -> Choice:
        """The choice of all months, or an InputError if the input cannot serve the settings."""
        self.require_months(settings.window)
        plan.require_airlines(settings.airlines, self.airlines)
        return self.choose(settings.window)
