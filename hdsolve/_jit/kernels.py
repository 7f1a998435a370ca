"""The decorators that make kernels: functions on arrays and numbers that Numba compiles.

Two things differ from Python in a kernel. Integers have 64 bits and wrap around. An index that is not a
constant must not be negative.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

from hdsolve._jit import tricks
from hdsolve._jit.cache import KernelCache
from hdsolve._jit.compiling import off_the_clock
from hdsolve._jit.pipeline import InnerCompiler, KernelCompiler

F = TypeVar("F", bound=Callable[..., Any])
Array = NDArray[Any]
# In a kernel this widens an integer, and keeps a constant from compiling its callee once more.
int64 = cast("Callable[[Any], int]", np.int64)

_LEAN = {"_nrt": not tricks.uses("no-reference-counts"), "error_model": "numpy"}


def kernel(function: F) -> F:
    """Compile a function that Python calls, and that may allocate arrays."""
    return _compile_outer(function, error_model="numpy")


def lean_kernel(function: F) -> F:
    """Compile a function that Python calls and that allocates nothing, so that it counts no references."""
    return _compile_outer(function, **_LEAN)


def inner_kernel(function: F) -> F:
    """Compile a function that only kernels call, and that allocates nothing."""
    return _compile_inner(function)


def guiding_kernel(function: F) -> F:
    """Compile an inner kernel whose floats only guide a search, so that sums may be reordered and vectorised."""
    if not tricks.uses("reordered-sums"):
        return _compile_inner(function)
    return _compile_inner(function, fastmath={"reassoc", "contract", "nnan", "nsz"})


def chosen_by_class(kernels: dict[type, Any]) -> Callable[[F], F]:
    """Make a stub stand, in kernels, for the inner kernel that `kernels` has for its first argument's class.

    The choice is made while the caller compiles, so it costs nothing later, and only the kernels that are
    used are compiled. The class must be a named tuple that is defined in the same module as its kernel.
    """

    def choose(*argument_types: Any) -> Any:
        return kernels[argument_types[0].instance_class].py_func

    def register(stub: F) -> F:
        overload(stub, strict=False, jit_options={**_LEAN, "forceinline": True})(choose)
        return stub

    return register


@cache
def record_type(fields: type) -> np.dtype[np.void]:
    """The NumPy record that has a class's annotated fields: each `int` as int64, and each `float` as float64.

    A kernel reads and writes an element of an array of these by the same names. So the class documents the
    state, one field a line, and is the element's type for the type checker.
    """
    widths = {int: np.int64, float: np.float64}
    return np.dtype([(name, widths[kind]) for name, kind in fields.__annotations__.items()], align=True)


def _compile_inner(function: F, **options: object) -> F:
    compiler = InnerCompiler if tricks.uses("link-only") else KernelCompiler
    dispatcher = numba.njit(
        function, pipeline_class=compiler, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_LEAN, **options
    )
    return cast("F", dispatcher)


def _compile_outer(function: F, **options: object) -> F:
    dispatcher = numba.njit(
        function, pipeline_class=KernelCompiler, nogil=True, no_cfunc_wrapper=True, **options
    )
    dispatcher._cache = KernelCache(function)
    # The dispatcher calls this method when Python brings argument types that it has no code for yet.
    compile_for_args = dispatcher._compile_for_args
    dispatcher._compile_for_args = lambda *arguments: off_the_clock(partial(compile_for_args, *arguments))
    return cast("F", dispatcher)
