"""Calls that rearrange, join, split and pick."""

from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.shared import indexing, layers, selection, shapes
from frameworks.shared.arrays import FLOATS, TYPES, apply, cast, constant, helper, refuse, wholes
from frameworks.tensorflow import linalg, pointwise, reductions
from frameworks.tensorflow.core import (
    InvalidArgumentError,
    Tensor,
    alike,
    plain,
    require,
    tensor_of,
    type_name,
    without_gradient,
)

# What `tf` itself has of `tf.math` and `tf.linalg`.
abs, negative, sign, square, sqrt, exp, floor, round = (
    pointwise.abs,
    pointwise.negative,
    pointwise.sign,
    pointwise.square,
    pointwise.sqrt,
    pointwise.exp,
    pointwise.floor,
    pointwise.round,
)
sin, cos, tan, tanh, sigmoid, pow = (
    pointwise.sin,
    pointwise.cos,
    pointwise.tan,
    pointwise.tanh,
    pointwise.sigmoid,
    pointwise.pow,
)
asin, acos, atan, atan2 = pointwise.asin, pointwise.acos, pointwise.atan, pointwise.atan2
sinh, cosh, asinh, acosh, atanh = (
    pointwise.sinh,
    pointwise.cosh,
    pointwise.asinh,
    pointwise.acosh,
    pointwise.atanh,
)
add_n = pointwise.add_n
add, subtract, multiply, divide, truediv = (
    pointwise.add,
    pointwise.subtract,
    pointwise.multiply,
    pointwise.divide,
    pointwise.truediv,
)
maximum, minimum, equal, not_equal = (
    pointwise.maximum,
    pointwise.minimum,
    pointwise.equal,
    pointwise.not_equal,
)
less, less_equal, greater, greater_equal = (
    pointwise.less,
    pointwise.less_equal,
    pointwise.greater,
    pointwise.greater_equal,
)
logical_and, logical_or, logical_not = (
    pointwise.logical_and,
    pointwise.logical_or,
    pointwise.logical_not,
)
reduce_sum, reduce_prod, reduce_mean, reduce_max, reduce_min = (
    reductions.reduce_sum,
    reductions.reduce_prod,
    reductions.reduce_mean,
    reductions.reduce_max,
    reductions.reduce_min,
)
reduce_any, reduce_all, reduce_logsumexp = (
    reductions.reduce_any,
    reductions.reduce_all,
    reductions.reduce_logsumexp,
)
argmax, argmin, cumsum = reductions.argmax, reductions.argmin, reductions.cumsum
matmul, tensordot, einsum, norm = linalg.matmul, linalg.tensordot, linalg.einsum, linalg.norm


def _vector(given: Any, what: str) -> list[int]:
    if not isinstance(plain(given), list):
        raise InvalidArgumentError(f"{what} is a list, not one number")
    return wholes(plain(given))


def _tensors(values: Any) -> list[Any]:
    if isinstance(values, Tensor):
        return [values]
    name = (
        next((own._type for own in values if isinstance(own, Tensor)), None)
        or tensor_of(values[0])._type
    )
    return [tensor_of(own, name) for own in values]


def reshape(tensor: Data, shape: Ints, name: Any = None) -> Any:
    return shapes.reshape(tensor_of(tensor), wholes(shape))


def transpose(a: Data, perm: Ints = None, conjugate: Flag = False, name: Any = "transpose") -> Any:
    x = tensor_of(a)
    if perm is not None and len(_vector(perm, "perm")) != x._rank:
        raise InvalidArgumentError(f"a tensor of rank {x._rank} is transposed by {x._rank} axes")
    y = shapes.permute(x, perm)
    if perm is None or min([0, *wholes(plain(perm))]) == 0:
        return y
    return without_gradient(
        y, [x], lambda: refuse("TensorFlow has no gradient for a perm that counts from the end")
    )


def expand_dims(input: Data, axis: Ints, name: Any = None) -> Any:
    if len(wholes(axis)) != 1:
        raise InvalidArgumentError("expand_dims adds one axis")
    return shapes.unsqueeze(tensor_of(input), axis)


def squeeze(input: Data, axis: Ints = None, name: Any = None) -> Any:
    return shapes.squeeze(tensor_of(input), None if axis is None else wholes(axis) or None)


def broadcast_to(input: Data, shape: Ints, name: Any = None) -> Any:
    return shapes.broadcast(tensor_of(input), _vector(shape, "shape"))


def concat(values: Any, axis: int, name: Any = "concat") -> Any:
    parts = _tensors(values)
    return parts[0] if len(parts) == 1 else shapes.concat(parts, axis)


def stack(values: Any, axis: int = 0, name: Any = "stack") -> Any:
    if isinstance(values, Tensor):
        refuse("stack takes a list here")
    return shapes.stack(_tensors(values), axis)


def unstack(value: Data, num: int | None = None, axis: int = 0, name: Any = "unstack") -> Any:
    parts = shapes.unstack(tensor_of(value), axis)
    if num not in (None, len(parts)):
        raise InvalidArgumentError(f"this axis has {len(parts)} cells, not {num}")
    return parts


def split(
    value: Data, num_or_size_splits: Ints, axis: int = 0, num: None = None, name: Any = "split"
) -> Any:
    x, sizes = tensor_of(value), wholes(num_or_size_splits)
    if isinstance(num_or_size_splits, int):
        return shapes.split_evenly(x, axis, sizes[0], True)
    rest = x._shape[shapes.axis_in(x._rank, axis)] - sum(sizes) - 1
    return shapes.split_by_sizes(
        x,
        axis,
        [
            rest if size == -1 and sizes.count(-1) == 1 else size
            for size in _vector(num_or_size_splits, "sizes")
        ],
    )


def slice(input_: Data, begin: Ints, size: Ints, name: Any = None) -> Any:
    x = tensor_of(input_)
    ranges = [
        (start, length if count == -1 else start + count, 1)
        for start, count, length in zip(
            _vector(begin, "begin"), _vector(size, "size"), x._shape, strict=True
        )
    ]
    if not all(
        0 <= start <= end <= length
        for (start, end, _), length in zip(ranges, x._shape, strict=False)
    ):
        raise InvalidArgumentError(f"this slice does not lie within shape {x._shape}")
    return shapes.sliced(x, dict(enumerate(ranges)))


def reverse(tensor: Data, axis: Ints, name: Any = None) -> Any:
    return shapes.flip(tensor_of(tensor), _vector(axis, "axis"))


def roll(input: Data, shift: Ints, axis: Ints, name: Any = None) -> Any:
    if isinstance(plain(shift), list) != isinstance(plain(axis), list):
        raise InvalidArgumentError("roll takes one shift for each axis")
    return selection.roll(tensor_of(input), wholes(shift), wholes(axis))


def tile(input: Data, multiples: Ints, name: Any = None) -> Any:
    x, counts = tensor_of(input), _vector(multiples, "multiples")
    if len(counts) != x._rank:
        raise InvalidArgumentError(f"a tensor of rank {x._rank} takes {x._rank} multiples")
    return selection.tile(x, counts)


def repeat(input: Data, repeats: Ints, axis: int | None = None, name: Any = None) -> Any:
    return selection.repeat(tensor_of(input), repeats, axis)


def meshgrid(*args: Data, indexing: str = "xy", name: Any = "meshgrid") -> Any:
    vectors = [tensor_of(own) for own in args]
    if len({x._type for x in vectors}) > 1:
        refuse("meshgrid takes vectors of one type here")
    return shapes.grids(vectors, indexing)


def pad(
    tensor: Data, paddings: Any, mode: str = "CONSTANT", constant_values: Data = 0, name: Any = None
) -> Any:
    x = tensor_of(tensor)
    if mode.upper() not in ("CONSTANT", "REFLECT", "SYMMETRIC"):
        raise ValueError("a pad's mode is CONSTANT, REFLECT or SYMMETRIC")
    is_read = mode.upper() == "CONSTANT" and (
        isinstance(constant_values, Tensor) or constant_values != 0
    )
    return layers.pad(
        x, plain(paddings), mode.lower(), tensor_of(constant_values, x._type) if is_read else 0
    )


def _indices(given: Any) -> Any:
    return require(("int16", "int32", "int64"), "an index", tensor_of(given))


def gather(
    params: Data,
    indices: Data,
    validate_indices: Any = None,
    axis: int | None = None,
    batch_dims: int = 0,
    name: Any = None,
) -> Any:
    x, places = tensor_of(params), _indices(indices)
    along = shapes.axis_in(x._rank, batch_dims if axis is None else axis)
    if batch_dims == 0:
        return indexing.take(x, places, along, 0)
    if batch_dims != along or places._shape[:along] != x._shape[:along]:
        refuse("gather is modelled only if batch_dims covers every axis before axis")
    indexing.check_indices(places, x._shape[along], 0)
    batch = [
        helper(x, range(size), "int32", [size] + [1] * (places._rank - i - 1))
        for i, size in enumerate(x._shape[:along])
    ]
    return graph.step("index", (x, *batch, places), {"axis": 0})


def _columns(x: Any, indices: Any) -> tuple[Any, ...]:
    columns = shapes.unstack(_indices(indices), -1)
    if not 0 < len(columns) <= x._rank:
        raise InvalidArgumentError(f"an index has 1 to {x._rank} numbers here, not {len(columns)}")
    for column, length in zip(columns, x._shape, strict=False):
        indexing.check_indices(column, length, 0)
    return tuple(columns)


def gather_nd(params: Data, indices: Data, batch_dims: None = None, name: Any = None) -> Any:
    x = tensor_of(params)
    return indexing.select(x, _columns(x, indices))[0]


def _scattering(combine: str) -> Any:
    def call(tensor: Data, indices: Data, updates: Data, name: Any = None) -> Any:
        x = require(TYPES[combine == "add" :], "this scatter", tensor_of(tensor))
        offsets, values = (
            indexing.offsets_at(constant(x, False, "bool", x._shape), _columns(x, indices)),
            tensor_of(updates, x._type),
        )
        if offsets._shape != values._shape:
            raise InvalidArgumentError(
                f"updates of shape {values._shape} do not fit cells of shape {offsets._shape}"
            )
        return graph.step("scatter", (x, offsets, values), {"combine": combine})

    return call


tensor_scatter_nd_update, tensor_scatter_nd_add = _scattering("set"), _scattering("add")


def scatter_nd(indices: Data, updates: Data, shape: Ints, name: Any = None) -> Any:
    values = tensor_of(updates)
    if values._type == "bool":
        refuse("scatter_nd takes numbers here")
    return tensor_scatter_nd_add(
        constant(values, 0, values._type, _vector(shape, "shape")), indices, values
    )


def sequence_mask(
    lengths: Data, maxlen: int | None = None, dtype: Type = None, name: Any = None
) -> Any:
    x = require(("int32", "int64"), "sequence_mask", tensor_of(lengths))
    count = max([0, *graph.cells(x)]) if maxlen is None else maxlen
    return cast(helper(x, range(count), x._type) < shapes.unsqueeze(x, -1), type_name(dtype))


def boolean_mask(tensor: Data, mask: Data, axis: None = None, name: Any = "boolean_mask") -> Any:
    return tensor_of(tensor)[cast(tensor_of(mask), "bool")]


def where(condition: Data, x: Data = None, y: Data = None, name: Any = None) -> Any:
    mask = tensor_of(condition)
    if x is None and y is None:
        return cast(shapes.stack(indexing.nonzero(mask), 1), "int64")
    if x is None or y is None:
        raise ValueError("where takes both things to choose from, or neither")
    return apply("where", require(("bool",), "a condition", mask), *alike(x, y))


def clip_by_value(t: Data, clip_value_min: Data, clip_value_max: Data, name: Any = None) -> Any:
    x, low, high = alike(
        require(TYPES[1:], "clip_by_value", tensor_of(t)), clip_value_min, clip_value_max
    )
    y = apply("maximum", apply("minimum", x, high), low)
    if y._shape != x._shape:
        raise ValueError("the bounds cannot be larger than the tensor")
    return y


def _sorted(op: str, values: Any, axis: int, direction: str) -> Any:
    x = require(TYPES[1:], op, tensor_of(values))
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError('direction is "ASCENDING" or "DESCENDING"')
    if x._type in FLOATS and True in graph.cells(apply("is_nan", x)):
        refuse("Tilescope has no model of where TensorFlow sorts NaN")
    return selection.sort(op, x, axis, direction == "DESCENDING")


def sort(values: Data, axis: int = -1, direction: str = "ASCENDING", name: Any = None) -> Any:
    return _sorted("sort", values, axis, direction)


def argsort(
    values: Data,
    axis: int = -1,
    direction: str = "ASCENDING",
    stable: Flag = False,
    name: Any = None,
) -> Any:
    return cast(_sorted("argsort", values, axis, direction), "int32")
