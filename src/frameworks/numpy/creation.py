"""Calls that make an array. JAX has these too."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.numpy import dtypes
from frameworks.shared import layout, selection, shapes
from frameworks.shared.arrays import (
    FLOATS,
    Array,
    apply,
    cast,
    is_number,
    literal,
    number_of,
    refuse,
    wholes,
)
from frameworks.shared.arrays import copy as copied
from python import machine

from .arrays import IS_JAX, array_of, data_of, method, ndarray, result, type_name, usual

dtype, iinfo = dtypes.dtype, dtypes.iinfo
pi, e, inf, nan, newaxis = math.pi, math.e, math.inf, math.nan, None


def asarray(a: Data, dtype: Type = None) -> Any:
    x = data_of(a, type_name(dtype))
    return x if type(x) is ndarray else graph.alias(x, ndarray, "copy")


def array(object: Data, dtype: Type = None, *, copy: Flag = True, ndmin: int = 0) -> Any:
    x = asarray(object, dtype)
    if copy and not IS_JAX and isinstance(object, Array):
        x = copied(x) if x._type == object._type else x
        x = x if x._rank else graph.alias(x, ndarray, "copy")
    return shapes.at_least(x, ndmin)


def copy(a: Data) -> Any:
    return array(a)


def _copy(self: Any) -> Any:
    y = graph.step("cast", (self,), {"dtype": self._type})
    return y if type(y) is type(self) else graph.alias(y, type(self), "copy")


method(machine.rename(_copy, "copy"))


def _filled(label: str, shape: Any, value: Any, name: str | None) -> Any:
    if not is_number(value):
        return copied(shapes.broadcast(data_of(value, name), wholes(shape)))
    y = literal(ndarray, name or usual(type(value)), wholes(shape), [value], label)
    return result(y, value) if IS_JAX and name is None else y


def _like(label: str, model: Any, value: Any, dtype: Any, shape: Any) -> Any:
    x = array_of(model)
    y = _filled(label, x._shape if shape is None else shape, value, type_name(dtype, x._type))
    return y if x._strides is None or shape is not None else layout.laid_out_like(y, [x])


def _fillers(label: str, value: int) -> tuple[Any, Any]:
    def of_shape(shape: Ints, dtype: Type = None) -> Any:
        return _filled(label, shape, value, type_name(dtype, usual(float)))

    def like(a: Data, dtype: Type = None, *, shape: Ints = None) -> Any:
        return _like(f"{label}_like", a, value, dtype, shape)

    return of_shape, like


zeros, zeros_like = _fillers("zeros", 0)
ones, ones_like = _fillers("ones", 1)
empty, empty_like = _fillers("empty", 0)


def full(shape: Ints, fill_value: Data, dtype: Type = None) -> Any:
    return _filled("full", shape, fill_value, type_name(dtype))


def full_like(a: Data, fill_value: Data, dtype: Type = None, *, shape: Ints = None) -> Any:
    return _like("full_like", a, fill_value, dtype, shape)


def arange(start: Data = None, stop: Data = None, step: Data = None, dtype: Type = None) -> Any:
    given = [0, start] if stop is None else [0 if start is None else start, stop]
    given.append(1 if step is None else step)
    first, last, gap = [number_of(own) for own in given]
    name = type_name(dtype, usual(float if float in (type(first), type(last), type(gap)) else int))
    if dtype is None and any(
        isinstance(own, Array) and own._type not in (name, usual(int)) for own in given
    ):
        refuse("give arange plain numbers, or a dtype")
    if not math.isfinite((last - first) / gap) or name == "bool":
        raise ValueError(f"there is no range of {name} from {first} to {last} in steps of {gap}")
    count = max(math.ceil((last - first) / gap), 0)
    # NumPy steps by the difference of its first two cells.
    if name in FLOATS:
        first, gap = (
            graph.rounded(name, first),
            graph.rounded(name, first + gap) - graph.rounded(name, first),
        )
    else:
        first, gap = int(first), int(first + gap) - int(first)
    return graph.counted(ndarray, name, [count], (first, gap, False), "arange")


def linspace(
    start: float,
    stop: float,
    num: int = 50,
    endpoint: Flag = True,
    retstep: None = None,
    dtype: Type = None,
) -> Any:
    gap, name = (stop - start) / max(num - bool(endpoint), 1), type_name(dtype, usual(float))
    y = graph.counted(
        ndarray,
        name if name in FLOATS else usual(float),
        [num],
        (float(start), gap, bool(endpoint) and num > 1 and float(stop)),
        "linspace",
    )
    return y if name in FLOATS else cast(apply("floor", y), name)


def logspace(
    start: float,
    stop: float,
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
