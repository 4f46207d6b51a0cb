"""Calls that make an array. JAX has these too."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.numpy import dtypes
from frameworks.numpy.objects import ObjectArray, holds_objects
from frameworks.shared import layout, selection, shapes
from frameworks.shared.arrays import (
    FLOATS,
    UNSIGNED,
    Array,
    apply,
    cast,
    category,
    is_number,
    literal,
    number_of,
    refuse,
    wholes,
)
from frameworks.shared.arrays import copy as copied
from python import machine

from .arrays import (
    IS_JAX,
    array_of,
    as_array,
    data_of,
    method,
    ndarray,
    operands,
    result,
    type_name,
    usual,
)

dtype, iinfo = dtypes.dtype, dtypes.iinfo
pi, e, inf, nan, newaxis = math.pi, math.e, math.inf, math.nan, None


def asarray(a: Data, dtype: Type = None) -> Any:
    if not IS_JAX and holds_objects(a) and dtype in (None, object):
        return ObjectArray.of(a)
    return as_array(data_of(a, type_name(dtype)))


def array(object: Data, dtype: Type = None, *, copy: Flag = True, ndmin: int = 0) -> Any:
    x = asarray(object, dtype)
    if isinstance(x, ObjectArray):
        return x.reshape([1] * (ndmin - x.ndim) + list(x.shape))
    if copy is False and not IS_JAX and x is not object:
        raise ValueError("this array cannot be made without a copy; use np.asarray")
    if copy and not IS_JAX and isinstance(object, Array):
        x = copied(x) if x._type == object._type else x
        x = x if x._rank else graph.alias(x, ndarray, "copy")
    return shapes.at_least(x, ndmin)


def copy(a: Data) -> Any:
    return array(a)


def _copy(self: Any) -> Any:
    y = self._moved(graph.step("cast", (self,), {"dtype": self._type}))
    return y if type(y) is type(self) else graph.alias(y, type(self), "copy")


method(machine.rename(_copy, "copy"))


def _filled(label: str, shape: Any, value: Any, name: str | None) -> Any:
    if not is_number(value):
        return as_array(copied(shapes.broadcast(data_of(value, name), wholes(shape))))
    y = literal(ndarray, name or usual(type(value)), wholes(shape), [value], label)
    return result(y, value) if IS_JAX and name is None else y


def _like(label: str, model: Any, value: Any, dtype: Any, shape: Any) -> Any:
    x = array_of(model)
    y = _filled(label, x._shape if shape is None else shape, value, type_name(dtype, x._type))
    y = x._moved(y) if dtype is None and not (isinstance(value, Array) and value._rank) else y
    y = graph.spread(y, x) if IS_JAX else y
    return y if x._strides is None or shape is not None else layout.laid_out_like(y, [x])


def _fillers(label: str, value: int) -> tuple[Any, Any]:
    def of_shape(shape: Ints, dtype: Type = None) -> Any:
        return _filled(label, shape, value, type_name(dtype, usual(float)))

    def like(a: Data, dtype: Type = None, *, shape: Ints = None) -> Any:
        return _like(f"{label}_like", a, value, dtype, shape)

    return of_shape, like


zeros, zeros_like = _fillers("zeros", 0)
ones, ones_like = _fillers("ones", 1)
empty = _fillers("empty", 0)[0]


def empty_like(prototype: Data, dtype: Type = None, *, shape: Ints = None) -> Any:
    return _like("empty_like", prototype, 0, dtype, shape)


def full(shape: Ints, fill_value: Data, dtype: Type = None) -> Any:
    return _filled("full", shape, fill_value, type_name(dtype))


def full_like(a: Data, fill_value: Data, dtype: Type = None, *, shape: Ints = None) -> Any:
    return _like("full_like", a, fill_value, dtype, shape)


def arange(
    start_or_stop: Data = None,
    /,
    stop: Data = None,
    step: Data = None,
    dtype: Type = None,
    *,
    start: Data = None,
) -> Any:
    if start is not None and (start_or_stop is not None or (stop is None and not IS_JAX)):
        raise TypeError("arange takes a stop, with or without one start")
    start = start_or_stop if start is None else start
    if IS_JAX and start is None:
        raise TypeError("JAX's arange needs its first argument")
    given = [0, start] if stop is None else [0 if start is None else start, stop]
    given.append(1 if step is None else step)
    first, last, gap = [number_of(own) for own in given]
    name = type_name(dtype, usual(float if float in (type(first), type(last), type(gap)) else int))
    if dtype is None and any(
        isinstance(own, Array) and own._type not in (name, usual(int)) for own in given
    ):
        refuse("give arange plain numbers, or a dtype")
    if not math.isfinite((last - first) / gap):
        raise ValueError(f"there is no range from {first} to {last} in steps of {gap}")
    if name == "bool":
        refuse("Tilescope has no model of a range of truth values")
    count = max(math.ceil((last - first) / gap), 0)
    if name in UNSIGNED and min(first, last) < 0:
        refuse(f"Tilescope has no model of a range of {name} with a negative end")
    # NumPy steps by the difference of its first two cells.
    if name in FLOATS:
        first, gap = (
            graph.rounded(name, first),
            graph.rounded(name, first + gap) - graph.rounded(name, first),
        )
    else:
        first, gap = int(first), int(first + gap) - int(first)
    return graph.counted(ndarray, name, [count], (first, gap, False), "arange")


def _spaced(start: Any, stop: Any, count: int, has_end: Any, name: str) -> tuple[Any, Any]:
    """Evenly spaced floats along a new first axis, and their step."""
    parts = count - bool(has_end)
    if is_number(start) and is_number(stop):
        gap = (stop - start) / max(parts, 1)
        last = bool(has_end) and count > 1 and float(stop)
        y = graph.counted(ndarray, name, [count], (float(start), gap, last), "linspace")
        return y, gap if parts > 0 else nan
    first, last = array_of(start, name), array_of(stop, name)
    shares = _spaced(0, 1, count, has_end, name)[0]
    shares = shapes.reshape(shares, [count, *[1] * max(first._rank, last._rank)])
    return first * (1 - shares) + last * shares, (last - first) / parts if parts > 0 else nan


def linspace(
    start: Data,
    stop: Data,
    num: int = 50,
    endpoint: Flag = True,
    retstep: Flag = False,
    dtype: Type = None,
    axis: int = 0,
) -> Any:
    ends = operands(start, stop)
    own = graph.common_type(ndarray, ends)
    own = own if own in FLOATS else usual(float)
    name = type_name(dtype, own)
    if IS_JAX:
        own = name if name in FLOATS else usual(float)
    # A NumPy scalar, such as x.min(), is only a number here.
    first, last = [
        end._number() if type(end) is not ndarray and isinstance(end, Array) and not IS_JAX else end
        for end in (start, stop)
    ]
    y, gap = _spaced(first, last, num, endpoint, name if name in FLOATS and not retstep else own)
    y = cast(apply("floor", y) if category(name) == 1 else y, name)
    y = shapes.move_axes(y, 0, axis) if axis else y
    if not retstep:
        return y
    if IS_JAX or isinstance(gap, Array):
        return y, array_of(gap, own)
    return y, gap if math.isnan(gap) else array_of(gap, own)[()]


def logspace(
    start: Data,
    stop: Data,
    num: int = 50,
    endpoint: Flag = True,
    base: float = 10.0,
    dtype: Type = None,
) -> Any:
    return cast(apply("pow", float(base), linspace(start, stop, num, endpoint)), type_name(dtype))


def eye(N: int, M: int | None = None, k: int = 0, dtype: Type = None) -> Any:
    return selection.eye(ndarray, type_name(dtype, usual(float)), N, N if M is None else M, k)


def identity(n: int, dtype: Type = None) -> Any:
    return eye(n, dtype=dtype)


def tri(N: int, M: int | None = None, k: int = 0, dtype: Type = None) -> Any:
    return graph.label(selection.triangle(ones((N, N if M is None else M), dtype), False, k), "tri")
