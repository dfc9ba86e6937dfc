"""Whether to compute a month, and which strata: the rules that protect what is published."""

import json
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_io.output.schemas import ALL
from rngc_io.tables import Run
from rngc_jobs.pipeline.ledger import Survey
from rngc_jobs.version import VERSION


@dataclass(frozen=True)
class Compute:
    reason: str
    strata: list[str]  # largest first, so that the last tasks are small ones


@dataclass(frozen=True)
class Keep:
    """The published month stays. It is up to date if neither field has anything to say."""

    out_of_date: tuple[str, ...] = ()
    held: str | None = None  # why input that differs from it was not used


def decide(
    survey: Survey,
    published: Run | None,
    settings: Settings,
    *,
    force: bool = False,
    damaged: bool = False,
) -> Compute | Keep:
    """What to do with a month. `damaged` says that one of its published files is gone."""
    by_size = [ALL, *sorted(survey.airlines, key=lambda code: (-survey.airlines[code], code))]
    wanted = _chosen(by_size, settings.airlines)
    if published is None:
        return Compute("new", wanted)
    if force:
        left_out = ", ".join(name for name in published["strata"] if name not in wanted)
        return Compute(
            f"forced, and without the published {left_out}" if left_out else "forced", wanted
        )

    strata = [name for name in by_size if name in wanted or name in published["strata"]]
    out_of_date = staleness(published, settings.deciding())
    if survey.fingerprint != published["fingerprint"] or damaged:
        if loss := _loss(survey, published):
            return Keep(out_of_date, f"the input has shrunk: {loss}")
        reason = "a table's file is gone" if damaged else "its flights changed"
        if _other_settings(published, settings.deciding()):
            return Keep(out_of_date, reason)
        return Compute(reason, strata)
    if not out_of_date and set(strata) - set(published["strata"]):
        return Compute("more airlines", strata)
    return Keep(out_of_date)


def staleness(published: Run, settings: Mapping[str, Any]) -> tuple[str, ...]:
    """How a published month differs from what this version would make with `settings`."""
    reasons = _other_settings(published, settings)
    if published["version"] != VERSION:
        reasons.append(f"published by rngc {published['version']}, not {VERSION}")
    elif published["tables"] is None:
        reasons.append("published by an earlier rngc, in format 1")
    return tuple(reasons)


def require_same_window(published: Mapping[str, Run], window: int, out: str) -> None:
    """Months and windows in one table would count the same flights twice, even with --force."""
    for run in published.values():
        if (theirs := json.loads(run["settings"])["window"]) != window:
            raise InputError(
                f"{out} holds results with window = {theirs}. "
                f"Give window = {window} an output folder of its own."
            )


def require_months(windows: Mapping[str, list[str]], present: Set[str], *, every: bool) -> None:
    """The input must hold every window that was asked for, or else at least one."""
    if not present:
        raise InputError("The input holds no flights.")
    lacking = [window for window in windows.values() if set(window) - present]
    if lacking and (every or len(lacking) == len(windows)):
        window = lacking[-1]
        missing = ", ".join(month for month in window if month not in present)
        purpose = f" for the window {window[0]} to {window[-1]}" if len(window) > 1 else ""
        raise InputError(
            f"The input lacks {missing}{purpose}. It has {', '.join(sorted(present))}."
        )


def require_airlines(airlines: str, present: Set[str]) -> None:
    if unknown := _named(airlines) - present:
        raise InputError(
            f"The input has no airline {', '.join(sorted(unknown))}. "
            f"Give all, none, topN, or some of {','.join(sorted(present))}."
        )


def _other_settings(published: Run, settings: Mapping[str, Any]) -> list[str]:
    before, now = _flat(json.loads(published["settings"])), _flat(settings)
    # A setting that only one version knows is a difference of version.
    return [
        f"published with {name} = {json.dumps(before[name])}, not {json.dumps(now[name])}"
        for name in now
        if name in before and before[name] != now[name]
    ]


def _flat(settings: Mapping[str, Any]) -> dict[str, Any]:
    nested = {f"input.{name}": value for name, value in settings.get("input", {}).items()}
    return {name: value for name, value in settings.items() if name != "input"} | nested


def _loss(survey: Survey, published: Run) -> str | None:
    if (flights := survey.account.rows_used) < published["rows_used"]:
        return f"{flights:,} flights, where {published['rows_used']:,} are published"
    if survey.days < published["days"]:
        return f"{survey.days} days, where {published['days']} are published"
    gone = [name for name in published["strata"] if name != ALL and name not in survey.airlines]
    return f"no flights of {', '.join(gone)}" if gone else None


def _chosen(by_size: list[str], airlines: str) -> list[str]:
    if airlines == "all":
        return by_size
    if airlines.startswith("top"):
        return by_size[: 1 + int(airlines.removeprefix("top"))]
    return [name for name in by_size if name == ALL or name in _named(airlines)]


def _named(airlines: str) -> set[str]:
    """The codes in the `airlines` setting. Its keywords are in lower case, and codes are not."""
    return set() if airlines.islower() else set(airlines.split(","))
