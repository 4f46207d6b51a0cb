"""Calls that find, count and list places. JAX has these too."""

import itertools
import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.shared import indexing, layout, selection, shapes, tracing
from frameworks.shared.arrays import (
    FLOATS,
    HALVES,
    apply,
    cast,
    helper,
    is_number,
    refuse,
    size_of,
    wholes,
)

from .arrays import IS_JAX, array_of, floats, floats_name, method, ndarray, type_name, usual


def _places(cells: Any, shape: Any = None, label: str = "indices") -> Any:
    """Whole numbers as an array, or with no axes as a scalar."""
    cells = list(cells)
    y = graph.made(
        ndarray, usual(int), [len(cells)] if shape is None else shape, cells or [0], label
    )
    return y if y._rank or IS_JAX else y[()]


@method
def nonzero(a: Data) -> Any:
    x = array_of(a)
    x._check_concrete()
    shapes.axis_in(x._rank, 0)
    return tuple([_places(graph.cells(own)) for own in indexing.nonzero(x)])


def flatnonzero(a: Data) -> Any:
    return nonzero(shapes.flat(array_of(a)))[0]


def argwhere(a: Data) -> Any:
    x = array_of(a)
    return shapes.stack(nonzero(x), 1) if x._rank else _places([], [int(bool(x)), 0])


def _distinct_rows(rows: Any) -> tuple[list[int], list[int], list[int]]:
    """As `selection.distinct`, along the first axis."""
    cells, length = graph.cells(rows), math.prod(rows._shape[1:])
    if not cells or any(cell != cell for cell in cells):
        refuse("Tilescope has no model of unique along an axis, with NaN or with no cells")
    keys = [tuple(cells[start : start + length]) for start in range(0, len(cells), length)]
    ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    return selection.distinct(helper(rows, [ranks[key] for key in keys]))


def unique(
    ar: Data,
    return_index: Flag = False,
    return_inverse: Flag = False,
    return_counts: Flag = False,
    axis: int | None = None,
) -> Any:
    x = array_of(ar)
    x._check_concrete()
    if axis is None:
        firsts, counts, inverse = selection.distinct(x)
    else:
        firsts, counts, inverse = _distinct_rows(shapes.move_axes(x, axis, 0))
    # JAX works on the cells as constants, so no gradient passes.
    source = graph.frozen(x) if IS_JAX else x
    source = shapes.flat(source) if axis is None else source
    found = [x._moved(indexing.take(source, helper(x, firsts), axis or 0))]
    if return_index:
        found.append(_places(firsts))
    if return_inverse:
        found.append(shapes.reshape(_places(inverse), x._shape if axis is None else [-1]))
    if return_counts:
        found.append(_places(counts, label="counts"))
    return tuple(found) if len(found) > 1 else found[0]


def isin(element: Data, test_elements: Data, *, invert: Flag = False) -> Any:
    if isinstance(test_elements, (set, frozenset, dict)):
        refuse("NumPy takes a set as one object, and so finds nothing in it; put list() around it")
    x = array_of(element)
    is_found = (shapes.unsqueeze(x, -1) == shapes.flat(array_of(test_elements))).any(-1)
    return shapes.reshape(shapes.flat(~is_found if invert else is_found), x._shape)


def unravel_index(indices: Data, shape: Ints) -> Any:
    x, sizes = array_of(indices), wholes(shape)
    cells = graph.cells(x)
    if x._type in FLOATS:
        raise TypeError(f"indices are integers, not {x._type}")
    if not all(0 <= cell < math.prod(sizes) for cell in cells) or (x._rank and not sizes):
        refuse(f"an index is out of range for shape {tuple(sizes)}")
    return tuple(
        [
            x._moved(_places([cell // stride % size for cell in cells], x._shape))
            for size, stride in zip(sizes, layout.packed(sizes), strict=False)
        ]
    )


def indices(dimensions: Ints, dtype: Type = None) -> Any:
    lines = [_places(range(size)) for size in wholes(dimensions)]
    if not lines:
        refuse("Tilescope has no model of the indices of no axes")
    return cast(shapes.stack(shapes.grids(lines, "ij"), 0), type_name(dtype))


def ix_(*args: Data) -> Any:
    lines = [array_of(own) for own in args]
    if any(line._rank != 1 or line._type == "bool" or not size_of(line) for line in lines):
        refuse("ix_ takes vectors of indices here")
    return tuple(shapes.grids(lines, "ij", True))


def diag_indices(n: int, ndim: int = 2) -> Any:
    return (_places(range(n)),) * ndim


def _triangle_indices(is_upper: bool) -> Any:
    def call(n: int, k: int = 0, m: int | None = None) -> Any:
        cells = graph.made(ndarray, "bool", (n, n if m is None else m), [True], None)
        return nonzero(graph.frozen(selection.triangle(cells, is_upper, k)))

    return call


tril_indices, triu_indices = _triangle_indices(False), _triangle_indices(True)


def _place(rising: list[Any], value: Any, is_after: Flag) -> int:
    """Where a value belongs among sorted cells, of which NaN is the greatest."""
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) // 2
        cell = rising[middle]
        is_below = cell == cell and (value != value or cell < value)
        if is_below or (is_after and (cell == value or value != value)):
            low = middle + 1
        else:
            high = middle
    return low


def _is_rising(cells: list[Any]) -> bool:
    return all(b != b or a <= b for a, b in itertools.pairwise(cells))


def _in_one_type(*given: Any) -> list[list[Any]]:
    parts = [array_of(own) for own in given]
    name = graph.common_type(ndarray, parts)
    return [graph.cells(cast(graph.frozen(part), name)) for part in parts]


def searchsorted(a: Data, v: Data, side: str = "left") -> Any:
    if array_of(a)._rank != 1 or side not in ("left", "right"):
        raise ValueError('searchsorted takes a vector, and the side "left" or "right"')
    rising, values = _in_one_type(a, v)
    if not _is_rising(rising):
        refuse("this vector is not sorted, so the answer depends on how the library searches")
    return _places([_place(rising, value, side == "right") for value in values], array_of(v)._shape)


def digitize(x: Data, bins: Data, right: Flag = False) -> Any:
    edges, side = array_of(bins), "left" if right else "right"
    if _is_rising(graph.cells(edges)):
        return searchsorted(edges, x, side)
    return len(edges) - searchsorted(edges[::-1], x, side)


def _tally(places: Any, weights: Any, length: int) -> Any:
    """A place of −1 is left out."""
    counts = graph.made(
        ndarray, usual(int) if weights is None else weights._type, [length], [0], "zeros"
    )
    return graph.step(
        "scatter", (counts, places, 1 if weights is None else weights), {"combine": "add"}
    )


def bincount(
    x: Data, /, weights: Data = None, minlength: int = 0, *, length: int | None = None
) -> Any:
    values = array_of(x)
    cells = graph.cells(values)
    if length is not None and not IS_JAX:
        raise TypeError("NumPy's bincount takes a minlength, and no length")
    if values._rank != 1 or values._type in FLOATS or (min([0, *cells]) < 0 and not IS_JAX):
        raise ValueError("bincount takes a vector of whole numbers that are not negative")
    if weights is not None:
        weights = array_of(weights, None if IS_JAX else "float64")
        if weights._shape != values._shape:
            raise ValueError("bincount takes a weight for each number")
        if weights._type == "bool":
            raise TypeError("JAX's bincount takes no truth values as weights")
    if length is None:
        values._check_concrete()
        length = max([minlength, *[max(cell, 0) + 1 for cell in cells]])
    if all(0 <= cell < length for cell in cells):
        return _tally(cast(values, usual(int)), weights, length)
    return _tally(
        helper(values, [max(cell, 0) if cell < length else -1 for cell in cells]), weights, length
    )


def _edges(x: Any, count: int, span: Any) -> Any:
    cells = graph.cells(x)
    low, high = (min(cells, default=0), max(cells, default=1)) if span is None else span
    if (
        count < 1
        or not -math.inf < low <= high < math.inf
        or (span is None and any(cell != cell for cell in cells))
    ):
        refuse("a histogram needs at least one bin, and a finite range")
    margin = 0.5 * (low == high)
    low, high = low - margin, high + margin
    return graph.counted(
        ndarray, floats_name(x._type), [count + 1], (low, (high - low) / count, high), "edges"
    )


def histogram(a: Data, bins: Any = 10, range: Any = None, *, density: Flag = None) -> Any:
    x = array_of(a)
    if IS_JAX and tracing.differentiating and graph.history(x) is not None:
        refuse("Tilescope has no model of the gradient of a histogram's edges")
    if isinstance(bins, str) or x._type in HALVES:
        refuse(
            "a histogram's bins are a number or their edges here, and its floats have 32 bits or more"
        )
    edges = (
        _edges(x, bins, range) if is_number(bins) else floats(bins) if IS_JAX else array_of(bins)
    )
    bounds = graph.cells(edges)
    if edges._rank != 1 or not _is_rising(bounds):
        refuse("the edges of a histogram are a rising vector here")
    length = len(bounds) - 1
    places = [
        min(_place(bounds, cell, True), length) - 1 if bounds[0] <= cell <= bounds[-1] else -1
        for cell in graph.cells(x)
    ]
    counts = cast(_tally(helper(x, places), None, length), floats_name(x._type) if IS_JAX else None)
    return counts / (edges[1:] - edges[:-1]) / counts.sum() if density else counts, edges


def interp(
    x: Data, xp: Data, fp: Data, left: float | None = None, right: float | None = None
) -> Any:
    points, knots, heights = [array_of(own, usual(float)) for own in (x, xp, fp)]
    if knots._rank != 1 or knots._shape != heights._shape:
        raise ValueError("xp and fp must be vectors of the same length")
    cells = graph.cells(knots)
    is_finite = all(
        math.isfinite(cell) for own in (points, knots, heights) for cell in graph.cells(own)
    )
    if len(cells) < 2 or len(set(cells)) < len(cells) or not is_finite or not _is_rising(cells):
        refuse("interp is modelled only for finite numbers, and two or more knots that rise")
    if IS_JAX and {array_of(own)._type for own in (x, xp, fp)} & set(HALVES):
        refuse("Tilescope has no model of JAX's interp for 16-bit floats")
    after = searchsorted(knots, points, "right").clip(1, len(cells) - 1)
    share = (points - knots[after - 1]) / (knots[after] - knots[after - 1])
    y = heights[after - 1] + share * (heights[after] - heights[after - 1])
    y = apply("where", points < knots[0], heights[0] if left is None else left, y)
    return apply("where", points > knots[-1], heights[-1] if right is None else right, y)
