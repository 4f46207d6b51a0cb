"""Reductions, and what is made of them."""

import math
from typing import Any

from frameworks import graph
from frameworks.shared import shapes
from frameworks.shared.arrays import apply, cast, refuse, whole, wholes


def reduce(op: str, x: Any, axes: Any, keeps: Any = False) -> Any:
    """If `axes` is None, it reduces over all of them."""
    shapes.axes_in(x._rank, axes)
    return graph.step(
        op, (x,), {"axes": None if axes is None else wholes(axes), "keepDims": bool(keeps)}
    )


def count(x: Any, axes: Any) -> int:
    return math.prod([x._shape[axis] for axis in shapes.axes_in(x._rank, axes)])


def locate(op: str, x: Any, axis: Any, keeps: Any = False) -> Any:
    """An argmax or an argmin. For None, it counts through all the cells."""
    if axis is None:
        index = locate(op, shapes.flat(x), 0)
        return shapes.reshape(index, [1] * x._rank) if keeps and x._rank else index
    shapes.axis_in(x._rank, axis)
    return graph.step(op, (x,), {"axis": whole(axis), "keepDims": bool(keeps)})


def scan(op: str, x: Any, axis: Any, is_reversed: Any = False) -> Any:
    x, axis = (shapes.flat(x), 0) if axis is None else (x, whole(axis))
    shapes.axis_in(x._rank, axis)
    return graph.step(op, (x,), {"axis": axis, "reverse": bool(is_reversed)})


def deviations(x: Any, axes: Any) -> Any:
    return apply("sub", x, reduce("mean", x, axes, True))


def variance(x: Any, axes: Any, keeps: Any, correction: Any = 0) -> Any:
    away = deviations(x, axes)
    squares = apply("mul", away, away)
    if correction == 0:
        return reduce("mean", squares, axes, keeps)
    return apply("div", reduce("sum", squares, axes, keeps), max(count(x, axes) - correction, 0))


def vector_norm(x: Any, order: Any, axes: Any, keeps: Any) -> Any:
    """The 2-norm is written out, so its gradient at zero is NaN."""
    if order == 2:
        return apply("sqrt", reduce("sum", apply("mul", x, x), axes, keeps))
    if order == 0:
        return reduce("sum", cast(apply("not_equal", x, 0), x._type), axes, keeps)
    sizes = apply("abs", x)
    if order in (1, math.inf, -math.inf):
        return reduce("sum" if order == 1 else "max" if order > 0 else "min", sizes, axes, keeps)
    return apply("pow", reduce("sum", apply("pow", sizes, order), axes, keeps), 1 / order)


def norm(x: Any, order: Any, axes: Any, keeps: Any, of_vectors: Any = vector_norm) -> Any:
    """NumPy's `linalg.norm`, which takes two axes as a matrix."""
    found = shapes.axes_in(x._rank, axes)
    if order is None and (axes is None or len(found) in (1, 2)):
        return of_vectors(x, 2, axes, keeps)
    if len(found) == 1 and not isinstance(order, str):
        return of_vectors(x, order, axes, keeps)
    if len(found) == 2 and order == "fro":
        return of_vectors(x, 2, axes, keeps)
    if len(found) == 2 and order in (2, -2, "nuc"):
        refuse("this norm of a matrix needs its singular values, of which Tilescope has no model")
    if len(found) != 2 or order not in (1, -1, math.inf, -math.inf):
        raise ValueError(f"there is no norm {order!r} over {len(found)} axes")
    sums = reduce("sum", apply("abs", x), found[abs(order) != 1], True)
    return reduce("max" if order > 0 else "min", sums, found, keeps)


def softmax(op: str, x: Any, axes: Any) -> Any:
    """A softmax or its logarithm, over one axis or several."""
    found = shapes.axes_in(x._rank, axes)
    if len(found) == 1:
        return graph.step(op, (x,), {"axis": found[0] if axes is None else wholes(axes)[0]})
    logs = apply("sub", x, reduce("logsumexp", x, found, True))
    return apply("exp", logs) if op == "softmax" else logs


def difference(x: Any, times: int, axis: Any) -> Any:
    axis = shapes.axis_in(x._rank, axis)
    if times < 0:
        raise ValueError("the order of a difference cannot be negative")
    for _ in range(times):
        x = apply(
            "not_equal" if x._type == "bool" else "sub",
            shapes.narrow(x, axis, 1, shapes.OPEN),
            shapes.narrow(x, axis, 0, -1),
        )
    return x
