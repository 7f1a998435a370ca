"""How kernels are compiled and cached, and the machine instructions that they share.

In a kernel, an index that is not a constant must not be negative.
"""

import hashlib
import logging
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import event, types
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic
from numpy.typing import NDArray

from hdsolve.budget import CLOCK
from hdsolve.pipeline import InnerCompiler, KernelCompiler

F = TypeVar("F", bound=Callable[..., Any])
Array = NDArray[Any]
# In a kernel this widens an integer, and keeps a constant from compiling its callee once more.
int64 = cast("Callable[[Any], int]", np.int64)


def kernel(function: F) -> F:
    """Compile a function that may allocate arrays."""
    return _compile(function)


def lean_kernel(function: F) -> F:
    """Compile a hot function that allocates nothing, so that passing it arrays counts no references."""
    return _compile(function, _nrt=False)


def inner_kernel(function: F) -> F:
    """Compile a lean function that only kernels call."""
    return _compile_inner(function)


def guiding_kernel(function: F) -> F:
    """Compile an inner kernel whose floats only guide a search, so that sums may be reordered and vectorised."""
    return _compile_inner(function, fastmath={"reassoc", "contract", "nnan", "nsz"})


def _compile_inner(function: F, **options: object) -> F:
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False, "error_model": "numpy"}
    return cast("F", numba.njit(function, pipeline_class=InnerCompiler, **options))


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba imports its whole compiler before it looks in the cache. Compiled code needs only the runtime."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _compile(function: F, **options: bool) -> F:
    compiled = numba.njit(
        function,
        nogil=True,
        pipeline_class=KernelCompiler,
        error_model="numpy",
        no_cfunc_wrapper=True,
        **options,
    )
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _cache_folder(function.__module__)
    try:
        compiled._cache = _QuickCache(function)
    except RuntimeError:
        pass  # No folder is writable: every run compiles.
    finally:
        numba.config.CACHE_DIR = usual
    return cast("F", compiled)


@cache
def _source(module: str) -> bytes:
    path = Path(__file__).parents[1].joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()


@cache
def _cache_folder(module: str) -> str:
    """Numba misses edits to a callee in another file, so the folder is named after all that a module imports."""
    reached = [module]
    for importer in reached:
        imported = re.findall(rb"^from (hdsolve[\w.]+) import", _source(importer), re.MULTILINE)
        reached += sorted({name.decode() for name in imported} - set(reached))
    digest = hashlib.sha256(b"".join(map(_source, reached)))
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("hdsolve")
    return str(Path(root, digest.hexdigest()[:16]))


class _OffTheClock(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        CLOCK.pause()

    def on_end(self, _: object) -> None:
        CLOCK.resume()


class _SayCompiling(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("hdsolve"):
            self.said = True
            logging.getLogger("hdsolve").info("Compiling the solver; later runs start from the cache.")

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compiler_lock", _OffTheClock())
event.register("numba:compile", _SayCompiling())


@inner_kernel
def mix(value: int) -> int:
    """A hash of 64 bits."""
    value = (value ^ (value >> 31)) * 0x2545F4914F6CDD1D + 0x632BE59BD9B4E019
    return (value ^ (value >> 29)) * 0x369DEA0F31A53F85


@intrinsic  # type: ignore[untyped-decorator]
def popcount(_: Any, word: Any) -> Any:
    """The number of set bits of a uint64, as an int64."""
    return types.int64(types.uint64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit of a uint64 that is not 0."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, True))

    return types.int64(types.uint64), emit


@intrinsic  # type: ignore[untyped-decorator]
def stopped(_: Any, flag: Any) -> Any:
    """Whether a budget's flag is up. The load is atomic, so the compiler cannot lift it out of a loop."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        value = builder.load_atomic(data, "monotonic", 8)
        return builder.icmp_signed("!=", value, value.type(0))

    return types.boolean(flag), emit
