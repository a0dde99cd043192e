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


def _compile(function: Function, **options: Any) -> Function:
    compiler = numba.njit(nogil=True, cache=True, error_model="numpy", **options)
    return cast(Function, compiler(function))


class _FirstCompilation(event.Listener):
    """Explains the wait, once, when a kernel is not in the cache."""

    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"].__module__.startswith("starsieve"):
            self.announced = True
            log.info("Compiling for this machine. That happens once; later runs start at once.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())
