"""The words for the figures that a month's flights cannot support."""

from collections.abc import Mapping
from typing import Any

FIGURES = {
    "carried_withheld": "The carried minutes, and all that rests on them, are not given",
    "split_withheld": "The split into ground and air, and so where delay was born, is not given",
}


def withheld(metrics: Mapping[str, Any]) -> list[str]:
    """A sentence for each reason in a row of `metrics`."""
    return [f"{figures}: {metrics[why]}." for why, figures in FIGURES.items() if metrics[why]]
