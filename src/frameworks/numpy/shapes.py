"""Calls that rearrange, join, split and pick. JAX has these too."""

from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints
from frameworks.numpy.common import keeps_kind
from frameworks.numpy.objects import ObjectArray, holds_objects
from frameworks.shared import indexing, layers, layout, selection, shapes
from frameworks.shared.arrays import (
    Array,
    cast,
    helper,
    is_number,
    refuse,
    size_of,
    to_list,
    wholes,
)
from frameworks.shared.arrays import copy as copied
from python import machine

from .arrays import (
    IS_JAX,
    array_of,
    as_array,
    data_of,
    joined,
    method,
    ndarray,
    operands,
    type_name,
    usual,
)


def shape(a: Data) -> Any:
    return data_of(a)._shape


def ndim(a: Data) -> Any:
    return data_of(a)._rank


def size(a: Data, axis: int | None = None) -> Any:
    return size_of(data_of(a)) if axis is None else shape(a)[axis]


def _is_by_columns(order: str) -> bool:
    if order not in ("C", "F"):
        refuse('an order is "C" or "F" here')
    return order == "F"


def reshape(a: Data, /, shape: Ints, order: str = "C") -> Any:
    if not IS_JAX and holds_objects(a) and order == "C":
        return ObjectArray.of(a).reshape(shape)
    # To NumPy, any negative size is the one to work out.
    x, sizes = array_of(a), [own if IS_JAX else max(own, -1) for own in wholes(shape)]
    return shapes.reshape(x.T, sizes[::-1]).T if _is_by_columns(order) else shapes.reshape(x, sizes)


def _reshape(self: Any, first: Ints, /, *others: int, order: str = "C") -> Any:
    return reshape(self, (first, *others) if others else first, order)


@method
def ravel(a: Data, order: str = "C") -> Any:
    x = array_of(a).T if _is_by_columns(order) else array_of(a)
    return shapes.flat(x if layout.is_contiguous(x) else graph.alias(x, ndarray, "copy"))


def _flatten(self: Any, order: str = "C") -> Any:
    x = self.T if _is_by_columns(order) else self
    return shapes.flat(x._moved(graph.alias(x, ndarray, "copy")))


def transpose(a: Data, axes: Ints = None) -> Any:
    x = array_of(a)
    if axes is not None and len(wholes(axes)) != x._rank:
        raise ValueError(
            f"an array of rank {x._rank} is transposed by {x._rank} axes, not {len(wholes(axes))}"
        )
    return shapes.permute(x, axes)


def _transpose(self: Any, *axes: Any) -> Any:
    return transpose(self, axes[0] if len(axes) == 1 else axes or None)


def matrix_transpose(x: Data, /) -> Any:
    return shapes.swap_axes(array_of(x), -2, -1)


def swapaxes(a: Data, axis1: int, axis2: int) -> Any:
    return shapes.swap_axes(array_of(a), axis1, axis2)


def _swapaxes(self: Any, axis1: int, axis2: int, /) -> Any:
    return swapaxes(self, axis1, axis2)


def moveaxis(a: Data, source: Ints, destination: Ints) -> Any:
    return shapes.move_axes(array_of(a), source, destination)


def expand_dims(a: Data, axis: Ints) -> Any:
    return shapes.unsqueeze(array_of(a), axis)


@method
def squeeze(a: Data, axis: Ints = None) -> Any:
    return shapes.squeeze(array_of(a), axis)


def atleast_1d(x: Data, /) -> Any:
    return shapes.at_least(array_of(x), 1)


def atleast_2d(x: Data, /) -> Any:
    return shapes.at_least(array_of(x), 2)


def atleast_3d(x: Data, /) -> Any:
    own = array_of(x)
    return own if own._rank > 2 else shapes.unsqueeze(shapes.at_least(own, 2), -1)


def broadcast_to(array: Data, shape: Ints) -> Any:
    y = shapes.broadcast(array_of(array), wholes(shape))
    y._is_read_only = True
    return y


def broadcast_shapes(*args: Any) -> Any:
    return tuple(shapes.common_shape([wholes(own) for own in args]))


def _arrays(given: Any, name: str | None = None) -> list[Any]:
    if not isinstance(given, (list, tuple, Array)):
        raise TypeError(f"a list or a tuple of arrays is needed here, not {type(given).__name__}")
    parts = [array_of(own) for own in given]
    for part in parts:
        if name is not None and not IS_JAX and not keeps_kind(part._type, name):
            raise TypeError(f"a join does not cast {part._type} to {name}; use astype")
    return [cast(part, name) for part in parts]


def concatenate(arrays: Any, /, axis: int | None = 0, *, dtype: Any = None) -> Any:
    parts = _arrays(arrays, type_name(dtype))
    return joined([shapes.flat(part) for part in parts], 0) if axis is None else joined(parts, axis)


concat = concatenate


def append(arr: Data, values: Data, axis: int | None = None) -> Any:
    return concatenate((arr, values), axis)


def stack(arrays: Any, axis: int = 0, *, dtype: Any = None) -> Any:
    return shapes.stack(_arrays(arrays, type_name(dtype)), axis)


def vstack(tup: Any) -> Any:
    return joined([shapes.at_least(x, 2) for x in _arrays(tup)], 0)


def hstack(tup: Any) -> Any:
    parts = [shapes.at_least(x, 1) for x in _arrays(tup)]
    return joined(parts, int(bool(parts) and parts[0]._rank > 1))


def dstack(tup: Any) -> Any:
    return joined([atleast_3d(x) for x in _arrays(tup)], 2)


def column_stack(tup: Any) -> Any:
    return joined(
        [x if x._rank > 1 else shapes.reshape(x, [size_of(x), 1]) for x in _arrays(tup)], 1
    )


def _splitter(is_exact: bool) -> Any:
    def call(ary: Data, indices_or_sections: Ints, axis: int = 0) -> Any:
        x, cuts = array_of(ary), wholes(indices_or_sections)
        if not ndim(indices_or_sections):
            return shapes.split_evenly(x, axis, cuts[0], is_exact)
        if IS_JAX and [0, *cuts, x._shape[axis]] != sorted([0, *cuts, x._shape[axis]]):
            refuse("JAX's split is modelled only for rising places within the axis")
        return shapes.split_at(x, axis, cuts)

    return call


split, array_split = _splitter(True), _splitter(False)


def vsplit(ary: Data, indices_or_sections: Ints) -> Any:
    if ndim(ary) < 2 and not IS_JAX:
        raise ValueError("vsplit takes an array of rank 2 or more")
    return split(ary, indices_or_sections)


def _only_array(given: Any) -> Any:
    if not isinstance(given, Array):
        raise TypeError(f"an array is needed here, not {type(given).__name__}")
    return array_of(given)


def hsplit(ary: Data, indices_or_sections: Ints) -> Any:
    return split(_only_array(ary), indices_or_sections, int(ndim(ary) > 1))


def unstack(x: Data, /, *, axis: int = 0) -> Any:
    return tuple([part if IS_JAX else part[()] for part in shapes.unstack(_only_array(x), axis)])


def meshgrid(*xi: Data, copy: Flag = True, sparse: Flag = False, indexing: str = "xy") -> Any:
    vectors = _arrays(xi)
    if (IS_JAX and any(x._rank != 1 for x in vectors)) or not copy:
        refuse("meshgrid takes vectors here, and copies them")
    grids = [
        grid._moved(graph.alias(grid, ndarray, "copy"))
        for grid in shapes.grids(vectors, indexing, bool(sparse))
    ]
    return grids if IS_JAX else tuple(grids)


def flip(m: Data, axis: Ints = None) -> Any:
    y = shapes.flip(array_of(m), axis)
    return y if y._rank or IS_JAX else y[()]


def flipud(m: Data) -> Any:
    return flip(m, 0)


def fliplr(m: Data) -> Any:
    return flip(m, 1)


def rot90(m: Data, k: int = 1, axes: Ints = (0, 1)) -> Any:
    x = array_of(m)
    first, second = shapes.axes_in(x._rank, axes)
    x = shapes.flip(x, [[], [second], [first, second], [first]][k % 4])
    return shapes.swap_axes(x, first, second) if k % 2 else x


def roll(a: Data, shift: Ints, axis: Ints = None) -> Any:
    x = array_of(a)
    if axis is None:
        return x._moved(selection.roll(x, wholes(shift), None))
    shifts, axes = wholes(shift), wholes(axis)
    if not axes:
        refuse("Tilescope has no model of a roll along no axes")
    count = max(len(shifts), len(axes))
    shifts, axes = [own * count if len(own) == 1 else own for own in (shifts, axes)]
    return x._moved(selection.roll(x, shifts, axes))


def tile(A: Data, reps: Ints) -> Any:
    x = array_of(A)
    return x._moved(selection.tile(x, wholes(reps)))


@method
def repeat(a: Data, repeats: Ints, axis: int | None = None) -> Any:
    x = shapes.at_least(array_of(a), int(not IS_JAX))
    return x._moved(selection.repeat(x, repeats if is_number(repeats) else array_of(repeats), axis))


def _square(m: Any) -> Any:
    x = array_of(m)
    return shapes.broadcast(x, x._shape * 2) if x._rank == 1 and not IS_JAX else x


def tril(m: Data, k: int = 0) -> Any:
    x = _square(m)
    return x._moved(selection.triangle(x, False, k))


def triu(m: Data, k: int = 0) -> Any:
    x = _square(m)
    return x._moved(selection.triangle(x, True, k))


def diag(v: Data, k: int = 0) -> Any:
    x = array_of(v)
    return x._moved(selection.diag(x, k))


@method
def diagonal(a: Data, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    x = array_of(a)
    return x._moved(selection.diagonal(x, offset, axis1, axis2))


def _pairs(given: Any, rank: int) -> list[Any]:
    cells = graph.cells(shapes.broadcast(data_of(given), [rank, 2]))
    return [cells[i : i + 2] for i in range(0, 2 * rank, 2)]


def pad(array: Data, pad_width: Any, mode: str = "constant", *, constant_values: Any = None) -> Any:
    x = data_of(array)
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap"):
        refuse(f"a pad's mode is constant, edge, reflect, symmetric or wrap here, not {mode}")
    if mode != "constant" and constant_values is not None:
        raise ValueError(f"{mode} mode takes no constant_values")
    given = 0 if constant_values is None else constant_values
    values = (
        [value for pair in _pairs(given, x._rank) for value in pair] if ndim(given) else [given]
    )
    if len({repr(to_list(value)) for value in values}) > 1:
        refuse("a pad here has one value for every side, so write one number for constant_values")
    return x._moved(layers.pad(x, _pairs(pad_width, x._rank), mode, values[0] if values else 0))


def insert(arr: Data, obj: Ints, values: Data, axis: int | None = None) -> Any:
    x = shapes.flat(array_of(arr)) if axis is None else array_of(arr)
    along = shapes.axis_in(x._rank, axis or 0)
    obj = range(x._shape[along])[obj] if isinstance(obj, slice) else array_of(obj)
    places = wholes(obj)
    length, new = x._shape[along], shapes.at_least(array_of(values, x._type), x._rank)
    if not all(-length <= place <= length for place in places):
        refuse(f"insert is modelled only for places within the axis, which has {length} cells")
    if len(places) == 1:
        new = new if ndim(obj) else shapes.move_axes(new, 0, along)
        places *= new._shape[along]
    new = shapes.broadcast(
        new, [len(places) if own == along else size for own, size in enumerate(x._shape)]
    )
    keys = [*range(length), *[place + length * (place < 0) - 0.5 for place in places]]
    return graph.step(
        "gather",
        (shapes.concat([x, new], along), helper(x, sorted(range(len(keys)), key=keys.__getitem__))),
        {"axis": along},
    )


def delete(arr: Data, obj: Any, axis: int | None = None) -> Any:
    x, along = (shapes.flat(array_of(arr)), 0) if axis is None else (array_of(arr), axis)
    every = range(x._shape[shapes.axis_in(x._rank, along)])
    if isinstance(obj, Array):
        obj._check_concrete()
    if IS_JAX and not isinstance(obj, slice) and size(array_of(obj)):
        cells = graph.cells(array_of(obj))
        if not -len(every) <= min(cells) <= max(cells) < len(every):
            refuse(
                f"delete is modelled only for places within the axis, which has {len(every)} cells"
            )
    gone = set(graph.cells(helper(x, every)[obj]))
    return x._moved(indexing.take(x, helper(x, [i for i in every if i not in gone]), along))


class _Joiner:
    """`r_` and `c_`, which take their parts as a subscript."""

    def __init__(self, join: Any) -> None:
        self._join = join

    def __getitem__(self, key: Any) -> Any:
        parts = key if isinstance(key, tuple) else (key,)
        if any(isinstance(part, (str, slice)) or ndim(part) > 2 for part in parts):
            refuse("r_ and c_ join numbers, vectors and matrices here")
        found = [part if is_number(part) else data_of(part) for part in parts]
        name = graph.common_type(ndarray, operands(*found))
        return self._join([shapes.at_least(data_of(part, name), 1) for part in found])


r_, c_ = _Joiner(concatenate), _Joiner(column_stack)


def astype(x: Data, dtype: Any, /, *, copy: Flag = True) -> Any:
    if is_number(x) and not IS_JAX:
        raise TypeError("astype takes an array, not a plain number")
    y = (copied if copy else cast)(array_of(x), type_name(dtype, usual(float)))
    return as_array(y) if type(x) is ndarray else y


def _astype(self: Any, dtype: Any, *, copy: Flag = True) -> Any:
    return astype(self, dtype, copy=copy)


def _item(self: Any, *index: Any) -> Any:
    self._check_concrete()
    x = (
        self
        if not index
        else shapes.flat(self)[index[0]]
        if len(index) == 1 and not isinstance(index[0], tuple)
        else self[index[0] if len(index) == 1 else index]
    )
    if size_of(x) != 1:
        raise ValueError(f"an array of {size_of(x)} cells cannot be one Python number")
    return graph.cells(x)[0]


def _tolist(self: Any) -> Any:
    self._check_concrete()
    return to_list(self)


for _own in (_reshape, _flatten, _transpose, _swapaxes, _astype, _item, _tolist):
    method(machine.rename(_own, _own.__name__[1:]))
