"""What users run: the pipeline, its analysis, the simulator, the report and the CLI."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rngc_jobs.advice.planning import retime as retime
    from rngc_jobs.advice.replaying import replay as replay
    from rngc_jobs.in_memory import Tables as Tables
    from rngc_jobs.in_memory import analyse as analyse
    from rngc_jobs.results.aircraft import aircraft as aircraft
    from rngc_jobs.results.buffers import buffers as buffers
    from rngc_jobs.results.compare import compare as compare
    from rngc_jobs.results.explain import explain as explain
    from rngc_jobs.results.scorecard import airlines as airlines
    from rngc_jobs.results.starters import flights as flights

# Each public name, and the module that holds it.
_HOMES = {
    "Tables": "in_memory",
    "analyse": "in_memory",
    "buffers": "results.buffers",
    "replay": "advice.replaying",
    "retime": "advice.planning",
    "aircraft": "results.aircraft",
    "airlines": "results.scorecard",
    "compare": "results.compare",
    "explain": "results.explain",
    "flights": "results.starters",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    """The model takes a second to load, and every command imports this package."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
