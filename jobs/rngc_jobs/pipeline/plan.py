"""Whether to compute a month, and which strata: the rules that protect what is published."""

import json
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass

from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_io.output.provenance import other_settings, staleness
from rngc_io.output.schemas import ALL, BRAND
from rngc_io.tables import Run, computed_with
from rngc_jobs.pipeline.loss import Change
from rngc_jobs.pipeline.survey import Survey
from rngc_jobs.version import VERSION


@dataclass(frozen=True)
class Compute:
    reason: str
    strata: list[str]  # largest first, so that the last tasks are small ones


@dataclass(frozen=True)
class Keep:
    """The published month stays. It is up to date if no field has anything to say."""

    out_of_date: tuple[str, ...] = ()
    withheld: str | None = None  # why input that differs from it was not used
    leaves_news: bool = False  # whether that input has flights that are not published


def decide(
    survey: Survey,
    published: Run | None,
    settings: Settings,
    compare: Callable[[Run], Change],
    *,
    force: bool = False,
    damaged: bool = False,
) -> Compute | Keep:
    """What to do with a month. `damaged` says that one of its published files is gone."""
    wanted = choose_strata(survey, settings.airlines, settings.groups)
    if published is None:
        return Compute("new", wanted)
    if force:
        left_out = ", ".join(name for name in published["strata"] if name not in wanted)
        return Compute(
            f"forced, and without the published {left_out}" if left_out else "forced", wanted
        )

    possible = choose_strata(survey, "all", settings.groups)
    strata = [name for name in possible if name in (*wanted, *published["strata"])]
    out_of_date = staleness(published, settings.deciding(), VERSION)
    # A release that read no optional columns saw the same flights without them.
    optional = survey.optional_fingerprint if computed_with(published, "flights") else ""
    changed = survey.fingerprint + optional != published["fingerprint"]
    reason = "its flights changed" if changed else "a table's file is gone"
    growing = False
    if changed:
        change = compare(published)
        if change.loss:
            return Keep(out_of_date, change.loss, change.gains)
        growing = change.gains or not published["complete"]
    if changed or damaged:
        if other_settings(published, settings.deciding()) and not growing:
            return Keep(out_of_date, reason, changed)
        return Compute(reason, strata)
    if not out_of_date and set(strata) - set(published["strata"]):
        return Compute("more airlines", strata)
    return Keep(out_of_date)


def choose_strata(survey: Survey, airlines: str, groups: Mapping[str, Sequence[str]]) -> list[str]:
    """The whole system, the airlines that the setting `airlines` asks for, largest first, their
    brands, and each group that has flights."""
    if clashes := sorted(groups.keys() & survey.airlines.keys()):
        raise InputError(f"The group {clashes[0]} has the name of an airline. Give it another.")
    codes = sorted(survey.airlines, key=lambda code: (-survey.airlines[code], code))
    if airlines.startswith("top"):
        codes = codes[: int(airlines.removeprefix("top"))]
    elif airlines != "all":
        codes = [code for code in codes if code in _named(airlines)]
    brands = [BRAND + code for code in survey.brands if airlines == "all" or code in codes]
    flown = [name for name in sorted(groups) if survey.airlines.keys() & set(groups[name])]
    return [ALL, *codes, *brands, *flown]


def require_same_window(published: Mapping[str, Run], window: int, out: str) -> None:
    """Months and windows in one table would count the same flights twice, even with --force."""
    for run in published.values():
        if (theirs := json.loads(run["settings"])["window"]) != window:
            raise InputError(
                f"{out} holds results with window = {theirs}. "
                f"Give window = {window} an output folder of its own."
            )


def require_airlines(airlines: str, present: Set[str]) -> None:
    if unknown := _named(airlines) - present:
        raise InputError(
            f"The input has no airline {', '.join(sorted(unknown))}. "
            f"Give all, none, topN, or some of {','.join(sorted(present))}."
        )


def _named(airlines: str) -> set[str]:
    """The codes in the `airlines` setting. Its keywords are in lower case, and codes are not."""
    return set() if airlines.islower() else set(airlines.split(","))
