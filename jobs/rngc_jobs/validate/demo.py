"""The whole job on one simulated month."""

from collections.abc import Callable

from rngc_configs.settings import Settings
from rngc_io import tables
from rngc_io.errors import InputError
from rngc_io.storage import absolute
from rngc_jobs.pipeline.outcome import Outcome
from rngc_jobs.report.build import write_report
from rngc_jobs.simulate.flights import System
from rngc_jobs.validate.simulated import Score, score_system


def demo(
    out: str, settings: Settings, bars: bool, on_outcome: Callable[[Outcome], None]
) -> tuple[Score, str]:
    """The score and the report's path. An earlier demo is replaced, and nothing else."""
    inputs = [url for run in tables.runs(out).values() for url in run["inputs"]]
    if not all("/flights/simulated-" in url for url in inputs):
        raise InputError(f"{absolute(out)} holds real results. Give the demo another --out.")
    score = score_system(System(), [settings.seed], out, settings, None, bars, on_outcome)
    return score, write_report(out)
