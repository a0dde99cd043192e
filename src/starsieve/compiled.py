"""How kernels are compiled: serial, without the GIL, cached on disk.

Numba's cache notices an edit only to a kernel's own file. So a kernel is filed under a name that
holds a digest of the other files whose kernels its module imports.
"""

import atexit
import inspect
import logging
import subprocess
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding as llvm
from numba.core import caching, codegen, compiler, event
from numba.core.runtime import rtsys
from numba.extending import is_jitted

from starsieve.parallel import spare_cores

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger(__name__)

_MOST_HELPERS, _SECONDS_BETWEEN_NOTICES = 3, 8
_NOT_KEPT = "To do that only once, set NUMBA_CACHE_DIR to a writable folder"
_PARTS = {
    "curves": "the reader",
    "features": "the features",
    **dict.fromkeys(("period", "numerics"), "the period search"),
    **dict.fromkeys(("predictors", "classifiers", "trees"), "the classifiers"),
}


class _KernelLibrary(codegen.JITCodeLibrary):
    """Keeps a kernel's copies of its subroutines to itself.

    Copies of one subroutine may round differently, and all kernels would use the first one loaded.
    """

    def _optimize_final_module(self) -> None:
        super()._optimize_final_module()
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr" and function.name.startswith("_ZN"):
                function.linkage = "internal"


class _VectorLibrary(codegen.JITCodeLibrary):
    """Holds a subroutine as LLVM code for its callers, and makes no machine code of it."""

    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_specific()


class _PartLibrary(_VectorLibrary):
    """Leaves a subroutine's optimisation to its callers too.

    Numba would optimise each function with all that it calls, and again in each of its callers,
    so that a routine five calls deep would be compiled five times.
    """

    def _optimize_final_module(self) -> None:
        pass


def _into(kind: type[codegen.JITCodeLibrary]) -> dict[str, Any]:
    """Numba's options for compiling into a library of this kind."""

    class Compiler(compiler.Compiler):
        def __init__(self, typing: Any, target: Any, _: Any, *more: Any) -> None:
            library = kind(target.codegen(), "starsieve")
            library.enable_object_caching()
            super().__init__(typing, target, library, *more)

    return {"pipeline_class": Compiler, "no_cpython_wrapper": kind is not _KernelLibrary}


class _Cache(caching.FunctionCache):
    """Numba's cache, with less to do at each start."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._imported = function, _last_edit(function)

    @cached_property
    def _is_usable(self) -> bool:
        """Opens it. Most kernels are never asked for, and are spared that."""
        try:
            super().__init__(self._function)
        except RuntimeError:  # Numba found no folder that it may write to
            _Compilation.is_kept = False
            return False
        return _last_edit(self._function) == self._imported

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Loads machine code without first importing the whole compiler, and SciPy with it."""
        rtsys.initialize(context)
        if self._is_usable:
            with self._guard_against_spurious_io_errors():
                stored = self._cache_file.load(self._index_key(signature, context.codegen()))
                return stored and self._rebuilt(context, *stored)
        return None

    def _rebuilt(self, context: Any, library: Any, described: Any, *rest: Any) -> Any:
        """Parsing the LLVM code would be half of the work, and only a new caller needs it."""
        name, kind, (machine_code, for_callers) = library
        library = name, kind, (machine_code, llvm.parse_assembly("").as_bitcode())
        context.codegen()._engine._defined_symbols.add(described.llvm_cpython_wrapper_name)
        compiled = self._impl.rebuild(context, (library, described, *rest))
        compiled.library._get_module_for_linking = cache(lambda: llvm.parse_bitcode(for_callers))
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._is_usable:
            # Numba numbers the files, so two processes could give two signatures the same one.
            name = f"{self._impl.filename_base}.{zlib.crc32(str(signature).encode()):08x}"
            self._cache_file._data_name_pattern = name + ".{number:d}.nbc"
            super().save_overload(signature, compiled)


def _last_edit(function: Callable[..., Any]) -> float:
    source = Path(inspect.getfile(function))
    return source.stat().st_mtime if source.exists() else 0.0


# An option that is left out would be inherited from whichever caller is compiled first.
_USUAL: dict[str, Any] = {"fastmath": False, "forceinline": False, "error_model": "numpy"}
_USUAL |= {"nogil": True, "no_cfunc_wrapper": True, **_into(_KernelLibrary)}
_PART, _VECTOR_PART = _into(_PartLibrary), _into(_VectorLibrary)
_REORDER = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Function) -> Function:
    """Compile `function`. Division by zero gives NaN or infinity, as in NumPy."""
    return _compile(function)


def vector_kernel(function: Function) -> Function:
    """Like `kernel`, but sums may be reordered, which lets their loops use SIMD."""
    return _compile(function, fastmath=_REORDER)


def subroutine(function: Function) -> Function:
    """A kernel that only kernels call, and that becomes machine code only as a part of them."""
    return _compile(function, **_PART)


def vector_subroutine(function: Function) -> Function:
    """A subroutine whose sums may be reordered: once, so that all its callers round alike."""
    return _compile(function, fastmath=_REORDER, **_VECTOR_PART)


def inlined(function: Function) -> Function:
    """Compile a small helper into each of its callers."""
    return _compile(function, inline="always")


def bare_kernel(function: Function) -> Function:
    """A kernel that cannot allocate, and so is spared the counting of references."""
    return _compile(function, _nrt=False)


def step(function: Function, inline: bool = False) -> Function:
    """A bare subroutine."""
    return _compile(function, _nrt=False, forceinline=inline, **_PART)


def hot_step(function: Function) -> Function:
    """A step in an inner loop, where a call would copy each array's description."""
    return step(function, inline=True)


def _compile(function: Function, **options: Any) -> Function:
    if digest := _digest_of_callees(function.__module__):
        function.__qualname__ += f"_{digest:08x}"
    dispatcher = numba.njit(**_USUAL | options)(function)
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


@cache
def _digest_of_callees(module: str) -> int:
    """A checksum of the files that a module imports kernels from, and of theirs in turn."""
    imported = vars(sys.modules[module]).values()
    homes = {value.__module__ for value in imported if is_jitted(value) or _is_intrinsic(value)}
    digest = 0
    for home in sorted(homes - {module}):
        source = Path(inspect.getfile(sys.modules[home])).read_bytes()
        digest = zlib.crc32(source, digest ^ _digest_of_callees(home))
    return digest


def _is_intrinsic(value: object) -> bool:
    return type(value).__module__ == "numba.core.extending"


class _Compilation(event.Listener):
    """Explains the wait when a kernel is not in the cache, and shares the work among the cores."""

    is_kept = True
    began = spoke = 0.0
    has_help = False

    def on_start(self, started: Any) -> None:
        root, package, *_ = f"{started.data['dispatcher'].__module__}.".split(".")
        if root != "starsieve":
            return
        now = time.monotonic()
        if not self.began:
            self.began = self.spoke = now
            once = "That happens once" if self.is_kept else _NOT_KEPT
            log.info("Compiling for this machine, which can take a minute. %s.", once)
        elif now - self.spoke > _SECONDS_BETWEEN_NOTICES:
            self.spoke = now
            log.info("Compiling %s (%.0f s so far).", _PARTS.get(package, "more"), now - self.began)
        if package in ("curves", "features", "period") and self.is_kept and not self.has_help:
            self.has_help = True
            _start_helpers()

    def on_end(self, ended: Any) -> None:
        pass


def _start_helpers() -> None:
    """Numba compiles on one core. So other processes fill the cache with what comes later."""
    count, nowhere = min(spare_cores(), _MOST_HELPERS), subprocess.DEVNULL
    for number in range(count):
        command = [sys.executable, "-P", "-m", "starsieve.warmup", str(number), str(count)]
        with suppress(OSError):  # it is only slower without them
            helper = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
            atexit.register(helper.terminate)


event.register("numba:compile", _Compilation())
