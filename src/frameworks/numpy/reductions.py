"""Reductions, scans and products. JAX has these too."""

from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.shared import products, selection, shapes, statistics
from frameworks.shared.arrays import FLOATS, apply, cast, truth, widened
from python import machine

from .arrays import IS_JAX, array_of, as_indices, method, ndarray, result, type_name


def _axes(x: Any, axis: Any, takes_scalars: bool = True) -> Any:
    if isinstance(axis, bool) or (isinstance(axis, list) and not IS_JAX):
        raise TypeError(f"an axis is a whole number or a tuple, not a {type(axis).__name__}")
    return None if x._rank == 0 and takes_scalars and not IS_JAX and axis in (0, -1) else axis


def _totalling(op: str) -> Any:
    def call(
        a: Data, axis: Ints = None, dtype: Type = None, out: None = None, keepdims: Flag = False
    ) -> Any:
        x = array_of(a, type_name(dtype))
        return cast(
            statistics.reduce(op, x, _axes(x, axis, op != "mean"), keepdims), type_name(dtype)
        )

    return method(machine.rename(call, op))


def _choosing(op: str) -> Any:
    def call(a: Data, axis: Ints = None, out: None = None, keepdims: Flag = False) -> Any:
        x = array_of(a)
        return statistics.reduce(op, x, _axes(x, axis), keepdims)

    return method(machine.rename(call, op))


def _locating(op: str) -> Any:
    def call(a: Data, axis: int | None = None, out: None = None, *, keepdims: Flag = False) -> Any:
        x = array_of(a)
        return as_indices(statistics.locate(op, x, _axes(x, axis), keepdims))

    return method(machine.rename(call, op))


def _scanning(op: str) -> Any:
    def call(a: Data, axis: int | None = None, dtype: Type = None) -> Any:
        x = array_of(a, type_name(dtype))
        y = statistics.scan(op, x, None if x._rank == 0 and axis in (0, -1) else axis)
        return cast(y, type_name(dtype, x._type if IS_JAX and x._type != "bool" else None))

    return method(machine.rename(call, op))


def _spreading(op: str) -> Any:
    def call(
        a: Data,
        axis: Ints = None,
        dtype: None = None,
        out: None = None,
        ddof: float = 0,
        keepdims: Flag = False,
        *,
        correction: float | None = None,
    ) -> Any:
        x, lost = array_of(a), ddof if correction is None else correction
        y = statistics.variance(widened(x) if IS_JAX else x, _axes(x, axis, False), keepdims, lost)
        if IS_JAX and statistics.count(x, axis) <= lost:
            y = apply("mul", y, float("nan"))
        y = cast(y, x._type if x._type in FLOATS else None)
        return apply("sqrt", y) if op == "std" else y

    return method(machine.rename(call, op))


sum, prod, mean = map(_totalling, ("sum", "prod", "mean"))
max, min, any, all = map(_choosing, ("max", "min", "any", "all"))
argmax, argmin = map(_locating, ("argmax", "argmin"))
cumsum, cumprod = map(_scanning, ("cumsum", "cumprod"))
var, std = map(_spreading, ("var", "std"))
amax, amin = max, min


def count_nonzero(a: Data, axis: Ints = None, *, keepdims: Flag = False) -> Any:
    return sum(truth(array_of(a)), axis, keepdims=keepdims)


def ptp(a: Data, axis: Ints = None, out: None = None, keepdims: Flag = False) -> Any:
    return max(a, axis, keepdims=keepdims) - min(a, axis, keepdims=keepdims)


def median(a: Data, axis: int | None = None, *, keepdims: Flag = False) -> Any:
    x = array_of(a)
    rows, along = (shapes.flat(x), 0) if axis is None else (x, shapes.axis_in(x._rank, axis))
    length = rows._shape[along]
    y = mean(
        shapes.narrow(
            selection.sort("sort", rows, along), along, (length - 1) // 2, length // 2 + 1
        ),
        along,
    )
    has_nan = any(apply("is_nan", rows), along)
    y = apply("where", has_nan, float("nan"), y) if True in graph.cells(has_nan) else y
    return shapes.unsqueeze(y, shapes.axes_in(x._rank, axis)) if keepdims else y


def diff(a: Data, n: int = 1, axis: int = -1) -> Any:
    return statistics.difference(array_of(a), n, axis) if n else array_of(a)


@method
def trace(a: Data, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Type = None) -> Any:
    return sum(selection.diagonal(array_of(a), offset, axis1, axis2), -1, dtype)


def matmul(x1: Data, x2: Data, /) -> Any:
    return products.matmul(array_of(x1), array_of(x2))


@method
def dot(a: Data, b: Data) -> Any:
    a, b = array_of(a), array_of(b)
    if 0 in (a._rank, b._rank):
        return a * b
    return products.matmul(a, b) if b._rank <= 2 else products.contract(a, b, -1, -2)


def vdot(a: Data, b: Data) -> Any:
    return products.matmul(shapes.flat(array_of(a)), shapes.flat(array_of(b)))


def inner(a: Data, b: Data) -> Any:
    return products.inner(array_of(a), array_of(b))


def outer(a: Data, b: Data) -> Any:
    return products.outer(shapes.flat(array_of(a)), shapes.flat(array_of(b)))


def matvec(x1: Data, x2: Data, /) -> Any:
    return products.matvec(array_of(x1), array_of(x2))


def kron(a: Data, b: Data) -> Any:
    return products.kron(array_of(a), array_of(b))


def tensordot(a: Data, b: Data, axes: Any = 2) -> Any:
    y = products.tensordot(array_of(a), array_of(b), axes)
    return y if y._rank else graph.alias(y, ndarray, "copy")


def einsum(
    subscripts: Any, /, *operands: Data, optimize: Any = False, precision: Any = None
) -> Any:
    arrays = [array_of(own) for own in operands]
    if isinstance(subscripts, str) and not IS_JAX:
        inputs, arrow, output = subscripts.replace(" ", "").partition("->")
        terms = zip(inputs.split(","), arrays, strict=False)
        if (
            arrow
            and "..." not in output
            and [x for term, x in terms if "..." in term and x._rank > len(term) - 3]
        ):
            raise ValueError("NumPy's einsum does not add up over ...; put it in the result too")
    return result(products.einsum(subscripts, arrays))
