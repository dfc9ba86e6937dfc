"""The figures that a month's flights cannot support, and the words for them."""

from collections.abc import Mapping
from typing import Any

# The columns, of any table, that each reason makes null.
ON_BOTH = ("ground_minutes", "held_minutes", "born_minutes")
ON_CARRIED = (
    *(*ON_BOTH, "carried_minutes", "knock_on_minutes", "reach_minutes"),
    *("needed_minutes", "slack_minutes", "tail_share"),
)
ON_SPLIT = (*ON_BOTH, "air_minutes", "taxi_minutes")

FIGURES = {
    "carried_withheld": "The carried minutes, and all that rests on them, are not given",
    "split_withheld": "The split into ground and air, and so where delay was born, is not given",
}


def withheld(metrics: Mapping[str, Any]) -> list[str]:
    """A sentence for each reason in a row of `metrics`."""
    return [f"{figures}: {metrics[why]}." for why, figures in FIGURES.items() if metrics[why]]
