"""Reductions and scans. JAX has these too."""

from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.numpy.arrays import check_not_pytorchs
from frameworks.shared import selection, shapes, statistics
from frameworks.shared.arrays import FLOATS, apply, cast, truth, widened, width
from python import machine

from .arrays import (
    IS_JAX,
    as_indices,
    floats,
    floats_name,
    joined,
    method,
    ndarray,
    type_name,
)
from .arrays import array_of as _any_array

# NumPy tells an argument that is None from one that is left out.
_ABSENT: Any = None if IS_JAX else ...


def _array(data: Any, name: str | None = None) -> Any:
    check_not_pytorchs(data)
    return _any_array(data, name)


def _axes(x: Any, axis: Any, takes_scalars: bool = True) -> Any:
    if isinstance(axis, bool) or (isinstance(axis, list) and not IS_JAX):
        raise TypeError(f"an axis is a whole number or a tuple, not a {type(axis).__name__}")
    return None if x._rank == 0 and takes_scalars and not IS_JAX and axis in (0, -1) else axis


def _mask(x: Any, where: Any) -> Any:
    """Which cells count, or None if all do."""
    if where is None or where is True:
        return None
    if _array(where)._type != "bool":
        raise TypeError("where takes truth values")
    return shapes.broadcast(_array(where), x._shape)


def _masked(x: Any, mask: Any, filler: Any) -> Any:
    if mask is None:
        return x
    return apply("where", mask, x, bool(filler) if x._type == "bool" else filler)


def _totalling(op: str) -> Any:
    def call(
        a: Data,
        axis: Ints = None,
        dtype: Type = None,
        out: None = None,
        keepdims: Flag = False,
        initial: Data = _ABSENT,
        where: Data = None,
    ) -> Any:
        x = _array(a, type_name(dtype))
        if initial is None and not IS_JAX:
            machine.refuse(f"Tilescope has no model of a {op} with no identity; leave initial out")
        counted = _masked(x, _mask(x, where), int(op == "prod"))
        y = cast(statistics.reduce(op, counted, _axes(x, axis), keepdims), type_name(dtype))
        if initial is _ABSENT:
            return y
        return apply("add" if op == "sum" else "mul", y, _array(initial, y._type))

    def own(
        self: Any,
        axis: Ints = None,
        dtype: Type = None,
        out: None = None,
        keepdims: Flag = False,
        *,
        where: Data = None,
    ) -> Any:
        return call(self, axis, dtype, None, keepdims, where=where)

    # JAX's method passes over an initial value.
    method(machine.rename(own, op) if IS_JAX and op == "sum" else call, op)
    return machine.rename(call, op)


@method
def mean(
    a: Data,
    axis: Ints = None,
    dtype: Type = None,
    out: None = None,
    keepdims: Flag = False,
    *,
    where: Data = None,
) -> Any:
    x, name = _array(a, type_name(dtype)), type_name(dtype)
    mask = _mask(x, where)
    axes = _axes(x, axis, mask is not None)
    if name is not None and name not in FLOATS:
        machine.refuse("Tilescope has no model of a mean that is taken in whole numbers")
    if mask is None:
        return statistics.reduce("mean", x, axes, keepdims)
    x = floats(x)
    total = statistics.reduce("sum", widened(_masked(x, mask, 0)), axes, keepdims)
    return cast(total / cast(statistics.reduce("sum", mask, axes, keepdims), total._type), x._type)


def _choosing(op: str) -> Any:
    def call(
        a: Data,
        axis: Ints = None,
        out: None = None,
        keepdims: Flag = False,
        initial: float | None = None,
        where: Data = None,
    ) -> Any:
        x = _array(a)
        axes, mask = _axes(x, axis), _mask(x, where)
        if initial is None and mask is not None:
            raise ValueError(f"with where, {op} needs an initial value too")
        if initial is None:
            return statistics.reduce(op, x, axes, keepdims)
        start = _array(initial, x._type)
        if not statistics.count(x, axes):
            return cast(statistics.reduce("sum", x, axes, keepdims), x._type) + start
        worst = selection.extremes_of(x._type)[op == "min"]
        return apply(
            f"{op}imum", statistics.reduce(op, _masked(x, mask, worst), axes, keepdims), start
        )

    return method(machine.rename(call, op))


def _testing(op: str) -> Any:
    def call(
        a: Data, axis: Ints = None, out: None = None, keepdims: Flag = False, *, where: Data = None
    ) -> Any:
        x = _array(a)
        counted = _masked(x, _mask(x, where), int(op == "all"))
        return statistics.reduce(op, counted, _axes(x, axis), keepdims)

    # NumPy's method has a dtype in second place.
    def own(self: Any, axis: Ints = None, *, keepdims: Flag = False, where: Data = None) -> Any:
        return call(self, axis, None, keepdims, where=where)

    method(call if IS_JAX else machine.rename(own, op), op)
    return machine.rename(call, op)


def _locating(op: str) -> Any:
    def call(a: Data, axis: int | None = None, out: None = None, *, keepdims: Flag = False) -> Any:
        x = _array(a)
        return as_indices(statistics.locate(op, x, _axes(x, axis), keepdims))

    return method(machine.rename(call, op))


def _scanning(op: str) -> Any:
    def call(a: Data, axis: int | None = None, dtype: Type = None) -> Any:
        x = _array(a, type_name(dtype))
        y = statistics.scan(op, x, None if x._rank == 0 and axis in (0, -1) else axis)
        return cast(y, type_name(dtype, x._type if IS_JAX and x._type != "bool" else None))

    return method(machine.rename(call, op))


def _spreading(op: str) -> Any:
    def own(
        a: Data,
        axis: Ints = None,
        dtype: Type = None,
        out: None = None,
        ddof: float = 0,
        keepdims: Flag = False,
    ) -> Any:
        x = _array(a)
        name = type_name(dtype, floats_name(x._type))
        if name != floats_name(x._type) and (name not in FLOATS or width(name) <= width(x._type)):
            machine.refuse(f"Tilescope has no model of a {op} of {x._type} that is taken in {name}")
        # JAX takes a truth value for an axis here, as nowhere else.
        axes = _axes(x, int(axis) if IS_JAX and isinstance(axis, bool) else axis, False)
        x = x if dtype is None else cast(x, name)
        y = statistics.variance(widened(x) if IS_JAX else x, axes, keepdims, ddof)
        if IS_JAX and statistics.count(x, axes) <= ddof:
            return graph.made(ndarray, name, y._shape, [float("nan")], "constant")
        return apply("sqrt", cast(y, name)) if op == "std" else cast(y, name)

    def call(
        a: Data,
        axis: Ints = None,
        dtype: Type = None,
        out: None = None,
        ddof: float = 0,
        keepdims: Flag = False,
        *,
        correction: float | None = None,
    ) -> Any:
        if correction is not None and ddof:
            raise ValueError("ddof and correction mean the same; give only one")
        return own(a, axis, dtype, None, ddof if correction is None else correction, keepdims)

    method(call if IS_JAX else machine.rename(own, op), op)
    return machine.rename(call, op)


sum, prod = map(_totalling, ("sum", "prod"))
max, min = map(_choosing, ("max", "min"))
any, all = map(_testing, ("any", "all"))
argmax, argmin = map(_locating, ("argmax", "argmin"))
cumsum, cumprod = map(_scanning, ("cumsum", "cumprod"))
var, std = map(_spreading, ("var", "std"))
amax, amin = max, min


def count_nonzero(a: Data, axis: Ints = None, *, keepdims: Flag = False) -> Any:
    return sum(truth(_array(a)), axis, keepdims=keepdims)


def ptp(a: Data, axis: Ints = None, out: None = None, keepdims: Flag = False) -> Any:
    return max(a, axis, keepdims=keepdims) - min(a, axis, keepdims=keepdims)


def diff(
    a: Data, n: int = 1, axis: int = -1, prepend: Data = _ABSENT, append: Data = _ABSENT
) -> Any:
    x = _array(a)
    if not n:
        return x
    edge = [
        1 if own == shapes.axis_in(x._rank, axis) else size for own, size in enumerate(x._shape)
    ]
    parts = [_array(own) for own in (prepend, x, append) if own is not _ABSENT]
    if len(parts) > 1:
        x = joined([own if own._rank else shapes.broadcast(own, edge) for own in parts], axis)
    return x._moved(statistics.difference(x, n, axis))


@method
def trace(a: Data, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Type = None) -> Any:
    return sum(selection.diagonal(_array(a), offset, axis1, axis2), -1, dtype)
