"""Vectors of 64 unsigned integers, one lane a query. LLVM maps them to the registers that the machine has."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic, models, register_model
from numpy.typing import DTypeLike

from hdsolve._jit.kernels import Array

LANES = 64
_LINE_BYTES = 64


class _Lanes(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"Lanes{bits}")


def _vector(bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), LANES)


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _vector(lanes.bits))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(
        builder.gep(data, [args[1]]), _vector(signature.args[0].dtype.bitwidth).as_pointer()
    )


def _spread(builder: Any, value: Any, bits: int) -> Any:
    """A vector as it is, or an int64 in every lane."""
    if isinstance(value.type, ir.VectorType):
        return value
    blank = ir.Constant(_vector(bits), None)
    first = builder.insert_element(blank, builder.trunc(value, ir.IntType(bits)), ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.Constant(_vector(32), None))


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, at: Any) -> Any:
    """The lanes `array[at : at + LANES]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=1)

    return _Lanes(array.dtype.bitwidth)(array, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def save(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """Set `array[at : at + LANES]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=1)
        return context.get_dummy_value()

    return types.none(array, types.int64, lanes), emit


@intrinsic  # type: ignore[untyped-decorator]
def zeros(_: Any) -> Any:
    """Lanes of 8 bits."""
    return _Lanes(8)(), lambda *_: ir.Constant(_vector(8), None)


@intrinsic  # type: ignore[untyped-decorator]
def widen(_: Any, lanes: Any) -> Any:
    """From 8 bits to 16."""
    return _Lanes(16)(lanes), lambda _context, builder, _signature, args: builder.zext(args[0], _vector(16))


def _binary(operation: Callable[[Any, Any, Any], Any], result: Any = None) -> Any:
    """An operation on lanes and, second, lanes of the same width or a number."""

    def typer(_: Any, left: Any, right: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            return operation(builder, args[0], _spread(builder, args[1], left.bits))

        return (result or left)(left, right if isinstance(right, _Lanes) else types.int64), emit

    return intrinsic(typer)


def _test(relation: str) -> Any:
    """A comparison that gives 8-bit lanes of 0 and 1."""
    return _binary(
        lambda builder, a, b: builder.zext(builder.icmp_unsigned(relation, a, b), _vector(8)), _Lanes(8)
    )


add = _binary(lambda builder, a, b: builder.add(a, b))
subtract = _binary(lambda builder, a, b: builder.sub(a, b))
times = _binary(lambda builder, a, b: builder.mul(a, b))
minimum = _binary(lambda builder, a, b: builder.select(builder.icmp_unsigned("<", a, b), a, b))
maximum = _binary(lambda builder, a, b: builder.select(builder.icmp_unsigned(">", a, b), a, b))
# The first lanes where the second hold 1, and 0 where they hold 0.
where = _binary(
    lambda builder, a, b: builder.select(builder.trunc(b, _vector(1)), a, ir.Constant(a.type, None))
)
# A word with a bit for each lane in which the first is less than the second.
bits_below = _binary(
    lambda builder, a, b: builder.bitcast(builder.icmp_unsigned("<", a, b), ir.IntType(LANES)), types.uint64
)
equal = _test("==")
unequal = _test("!=")
at_least = _test(">=")
less = _test("<")


def aligned_zeros(count: int, dtype: DTypeLike) -> Array:
    """Zeros on lines of the processor's cache that they have to themselves, so that no vector straddles two."""
    size = count * np.dtype(dtype).itemsize
    spare = np.zeros(size + 2 * _LINE_BYTES, np.uint8)
    start = -spare.ctypes.data % _LINE_BYTES
    return spare[start : start + size].view(dtype)
