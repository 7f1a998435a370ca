"""Passing a named tuple of arrays to inner kernels as one pointer.

Numba hands a tuple over field by field, some seven words an array. With dozens of arrays, that makes every
call slow and every function slow to compile. A reference reads like the tuple that it stands for.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import impl_ret_borrowed, lower_getattr_generic
from numba.core.types.containers import BaseNamedTuple
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, models, register_model

from hdsolve._jit import tricks


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target})")


@register_model(_Reference)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, reference: _Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.target).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:
        if name not in reference.target.fields:
            return None
        field = reference.target[reference.target.fields.index(name)]
        return _Reference(field) if isinstance(field, BaseNamedTuple) else field


@lower_getattr_generic(_Reference)  # type: ignore[untyped-decorator]
def _read_field(context: Any, builder: Any, reference: _Reference, pointer: Any, name: str) -> Any:
    index = reference.target.fields.index(name)
    field = cgutils.gep_inbounds(builder, pointer, 0, index)
    if isinstance(reference.target[index], BaseNamedTuple):
        return field
    # Where references are counted, the reader will release one.
    return impl_ret_borrowed(context, builder, reference.target[index], _load(builder, field))


def _load(builder: Any, pointer: Any) -> Any:
    """Load word by word, so that the compiler drops the words that are not used."""
    kind = pointer.type.pointee
    if isinstance(kind, ir.Aggregate):
        value = ir.Constant(kind, ir.Undefined)
        for index in range(len(kind)):
            part = _load(builder, cgutils.gep_inbounds(builder, pointer, 0, index))
            value = builder.insert_value(value, part, index)
        return value
    return builder.load(pointer)


@intrinsic  # type: ignore[untyped-decorator]
def _refer(_: Any, target: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return cgutils.alloca_once_value(builder, args[0])

    if not tricks.uses("references"):
        return target(target), lambda _context, _builder, _signature, args: args[0]
    return _Reference(target)(target), emit


# Call it once in a lean kernel, on an argument. The reference lasts until that kernel returns.
refer: Any = _refer
