"""`jax.lax`, which promotes no types and broadcasts only scalars and axes of 1."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.jax import manual, placing, trees
from frameworks.jax.arrays import (
    array_of,
    detached,
    ndarray,
    operands,
    result,
    traced_whole,
    type_name,
    usual,
)
from frameworks.shared import indexing, products, selection, shapes, statistics
from frameworks.shared.arrays import (
    FLOATS,
    SIGNED,
    TYPES,
    Array,
    apply,
    cast,
    category,
    constant,
    copy,
    is_number,
    literal,
    refuse,
    wholes,
)

_NUMBERS = TYPES[1:]


def _alike(name: str, types: Any, *given: Any) -> list[Any]:
    found = [own if is_number(own) else array_of(own) for own in given]
    kinds = [own._type if isinstance(own, Array) else usual(type(own)) for own in found]
    strong = {
        kind
        for kind, own in zip(kinds, found, strict=False)
        if isinstance(own, Array) and not own.weak_type
    }
    if (
        len(strong) > 1
        or len({category(kind) for kind in kinds}) > 1
        or (strong and strong != set(kinds))
    ):
        raise TypeError(f"lax.{name} takes operands of one type, not {' and '.join(kinds)}")
    if kinds[0] not in types:
        raise TypeError(f"lax.{name} takes no {kinds[0]}")
    if len({own._rank for own in found if isinstance(own, Array)} - {0}) > 1:
        raise TypeError(f"lax.{name} takes operands of one rank, or scalars")
    return operands(*found)


def _cellwise(op: str, types: Any = FLOATS) -> Any:
    def unary(x: Data) -> Any:
        (own,) = _alike(op, types, x)
        return result(apply("mul", own, own) if op == "square" else apply(op, own), own)

    return unary


def _pairwise(op: str, types: Any = _NUMBERS) -> Any:
    def binary(x: Data, y: Data) -> Any:
        found = _alike(op, types, x, y)
        return result(
            apply(
                "trunc_div"
                if op == "div" and graph.common_type(ndarray, found) not in FLOATS
                else op,
                *found,
            ),
            *found,
        )

    return binary


exp, expm1, log, log1p, sqrt, rsqrt, erf, logistic = map(
    _cellwise, ("exp", "expm1", "log", "log1p", "sqrt", "rsqrt", "erf", "sigmoid")
)
sin, cos, tan, tanh, floor, ceil, reciprocal = map(
    _cellwise, ("sin", "cos", "tan", "tanh", "floor", "ceil", "reciprocal")
)
abs, neg, sign, square = (
    _cellwise("abs", FLOATS + SIGNED),
    _cellwise("neg", _NUMBERS),
    _cellwise("sign", _NUMBERS),
    _cellwise("square", _NUMBERS),
)
add, sub, mul, div, rem = map(_pairwise, ("add", "sub", "mul", "div", "fmod"))
max, min, eq, ne, lt, le, gt, ge = [
    _pairwise(op, TYPES)
    for op in (
        "maximum",
        "minimum",
        "equal",
        "not_equal",
        "less",
        "less_equal",
        "greater",
        "greater_equal",
    )
]


def pow(x: Data, y: Data) -> Any:
    if category(array_of(y)._type) == 1:
        _alike("pow", FLOATS, x, array_of(y, array_of(x)._type))
    else:
        _alike("pow", FLOATS, x, y)
    return array_of(x) ** y


def integer_pow(x: Data, y: int) -> Any:
    return _alike("integer_pow", _NUMBERS, x)[0] ** y


def _one_shape(name: str, x: Any, *others: Any) -> None:
    if any(isinstance(own, Array) and own._shape not in ((), x._shape) for own in others):
        raise TypeError(f"lax.{name} takes operands of one shape, or scalars")


def clamp(min: Data, x: Data, max: Data) -> Any:
    low, own, high = _alike("clamp", TYPES, min, array_of(x), max)
    _one_shape("clamp", own, low, high)
    y = result(apply("clamp", own, low, high), low, own, high)
    if own._type not in FLOATS:
        return y
    # A gradient passes only where an operand strictly wins, so none does on a bound.
    cell, least, most = [graph.frozen(array_of(part, own._type)) for part in (own, low, high)]
    if False not in graph.cells((least < most) & (cell == cell) & (cell != least) & (cell != most)):
        return y
    chosen = apply("where", cell > most, high, detached(y))
    chosen = apply("where", (cell < least) & (least < most), low, chosen)
    return y._moved(apply("where", (least < cell) & (cell < most), own, chosen))


def select(pred: Data, on_true: Data, on_false: Data) -> Any:
    mask, (a, b) = array_of(pred), _alike("select", TYPES, array_of(on_true), array_of(on_false))
    _one_shape("select", a, mask)
    if a._shape != b._shape or mask._type in FLOATS:
        raise TypeError("lax.select takes truth values, and two arrays of one shape")
    return result(apply("where", cast(mask, "bool"), a, b), a, b)


def stop_gradient(x: Any) -> Any:
    return trees.map(
        lambda leaf: result(detached(leaf), leaf) if isinstance(leaf, ndarray) else leaf, x
    )


def convert_element_type(operand: Data, new_dtype: Type) -> Any:
    return copy(array_of(operand), type_name(new_dtype))


def _listed(given: Any) -> list[int]:
    if isinstance(given, int):
        raise TypeError("a tuple is needed here, not one number")
    return wholes(given)


def _axes(rank: int, given: Any) -> list[int]:
    if any(axis < 0 for axis in _listed(given)):
        raise ValueError("this takes no negative axis")
    return shapes.axes_in(rank, given)


def _reducing(op: str, types: Any) -> Any:
    def call(operand: Data, axes: Ints) -> Any:
        (x,) = _alike(op, types, array_of(operand))
        return x._moved(cast(statistics.reduce(op, x, _axes(x._rank, axes)), x._type))

    return call


def _locating(op: str) -> Any:
    def call(operand: Data, axis: int, index_dtype: Type) -> Any:
        if category(type_name(index_dtype)) != 1:
            raise TypeError(f"an index is an integer, not {type_name(index_dtype)}")
        x = array_of(operand)
        return cast(statistics.locate(op, x, _axes(x._rank, [axis])[0]), type_name(index_dtype))

    return call


def _scanning(op: str) -> Any:
    def call(operand: Data, axis: int = 0, reverse: Flag = False) -> Any:
        (x,) = _alike(op, _NUMBERS, array_of(operand))
        return x._moved(cast(statistics.scan(op, x, _axes(x._rank, [axis])[0], reverse), x._type))

    return call


reduce_sum, reduce_prod, reduce_max, reduce_min = map(
    _reducing, ("sum", "prod", "max", "min"), (_NUMBERS, _NUMBERS, TYPES, TYPES)
)
argmax, argmin = map(_locating, ("argmax", "argmin"))
cumsum, cumprod = map(_scanning, ("cumsum", "cumprod"))


def sort(operand: Data, dimension: int = -1, is_stable: Flag = True) -> Any:
    if isinstance(operand, (list, tuple)):
        refuse("lax.sort takes one array here")
    x = array_of(operand)
    return x._moved(selection.sort("sort", x, dimension))


def top_k(operand: Data, k: int) -> Any:
    x = array_of(operand)
    if not 0 <= k <= x._shape[shapes.axis_in(x._rank, -1)]:
        raise ValueError(f"an axis of {x._shape[-1]} cells has no top {k}")
    places = cast(shapes.narrow(selection.sort("argsort", x, -1, True), x._rank - 1, 0, k), "int32")
    return [indexing.take_along(x, places, -1), places]


def dot(lhs: Data, rhs: Data) -> Any:
    a, b = array_of(lhs), array_of(rhs)
    if not {a._rank, b._rank} <= {1, 2}:
        raise ValueError("lax.dot takes vectors and matrices")
    if a._type != b._type:
        refuse("Tilescope has no model of lax.dot for two types")
    return a @ b


def dot_general(lhs: Data, rhs: Data, dimension_numbers: Any) -> Any:
    a, b = array_of(lhs), array_of(rhs)
    if a._type != b._type:
        refuse("Tilescope has no model of lax.dot_general for two types")
    (summed, partners), (batch, others) = dimension_numbers
    of_a, of_b = _axes(a._rank, [*batch, *summed]), _axes(b._rank, [*others, *partners])
    if len(batch) != len(others) or [a._shape[i] for i in of_a] != [b._shape[i] for i in of_b]:
        raise TypeError(f"these dimension_numbers do not fit shapes {a._shape} and {b._shape}")
    first = "abcdefgh"[: a._rank]
    second = "".join(
        [first[of_a[of_b.index(i)]] if i in of_b else "ijklmnop"[i] for i in range(b._rank)]
    )
    free = [letter for letter in first + second if (letter in first) != (letter in second)]
    kept = "".join([first[i] for i in batch] + free)
    return result(products.einsum(f"{first},{second}->{kept}", (a, b)), a, b)


def full(shape: Ints, fill_value: Data, dtype: Type = None) -> Any:
    x = array_of(fill_value, type_name(dtype))
    if x._rank:
        raise TypeError("lax.full takes a scalar")
    return result(
        literal(ndarray, x._type, wholes(shape), [fill_value], "full")
        if is_number(fill_value)
        else shapes.broadcast(x, wholes(shape)),
        x,
    )


def full_like(x: Data, fill_value: Data, dtype: Type = None, shape: Ints = None) -> Any:
    model = array_of(x)
    y = full(
        model._shape if shape is None else shape,
        fill_value,
        model.dtype if dtype is None else dtype,
    )
    y = graph.spread(y, model)
    return model._moved(y) if dtype is None else y


def reshape(operand: Data, new_sizes: Ints) -> Any:
    if any(size < 0 for size in wholes(new_sizes)):
        raise TypeError("lax.reshape takes no negative size")
    return shapes.reshape(array_of(operand), wholes(new_sizes))


def transpose(operand: Data, permutation: Ints) -> Any:
    x = array_of(operand)
    return x.transpose(_axes(x._rank, permutation))


def expand_dims(array: Data, dimensions: Ints) -> Any:
    return shapes.unsqueeze(array_of(array), _listed(dimensions))


def squeeze(array: Data, dimensions: Ints) -> Any:
    return shapes.squeeze(array_of(array), _listed(dimensions))


def broadcast_in_dim(operand: Data, shape: Ints, broadcast_dimensions: Ints) -> Any:
    x, sizes = array_of(operand), _listed(shape)
    places = _axes(len(sizes), broadcast_dimensions)
    if len(places) != x._rank or places != sorted(places):
        refuse("broadcast_dimensions are a rising place for each axis here")
    return shapes.broadcast(
        shapes.unsqueeze(x, [i for i in range(len(sizes)) if i not in places]), sizes
    )


def rev(operand: Data, dimensions: Ints) -> Any:
    return shapes.flip(array_of(operand), _axes(array_of(operand)._rank, dimensions))


def concatenate(operands: Any, dimension: int) -> Any:
    parts = _alike("concatenate", TYPES, *[array_of(part) for part in operands])
    return result(shapes.concat(parts, _axes(parts[0]._rank, [dimension])[0]), *parts)


def stack(operands: Any, axis: int = 0) -> Any:
    parts = _alike("stack", TYPES, *[array_of(part) for part in operands])
    return result(shapes.stack(parts, axis), *parts)


def split(operand: Data, sizes: Ints, axis: int = 0) -> Any:
    return shapes.split_by_sizes(array_of(operand), axis, _listed(sizes))


def unstack(x: Data, axis: int = 0) -> Any:
    return tuple(shapes.unstack(array_of(x), axis))


def slice(operand: Data, start_indices: Ints, limit_indices: Ints, strides: Ints = None) -> Any:
    x = array_of(operand)
    ranges = list(
        zip(
            _listed(start_indices),
            _listed(limit_indices),
            [1] * x._rank if strides is None else _listed(strides),
            strict=True,
        )
    )
    if len(ranges) != x._rank or not all(
        0 <= start <= end <= size and step > 0
        for (start, end, step), size in zip(ranges, x._shape, strict=False)
    ):
        raise TypeError(f"lax.slice takes a rising range within each axis of shape {x._shape}")
    return shapes.sliced(x, dict(enumerate(ranges)))


def _window(x: Any, starts: Any, sizes: Any) -> dict[int, tuple[int, int, int]]:
    """A window at these starts, moved if need be to lie within the array."""
    if not len(starts) == len(sizes) == x._rank or not all(
        0 <= size <= length for size, length in zip(sizes, x._shape, strict=False)
    ):
        raise TypeError(f"a window of shape {tuple(sizes)} does not fit shape {x._shape}")
    ranges = {}
    for axis, (start, size, length) in enumerate(zip(starts, sizes, x._shape, strict=False)):
        first = traced_whole(start)
        first = sorted([0, first + length * (first < 0), length - size])[1]
        ranges[axis] = (first, first + size, 1)
    return ranges


def dynamic_slice(operand: Data, start_indices: Any, slice_sizes: Ints) -> Any:
    return shapes.sliced(
        array_of(operand), _window(array_of(operand), start_indices, _listed(slice_sizes))
    )


def dynamic_slice_in_dim(operand: Data, start_index: Data, slice_size: int, axis: int = 0) -> Any:
    x = array_of(operand)
    starts, sizes = [0] * x._rank, list(x._shape)
    starts[axis], sizes[axis] = start_index, slice_size
    return dynamic_slice(x, starts, sizes)


def dynamic_index_in_dim(operand: Data, index: Data, axis: int = 0, keepdims: Flag = True) -> Any:
    y = dynamic_slice_in_dim(operand, index, 1, axis)
    return y if keepdims else shapes.squeeze(y, axis)


def dynamic_update_slice(operand: Data, update: Data, start_indices: Any) -> Any:
    x, new = _alike("dynamic_update_slice", TYPES, array_of(operand), array_of(update))
    offsets = shapes.sliced(
        graph.offsets(constant(x, False, "bool", x._shape)), _window(x, start_indices, new._shape)
    )
    return graph.step("scatter", (x, offsets, new))


def pad(operand: Data, padding_value: Data, padding_config: Any) -> Any:
    x, value = _alike("pad", TYPES, array_of(operand), padding_value)
    return result(_padded(x, value, padding_config), x, value)


def _padded(x: Any, value: Any, padding_config: Any) -> Any:
    if any(isinstance(axis, list) for axis in padding_config):
        raise TypeError("the amounts of each axis are a tuple, not a list")
    config = [wholes(axis) for axis in padding_config]
    if (
        len(config) != x._rank
        or any(len(axis) != 3 or axis[2] < 0 for axis in config)
        or (not is_number(value) and value._rank)
    ):
        raise ValueError(
            "lax.pad takes a scalar, and for each axis its low, high and interior amounts"
        )
    spread = [
        size + gap * (size - 1) * (size > 0)
        for size, (_, _, gap) in zip(x._shape, config, strict=False)
    ]
    if spread != list(x._shape) or not is_number(value):
        shape = [size + low + high for size, (low, high, _) in zip(spread, config, strict=False)]
        places = [
            [low + i * (gap + 1) for i in range(size)]
            for size, (low, _, gap) in zip(x._shape, config, strict=False)
        ]
        offsets = [0]
        for own, size in zip(places, shape, strict=False):
            offsets = [
                outer * size + place if outer >= 0 and 0 <= place < size else -1
                for outer in offsets
                for place in own
            ]
        base = (
            constant(x, value, x._type, shape)
            if is_number(value)
            else shapes.broadcast(value, shape)
        )
        return graph.step(
            "scatter", (base, graph.made(ndarray, "int32", x._shape, offsets or [0], None), x)
        )
    if not math.prod(x._shape) or any(
        size + low + high < 0 or low < -size or high < -size
        for size, (low, high, _) in zip(x._shape, config, strict=False)
    ):
        refuse("Tilescope has no model of a lax.pad that crops this much")
    y = graph.step(
        "pad",
        (x,),
        {
            "pads": [[amount * (amount > 0) for amount in axis[:2]] for axis in config],
            "value": value,
        },
    )
    crops = {
        axis: (-low * (low < 0), high if high < 0 else shapes.OPEN, 1)
        for axis, (low, high, _) in enumerate(config)
        if low < 0 or high < 0
    }
    return shapes.sliced(y, crops)


def with_sharding_constraint(x: Any, shardings: Any) -> Any:
    return placing._constrained(x, shardings)


def __getattr__(name: str) -> Any:
    return manual.missing("jax.lax", name)
