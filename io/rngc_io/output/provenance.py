"""What made a published month, and how that differs from what made or would make another."""

import json
from collections.abc import Mapping
from typing import Any

from rngc_io.output.schemas import RESULT_TABLES
from rngc_io.tables import Run, computed_with


def staleness(published: Run, settings: Mapping[str, Any], version: str) -> tuple[str, ...]:
    """How a published month differs from what the installed `version` makes with `settings`."""
    reasons = other_settings(published, settings)
    if published["version"] != version or published["tables"] is None:
        reasons.append(f"published by {_maker(published)}, not {version}")
    elif lacking := [table for table in RESULT_TABLES if not computed_with(published, table)]:
        reasons.append(f"published without {', '.join(lacking)}")
    return tuple(reasons)


def differences(earlier: Run, later: Run) -> list[str]:
    """How the settings and version of the earlier month differ from those of the later."""
    reasons = other_settings(earlier, json.loads(later["settings"]))
    if _maker(earlier) != _maker(later):
        reasons.append(f"published by {_maker(earlier)}, not {_maker(later)}")
    return reasons


def other_settings(published: Run, settings: Mapping[str, Any]) -> list[str]:
    before, now = _flat(json.loads(published["settings"])), _flat(settings)
    # A setting that only one version knows is a difference of version.
    return [
        f"published with {name} = {json.dumps(before[name])}, not {json.dumps(now[name])}"
        for name in now
        if name in before and before[name] != now[name]
    ]


def _maker(run: Run) -> str:
    return f"rngc {run['version']}" + " in format 1" * (run["tables"] is None)


def _flat(settings: Mapping[str, Any]) -> dict[str, Any]:
    tables = {table: settings.get(table, {}) for table in ("input", "groups")}
    nested = {f"{t}.{name}": value for t in tables for name, value in tables[t].items()}
    return {name: value for name, value in settings.items() if name not in tables} | nested
