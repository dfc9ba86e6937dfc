"""`rngc status`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

from rngc_io.months import days_in
from rngc_io.wording import counted
from rngc_jobs.cli.logs import say
from rngc_jobs.cli.options import AsJson, Out

if TYPE_CHECKING:
    from rngc_jobs.pipeline.status import MonthStatus


def status(folder: Out, as_json: AsJson = False) -> None:
    """Say which months are done, partial or failed."""
    from rngc_jobs.pipeline.status import status

    found = status(folder)
    if as_json:
        print(json.dumps(asdict(found), indent=2))
        return
    for month in found.months:
        say(f"{month.month}  {month.state:7}  {'; '.join(_facts(month))}")
    for error in found.unreadable_files.values():
        say(f"a file   failed   {error}")
    if not found.months:
        say(f"{found.out} has no months yet.")
    if any(month.out_of_date for month in found.months):
        say("To replace a month that is out of date, run it with --force.")
    if found.writer:
        say(f"A run is writing: {found.writer}.")


def _facts(month: "MonthStatus") -> list[str]:
    facts = [month.detail.rstrip(".")] if month.detail else []
    if month.strata:
        earlier = "published earlier with " if month.detail else ""
        strata = counted(len(month.strata), "stratum", "strata")
        facts.append(f"{earlier}{counted(month.rows_used or 0, 'flight')}, {strata}")
        if month.lacking and (month.days or 0) >= days_in(month.month):
            facts.append("incomplete")
        elif not month.complete:
            facts.append(f"incomplete, with {counted(month.days or 0, 'day')}")
    if month.out_of_date:
        facts.append(f"out of date: {'; '.join(month.out_of_date)}")
    return [*facts, month.warning] if month.warning else facts
