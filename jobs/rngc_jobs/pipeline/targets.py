"""The task that explains one airport's delay."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Link:
    """A source that drives the target. `source` is a column of the stratum's matrix."""

    source: int
    lag: int
    lags: tuple[int, ...]
    weight: float
    p_value: float


@dataclass(frozen=True)
class TargetResult:
    """What the search and its control found for the column `target`."""

    target: int
    links: tuple[Link, ...]
    control_sources: tuple[int, ...]  # the sources of the links that the control found
    skip_reason: str | None
