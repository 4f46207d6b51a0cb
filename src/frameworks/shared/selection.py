"""Diagonals, windows, repeats and the like, which pick cells by a pattern."""

import math
from collections.abc import Sequence
from typing import Any

from frameworks import graph
from frameworks.shared import layout, shapes
from frameworks.shared.arrays import (
    FLOAT_LIMITS,
    FLOATS,
    apply,
    bounds_of,
    constant,
    copy,
    helper,
    size_of,
    whole,
    wholes,
)


def _picked(op: str, x: Any, indices: Sequence[Any], axis: int) -> Any:
    """As a view, in a library that has them."""
    if not x._has_views:
        return graph.step(op, (x, *indices), {"axis": axis})
    y = graph.view(op, (x, *indices), {"axis": axis})
    y._strides, y._is_read_only, y._is_view = layout.UNKNOWN, x._library == "numpy", True
    return y


def diagonal(x: Any, offset: int, first: Any, second: Any) -> Any:
    x = shapes.move_axes(x, [whole(first), whole(second)], [-2, -1])
    rows, columns = x._shape[-2:]
    down = range(max(-offset, 0), min(rows, columns - offset))
    return _picked(
        "index", x, [helper(x, down), helper(x, [row + offset for row in down])], x._rank - 2
    )


def on_diagonal(x: Any, offset: int) -> Any:
    """Square matrices of zeros, with the last axis on a diagonal."""
    *batch, length = x._shape
    side = length + abs(offset)
    zeros = graph.label(constant(x, 0, x._type, [*batch, side, side]), "zeros")
    offsets = graph.frozen(diagonal(graph.offsets(zeros), offset, -2, -1))
    return graph.step("scatter", (zeros, graph.label(offsets, "offsets"), x))


def diag(x: Any, offset: int) -> Any:
    if x._rank not in (1, 2):
        raise ValueError(f"diag takes a vector or a matrix, not rank {x._rank}")
    return on_diagonal(x, offset) if x._rank == 1 else diagonal(x, offset, 0, 1)


def eye(cls: type, dtype: str, rows: int, columns: int, offset: int = 0) -> Any:
    graph.made(cls, "bool", (rows, columns), [0], None)
    return graph.made(
        cls,
        dtype,
        (rows, columns),
        [j - i == offset for i in range(rows) for j in range(columns)],
        "eye",
    )


def triangle(x: Any, is_upper: bool, offset: Any) -> Any:
    return graph.step("triangle", (x,), {"upper": is_upper, "diagonal": whole(offset)})


def windows(x: Any, axis: int, size: int, stride: int) -> Any:
    """The windows stand along the axis, and each one's cells along a new last axis."""
    length = x._shape[axis]
    if not 0 <= size <= length or stride < 1:
        raise ValueError(
            f"a window of {size} in steps of {stride} does not fit the {length} cells of axis {axis}"
        )
    starts = range(0, length - size + 1, stride)
    indices = helper(
        x, [start + i for start in starts for i in range(size)], "int32", (len(starts), size)
    )
    return shapes.move_axes(_picked("gather", x, [indices], axis), axis + 1, -1)


def repeat(x: Any, counts: Any, axis: Any) -> Any:
    """Repeats each cell `counts` times in a row."""
    x, axis = (shapes.flat(x), 0) if axis is None else (x, shapes.axis_in(x._rank, axis))
    each = wholes(counts)
    each = each * x._shape[axis] if len(each) == 1 else each
    if len(each) != x._shape[axis] or min([0, *each]) < 0:
        raise ValueError(
            f"an axis of {x._shape[axis]} cells cannot be repeated {wholes(counts)} times"
        )
    indices: list[int] = []
    for i, count in enumerate(each):
        indices += [i] * count
    return graph.step("gather", (x, helper(x, indices)), {"axis": axis})


def tile(x: Any, counts: Sequence[int]) -> Any:
    """Repeats the whole tensor `counts` times along each axis."""
    if min([0, *counts]) < 0:
        raise ValueError("a tensor cannot be repeated fewer than 0 times")
    x = shapes.at_least(x, len(counts))
    y = x
    for axis, count in zip(range(-len(counts), 0), counts, strict=False):
        if count != 1:
            y = graph.step(
                "gather",
                (y, helper(x, list(range(x._shape[axis])) * count)),
                {"axis": x._rank + axis},
            )
    return graph.step("cast", (x,), {"dtype": x._type}) if y is x else y


def roll(x: Any, shifts: Sequence[int], axes: Sequence[int] | None) -> Any:
    if axes is None:
        return shapes.reshape(roll(shapes.flat(x), [sum(shifts)], [0]), x._shape)
    if len(shifts) != len(axes):
        raise ValueError(f"there are {len(shifts)} shifts for {len(axes)} axes")
    totals: dict[int, int] = {}
    for shift, axis in zip(shifts, axes, strict=False):
        totals[shapes.axis_in(x._rank, axis)] = totals.get(axis % x._rank, 0) + shift
    return graph.step("roll", (x,), {"shifts": list(totals.values()), "axes": list(totals)})


def sort(op: str, x: Any, axis: Any, is_descending: Any = False) -> Any:
    shapes.axis_in(x._rank, axis)
    return graph.step(op, (x,), {"axis": whole(axis), "descending": bool(is_descending)})


def distinct(x: Any) -> tuple[list[int], list[int], list[int]]:
    """For each value in rising order, its first offset and its count; and for each cell, which value it is."""
    cells = graph.cells(x)
    order = graph.cells(sort("argsort", graph.frozen(shapes.flat(x)), 0)) if size_of(x) else []
    firsts: list[int] = []
    counts, inverse = [], [0] * len(cells)
    for offset in order:
        is_nan = cells[offset] != cells[offset]
        if not firsts or (
            cells[offset] != cells[firsts[-1]]
            and not (is_nan and x._library != "pytorch" and cells[firsts[-1]] != cells[firsts[-1]])
        ):
            firsts.append(offset)
            counts.append(0)
        counts[-1] += 1
        inverse[offset] = len(firsts) - 1
    return firsts, counts, inverse


def is_close(a: Any, b: Any, rtol: float, atol: float, are_nans_equal: Any) -> Any:
    is_finite = apply("less", apply("abs", b), float("inf"))
    is_near = apply(
        "less_equal",
        apply("abs", apply("sub", a, b)),
        apply("add", apply("mul", apply("abs", b), rtol), atol),
    )
    close = apply("or", apply("and", is_near, is_finite), apply("equal", a, b))
    return (
        apply("or", close, apply("and", apply("is_nan", a), apply("is_nan", b)))
        if are_nans_equal
        else close
    )


def extremes_of(dtype: str) -> tuple[Any, Any]:
    return (
        (-math.inf, math.inf)
        if dtype in FLOATS
        else (False, True)
        if dtype == "bool"
        else bounds_of(dtype)
    )


def without_nans(x: Any, nan: Any, above: Any, below: Any) -> Any:
    if x._type not in FLOATS:
        return copy(x)
    most = FLOAT_LIMITS[x._type][0]
    y = apply("where", apply("is_nan", x), nan, x)
    y = apply("where", apply("equal", x, math.inf), most if above is None else above, y)
    return apply("where", apply("equal", x, -math.inf), -most if below is None else below, y)
