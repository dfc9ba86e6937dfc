"""A delivery is one version of one file, as it was read. This module imports nothing heavy."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from rngc_configs.inputs import InputSettings
from rngc_io.flights.account import Account
from rngc_io.flights.discover import InputFile
from rngc_io.months import shifted

# One whole day is 3% of a month, so the first day of a new month is well above this share.
STRAY_SHARE = 0.01
# A mistyped year lands far from its file's other months. Even in a small file, few rows have one.
ISOLATED_STRAY_SHARE = 0.1
MOST_DAYS = 31


@dataclass(frozen=True)
class Delivery:
    """What one version of a file gave to one month."""

    url: str = ""
    size: int = 0
    stamp: str = ""
    modified: float = 0  # in seconds since 1970. Where deliveries disagree, the newer wins.
    months: list[str] = field(default_factory=list)  # all that the file holds
    content: str = ""  # a digest of what it gave this month, by which a copy is known
    account: Account = field(default_factory=Account)  # Its used rows are those that still stand.

    # Only the lake fills in the rest.
    settings: str = ""  # a digest of the settings under which it was read
    sample: str = ""  # a digest of its bytes, by which it is known under another name or time
    date_order: str | None = None  # as it was set, if day and month could have been swapped
    forced: str = ""  # a digest of the command that made it newer than all before it
    # The dates (in days since 1970) and the airlines of which it is then the whole truth.
    whole_dates: list[int] = field(default_factory=list)
    whole_airlines: list[str | None] = field(default_factory=list)
    partial: bool = False  # It is from format 1, which kept only the rows that won.
    pooled: bool = False  # Its flights cannot be told from those of the month's other files.

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def reading(self) -> str:
        return digest(self.url, self.size, self.stamp, self.settings)


def reading_of(file: InputFile, settings: str) -> str:
    """A key that stays the same for as long as reading the file again would tell nothing new.

    The lake and the output both remember files by it. `settings` stands for all that decides how
    the file is read.
    """
    return Delivery(file.url, file.size, file.stamp, settings=settings).reading


def settings_digest(settings: InputSettings) -> str:
    return digest(settings.model_dump_json())


def rows_of_month(files: Collection[tuple[int, int]]) -> int:
    """A month's rows before its files are combined, from each file's rows and days of it.

    Files may overlap, as daily exports of the month so far do. So they count as no more than a
    month of the fullest days.
    """
    fullest_day = max((rows / max(days, 1) for rows, days in files), default=0)
    return min(sum(rows for rows, _ in files), round(MOST_DAYS * fullest_day))


def stray_months(rows: Mapping[str, int], deliveries: Iterable[Collection[str]]) -> set[str]:
    """The months that are only a trace in files of other months.

    `rows` counts each month's distinct rows in the input, and `deliveries` lists the months of each
    file. For a file of the lake, list those of each delivery behind it.
    """
    strays = set(rows)
    for months in deliveries:
        largest = max((rows.get(month, 0) for month in months), default=0)
        for month in strays & set(months):
            has_neighbour = shifted(month, -1) in rows or shifted(month, 1) in rows
            if rows[month] >= largest * (STRAY_SHARE if has_neighbour else ISOLATED_STRAY_SHARE):
                strays.remove(month)
    return strays


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]
