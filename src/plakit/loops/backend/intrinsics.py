"""Short vectors that live in registers, as a Numba type.

LLVM's own vectoriser wants long loops and leaves a scalar tail, which is most of a short row.
These are portable: LLVM splits them into whatever registers the processor has.

Each function below gets the Numba types of its arguments, and returns a signature and a function
that emits the LLVM instructions. Neither library has type annotations for these.
"""

from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # its annotations miss that callers omit the first argument
_INT32 = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _call(builder: Any, name: str, result: Any, *arguments: Any, **flags: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, arguments, **flags)


def _suffix(vector: Any) -> str:
    return f"v{vector.count}{vector.element.intrinsic_name}"


def _splat(builder: Any, scalar: Any, count: int) -> Any:
    vector = ir.VectorType(scalar.type, count)
    first = builder.insert_element(vector(ir.Undefined), scalar, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, count)([0] * count))


def _places(builder: Any, count: int, comparison: str, limit: Any) -> Any:
    """A mask of the lanes whose place compares so with `limit`."""
    limits = _splat(builder, builder.trunc(limit, _INT32), count)
    return builder.icmp_signed(comparison, limits.type(list(range(count))), limits)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of flat index arguments[1] in the contiguous array arguments[0]."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [context.cast(builder, arguments[1], signature.args[1], types.intp)])


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, at: Any, count: Any) -> Any:
    """`count` elements from flat index `at`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)

    return Lanes(array.dtype, count.literal_value)(array, at, count), build


@intrinsic(prefer_literal=True)
def load_first(_: Any, array: Any, at: Any, count: Any, wanted: Any) -> Any:
    """Like `load`, but lanes from `wanted` on are zero, and their memory is not touched."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        mask = _places(builder, vector.count, "<", arguments[3])
        address = _address(context, builder, signature, arguments)
        address = builder.bitcast(address, vector.as_pointer())
        name = f"llvm.masked.load.{_suffix(vector)}.p0"
        return _call(builder, name, vector, address, _INT32(1), mask, vector(None))

    return Lanes(array.dtype, count.literal_value)(array, at, count, types.int64), build


@intrinsic
def store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, arguments[2].type.as_pointer()), 1)

    return types.none(array, at, lanes), build


@intrinsic
def store_from(_: Any, array: Any, at: Any, lanes: Any, first: Any) -> Any:
    """Like `store`, but the elements under the lanes before `first` keep their values."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        address = builder.bitcast(address, arguments[2].type.as_pointer())
        mask = _places(builder, lanes.count, ">=", arguments[3])
        builder.store(
            builder.select(mask, arguments[2], builder.load(address, align=1)), address, 1
        )

    return types.none(array, at, lanes, types.int64), build


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Start to fetch the cache line at an address. Any address is safe."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        read, keep, data = _INT32(0), _INT32(3), _INT32(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, read, keep, data)

    return types.none(types.intp), build


@intrinsic
def address_of(_: Any, array: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(_address(context, builder, signature, arguments), cgutils.intp_t)

    return types.intp(array, at), build


@intrinsic
def opaque(_: Any, number: Any) -> Any:
    """The same integer, hidden from LLVM. A loop whose counter goes through it is not unrolled.

    Unrolling costs a short row more in preparation than the whole loop would.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        identity = ir.FunctionType(cgutils.intp_t, [cgutils.intp_t])
        return builder.asm(identity, "", "=r,0", arguments, side_effect=False)

    return types.intp(types.intp), build


@intrinsic(prefer_literal=True)
def filled(_: Any, scalar: Any, count: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _splat(builder, arguments[0], count.literal_value)

    return Lanes(types.unliteral(scalar), count.literal_value)(scalar, count), build


@intrinsic
def widened(_: Any, lanes: Any) -> Any:
    """As float64, exactly."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if lanes.dtype == types.float64:
            return arguments[0]
        convert = builder.sitofp if isinstance(lanes.dtype, types.Integer) else builder.fpext
        return convert(arguments[0], context.get_value_type(signature.return_type))

    return Lanes(types.float64, lanes.count)(lanes), build


@intrinsic
def add(_: Any, a: Any, b: Any) -> Any:
    return a(a, b), lambda context, builder, signature, arguments: builder.fadd(*arguments)


@intrinsic
def multiply(_: Any, a: Any, b: Any) -> Any:
    """Rounded, and never fused with an `add` that follows."""
    return a(a, b), lambda context, builder, signature, arguments: builder.fmul(*arguments)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, fused where the processor can."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0].type
        return _call(builder, f"llvm.fmuladd.{_suffix(vector)}", vector, *arguments)

    return a(a, b, c), build


@intrinsic
def multiply_add_pairs(_: Any, a: Any, b: Any, c: Any) -> Any:
    """c + the dot product of the two 16-bit halves of a's lane with those of b's."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        halves, whole = (ir.VectorType(ir.IntType(bits), 2 * a.count) for bits in (16, 32))
        left, right = (builder.sext(builder.bitcast(each, halves), whole) for each in arguments[:2])
        products = builder.mul(left, right)
        places = (arguments[2].type(list(range(first, whole.count, 2))) for first in (0, 1))
        even, odd = (builder.shuffle_vector(products, products, each) for each in places)
        return builder.add(arguments[2], builder.add(even, odd))

    return c(a, b, c), build


@intrinsic
def rounded(_: Any, lanes: Any) -> Any:
    """Integers as float32."""
    result = Lanes(types.float32, lanes.count)
    return result(lanes), lambda context, builder, signature, arguments: builder.sitofp(
        arguments[0], context.get_value_type(result)
    )


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, in any order."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0].type
        name = f"llvm.vector.reduce.fadd.{_suffix(vector)}"
        start = vector.element(-0.0)
        return _call(builder, name, vector.element, start, arguments[0], fastmath=("reassoc",))

    return lanes.dtype(lanes), build


@intrinsic
def add_where_below(_: Any, counts: Any, amount: Any, values: Any, limits: Any) -> Any:
    """counts + amount in the lanes where values < limits."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        before, step, left, right = arguments
        after = builder.add(before, _splat(builder, step, counts.count))
        return builder.select(builder.fcmp_ordered("<", left, right), after, before)

    return counts(counts, counts.dtype, values, limits), build
