"""Numba's options, set once."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use: serial, free of the GIL, and cached on disk where a folder allows.

    The cache notices edits to the kernel's own file only, so a kernel calls no kernel of
    another file.
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # Neither the install nor the user's cache folder is writable.
        return compiled
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """A part of a kernel, compiled into its caller."""
    return numba.njit(nogil=True, error_model="numpy", forceinline=True, _nrt=False)(function)
