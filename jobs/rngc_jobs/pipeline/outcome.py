"""What a run did about each month."""

from dataclasses import dataclass
from typing import Literal

from rngc_jobs.pipeline.ledger import Survey


@dataclass(frozen=True)
class Headline:
    """The figures of the stratum `all`, and the airlines' added up."""

    nodes: int
    links: int
    control_links: int
    spreaders: list[str]  # the largest reach first
    airlines: int
    airline_links: int
    airline_control_links: int


@dataclass(frozen=True)
class Outcome:
    month: str  # or the URL of an unreadable file whose month is unknown
    state: Literal["published", "unchanged", "out of date", "skipped", "failed"]
    reason: str = ""
    survey: Survey | None = None  # of a published month, as is the headline
    headline: Headline | None = None
    error: Exception | None = None
