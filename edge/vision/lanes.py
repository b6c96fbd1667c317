"""Sixteen floats as one value inside a kernel.

LLVM maps it to one AVX-512 register, two of AVX or four of NEON. Loops left to the vectoriser keep their
sums in memory, which makes a convolution several times slower. No function here checks bounds.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FLOAT_BYTES = 4


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")
register_model(_Lanes)(partial(models.PrimitiveModel, be_type=_VECTOR))


# numba's own annotation gets the arguments wrong.
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """`array.flat[index : index + LANES]`"""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = builder.bitcast(_address(context, builder, array, *values), _VECTOR.as_pointer())
        return builder.load(address, align=_FLOAT_BYTES)

    return _lanes(array, types.intp), emit


@_intrinsic
def add_product(_: Any, total: Any, lanes: Any, array: Any, index: Any) -> Any:
    """`total + lanes * array.flat[index]`"""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        factor = _spread(builder, builder.load(_address(context, builder, array, *values[2:])))
        return builder.fadd(
            values[0], builder.fmul(values[1], factor, flags=["contract"]), flags=["contract"]
        )

    return _lanes(total, lanes, array, types.intp), emit


@_intrinsic
def store_at_least(_: Any, array: Any, index: Any, lanes: Any, floor: Any) -> Any:
    """`array.flat[index : index + LANES] = maximum(lanes, floor)`"""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *values[:2]), _VECTOR.as_pointer())
        value, least = values[2], _spread(builder, values[3])
        larger = builder.select(builder.fcmp_ordered(">", value, least), value, least)
        builder.store(larger, address, align=_FLOAT_BYTES)

    return types.void(array, types.intp, lanes, types.float32), emit
