"""What users run: the pipeline, its analysis, the simulator, the report and the CLI."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rngc_jobs.in_memory import Tables, analyse

__all__ = ["Tables", "analyse"]


def __getattr__(name: str) -> Any:
    """The model takes a second to load, and every command imports this package."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from rngc_jobs import in_memory

    return getattr(in_memory, name)
