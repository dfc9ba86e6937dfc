"""The sentences that the page says of its months. They are those of the questions."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from rngc_io.months import between, listed
from rngc_io.output.schemas import ALL, BRAND
from rngc_io.output.withheld import withheld
from rngc_io.tables import computed_with
from rngc_jobs.results import caveats, network
from rngc_jobs.results.output import Output
from rngc_jobs.results.scope import Scope


@dataclass(frozen=True)
class Shared(Output):
    """An output as those see it who are sent the page."""

    metrics: dict[str, pa.Table] = field(default_factory=dict)

    def read(self, table: str, month: str, *choices: Any, **named: Any) -> pa.Table:
        """Every stratum of every period asks for the same rows of `metrics`."""
        if table != "metrics" or choices or named:
            return super().read(table, month, *choices, **named)
        if month not in self.metrics:
            self.metrics[month] = super().read(table, month)
        return self.metrics[month]

    def cure(self, period: str) -> str:
        """The page names no path of the machine that made it."""
        return f"rngc run FLIGHTS --out DIR --month {period} --force"


def about(scope: Scope, previous: Scope | None) -> dict[str, Any]:
    """Of one stratum in one period: its names, the `notices` that stand under the headline, `why`
    figures are null, and the `cautions` for setting it beside the previous period."""
    metrics, said = scope.metrics(), scope.warnings()
    outdated = list(caveats.outdated(scope.output, scope.runs))
    dated = list(caveats.of_figures(metrics))
    figures = withheld(metrics[0]) if len(metrics) == 1 else dated
    runs = scope.runs.values()
    return {
        "stratum": scope.stratum,
        "name": _name(scope),
        "kind": scope.about()["kind"],
        "window": scope.window,
        "notices": [text for text in said if text not in outdated + dated] + _blame(scope),
        "why": " ".join(outdated + figures),
        "withheld": bool(figures),
        "noisy": bool(network.noise_warnings(scope)),
        "trust": network.trust(scope),
        "whole": set(scope.asked) <= set(scope.months)
        and all(run["complete"] and not run["lacking"] for run in runs),
        "previous": previous and previous.period,
        "cautions": _cautions(scope, previous, said) if previous else [],
    }


def _blame(scope: Scope) -> list[str]:
    months = [
        month
        for month, run in scope.runs.items()
        if computed_with(run, "routes") and not computed_with(run, "spread")
    ]
    text = f"In {listed(months)}, a flight held for its destination counts against its origin."
    return [text] * bool(months)


def _gap(scope: Scope, months: Iterable[str]) -> str:
    whose = "" if scope.stratum == ALL else f" of {scope.stratum}"
    return f"Nothing{whose} is published for {listed(months)}"


def _name(scope: Scope) -> str:
    about = scope.about()
    name = about["airline_name"] or scope.stratum.removeprefix(BRAND)
    return {"system": "All airlines", "brand": f"Sold as {name}"}.get(about["kind"], name)


def _cautions(scope: Scope, previous: Scope, said: list[str]) -> list[str]:
    skipped = between(previous.asked[-1], scope.asked[0])[1:-1]
    gap = f"{_gap(scope, skipped)}, so the month before is {previous.period}."
    more = [text for text in scope.warnings(previous) if text not in said]
    return [gap] * bool(skipped) + ["As to the period before:"] * bool(more) + more


def of_trend(scope: Scope) -> list[str]:
    """Of all of a stratum's months."""
    months = scope.history
    missing = set(between(months.asked[0], months.asked[-1])).difference(months.asked)
    gap = f"{_gap(scope, missing)}, which leaves a gap."
    return [gap] * bool(missing) + months.warnings()
