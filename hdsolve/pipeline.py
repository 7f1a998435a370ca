"""Numba's compiler as inner kernels use it: they are optimised once, and their indices do not wrap around."""

from typing import Any

from numba.core import ir, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NopythonRewrites
from numba.core.types.containers import BaseTuple, Tuple


class _ForLinkingOnly(JITCodeLibrary):  # type: ignore[misc]
    """Numba optimises and emits a function anew at every level of callers. Once, at the top, is enough."""

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._shared_module = self._get_module_for_linking().clone()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(FunctionPass):  # type: ignore[misc]
    """Numba tests every signed index, to count from the end if it is negative. That slows the short loops."""

    _name = "hdsolve_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for access, signature in list(state.calltypes.items()):
            indexed = isinstance(access, ir.SetItem) or getattr(access, "op", None) == "getitem"
            if indexed and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[access]
                state.calltypes[access] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, BaseTuple):
        return Tuple(list(map(_unsigned, index)))
    return types.uintp if isinstance(index, types.Integer) else index


class InnerCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _ForLinkingOnly(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        (passes,) = super().define_pipelines()
        passes.add_pass_after(_UnsignedIndices, NopythonRewrites)
        passes.finalize()
        return [passes]
