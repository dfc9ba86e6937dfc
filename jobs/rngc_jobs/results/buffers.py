"""Where more time for the turn will save the most lateness in the month to come."""

import numpy as np
import pandas as pd

from rngc_io.output.schemas import ALL
from rngc_jobs.results.chains import BUFFER_MINUTES as BUFFER_MINUTES
from rngc_jobs.results.output import Source
from rngc_jobs.results.scope import Answer, Scope

# A turn on each working day. With fewer, a few late aircraft top the list and do not come again;
# asking for more leaves out daily flights that do pay in the following month.
FEWEST_TURNS = 20

# These were fitted on what rows saved in April and May 1995.
LUCKY_TURNS = 8  # With so many turns, half of a row's lead over the average turn is luck.
LASTING_SHARE = 0.8  # of the rest outlives a month's changes to the timetable
EARLIER_WEIGHT = 0.5  # of a month, beside the one after it
# The variance of the square root of next month's figure has a part that falls with the turns, and
# one that grows with the figure, since a new timetable may take all of it away.
TURN_VARIANCE, TIMETABLE_VARIANCE = 0.7, 0.12

ROW = ["stratum", "airport", "hour"]
SUMS = ["turns", "carried_minutes", "saved_minutes"]


def buffers(
    source: Source,
    *,
    month: str | None = None,
    airline: str = ALL,
    airport: str | None = None,
    min_turns: int = FEWEST_TURNS,
) -> Answer:
    """The hours at which longer turns save the most, at every airport or at one."""
    scope = Scope.of(source, month, airline)
    scope.require("turns")
    turns = scope.read("turns")
    ranking = rank_buffers(turns, min_turns)
    if airport is not None:
        airport = scope.choose_airport(airport)
        turns, ranking = (rows[rows["airport"] == airport] for rows in (turns, ranking))
    known = not all(row["carried_withheld"] for row in scope.metrics())
    return scope.about() | {
        "airport": airport,
        "minutes_per_turn": BUFFER_MINUTES,
        "fewest_turns": min_turns,
        "turns": int(turns["turns"].sum()) if known else None,
        "saved_minutes": float(turns["saved_minutes"].sum()) if known else None,
        "tail_share": scope.tail_share(),
        "warnings": scope.warnings(),
        "buffers": ranking.drop(columns="stratum").reset_index(drop=True),
    }


def rank_buffers(turns: pd.DataFrame, fewest_turns: int = FEWEST_TURNS) -> pd.DataFrame:
    """From a period's rows of `turns`, of any strata: each stratum's airports and hours that have
    enough turns, save something and are still flown in its last month, the best first.

    They gain `buffer_minutes`, the cost of lengthening each turn; `saved_per_minute` of that cost;
    and `expected_per_minute` for the next month, with the ends `low` and `high` of its interval.
    """
    rows = _added_up(turns)
    totals = rows.groupby("stratum", observed=True)[["evidence", "weighed"]].transform("sum")
    own, average = (each["weighed"] / each["evidence"] for each in (rows, totals))
    trust = LASTING_SHARE * rows["evidence"] / (rows["evidence"] + LUCKY_TURNS)
    expected = average + trust * (own - average)
    margin = 1.96 * np.sqrt(TURN_VARIANCE / rows["latest"] + TIMETABLE_VARIANCE * expected)
    spent = BUFFER_MINUTES * rows["turns"]
    ranking = rows[ROW + SUMS].assign(
        buffer_minutes=spent,
        saved_per_minute=rows["saved_minutes"] / spent,
        expected_per_minute=expected,
        low=(np.sqrt(expected) - margin).clip(0) ** 2,
        high=(np.sqrt(expected) + margin) ** 2,
    )
    listed = (rows["turns"] >= fewest_turns) & (rows["saved_minutes"] > 0) & (rows["latest"] > 0)
    # The rows are in order of airport and hour, which settles ties.
    return ranking[listed].sort_values(
        "expected_per_minute", ascending=False, kind="stable", ignore_index=True
    )


def _added_up(turns: pd.DataFrame) -> pd.DataFrame:
    """Over the months. In `evidence` (turns) and `weighed` (minutes saved for each minute on each
    turn) the earlier months count for less, and `latest` has the turns of the last one."""
    month = pd.Series(0, turns.index)
    if "month" in turns:
        month += pd.factorize(turns["month"], sort=True)[0]
    age = month.groupby(turns["stratum"], observed=True).transform("max") - month
    count, weight = turns["turns"].astype(float), EARLIER_WEIGHT**age
    rows = turns[ROW + SUMS].assign(
        evidence=weight * count,
        weighed=weight * turns["saved_minutes"] / BUFFER_MINUTES,
        latest=count * (age == 0),
    )
    return rows.groupby(ROW, observed=True, as_index=False).sum()
