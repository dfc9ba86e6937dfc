"""Numba's options, set once.

This is the only file that relies on more than Numba documents: the option `_nrt`, that a cache file
is named after its function, and the class of a kernel's cache. pyproject.toml bounds Numba's
version for these three.
"""

import hashlib
import logging
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from numba.core.caching import FunctionCache

_compile = partial(numba.njit, nogil=True, error_model="numpy")
_IMPORT = re.compile(rb"^(?:from|import) ([\w.]+)", re.MULTILINE)


class _Cache(FunctionCache):
    """A cache only saves time. Numba's own fails the call on a damaged file or a full disk."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception as error:  # Unpickling a damaged file can raise anything.
            _warn(self.cache_path, f"has a damaged file ({type(error).__name__})")
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        try:
            super().save_overload(*arguments)
        except Exception as error:
            _warn(self.cache_path, f"cannot be written ({getattr(error, 'strerror', 'damaged')})")


@cache
def _warn(folder: str, fault: str) -> None:
    logging.getLogger(__name__).warning("Numba's cache in %s %s. Compiling anew.", folder, fault)


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first use: serial, free of the GIL, and cached on disk where a folder allows.

    Numba's cache watches only the kernel's own file. So the kernel's name, under which it is
    cached, gains a digest of every file that it may be built from.
    """
    function.__qualname__ += f"_{_digest(function.__module__)}"
    compiled = _compile(**options)(function)
    with suppress(RuntimeError):  # Neither the install nor the user's cache folder is writable.
        compiled._cache = _Cache(function)  # type: ignore[attr-defined]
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


@cache
def _digest(module: str) -> str:
    """Of a module's source, and of all that it imports from rngc or from its own package."""
    packages = {"rngc", module.partition(".")[0]}
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        names = vars(sys.modules[name]) if name in sys.modules else {}
        if name in sources or name.partition(".")[0] not in packages or not names.get("__file__"):
            continue
        sources[name] = Path(names["__file__"]).read_bytes()
        if "__path__" not in names:  # What a package holds depends on who else has imported it.
            waiting += [value.__name__ for value in names.values() if isinstance(value, ModuleType)]
        waiting += [found.decode() for found in _IMPORT.findall(sources[name])]
    return hashlib.sha256(b"".join(map(sources.__getitem__, sorted(sources)))).hexdigest()[:8]
