"""The one way in which the kit compiles a hot loop."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba

# Lets sums be reordered into vector instructions, but keeps NaN and infinity meaningful.
_VECTOR_MATH = {"reassoc", "contract", "nsz", "arcp"}
_DEFAULTS: dict[str, Any] = {"nogil": True, "fastmath": _VECTOR_MATH, "error_model": "numpy"}


def jit(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile on first use, release the GIL, and cache the machine code on disk.

    Numba caches beside the source or, for a read-only install, in the user's cache folder.
    """
    if function is None:
        return partial(jit, **options)
    options = _DEFAULTS | options
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither folder is writable: compile in each process
        return numba.njit(**options)(function)
