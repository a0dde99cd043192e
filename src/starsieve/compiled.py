"""How kernels are compiled: serial, without the GIL, cached on disk.

Numba's cache misses an edit to a callee in another file, so a kernel calls only kernels of its
own file.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger(__name__)


def kernel(function: Function) -> Function:
    """Compile `function`. Division by zero gives NaN or infinity, as in NumPy."""
    return _compile(function)


def vector_kernel(function: Function) -> Function:
    """Like `kernel`, but sums may be reordered, which lets their loops use SIMD."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def inlined(function: Function) -> Function:
    """Compile a small helper into each of its callers."""
    return _compile(function, inline="always")


def bare_kernel(function: Function) -> Function:
    """A kernel that cannot allocate, and so is spared the counting of references."""
    return _compile(function, _nrt=False, no_cfunc_wrapper=True)


def step(function: Function, inline: bool = False) -> Function:
    """A bare kernel that only kernels call. A bridge to Python would double the time to compile."""
    bridges = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return _compile(function, _nrt=False, forceinline=inline, **bridges)


def hot_step(function: Function) -> Function:
    """A step in an inner loop, where a call would copy each array's description."""
    return step(function, inline=True)


def _compile(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Numba found no folder that it may write to
        _FirstCompilation.outlook = (
            "To do that only once, set NUMBA_CACHE_DIR to a writable folder."
        )
        return cast(Function, numba.njit(**options)(function))


class _FirstCompilation(event.Listener):
    """Explains the wait, once, when a kernel is not in the cache."""

    announced = False
    outlook = "That happens once; later runs start at once."

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"].__module__.startswith("starsieve"):
            self.announced = True
            log.info("Compiling for this machine. %s", self.outlook)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())
