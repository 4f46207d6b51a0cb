"""`linalg`. JAX has these too."""

from typing import Any

from frameworks.hints import Data, Flag, Ints, Type
from frameworks.shared import products, statistics
from frameworks.shared.arrays import FLOATS, cast

from . import reductions, shapes
from .arrays import IS_JAX, array_of, usual

matmul, matrix_transpose = reductions.matmul, shapes.matrix_transpose


def _floats(data: Any) -> Any:
    x = array_of(data)
    return x if x._type in FLOATS else cast(x, usual(float))


def norm(x: Data, ord: Any = None, axis: Ints = None, keepdims: Flag = False) -> Any:
    return statistics.norm(
        _floats(x), ord, axis, keepdims, statistics.vector_norm if IS_JAX else _vector_norm
    )


def _vector_norm(x: Any, order: Any, axes: Any, keeps: Any) -> Any:
    return (
        statistics.reduce("norm", x, axes, keeps)
        if order == 2 and x._type != "float16"
        else statistics.vector_norm(x, order, axes, keeps)
    )


def vector_norm(x: Data, /, *, axis: Ints = None, keepdims: Flag = False, ord: float = 2) -> Any:
    return (statistics.vector_norm if IS_JAX else _vector_norm)(_floats(x), ord, axis, keepdims)


def diagonal(x: Data, /, *, offset: int = 0) -> Any:
    return shapes.diagonal(x, offset, -2, -1)


def trace(x: Data, /, *, offset: int = 0, dtype: Type = None) -> Any:
    return reductions.trace(x, offset, -2, -1, dtype)


def outer(x1: Data, x2: Data, /) -> Any:
    return products.outer(array_of(x1), array_of(x2))


def tensordot(x1: Data, x2: Data, /, *, axes: Any = 2) -> Any:
    return reductions.tensordot(x1, x2, axes)
