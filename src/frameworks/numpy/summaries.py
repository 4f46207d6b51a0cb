"""Averages, quantiles and covariances, and reductions that pass over NaN. JAX has these too."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints
from frameworks.shared import indexing, selection, shapes, statistics
from frameworks.shared.arrays import FLOATS, HALVES, apply, cast, helper, is_number, refuse, wholes

from .arrays import IS_JAX, array_of, as_array, floats, floats_name, joined, ndarray, result


def average(a: Data, axis: Ints = None, weights: Data = None, *, keepdims: Flag = False) -> Any:
    x = array_of(a)
    axes = tuple(shapes.axes_in(x._rank, axis))
    if not statistics.count(x, None):
        refuse("Tilescope has no model of an average of no cells")
    if weights is None:
        return x.mean(axes, keepdims=keepdims)
    w = array_of(weights)
    if w._shape != x._shape:
        if axis is None or w._shape != tuple([x._shape[own] for own in axes]):
            raise ValueError(
                f"weights of shape {w._shape} do not fit those axes of shape {x._shape}"
            )
        w = shapes.move_axes(shapes.at_least(w, x._rank), range(-len(axes), 0), axes)
    name = floats_name(graph.common_type(ndarray, (x if IS_JAX else floats(x), w)))
    x, w = cast(x, name), cast(w, name)
    total = w.sum(axes, keepdims=keepdims)
    if not IS_JAX and 0 in graph.cells(total):
        raise ZeroDivisionError("the weights add up to zero")
    return (x * w).sum(axes, keepdims=keepdims) / total


def _sorted_rows(x: Any, axis: Any) -> Any:
    """The cells of those axes in order, along the first axis. A row with a NaN is all NaN."""
    axes = shapes.axes_in(x._rank, axis)
    if 0 in x._shape:
        refuse("Tilescope has no model of a quantile of no cells")
    rows = shapes.move_axes(x, axes, range(len(axes)))
    rows = shapes.replace_axes(rows, 0, len(axes), [statistics.count(x, axes)])
    if any(cell != cell for cell in graph.cells(rows)):
        rows = apply("where", apply("is_nan", rows).any(0), math.nan, rows)
    return selection.sort("sort", rows, 0)


def _with_axes_kept(y: Any, x: Any, axis: Any) -> Any:
    return as_array(shapes.unsqueeze(y, [own - x._rank for own in shapes.axes_in(x._rank, axis)]))


def median(a: Data, axis: Ints = None, *, keepdims: Flag = False) -> Any:
    x = array_of(a)
    rows = _sorted_rows(x, axis)
    y = shapes.narrow(rows, 0, (len(rows) - 1) // 2, len(rows) // 2 + 1).mean(0)
    return _with_axes_kept(y, x, axis) if keepdims else y


def quantile(
    a: Data, q: Data, axis: Ints = None, *, method: str = "linear", keepdims: Flag = False
) -> Any:
    x, shares = array_of(a), array_of(q)
    if method != "linear" or x._type == "bool" or x._type in HALVES or shares._rank > 1:
        refuse("a quantile is linear here, and of integers or of floats with 32 bits or more")
    if not all(0 <= share <= 1 for share in graph.cells(shares)):
        refuse("a quantile lies between 0 and 1, and a percentile between 0 and 100")
    if IS_JAX and shares._type not in FLOATS:
        raise TypeError("JAX takes a quantile as a float, such as 1.0")
    is_typed = IS_JAX or is_number(q)
    name = floats_name(x._type) if is_typed else graph.common_type(ndarray, (x, shares))
    if shares._type not in FLOATS:
        name = x._type
    rows = _sorted_rows(cast(x, name), axis)
    places = [share * (len(rows) - 1) for share in graph.cells(shares)]
    low, high = [
        indexing.take(rows, helper(x, map(to_whole, places), "int32", shares._shape), 0)
        for to_whole in (math.floor, math.ceil)
    ]
    y = low
    if shares._type in FLOATS:
        if any(math.isinf(cell) for cell in graph.cells(rows)):
            refuse("Tilescope has no model of a quantile among infinities")
        shape = [*shares._shape, *[1] * (rows._rank - 1)]
        y = low + (high - low) * helper(x, [place % 1 for place in places], name, shape)
    return _with_axes_kept(y, x, axis) if keepdims else y


def percentile(
    a: Data, q: Data, axis: Ints = None, *, method: str = "linear", keepdims: Flag = False
) -> Any:
    shares = q / 100 if is_number(q) else array_of(q) / 100
    return quantile(a, shares, axis, method=method, keepdims=keepdims)


def cov(
    m: Data, y: Data = None, rowvar: Flag = True, bias: Flag = False, ddof: int | None = None
) -> Any:
    parts = [array_of(own) for own in (m, y) if own is not None]
    if any(part._rank > 2 for part in parts):
        raise ValueError("cov takes vectors and matrices")
    if any(0 in part._shape or (part._rank == 2 and len(part) == 1) for part in parts):
        refuse("Tilescope has no model of cov for a matrix of one row, or of none")
    rows = [shapes.at_least(part if rowvar else part.T, 2) for part in parts]
    x = floats(joined(rows, 0)) if IS_JAX else cast(joined(rows, 0), "float64")
    count = x._shape[1] - (int(not bias) if ddof is None else ddof)
    if count <= 0:
        refuse("there are too few observations for a covariance")
    away = statistics.deviations(x, 1)
    return shapes.squeeze(away @ away.T / count, None)


def corrcoef(x: Data, y: Data = None, rowvar: Flag = True) -> Any:
    c = cov(x, y, rowvar)
    if not c._rank:
        return c / c
    spreads = apply("sqrt", c.diagonal())
    return (c / spreads[:, None] / spreads).clip(-1, 1)


def trapezoid(y: Data, x: Data = None, dx: float = 1.0, axis: int = -1) -> Any:
    heights = shapes.move_axes(floats(y) if IS_JAX else array_of(y), axis, -1)
    if x is not None:
        places = floats(x) if IS_JAX else array_of(x)
        if places._rank != 1:
            refuse("the places of trapezoid are a vector here")
        dx = statistics.difference(places, 1, 0)
    return (dx * (heights[..., 1:] + heights[..., :-1]) / 2.0).sum(-1)


def gradient(f: Data, spacing: Data = 1, /, *, axis: Ints = None) -> Any:
    if not is_number(spacing):
        refuse("the spacing of gradient is one number here")
    if array_of(f)._type == "bool" and not IS_JAX:
        raise TypeError("truth values cannot be subtracted")
    if isinstance(axis, list) and IS_JAX:
        raise TypeError("an axis is a whole number or a tuple, not a list")
    x, slopes = floats(f), []
    if not x._rank or (axis is not None and not wholes(axis)):
        refuse("Tilescope has no model of a gradient along no axes")
    for along in shapes.axes_in(x._rank, axis):
        rows = shapes.move_axes(x, along, 0)
        if len(rows) < 2:
            raise ValueError("a gradient needs at least two cells along its axis")
        steps = [rows[1:2] - rows[:1], (rows[2:] - rows[:-2]) / 2, rows[-1:] - rows[-2:-1]]
        slope = shapes.move_axes(shapes.concat(steps, 0) / spacing, 0, along)
        slopes.append(result(slope, array_of(f), spacing))
    return slopes[0] if len(slopes) == 1 else slopes if IS_JAX else tuple(slopes)


def _without_nan(x: Any, filler: Any) -> Any:
    return apply("where", apply("is_nan", x), filler, x) if x._type in FLOATS else x


def _is_all_nan(x: Any, axis: Any, keeps: Any) -> Any:
    return (x != x).all(axis, keepdims=keeps)


def nansum(a: Data, axis: Ints = None, *, keepdims: Flag = False) -> Any:
    return _without_nan(array_of(a), 0).sum(axis, keepdims=keepdims)


def nanmean(a: Data, axis: Ints = None, *, keepdims: Flag = False) -> Any:
    x = array_of(a)
    if x._type not in FLOATS:
        return x.mean(axis, keepdims=keepdims)
    counts = (x == x).sum(axis, keepdims=keepdims)
    return nansum(x, axis, keepdims=keepdims) / cast(counts, x._type)


def nanvar(a: Data, axis: Ints = None, *, ddof: int = 0, keepdims: Flag = False) -> Any:
    x = array_of(a)
    if x._type not in FLOATS:
        return x.var(axis, ddof=ddof, keepdims=keepdims)
    away = apply("where", x == x, x - nanmean(x, axis, keepdims=True), 0)
    counts = cast((x == x).sum(axis, keepdims=keepdims) - ddof, x._type)
    squares = (away * away).sum(axis, keepdims=keepdims)
    return apply("where", counts > 0, squares, math.nan) / apply("where", counts > 0, counts, 1)


def nanstd(a: Data, axis: Ints = None, *, ddof: int = 0, keepdims: Flag = False) -> Any:
    return apply("sqrt", nanvar(a, axis, ddof=ddof, keepdims=keepdims))


def _choosing(op: str, worst: float) -> tuple[Any, Any]:
    def choose(a: Data, axis: Ints = None, *, keepdims: Flag = False) -> Any:
        x = array_of(a)
        y = getattr(_without_nan(x, worst), op)(axis, keepdims=keepdims)
        return (
            apply("where", _is_all_nan(x, axis, keepdims), math.nan, y) if x._type in FLOATS else y
        )

    def locate(a: Data, axis: int | None = None, *, keepdims: Flag = False) -> Any:
        x = array_of(a)
        y = getattr(_without_nan(x, worst), f"arg{op}")(axis, keepdims=keepdims)
        is_empty = _is_all_nan(x, axis, keepdims)
        if True not in graph.cells(is_empty):
            return y
        if not IS_JAX:
            raise ValueError("a row here is all NaN")
        return apply("where", is_empty, -1, y)

    return choose, locate


nanmax, nanargmax = _choosing("max", -math.inf)
nanmin, nanargmin = _choosing("min", math.inf)
