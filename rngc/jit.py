"""Numba's options, set once."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba

_compile = partial(numba.njit, nogil=True, error_model="numpy")


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first use: serial, free of the GIL, and cached on disk where a folder allows.

    The cache notices edits to the kernel's own file only, so a kernel calls no kernel of
    another file.
    """
    compiled = _compile(**options)(function)
    with suppress(RuntimeError):  # Neither the install nor the user's cache folder is writable.
        compiled.enable_caching()
    return compiled


def summing_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose sums may be taken in any order, so that they are vectorised."""
    return kernel(function, fastmath={"reassoc", "nsz"})


def subroutine(function: Callable[..., Any]) -> Any:
    """A kernel that allocates nothing, and so need not count references to its arrays."""
    return kernel(function, _nrt=False)


def inlined(function: Callable[..., Any]) -> Any:
    """A part of a kernel, compiled into its caller."""
    return _compile(forceinline=True, _nrt=False)(function)
