"""Where more time for the turn saves the most lateness."""

import pandas as pd

from rngc_jobs.results.published import choose_airport
from rngc_jobs.results.scope import Answer, Scope, label

BUFFER_MINUTES = 10  # on each turn, as in the definition of `turns.saved_minutes`
# A turn on each working day. With fewer, a few late aircraft top the list and do not come again;
# asking for more leaves out daily flights that do pay in the following month.
FEWEST_TURNS = 20


def rank_buffers(turns: pd.DataFrame, fewest_turns: int = FEWEST_TURNS) -> pd.DataFrame:
    """The rows of `turns` that have enough turns and save anything, the best first. They gain
    `buffer_minutes`, the cost of lengthening each turn, and `saved_per_minute` of that cost."""
    rows = turns[(turns["turns"] >= fewest_turns) & (turns["saved_minutes"] > 0)]
    spent = BUFFER_MINUTES * rows["turns"]
    rows = rows.assign(buffer_minutes=spent, saved_per_minute=rows["saved_minutes"] / spent)
    order = ["saved_per_minute", "airport", "hour"]
    return rows.sort_values(order, ascending=[False, True, True], ignore_index=True)


def buffers(scope: Scope, airport: str | None = None, fewest_turns: int = FEWEST_TURNS) -> Answer:
    """The ranking of one month and stratum, at every airport or at one."""
    scope.require("turns")
    turns, about = scope.read("turns"), scope.about()
    if airport is not None:
        codes = scope.read("airports").sort_values("flights", ascending=False)["airport"].tolist()
        airport = choose_airport(airport, codes, f"airport in {label(about)}")
        turns = turns[turns["airport"] == airport]
    ranking = rank_buffers(turns, fewest_turns).drop(columns=["stratum", "month"])
    return about | {
        "airport": airport,
        "minutes_per_turn": BUFFER_MINUTES,
        "fewest_turns": fewest_turns,
        "turns": int(turns["turns"].sum()),
        "saved_minutes": float(turns["saved_minutes"].sum()),
        "tail_share": scope.tail_share(),
        "warnings": scope.warnings(),
        "buffers": ranking,
    }
