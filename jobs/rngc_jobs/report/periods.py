"""The periods that the page offers, and the one before each."""

from contextlib import suppress

from rngc_io.errors import InputError
from rngc_io.months import period_name, shifted
from rngc_jobs.results.output import Output
from rngc_jobs.results.scope import Piece, Scope

MONTHS_IN_FULL = 12


def held_months(months: list[str], month: str) -> list[str]:
    """The months that the page holds in full: a year of them, ending at `month` if it can."""
    first = max(months.index(month) + 1 - MONTHS_IN_FULL, 0)
    return months[first : first + MONTHS_IN_FULL]


def month_of(output: Output, month: str) -> Scope:
    """A published month, which stands for its window."""
    return Scope(output, (month,), (Piece(month),))


def offered(output: Output, typed: str | None) -> tuple[Scope, list[Scope]]:
    """The period that was typed, and all that the page offers with it: the held months, and the
    quarters and years that several of those make up."""
    asked = Scope.over(output, typed)
    if len(asked.runs) > MONTHS_IN_FULL:
        raise InputError(
            f"A report holds {MONTHS_IN_FULL} months in full, and {asked.period} has "
            f"{len(asked.runs)}. Name a shorter period."
        )
    held = held_months(list(output.runs), asked.month)
    scopes = {month: month_of(output, month) for month in held}
    quarters = [f"{month[:4]}-Q{(int(month[5:]) + 2) // 3}" for month in held]
    for name in dict.fromkeys([*quarters, *(month[:4] for month in held)]):
        scope = Scope.over(output, name)
        if len(scope.pieces) > 1 and set(scope.runs) <= set(held) and _divisible(scope):
            scopes[name] = scope
    if asked.period not in scopes and not _divisible(asked):
        asked.require("flights")
    return scopes.setdefault(asked.period, asked), list(scopes.values())


def previous(scope: Scope) -> Scope | None:
    """For a month, the last that holds the stratum. For more, as many months just before them."""
    if len(scope.asked) == 1:
        return scope.previous
    name = period_name([shifted(month, -len(scope.asked)) for month in scope.asked])
    with suppress(InputError):  # None of those months is published with the stratum.
        earlier = Scope.over(scope.output, name).narrowed(scope.stratum)
        return earlier if _divisible(earlier) else None
    return None


def _divisible(scope: Scope) -> bool:
    """Windows are taken apart by their flights, which an earlier release did not publish."""
    return scope.has("flights") or not any(piece.only for piece in scope.pieces)
