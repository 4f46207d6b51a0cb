"""`linalg`. JAX has these too."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.shared import selection, statistics
from frameworks.shared.arrays import FLOAT_LIMITS, FLOATS, HALVES, apply, helper, refuse

from . import products, reductions, shapes
from .arrays import IS_JAX, array_of, floats, joined, ndarray, result

matmul, matrix_transpose = products.matmul, shapes.matrix_transpose


def norm(x: Data, ord: Any = None, axis: Ints = None, keepdims: Flag = False) -> Any:
    if isinstance(axis, list):
        raise TypeError("an axis is a whole number or a tuple, not a list")
    return statistics.norm(floats(x), ord, axis, keepdims, _vector_norm)


def _vector_norm(x: Any, order: Any, axes: Any, keeps: Any) -> Any:
    if order == math.inf and not statistics.count(x, axes):
        return statistics.reduce("sum", x, axes, keeps)
    if order == 2 and x._type != "float16" and not IS_JAX:
        return statistics.reduce("norm", x, axes, keeps)
    return statistics.vector_norm(x, order, axes, keeps)


def vector_norm(
    x: Data, /, *, axis: Ints = None, keepdims: Flag = False, ord: float | None = 2
) -> Any:
    own = array_of(x)
    if isinstance(axis, list) and not IS_JAX:
        raise TypeError("an axis is a whole number or a tuple, not a list")
    if IS_JAX and own._type not in FLOATS and ord not in (2, None):
        refuse(f"Tilescope has no model of this norm of {own._type} in JAX")
    # JAX squares integers in their own type, where they may wrap.
    own = own if IS_JAX else floats(own)
    y = _vector_norm(own, 2 if ord is None else ord, axis, keepdims)
    return y if y._rank or IS_JAX else y[()]


def diagonal(x: Data, /, *, offset: int = 0) -> Any:
    return shapes.diagonal(x, offset, -2, -1)


def trace(x: Data, /, *, offset: int = 0, dtype: Type = None) -> Any:
    return reductions.trace(x, offset, -2, -1, dtype)


def outer(x1: Data, x2: Data, /) -> Any:
    if (shapes.ndim(x1), shapes.ndim(x2)) != (1, 1):
        raise ValueError("linalg.outer takes two vectors")
    return products.outer(x1, x2)


def tensordot(x1: Data, x2: Data, /, *, axes: Any = 2) -> Any:
    return products.tensordot(x1, x2, axes)


def _square(data: Any) -> Any:
    x = array_of(data)
    if x._rank < 2 or x._shape[-1] != x._shape[-2]:
        raise ValueError(f"a square matrix is needed here, not shape {x._shape}")
    if x._rank > 2 or not len(x):
        refuse("this takes one matrix here, and not a stack of them or an empty one")
    return x


def _eliminated(square: Any, others: list[Any]) -> tuple[Any, Any]:
    """Gauss-Jordan elimination. Returns the determinant, and what the other columns become, which
    is None if the determinant is 0."""
    if any(own._type in HALVES for own in (square, *others)):
        raise TypeError("linalg takes no 16-bit floats")
    rows, size = (
        floats(joined([own if IS_JAX else floats(own) for own in (square, *others)], 1)),
        len(square),
    )
    if not all(math.isfinite(cell) for cell in graph.cells(rows)):
        refuse("Tilescope has no model of elimination with infinities or NaN")
    determinant, is_exact = 1, True
    for k in range(size):
        cells, width = graph.cells(rows), rows._shape[1]
        sizes = [abs(cell) for cell in cells[k::width]]
        best = max(range(k, size), key=sizes.__getitem__)
        pivot = cells[best * width + k]
        is_exact = is_exact and all(cell * 256 % 1 == 0 and abs(cell) < 256 for cell in cells)
        if pivot == 0 and is_exact:
            return rows[best, k], None
        # What is left of a column that has cancelled is rounding, which differs between libraries.
        column = max([abs(cell) for cell in graph.cells(square)[k::size]])
        if abs(pivot) <= 64 * size * FLOAT_LIMITS[rows._type][1] * column:
            refuse(
                "this matrix is singular to within rounding, so the result depends on the library's arithmetic"
            )
        is_exact = is_exact and all(cell / pivot * 256 % 1 == 0 for cell in cells[k::width])
        if best != k:
            order = [{k: best, best: k}.get(row, row) for row in range(size)]
            rows, determinant = rows[helper(rows, order)], -determinant
        determinant, unit = determinant * rows[k, k], rows[k] / rows[k, k]
        is_own = helper(rows, [row == k for row in range(size)], "bool", [size, 1])
        rows = apply("where", is_own, unit, rows - rows[:, k : k + 1] * unit)
    return determinant, rows[:, size:].copy()


def det(a: Data) -> Any:
    determinant, rest = _eliminated(_square(a), [])
    if rest is None and IS_JAX:
        refuse("Tilescope has no model of JAX's determinant of a singular matrix")
    return array_of(a)._moved(determinant) if len(array_of(a)) in (2, 3) else determinant


def solve(a: Data, b: Data) -> Any:
    square, sides = _square(a), array_of(b)
    if sides._rank > 2:
        refuse("the right side is a vector or a matrix here")
    if sides._shape[:1] != square._shape[:1]:
        raise ValueError(
            f"a right side of shape {sides._shape} does not fit a matrix of shape {square._shape}"
        )
    y = _eliminated(square, [sides if sides._rank == 2 else sides[:, None]])[1]
    if y is None and IS_JAX:
        refuse("this matrix is singular, and Tilescope has no model of what JAX gives for it")
    if y is None:
        raise LinAlgError("Singular matrix")
    return result(y if sides._rank == 2 else y[:, 0], square, sides)


def inv(a: Data) -> Any:
    x = _square(a)
    return solve(x, selection.eye(ndarray, x._type, len(x), len(x)))


def matrix_power(a: Data, n: int) -> Any:
    x = inv(a) if n < 0 else _square(a)
    if abs(n) < 2:
        return x if n else selection.eye(ndarray, x._type, len(x), len(x))
    half = matrix_power(x, abs(n) // 2)
    return half @ half @ x if n % 2 else half @ half


if not IS_JAX:

    class LinAlgError(ValueError):
        pass
