"""What became of every row: read = used + dropped, by reason."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

MOST_NAMED = 10


class Reason(StrEnum):
    """Why a row is dropped. One with several faults counts under the first."""

    BROKEN_LINE = "wrong number of fields"
    NO_SCHEDULE = "no schedule"
    DATE = "unreadable date"
    TIME = "unreadable time"
    DELAY = "unreadable delay"
    FLAG = "unreadable flag"
    AIRLINE = "unreadable airline"
    AIRPORT = "unreadable airport"
    UNKNOWN_AIRPORT = "unknown airport"
    DATE_RANGE = "date out of range"
    SCHEDULE = "impossible schedule"
    DELAY_RANGE = "impossible delay"
    REPEATED = "repeated flight"
    REMOVED = "removed by a newer file"


@dataclass(frozen=True)
class Account:
    """The rows of one month. `str` gives the account as it is printed."""

    rows_used: int = 0
    rows_dropped: dict[str, int] = field(default_factory=dict)
    examples: dict[str, str] = field(default_factory=dict)  # one for each reason
    unknown_airports: dict[str, int] = field(default_factory=dict)  # dropped rows by airport
    doubtful_zones: dict[str, int] = field(default_factory=dict)  # used rows by airport
    differences: list[str] = field(default_factory=list)  # between files, a sentence for each two
    # Dropped rows by "airline AA" and "airport DFW", apart from repeats and extra flights.
    lost: dict[str, int] = field(default_factory=dict)
    unknown_statuses: dict[str, int] = field(default_factory=dict)  # used rows by their words

    @property
    def rows_read(self) -> int:
        return self.rows_used + sum(self.rows_dropped.values())

    @property
    def rows_scheduled(self) -> int:
        return self.rows_read - self.rows_dropped.get(Reason.NO_SCHEDULE, 0)

    @property
    def rows_replaced(self) -> int:
        return sum(self.rows_dropped.get(each, 0) for each in (Reason.REPEATED, Reason.REMOVED))

    @property
    def rows_distinct(self) -> int:
        return self.rows_read - self.rows_replaced

    @property
    def rows_unreadable(self) -> int:
        return self.rows_scheduled - self.rows_used - self.rows_replaced

    def __add__(self, other: "Account") -> "Account":
        def both(name: str) -> dict[str, int]:
            return dict(Counter(getattr(self, name)) + Counter(getattr(other, name)))

        return Account(
            self.rows_used + other.rows_used,
            both("rows_dropped"),
            other.examples | self.examples,
            both("unknown_airports"),
            both("doubtful_zones"),
            self.differences + other.differences,
            both("lost"),
            both("unknown_statuses"),
        )

    def __str__(self) -> str:
        dropped = self.rows_read - self.rows_used
        lines = [f"{self.rows_read:,} rows read = {self.rows_used:,} used + {dropped:,} dropped"]
        for reason, rows in Counter(self.rows_dropped).most_common():
            lines.append(f"  {rows:,} {reason}, such as {self.examples[reason]}")
        if self.unknown_airports:
            lines.append(f"  No time zone is known for {_named(self.unknown_airports)}.")
            lines.append(f"  {_how_to_add(self.unknown_airports)}")
        if self.doubtful_zones:
            lines.append(
                "  Clocks and block times contradict the time zone of "
                f"{_named(self.doubtful_zones)}. To correct one, set its time_zone under "
                "[input.airports]."
            )
        if self.unknown_statuses:
            lines.append(f"  {how_to_explain(self.unknown_statuses)}")
        if (untold := len(self.differences) - MOST_NAMED) > 0:
            lines.append(f"  Files differed {untold:,} more times before these:")
        lines += [f"  {difference}" for difference in self.differences[-MOST_NAMED:]]
        return "\n".join(lines)


def dropped(reason: Reason, rows: int, example: str) -> Account:
    return Account(0, {reason.value: rows}, {reason.value: example}) if rows else Account()


def how_to_explain(statuses: Mapping[str, int]) -> str:
    word = json.dumps(Counter(statuses).most_common(1)[0][0], ensure_ascii=False)
    return (
        f"No outcome is known for the status {_named(statuses)}. Say under [input] in a --config "
        f'file what each means: statuses = {{ {word} = "arrived" }}, or "cancelled", "diverted" or '
        '"unknown".'
    )


def _named(rows: Mapping[str, int]) -> str:
    named = ", ".join(f"{code} ({n:,} rows)" for code, n in Counter(rows).most_common(MOST_NAMED))
    return named + f" and {len(rows) - MOST_NAMED:,} more" * (len(rows) > MOST_NAMED)


def _how_to_add(codes: Iterable[str]) -> str:
    if number := next((code for code in codes if code.isdigit() and len(code) == 5), None):
        return (
            "Five digits are a BTS airport id, as in October of Kaggle's 2015 file. Give each its "
            f'code under [input.airports] in a --config file: {number} = {{ code = "XYZ" }}.'
        )
    return (
        "Add each under [input.airports] in a --config file: "
        f'{next(iter(codes))} = {{ time_zone = "Area/City" }}.'
    )
