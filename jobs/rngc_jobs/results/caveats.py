"""Sentences on what the months behind an answer lack."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from rngc_io.months import listed
from rngc_io.output.lacking import lacking_warning
from rngc_io.output.provenance import differences
from rngc_io.output.withheld import withheld
from rngc_io.tables import Run, computed_with
from rngc_io.wording import counted
from rngc_jobs.results.output import Output
from rngc_jobs.results.published import Row

# What a month cannot tell if it lacks a table. Each format lacks all that the next one does.
LACKS = {
    "route_days": "the tables of minutes",
    "flights": (
        "the tables of flights, on-time arrivals and where delay lands (its origins get the blame "
        "for all ground minutes)"
    ),
}


def of_months(output: Output, runs: Mapping[str, Run]) -> Iterator[str]:
    for month, run in runs.items():
        if not run["complete"]:
            yield f"{month} is incomplete: it has flights on {counted(run['days'], 'day')}."
        if lacking := lacking_warning(month, run["lacking"]):
            yield lacking
    yield from outdated(output, runs)
    last = max(runs)
    unlike = ((month, "; ".join(differences(run, runs[last]))) for month, run in runs.items())
    for reasons, months in _by_text(unlike).items():
        yield (
            f"{listed(months)} {_was(months)} not computed as {last} was, which may itself make a "
            f"difference: {'it' if len(months) == 1 else 'each'} was {reasons}."
        )


def outdated(output: Output, runs: Mapping[str, Run]) -> Iterator[str]:
    """What the months of earlier releases lack, and the cure."""
    lacks = (
        (month, next((words for t, words in LACKS.items() if not computed_with(run, t)), ""))
        for month, run in runs.items()
    )
    for words, months in _by_text(lacks).items():
        yield (
            f"{listed(months)} {_was(months)} published by an earlier rngc, and "
            f"{'lacks' if len(months) == 1 else 'each lacks'} {words}. "
            f"To add them, run `{output.cure(' --month '.join(months))}`."
        )


def of_figures(metrics: Iterable[Row]) -> Iterator[str]:
    """Why figures are withheld, from rows of `metrics` with their `month`."""
    reasons = ((row["month"], text) for row in metrics for text in withheld(row))
    return (f"{listed(months)}: {text}" for text, months in _by_text(reasons).items())


def _was(months: list[str]) -> str:
    return "was" if len(months) == 1 else "were"


def _by_text(texts: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The months that share each text, so that a year says it once."""
    months = defaultdict(list)
    for month, text in dict.fromkeys(texts):
        if text:
            months[text].append(month)
    return months
