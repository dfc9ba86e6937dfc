"""Refined Nonlinear Granger Causality: arrays in, directed networks out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rngc.estimators.information import cmi
    from rngc.network import Network, infer

__all__ = ["Network", "cmi", "infer"]
_HOMES = {"Network": "network", "cmi": "estimators.information", "infer": "network"}


def __getattr__(name: str) -> Any:
    """Import on first use: a worker needs no pandas, and the command line's help no Numba."""
    if name not in _HOMES:
        raise AttributeError(f"module 'rngc' has no attribute {name!r}")
    return getattr(import_module(f"rngc.{_HOMES[name]}"), name)
