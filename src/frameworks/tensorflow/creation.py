"""Types, and the calls that make a tensor."""

import builtins
import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Ints, Type
from frameworks.shared import arrays, selection, shapes
from frameworks.shared.arrays import FLOATS, category, copy, number_of, refuse, size_of, wholes
from frameworks.tensorflow import core
from frameworks.tensorflow.core import tensor_of, type_name

Tensor, TensorShape, DType = core.Tensor, core.TensorShape, core.DType
(
    bool,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
    float16,
    bfloat16,
    float32,
    float64,
) = core.DTYPES.values()
half, double, newaxis = float16, float64, None
__version__ = "2.22.1"


def convert_to_tensor(
    value: Data, dtype: Type = None, dtype_hint: Type = None, name: Any = None
) -> Any:
    return tensor_of(value, type_name(dtype), type_name(dtype_hint))


def constant(value: Data, dtype: Type = None, shape: Ints = None, name: Any = "Const") -> Any:
    x = tensor_of(value, type_name(dtype))
    if shape is None:
        return x
    return (
        shapes.broadcast(shapes.reshape(x, []), wholes(shape))
        if size_of(x) == 1
        else shapes.reshape(x, wholes(shape))
    )


def _fillers(label: str, number: Any) -> tuple[Any, Any]:
    def of_shape(shape: Ints, dtype: Type = None, name: Any = None) -> Any:
        return graph.made(Tensor, type_name(dtype, "float32"), wholes(shape), [number], label)

    def like(input: Data, dtype: Type = None, name: Any = None) -> Any:
        x = tensor_of(input)
        return graph.made(Tensor, type_name(dtype, x._type), x._shape, [number], f"{label}_like")

    return of_shape, like


zeros, zeros_like = _fillers("zeros", 0)
ones, ones_like = _fillers("ones", 1)


def fill(dims: Ints, value: Data, name: Any = None) -> Any:
    x = tensor_of(value)
    if x._rank:
        raise core.InvalidArgumentError("fill takes a scalar")
    return graph.label(shapes.broadcast(x, wholes(dims)), "fill")


def range(
    start: Data, limit: Data = None, delta: Data = 1, dtype: Type = None, name: Any = "range"
) -> Any:
    given = [0, start, delta] if limit is None else [start, limit, delta]
    order = ["int32", "int64", "float32", "float64"]
    kinds = [core.require(order, "range", tensor_of(own))._type for own in given]
    kind = type_name(dtype, max(kinds, key=order.index))
    if kind not in (*order, *FLOATS):
        refuse(f"Tilescope has no model of a range of {kind}")
    if category(kind) < category(max(kinds, key=order.index)):
        raise TypeError(f"these bounds cannot become {kind}")
    first, last, gap = [
        graph.rounded(kind, number_of(own)) if kind in FLOATS else number_of(own) for own in given
    ]
    if gap == 0 or (last - first) * gap < 0:
        raise core.InvalidArgumentError(
            f"there is no range from {first} to {last} in steps of {gap}"
        )
    count = (
        graph.rounded(kind, graph.rounded(kind, last - first) / gap)
        if kind in FLOATS
        else (last - first) / gap
    )
    return graph.counted(Tensor, kind, [math.ceil(count)], (first, gap, False), "range")


def linspace(start: Data, stop: Data, num: int, name: Any = None) -> Any:
    x = tensor_of(start)
    first, last = [
        own if own._type in FLOATS else cast(own, float64) for own in (x, tensor_of(stop, x._type))
    ]
    if num < 1:
        refuse("linspace gives at least one number here")
    if not any(isinstance(own, Tensor) for own in (start, stop)) and first._rank == last._rank == 0:
        low, high = number_of(first), number_of(last)
        bounds = (low, (high - low) / max(num - 1, 1), num > 1 and high)
        return graph.counted(Tensor, first._type, [num], bounds, "linspace")
    shape = shapes.common_shape([first._shape, last._shape])
    first, last = [shapes.broadcast(own, [1, *shape]) for own in (first, last)]
    counts = arrays.helper(
        x, builtins.range(1, num - 1), first._type, [max(num - 2, 0)] + [1] * len(shape)
    )
    between = first + (last - first) / max(num - 1, 1) * counts
    return shapes.narrow(shapes.concat([first, between, last], 0), 0, 0, num)


def eye(
    num_rows: int,
    num_columns: int | None = None,
    batch_shape: Ints = None,
    dtype: Type = None,
    name: Any = None,
) -> Any:
    y = selection.eye(
        Tensor,
        type_name(dtype, "float32"),
        num_rows,
        num_rows if num_columns is None else num_columns,
    )
    return y if batch_shape is None else shapes.broadcast(y, [*wholes(batch_shape), *y._shape])


def one_hot(
    indices: Data,
    depth: int,
    on_value: Data = None,
    off_value: Data = None,
    axis: int | None = None,
    dtype: Type = None,
    name: Any = None,
) -> Any:
    kinds = {
        tensor_of(own, type_name(dtype))._type for own in (on_value, off_value) if own is not None
    }
    if len(kinds) > 1:
        raise TypeError("on_value and off_value must be of one type")
    on, off = [
        usual if own is None else number_of(own) for own, usual in ((on_value, 1), (off_value, 0))
    ]
    options = {
        "depth": depth,
        "on": on,
        "off": off,
        "axis": axis,
        "dtype": kinds.pop() if kinds else type_name(dtype, "float32"),
    }
    return graph.step("one_hot", (tensor_of(indices),), options)


def cast(x: Data, dtype: Type, name: Any = None) -> Any:
    return arrays.cast(tensor_of(x), type_name(dtype))


def identity(input: Data, name: Any = None) -> Any:
    return copy(tensor_of(input))


def stop_gradient(input: Data, name: Any = None) -> Any:
    return graph.alias(tensor_of(input), Tensor, "detached")


def _measure(cells: Any, sizes: Any, out_type: Any, label: str) -> Any:
    if label == "size" and type_name(out_type, "int32") not in ("int32", "int64"):
        refuse("size gives int32 or int64 here")
    return graph.label(
        graph.made(Tensor, core.index_type(label, out_type, "int32"), sizes, cells, None), label
    )


def shape(input: Data, out_type: Type = None, name: Any = None) -> Any:
    x = tensor_of(input)
    return _measure(x._shape, [x._rank], out_type, "shape")


def size(input: Data, out_type: Type = None, name: Any = None) -> Any:
    return _measure([size_of(tensor_of(input))], (), out_type, "size")


def rank(input: Data, name: Any = None) -> Any:
    return _measure([tensor_of(input)._rank], (), None, "rank")


def is_tensor(x: Any) -> builtins.bool:
    return isinstance(x, Tensor)


def print(*inputs: Any, summarize: Any = 3, sep: Any = " ", end: Any = "\n") -> None:
    """It writes to standard error, which is no part of what a program prints."""
