"""Numba's compiler as the kernels use it: integers wrap around, and indices do not."""

import operator
from typing import Any

from numba.core import ir, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NopythonRewrites
from numba.core.types.containers import BaseTuple, Tuple

from hdsolve._jit import tricks
from hdsolve._jit.compiling import stop_if_cancelled

_WRAPPING = (operator.add, operator.sub, operator.mul, operator.iadd, operator.isub, operator.imul)


@register_pass(mutates_CFG=False, analysis_only=False)
class _Unsigned(FunctionPass):  # type: ignore[misc]
    """Do some operations on unsigned integers, which have the same bits.

    Signed overflow is undefined in Numba, so LLVM may fold a hash to a constant. And Numba tests every signed
    index, to count from the end if it is negative, which slows the short loops.
    """

    _name = "hdsolve_unsigned"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        stop_if_cancelled()
        for operation, signature in list(state.calltypes.items()):
            del state.calltypes[operation]
            state.calltypes[operation] = _retyped(operation, signature)
        return True


def _retyped(operation: Any, signature: Any) -> Any:
    kind = getattr(operation, "op", None)
    is_indexing = kind == "getitem" or isinstance(operation, ir.SetItem)
    if is_indexing and isinstance(signature.args[0], types.Array) and tricks.uses("unsigned-indices"):
        array, index, *value = signature.args
        return signature.replace(args=(array, _unsigned(index), *value))
    may_overflow = kind in ("binop", "inplace_binop") and operation.fn in _WRAPPING
    if may_overflow and signature.return_type == types.int64:
        return signature.replace(return_type=types.uint64, args=(types.uint64, types.uint64))
    return signature


def _unsigned(index: Any) -> Any:
    if isinstance(index, BaseTuple):
        return Tuple(list(map(_unsigned, index)))
    return types.uintp if isinstance(index, types.Integer) else index


class KernelCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        (passes,) = super().define_pipelines()
        passes.add_pass_after(_Unsigned, NopythonRewrites)
        passes.finalize()
        return [passes]


class _ForLinkingOnly(JITCodeLibrary):  # type: ignore[misc]
    """Numba optimises and emits a function anew at every level of callers. Once, at the top, is enough."""

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._shared_module = self._get_module_for_linking().clone()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class InnerCompiler(KernelCompiler):
    def define_pipelines(self) -> Any:
        self.state.library = _ForLinkingOnly(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()
