"""The calls of NumPy that JAX lacks, or means otherwise."""

import contextlib
import itertools
import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Type
from frameworks.numpy import arrays, dtypes
from frameworks.numpy import shapes as rearranging
from frameworks.numpy.arrays import array_of, method, replace, type_name
from frameworks.shared import indexing, layout, printing, selection, shapes
from frameworks.shared.arrays import FLOATS, cast, helper, refuse, size_of, wholes
from python import machine

ndarray = arrays.ndarray
generic, number, integer, floating = arrays.generic, arrays.number, arrays.integer, arrays.floating
bool_, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, _, float32, float64 = (
    arrays.SCALARS.values()
)
half, single, double, short, long, int_, intp = (
    float16,
    float32,
    float64,
    int16,
    int64,
    int64,
    int64,
)
permute_dims = rearranging.transpose
__version__ = "2.4.6"


def finfo(dtype: Type) -> Any:
    return dtypes.FloatInfo(type_name(dtype), arrays.SCALARS[type_name(dtype)])


def issubdtype(arg1: Type, arg2: Any) -> Any:
    return issubclass(
        arrays.SCALARS[type_name(arg1)],
        arg2 if arg2 in (generic, number, integer, floating) else arrays.SCALARS[type_name(arg2)],
    )


def isscalar(element: Any) -> Any:
    return isinstance(element, (int, float, str, generic))


def ascontiguousarray(a: Data, dtype: Type = None) -> Any:
    x = shapes.at_least(array_of(a, type_name(dtype)), 1)
    return x if layout.is_contiguous(x) and x._strides is not layout.UNKNOWN else x.copy()


_saved: dict[str, Any] = {}


def save(file: str, arr: Data) -> None:
    graph.warn("No file is written. np.load finds the array until the program ends")
    _saved[file.removesuffix(".npy")] = graph.frozen(array_of(arr))


def load(file: str) -> Any:
    name = file.removesuffix(".npy")
    if name in _saved and name != file:
        return arrays.as_array(_saved[name].copy())
    found = graph.given(ndarray, name)
    if found is None:
        refuse(f"code opens no files; open {name}.npy as an input named {name}")
    return found


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    suppress: Flag = None,
) -> None:
    given = {
        "precision": precision,
        "threshold": threshold,
        "edgeitems": edgeitems,
        "linewidth": linewidth,
        "suppress": suppress,
    }
    printing.OPTIONS.update({name: value for name, value in given.items() if value is not None})


def _sorted(op: str, a: Any, axis: Any, kind: Any, stable: Any = None) -> Any:
    if kind is not None and stable is not None:
        raise ValueError("a sort takes a kind or stable, but not both")
    if kind is not None and kind[:1].lower() not in ("q", "m", "h", "s"):
        raise ValueError(f"there is no kind of sort {kind!r}")
    x = array_of(a)
    return (
        selection.sort(op, shapes.flat(x), 0)
        if axis is None or (op == "argsort" and x._rank == 0)
        else selection.sort(op, x, axis)
    )


def sort(a: Data, axis: int | None = -1, kind: str | None = None, *, stable: Flag = None) -> Any:
    return _sorted("sort", a, axis, kind, stable)


@method
def argsort(a: Data, axis: int | None = -1, kind: str | None = None, *, stable: Flag = None) -> Any:
    order = _sorted("argsort", a, axis, kind, stable)
    if size_of(order) > 1 and not stable and (kind or "q")[0].lower() in "qh":
        rows = _sorted("sort", graph.frozen(array_of(a)), axis, None)
        if True in graph.cells(rows.swapaxes(axis or 0, 0)[1:] == rows.swapaxes(axis or 0, 0)[:-1]):
            graph.warn(
                'Equal cells keep their order here. NumPy promises that only with kind="stable"'
            )
    return order


def _sort(self: Any, axis: int = -1, kind: str | None = None, *, stable: Flag = None) -> None:
    replace(self, sort(self, axis, kind, stable=stable))


def _fill(self: Any, value: Data, /) -> None:
    self[...] = value


def _view(self: Any, dtype: Type = None) -> Any:
    if type_name(dtype, self._type) != self._type:
        refuse("Tilescope has no model of a view of an array's bits as another type")
    return shapes.same(self)


for _own in (_sort, _fill, _view):
    method(machine.rename(_own, _own.__name__[1:]))


@method
def take(
    a: Data, indices: Data, axis: int | None = None, out: None = None, mode: str = "raise"
) -> Any:
    x, places = (
        array_of(a),
        array_of(indices, None if isinstance(indices, (generic, ndarray)) else "int64"),
    )
    x, along = (shapes.flat(x), 0) if axis is None else (shapes.at_least(x, 1), axis)
    length = x._shape[shapes.axis_in(x._rank, along)]
    if mode not in ("raise", "wrap", "clip") or places._type in FLOATS:
        raise TypeError("take has whole indices, and the mode raise, wrap or clip")
    places = cast(places, "int64" if places._type == "bool" else None)
    return indexing.take(
        x,
        places % length
        if mode == "wrap"
        else places.clip(0, length - 1)
        if mode == "clip"
        else places,
        along,
    )


def take_along_axis(arr: ndarray, indices: ndarray, axis: int | None = -1) -> Any:
    return (
        indexing.take_along(shapes.flat(arr), indices, 0)
        if axis is None
        else indexing.take_along(arr, indices, axis)
    )


def put_along_axis(arr: ndarray, indices: ndarray, values: Data, axis: int) -> None:
    if indices._rank != arr._rank or indices._type in (*FLOATS, "bool"):
        raise ValueError("indices are integers, with as many axes as the array")
    parts = shapes.grids([helper(arr, range(size)) for size in arr._shape], "ij", True)
    parts[shapes.axis_in(arr._rank, axis)] = indices
    arr[tuple(parts)] = values


def fill_diagonal(a: ndarray, val: Data) -> None:
    if a._rank != 2:
        refuse("fill_diagonal takes a matrix here")
    places = helper(a, range(min(a._shape)))
    a[places, places] = val


def vectorize(pyfunc: Any, otypes: Any = None) -> Any:
    """It calls the function for each cell, so its result is a new input, through which nothing is traced."""

    def call(*args: Any) -> Any:
        given = [array_of(arg) for arg in args]
        shape = shapes.common_shape([x._shape for x in given])
        if (
            pyfunc is math.erf
            and given[0]._type in FLOATS
            and otypes
            and type_name(otypes[0]) == given[0]._type
        ):
            return graph.step("erf", given)
        results = [
            pyfunc(*cells)
            for cells in zip(
                *[graph.cells(shapes.broadcast(x, shape)) for x in given], strict=False
            )
        ]
        if isinstance(results[0], (tuple, list)) or size_of(array_of(results[0])) != 1:
            refuse("vectorize is modelled only for a function that gives one number")
        name = type_name(otypes[0]) if otypes else array_of(results[0])._type
        return graph.made(
            ndarray, name, shape, [array_of(own)._number() for own in results], "vectorized"
        )

    return call


def apply_along_axis(func1d: Any, axis: int, arr: Data, *args: Any, **kwargs: Any) -> Any:
    rows = shapes.move_axes(array_of(arr), axis, -1)
    *outer, length = rows._shape
    if 0 in outer:
        raise ValueError("there is no row to apply the function to")
    flat = shapes.reshape(rows, [math.prod(outer), length])
    found = [array_of(func1d(row, *args, **kwargs)) for row in flat]
    y = shapes.stacked(outer, found, found[0]._type, ndarray)
    inner, first = found[0]._rank, shapes.axis_in(rows._rank, axis)
    return arrays.as_array(shapes.move_axes(y, range(-inner, 0), range(first, first + inner)))


def ndindex(*shape: Any) -> Any:
    sizes = wholes(shape[0] if len(shape) == 1 else shape)
    return itertools.product(*[range(size) for size in sizes])


def ndenumerate(arr: Data) -> Any:
    x = array_of(arr)
    return ((index, x[index]) for index in ndindex(x._shape))


def shares_memory(a: Data, b: Data, /) -> Any:
    x, y = array_of(a), array_of(b)
    if graph.storage(x)[0] != graph.storage(y)[0]:
        return False
    return not set(graph.cells(graph.offsets(x))).isdisjoint(graph.cells(graph.offsets(y)))


def errstate(**actions: str) -> Any:
    """NumPy's warnings go to standard error, so only an action that does more would show."""
    if not set(actions) <= {"all", "divide", "over", "under", "invalid"}:
        raise TypeError("the kinds of error are all, divide, over, under and invalid")
    if not set(actions.values()) <= {"ignore", "warn"}:
        refuse("errors in arithmetic can only be ignored here, or warned of")
    return contextlib.nullcontext()


@contextlib.contextmanager
def printoptions(*args: Any, **options: Any) -> Any:
    before = dict(printing.OPTIONS)
    set_printoptions(*args, **options)
    try:
        yield
    finally:
        printing.OPTIONS.update(before)


bool = bool_
