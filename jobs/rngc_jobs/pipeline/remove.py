"""Taking months out of the output."""

from collections.abc import Sequence

from rngc_io import tables
from rngc_io.errors import InputError
from rngc_io.lock import LEASE_SECONDS, lock
from rngc_io.months import parse_months
from rngc_io.output import publish
from rngc_io.storage import Url, absolute
from rngc_jobs.pipeline import ledger
from rngc_jobs.pipeline.status import status


def remove(out: Url, months: Sequence[str], lease_seconds: float = LEASE_SECONDS) -> list[str]:
    """Remove those of `months` that the output knows, and name them. It must know at least one."""
    known = {*(month.month for month in status(out).months), *publish.months_with_files(out)}
    if not (chosen := [month for month in parse_months(months) if month in known]):
        has = ", ".join(sorted(known)) or "none"
        raise InputError(f"{absolute(out)} has no month {', '.join(months)}. It has {has}.")
    with lock(out, lease_seconds) as lease:
        tables.runs(out)  # This refuses a newer format.
        publish.recover(out, lease)
        memory = ledger.load(out)
        for month in chosen:
            publish.remove(out, month, lease)
            memory.clear(month)
        ledger.save(out, memory)
    return chosen
