"""Telling an ordinary correction of a published month from a loss of its flights."""

from collections import Counter
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from rngc_io import tables
from rngc_io.output.schemas import ALL
from rngc_io.storage import Url
from rngc_jobs.pipeline.survey import Arrivals, Survey, utc_day

# Corrections touch a few rows in a hundred at most. A wrong or cut file loses far more.
CORRECTED_SHARE = 0.1
# A day, airport or airline that loses most of its arrivals was not merely corrected, provided that
# they were this many, or in a small system a quarter of an average day's.
SIZEABLE_ARRIVALS = 100


@dataclass(frozen=True)
class Change:
    """How the input's arrivals differ from the published ones."""

    loss: str | None  # what is missing, if it is more than a correction would remove
    gains: bool  # whether some day or airport has more of them


def change_of(out: Url, month: str, survey: Survey, published: tables.Run) -> Change:
    """Compare the input with the month's table `delays`, which every format has."""
    if tables.damaged(out, {month: published}, ["delays"]):  # Then only the totals are known.
        now, before = survey.account.rows_used, published["rows_used"]
        if published["arrivals"] is not None:
            now, before = survey.run_columns()["arrivals"], published["arrivals"]
        return Change(_shrunk(now, before), gains=True)
    arrivals = _arrivals(tables.read_month(out, "delays", month, published))
    gains = any(Counter(survey.arrivals[by]) - Counter(arrivals[by]) for by in ("day", "airport"))
    return Change(_loss(survey.arrivals, arrivals), gains)


def _arrivals(delays: pa.Table) -> Arrivals:
    def total(rows: pa.Table, key: str) -> dict[str, int]:
        sums = rows.group_by(key).aggregate([("flights", "sum")]).to_pylist()
        return {str(row[key]): row["flights_sum"] for row in sums}

    whole = delays.append_column("day", utc_day(delays["hour"])).filter(pc.field("stratum") == ALL)
    airlines = total(delays.filter(pc.field("stratum") != ALL), "stratum")
    return {"airline": airlines, "day": total(whole, "day"), "airport": total(whole, "airport")}


def _shrunk(now: int, before: int) -> str | None:
    message = f"the input has shrunk: {now:,} arrivals, where {before:,} are published"
    return message if now < (1 - CORRECTED_SHARE) * before else None


def _loss(now: Arrivals, published: Arrivals) -> str | None:
    total, left = (sum(arrivals["day"].values()) for arrivals in (published, now))
    elsewhere = sum(n for code, n in published["airport"].items() if code not in now["airport"])
    if now["airport"] and elsewhere > total / 2:
        theirs = ", ".join(code for code, _ in Counter(published["airport"]).most_common(3))
        return (
            f"the input is of other airports than the published {theirs}, "
            "and needs an output folder of its own"
        )
    if shrunk := _shrunk(left, total):
        return shrunk
    sizeable = min(SIZEABLE_ARRIVALS, total / max(1, len(published["day"])) / 4)
    for by, before in published.items():
        lost = Counter(before) - Counter(now[by])
        gutted = [key for key, n in lost.most_common() if n >= sizeable and n > before[key] / 2]
        if gutted or lost.total() > CORRECTED_SHARE * total:
            key = (gutted or [lost.most_common(1)[0][0]])[0]
            return (
                f"the input has shrunk: {now[by].get(key, 0):,} arrivals for the {by} {key}, "
                f"where {before[key]:,} are published"
            )
    return None
