"""The calls of `jax.numpy` that NumPy lacks, or means otherwise."""

from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.jax import arrays, creation, shards  # type: ignore[attr-defined]
from frameworks.jax.arrays import array_of, as_indices, data_of, joined, method, narrowed, type_name
from frameworks.numpy import arrays as numpy
from frameworks.numpy import dtypes, own
from frameworks.shared import indexing, selection, shapes
from frameworks.shared.arrays import FLOATS, TYPES, apply, copy
from python import machine

ndarray, number, integer, floating = arrays.ndarray, numpy.number, numpy.integer, numpy.floating
issubdtype, set_printoptions = own.issubdtype, own.set_printoptions


class _ScalarType:
    def __init__(self, name: str) -> None:
        self._numpy_name = name

    def __call__(self, x: Data = 0) -> Any:
        y = data_of(x, narrowed(self._numpy_name))
        return copy(y) if y.weak_type else y

    def __repr__(self) -> str:
        return f"<class 'jax.numpy.{self._numpy_name}'>"


(
    bool_,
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
) = map(_ScalarType, TYPES)
single, double, int_ = float32, float64, int64


def finfo(dtype: Type) -> Any:
    return dtypes.FloatInfo(
        dtypes.name_of(dtype),
        numpy.SCALARS["float32" if dtype is bfloat16 else dtypes.name_of(dtype)],
    )


def _on(device: Any, x: Any) -> Any:
    return x if device is None else shards.put(x, device)


def zeros(shape: Ints, dtype: Type = None, *, device: Any = None) -> Any:
    return _on(device, creation.zeros(shape, dtype))


def ones(shape: Ints, dtype: Type = None, *, device: Any = None) -> Any:
    return _on(device, creation.ones(shape, dtype))


def full(shape: Ints, fill_value: Data, dtype: Type = None, *, device: Any = None) -> Any:
    return _on(device, creation.full(shape, fill_value, dtype))


def array(
    object: Data, dtype: Type = None, *, copy: Flag = True, ndmin: int = 0, device: Any = None
) -> Any:
    return _on(device, creation.array(object, dtype, copy=copy, ndmin=ndmin))


def concat(arrays: Any, /, *, axis: int | None = 0) -> Any:
    parts = [array_of(part) for part in arrays]
    return joined([shapes.flat(part) for part in parts], 0) if axis is None else joined(parts, axis)


def permute_dims(a: Data, /, axes: Ints) -> Any:
    if any(axis < 0 for axis in axes):
        raise TypeError("permute_dims takes no negative axis")
    return array_of(a).transpose(tuple(axes))


def clip(arr: Data, /, min: Data = None, max: Data = None) -> Any:
    return array_of(arr).clip(min, max)


def _sorted(op: str, a: Any, axis: Any, descending: Any) -> Any:
    x = array_of(a)
    x, axis = (shapes.flat(x), 0) if axis is None else (x, axis)
    return selection.sort(op, x, axis, descending)


@method
def sort(a: Data, axis: int | None = -1, *, stable: Flag = True, descending: Flag = False) -> Any:
    rising = array_of(a)._moved(_sorted("sort", a, axis, False))
    return shapes.flip(rising, axis or 0) if descending else rising


@method
def argsort(
    a: Data, axis: int | None = -1, *, stable: Flag = True, descending: Flag = False
) -> Any:
    if descending and not stable:
        return shapes.flip(argsort(a, axis), axis or 0)
    return as_indices(_sorted("argsort", a, axis, descending))


def _taken(op: str, a: Any, indices: Any, axis: Any, mode: Any, fill_value: Any) -> Any:
    x, places = array_of(a), array_of(indices)
    x, along = (shapes.flat(x), 0) if axis is None else (x, shapes.axis_in(x._rank, axis))
    if (
        places._type in FLOATS
        or places._type == "bool"
        or mode not in (None, "fill", "clip", "wrap")
    ):
        raise ValueError("indices are integers, and the mode is fill, clip or wrap")
    length = x._shape[along]
    places = (
        places % length
        if mode == "wrap"
        else places.clip(0, length - 1)
        if mode == "clip" and op == "gather"
        else places
    )
    places, is_inside = indexing.clamped(places, length)
    y = x._moved(graph.step(op, (x, places), {"axis": along}))
    if is_inside is None or mode == "clip":
        return y
    is_inside = (
        shapes.reshape(is_inside, [*is_inside._shape, *[1] * (x._rank - along - 1)])
        if op == "gather"
        else is_inside
    )
    outside = arrays.fill_value_of(y._type) if fill_value is None else fill_value
    return x._moved(apply("where", is_inside, y, outside))


@method
def take(
    a: Data,
    indices: Data,
    axis: int | None = None,
    out: None = None,
    mode: str | None = None,
    *,
    fill_value: float | None = None,
) -> Any:
    return _taken("gather", a, indices, axis, mode, fill_value)


def take_along_axis(
    arr: Data,
    indices: Data,
    axis: int | None = -1,
    mode: str | None = None,
    fill_value: float | None = None,
) -> Any:
    return _taken("take_along", arr, indices, axis, mode, fill_value)


def _view(self: Any, dtype: Type = None) -> Any:
    if type_name(dtype, self._type) != self._type:
        machine.refuse("Tilescope has no model of a view of an array's bits as another type")
    return self


def _clone(self: Any) -> Any:
    self._check_value()
    return self.copy()


method(machine.rename(_view, "view"))
method(machine.rename(_clone, "clone"))
bool = bool_


def isscalar(element: Any) -> Any:
    return isinstance(element, (int, float, str)) or getattr(element, "ndim", None) == 0
