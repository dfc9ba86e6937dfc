"""What a run did about each month."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from rngc_jobs.pipeline.assemble import Headline
from rngc_jobs.pipeline.survey import Survey


@dataclass(frozen=True)
class Outcome:
    month: str | None  # None for an unreadable file whose month is unknown
    state: Literal["published", "planned", "unchanged", "out of date", "skipped", "failed"]
    reason: str = ""
    survey: Survey | None = None  # of a month that is published, or planned by a dry run
    headline: Headline | None = None
    error: Exception | None = None  # what keeps the run from ending well
    strata: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # those that a failure may be due to
    withheld: str | None = None  # why input that differs from the published month was not used

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"month": self.month, "state": self.state, "reason": self.reason}
        fields |= self.survey.run_columns() | {"strata": self.strata} if self.survey else {}
        fields |= {"files": self.files} if self.files else {}
        return fields | (asdict(self.headline) if self.headline else {})
