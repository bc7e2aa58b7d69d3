"""A numba type for one float32 from each of `WIDTH` rows, with +, − and ×.

It is an LLVM vector, which LLVM maps to whatever registers the processor has. The loop
vectoriser cannot do the same for the SHAP kernel: it keeps no vector in registers from one
loop to the next, and tests the buffers for overlap before each.

A *table* here is a contiguous array with a column for each of a block's `BLOCK_ROWS` rows. A
*strip* is `WIDTH` of those columns, and strips are numbered from 0.
"""

import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

# The kernel has three values live at once. At four registers each, they fit in AVX2's sixteen.
_REGISTERS_PER_VALUE = 4
# What the kernel goes back to often: three or four levels of a tree, of 24 numbers each.
_HOT_BYTES_PER_ROW = 320


def _floats_per_register() -> int:
    """On the processor that numba compiles for: AVX-512, AVX, or else SSE or NEON."""
    asked = vars(config)["CPU_FEATURES"]
    features = (get_host_cpu_features() if asked is None else asked).split(",")
    return 16 if "+avx512f" in features else 8 if {"+avx", "+avx2"} & {*features} else 4


def _data_cache_bytes() -> int:
    """The size of the level 1 cache. Outside Linux, the smallest that is common."""
    try:
        size = Path("/sys/devices/system/cpu/cpu0/cache/index0/size").read_text()
        return 1024 * int(size.strip().removesuffix("K"))
    except (OSError, ValueError):
        return 32 * 1024


WIDTH = _REGISTERS_PER_VALUE * _floats_per_register()
# A split is read, and its branches are mispredicted, once for all the strips of a block.
STRIPS = max(round(_data_cache_bytes() / _HOT_BYTES_PER_ROW / WIDTH), 1)
BLOCK_ROWS = STRIPS * WIDTH

# numba's annotations do not drop the first parameter, which callers never pass.
intrinsic: Callable[[Any], Any] = extending.intrinsic

_SINGLES = ir.VectorType(ir.FloatType(), WIDTH)
_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_PLACE = (types.intp, types.intp)  # a table's row, and a strip


class Lanes(types.Type):
    """`WIDTH` float32s in registers."""


_LANES = Lanes("Lanes")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _SINGLES))


def _repeated(builder: Any, scalar: Any) -> Any:
    blank = ir.Constant(ir.VectorType(scalar.type, WIDTH), ir.Undefined)
    first = builder.insert_element(blank, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any, vector: Any) -> Any:
    """The address of a strip of a table's row, from the first three arguments."""
    table, row, strip = arguments[:3]
    data = context.make_array(signature.args[0])(context, builder, table).data
    place = builder.add(builder.mul(row, row.type(STRIPS)), strip)
    return cgutils.gep(builder, builder.bitcast(data, vector.as_pointer()), place)


@intrinsic
def repeat(_typing: Any, value: Any) -> Any:
    """`value` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _repeated(builder, arguments[0])

    return _LANES(types.float32), emit


@intrinsic
def load(_typing: Any, table: Any, row: Any, strip: Any) -> Any:
    """`table[row, strip]`, of a float32 table."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments, _SINGLES), align=4)

    return _LANES(table, *_PLACE), emit


@intrinsic
def store(_typing: Any, table: Any, row: Any, strip: Any, lanes: Any) -> Any:
    """`table[row, strip] = lanes`, of a float32 table."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _pointer(context, builder, signature, arguments, _SINGLES)
        builder.store(arguments[3], pointer, align=4)

    return types.void(table, *_PLACE, _LANES), emit


@intrinsic
def accumulate(_typing: Any, table: Any, row: Any, strip: Any, lanes: Any) -> Any:
    """`table[row, strip] += lanes`, of a float32 or float64 table."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        is_double = table.dtype == types.float64
        added = builder.fpext(arguments[3], _DOUBLES) if is_double else arguments[3]
        pointer = _pointer(context, builder, signature, arguments, added.type)
        total = builder.fadd(builder.load(pointer, align=4), added, flags=["contract"])
        builder.store(total, pointer, align=4)

    return types.void(table, *_PLACE, _LANES), emit


@intrinsic
def where_at_most(_typing: Any, table: Any, row: Any, strip: Any, limit: Any, lanes: Any) -> Any:
    """`np.where(table[row, strip] <= limit, lanes, 0)`, with `limit` in the table's precision."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        limits = _repeated(builder, arguments[3])
        pointer = _pointer(context, builder, signature, arguments, limits.type)
        within = builder.fcmp_ordered("<=", builder.load(pointer, align=4), limits)
        return builder.select(within, arguments[4], _SINGLES(None))

    return _LANES(table, *_PLACE, table.dtype, _LANES), emit


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @type_callable(operation)
    def result_type(_typing: Any) -> Any:
        return lambda left, right: _LANES if left == right == _LANES else None

    @lower_builtin(operation, Lanes, Lanes)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # "contract" lets a multiply and an add become one instruction.
        return getattr(builder, instruction)(*arguments, flags=["contract"])


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
