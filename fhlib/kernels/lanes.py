"""A Numba type that holds eight floats, so that one instruction serves eight patches.

A small decomposition is a chain of square roots and divisions, each waiting for the last. Eight
chains side by side take no longer than one. `Lanes` have a float's arithmetic, and a float stands
for eight copies of itself. A comparison gives 1 or 0 in each lane, for `where` and `anywhere`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typeconv import Conversion
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_cast,
    models,
    register_model,
    type_callable,
)

from fhlib.checks import Array
from fhlib.compiled import kernel

Lanes = Any  # one value, or an array of them: they exist only in compiled code

WIDTH = 8
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
ZERO, ONE = (ir.Constant(VECTOR, [number] * WIDTH) for number in (0.0, 1.0))


class LanesType(types.Type):
    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if self.unify(context, other) else None

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        return self if isinstance(other, types.Number | types.Boolean) else None


LANES = LanesType("Lanes")


@register_model(LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, VECTOR)


@lower_cast(types.Boolean, LanesType)
@lower_cast(types.Number, LanesType)
def _copies(context: Any, builder: Any, source: types.Type, target: LanesType, value: Any) -> Any:
    vector, number = ZERO, context.cast(builder, value, source, types.float64)
    for lane in range(WIDTH):
        vector = builder.insert_element(vector, number, cgutils.int32_t(lane))
    return vector


def where(condition: Lanes, a: Lanes, b: Lanes) -> Lanes:
    """a in the lanes where the condition holds, and b in the others."""


def maximum(a: Lanes, b: Lanes) -> Lanes:
    """The larger, in each lane."""


def anywhere(condition: Lanes) -> Any:
    """Whether the condition holds in any lane."""


def _define(function: Callable, arity: int, emit: Callable, result: Any = LANES) -> None:
    """Let compiled code call `function` on Lanes. `emit(builder, *arguments)` writes its code."""

    def typed(*arguments: types.Type) -> Any:
        return result(*[LANES] * arity) if LANES in arguments else None

    typers: dict[int, Any] = {
        1: lambda a: typed(a),
        2: lambda a, b: typed(a, b),
        3: lambda a, b, c: typed(a, b, c),
    }
    type_callable(function)(lambda _: typers[arity])
    lower_builtin(function, *[LANES] * arity)(lambda _, builder, __, args: emit(builder, *args))


def _arithmetic(name: str) -> Callable:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _comparison(sign: str) -> Callable:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), ONE, ZERO)


def _llvm(name: str) -> Callable:
    def emit(builder: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(VECTOR, [VECTOR] * len(arguments))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64")
        return builder.call(function, arguments)

    return emit


def _where(builder: Any, condition: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("!=", condition, ZERO), a, b)


def _anywhere(builder: Any, condition: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("!=", condition, ZERO), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


for _name, _code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), 2, _arithmetic(_code))
    _define(getattr(operator, f"i{_name}"), 2, _arithmetic(_code))
_define(operator.neg, 1, lambda builder, a: builder.fneg(a))
_define(operator.gt, 2, _comparison(">"))
_define(abs, 1, _llvm("fabs"))
_define(math.sqrt, 1, _llvm("sqrt"))
_define(math.copysign, 2, _llvm("copysign"))
_define(maximum, 2, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(where, 3, _where)
_define(anywhere, 1, _anywhere, types.boolean)


@intrinsic
def _pointer(context: Any, address: types.Integer) -> tuple[Any, Callable]:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], VECTOR.as_pointer())

    return types.CPointer(LANES)(address), emit


@kernel(no_cpython_wrapper=True)
def scratch(count: int, rows: int, columns: int) -> tuple[Array, Lanes]:
    """`count` matrices of zeros, seen twice: as floats (count, rows, columns, 8), and as Lanes.

    The floats own the memory, so the Lanes last only for as long as the floats are in use.
    """
    size = count * rows * columns * WIDTH
    spare = np.zeros(size + WIDTH)
    first = (WIDTH - np.intp(spare.ctypes.data) // 8 % WIDTH) % WIDTH  # Lanes must be aligned
    floats = spare[first : first + size].reshape(count, rows, columns, WIDTH)
    pointer: Any = _pointer(floats.ctypes.data)  # type: ignore[call-arg]
    return floats, numba.carray(pointer, (count, rows, columns))
