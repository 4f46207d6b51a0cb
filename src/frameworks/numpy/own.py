"""The calls of NumPy that JAX lacks, or means otherwise."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Type
from frameworks.numpy import arrays, dtypes
from frameworks.numpy import shapes as rearranging
from frameworks.numpy.arrays import array_of, method, replace, type_name
from frameworks.shared import indexing, layout, printing, selection, shapes
from frameworks.shared.arrays import FLOATS, cast, helper, refuse, size_of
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


def load(file: str) -> Any:
    name = file.removesuffix(".npy")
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


def _sorted(op: str, a: Any, axis: Any, kind: Any) -> Any:
    if kind is not None and kind[:1].lower() not in ("q", "m", "h", "s"):
        raise ValueError(f"there is no kind of sort {kind!r}")
    x = array_of(a)
    return (
        selection.sort(op, shapes.flat(x), 0)
        if axis is None or (op == "argsort" and x._rank == 0)
        else selection.sort(op, x, axis)
    )


def sort(a: Data, axis: int | None = -1, kind: str | None = None, *, stable: Flag = None) -> Any:
    return _sorted("sort", a, axis, kind)


@method
def argsort(a: Data, axis: int | None = -1, kind: str | None = None, *, stable: Flag = None) -> Any:
    order = _sorted("argsort", a, axis, kind)
    if not stable and (kind or "q")[0].lower() in "qh":
        rows = _sorted("sort", graph.frozen(array_of(a)), axis, None)
        if True in graph.cells(rows.swapaxes(axis or 0, 0)[1:] == rows.swapaxes(axis or 0, 0)[:-1]):
            graph.warn(
                'Equal cells keep their order here. NumPy promises that only with kind="stable"'
            )
    return order


def _sort(self: Any, axis: int = -1, kind: str | None = None, *, stable: Flag = None) -> None:
    replace(self, sort(self, axis, kind))


def _fill(self: Any, value: Data) -> None:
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
    x, along = (shapes.flat(x), 0) if axis is None else (x, axis)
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


def fill_diagonal(a: ndarray, val: Data) -> None:
    if a._rank != 2:
        refuse("fill_diagonal takes a matrix here")
    places = helper(a, range(min(a._shape)))
    a[places, places] = val


def delete(arr: Data, obj: Any, axis: int | None = None) -> Any:
    x, along = (shapes.flat(array_of(arr)), 0) if axis is None else (array_of(arr), axis)
    every = range(x._shape[shapes.axis_in(x._rank, along)])
    gone = set(graph.cells(helper(x, every)[obj]))
    return indexing.take(x, helper(x, [i for i in every if i not in gone]), along)


def bincount(x: Data, /, weights: None = None, minlength: int = 0) -> Any:
    values = array_of(x)
    if values._rank != 1 or values._type in FLOATS or min([0, *graph.cells(values)]) < 0:
        raise ValueError("bincount takes a vector of whole numbers that are not negative")
    counts = graph.made(
        ndarray,
        "int64",
        [max([minlength, *[cell + 1 for cell in graph.cells(values)]])],
        [0],
        "zeros",
    )
    return graph.step("scatter", (counts, cast(values, "int64"), 1), {"combine": "add"})


def histogram(a: Data, bins: Any = 10, range: Any = None, density: Flag = None) -> Any:
    x = array_of(a)
    cells = graph.cells(x)
    if isinstance(bins, str):
        refuse("a histogram's bins are a number or their edges here")
    if rearranging.ndim(bins):
        edges = array_of(bins)
    else:
        low, high = range or (min(cells, default=0), max(cells, default=1))
        margin = 0.5 * (low == high)
        edges = graph.counted(
            ndarray,
            x._type if x._type in FLOATS else "float64",
            [bins + 1],
            (low - margin, (high - low + 2 * margin) / bins, high + margin + 0.0),
            "edges",
        )
    bounds = graph.cells(edges)
    counts = [0] * (len(bounds) - 1)
    for cell in cells:
        if bounds[0] <= cell <= bounds[-1]:
            counts[min(_place(bounds, cell, True), len(counts)) - 1] += 1
    found = array_of(counts, "int64")
    return found / (edges[1:] - edges[:-1]) / sum(counts) if density else found, edges


def _place(rising: list[Any], value: Any, is_after: Flag) -> int:
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) // 2
        is_below = rising[middle] == rising[middle] and (value != value or rising[middle] < value)
        low, high = (
            (middle + 1, high)
            if is_below or (is_after and (rising[middle] == value or value != value))
            else (low, middle)
        )
    return low


def searchsorted(a: Data, v: Data, side: str = "left") -> Any:
    if array_of(a)._rank != 1 or side not in ("left", "right"):
        raise ValueError('searchsorted takes a vector, and the side "left" or "right"')
    rising, values = graph.cells(array_of(a)), array_of(v)
    return graph.made(
        ndarray,
        "int64",
        values._shape,
        [_place(rising, value, side == "right") for value in graph.cells(values)] or [0],
        "places",
    )[()]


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


class _Columns:
    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, tuple) or any(
            isinstance(part, (str, slice)) or rearranging.ndim(part) > 2 for part in key
        ):
            refuse("np.c_ joins vectors and matrices here")
        return rearranging.column_stack(key)


c_ = _Columns()
bool = bool_
