"""`tf.linalg`."""

from typing import Any

from frameworks.hints import Data, Flag, Ints
from frameworks.shared import products, selection, shapes, statistics
from frameworks.shared.arrays import FLOATS, TYPES, apply, cells_to_check, refuse
from frameworks.tensorflow.core import (
    InvalidArgumentError,
    alike,
    floats,
    plain,
    require,
    tensor_of,
)


def _factors(what: str, *given: Any) -> list[Any]:
    found = alike(*given)
    name = next(own._type for own in found if not isinstance(own, (int, float)))
    if name not in (*FLOATS, "int32", "int64", "bool"):
        refuse(f"TensorFlow has {what} of {name} only for some shapes")
    return [require(TYPES[1:], what, tensor_of(own, name)) for own in found]


def matrix_transpose(a: Data, name: Any = "matrix_transpose") -> Any:
    return shapes.swap_axes(tensor_of(a), -2, -1)


def matmul(
    a: Data, b: Data, transpose_a: Flag = False, transpose_b: Flag = False, *, name: Any = None
) -> Any:
    a, b = _factors("matmul", a, b)
    if min(a._rank, b._rank) < 2:
        raise ValueError(
            f"matmul takes at least two axes, not {a._rank} and {b._rank}; use tf.linalg.matvec or tf.tensordot"
        )
    return products.matmul(
        matrix_transpose(a) if transpose_a else a, matrix_transpose(b) if transpose_b else b
    )


def matvec(a: Data, b: Data, transpose_a: Flag = False, *, name: Any = None) -> Any:
    a, b = _factors("matvec", a, b)
    return products.matvec(matrix_transpose(a) if transpose_a else a, b)


def tensordot(a: Data, b: Data, axes: Any, name: Any = None) -> Any:
    first, second = _factors("tensordot", a, b)
    return products.tensordot(first, second, plain(axes))


def einsum(equation: str, *inputs: Data, optimize: Any = "greedy", name: Any = None) -> Any:
    operands = _factors("einsum", *inputs)
    terms, arrow, output = equation.replace(" ", "").partition("->")
    sizes: dict[str, int] = {}
    for term, x in zip(terms.split(","), operands, strict=False):
        before, dots, after = term.partition("...")
        if dots and arrow and "..." not in output and x._rank > len(before + after):
            raise InvalidArgumentError("TensorFlow's einsum does not add up over ...")
        for letter, size in [
            *zip(before, x._shape, strict=False),
            *zip(after[::-1], x._shape[::-1], strict=False),
        ]:
            if sizes.setdefault(letter, size) != size:
                raise InvalidArgumentError(
                    f"{letter} stands for axes of {sizes[letter]} and of {size} cells"
                )
    return products.einsum(equation, operands)


def _vector_norm(x: Any, order: Any, axes: Any, keeps: Any) -> Any:
    """The 2-norm of zeros has a gradient of zeros."""
    y = statistics.vector_norm(x, order, axes, keeps)
    return apply("where", y == 0, 0, y) if order == 2 and 0 in cells_to_check(y) else y


def norm(
    tensor: Data, ord: Any = "euclidean", axis: Ints = None, keepdims: Flag = None, name: Any = None
) -> Any:
    x = floats("norm", tensor)
    if isinstance(axis, (list, tuple)) and len(axis) == 2:
        return statistics.norm(
            x, "fro" if ord == "euclidean" else ord, axis, keepdims, _vector_norm
        )
    if ord != "euclidean" and (isinstance(ord, str) or ord <= 0):
        raise ValueError(f"there is no norm {ord!r} of a vector")
    return _vector_norm(x, 2 if ord == "euclidean" else ord, axis, keepdims)


def diag(diagonal: Data, name: Any = "diag", k: int = 0) -> Any:
    x = tensor_of(diagonal)
    shapes.axis_in(x._rank, -1)
    return selection.on_diagonal(x, k)


def diag_part(input: Data, name: Any = "diag_part", k: int = 0) -> Any:
    y = selection.diagonal(tensor_of(input), k, -2, -1)
    if y._shape[-1] == 0:
        refuse("Tilescope has no model of a diagonal outside the matrix")
    return y


def trace(x: Data, name: Any = None) -> Any:
    return statistics.reduce("sum", require(TYPES[1:], "trace", diag_part(x)), -1)


def band_part(input: Data, num_lower: int, num_upper: int, name: Any = None) -> Any:
    y = tensor_of(input)
    if y._rank < 2 or num_lower > y._shape[-2] or num_upper > y._shape[-1]:
        raise InvalidArgumentError("band_part takes matrices, and bands no wider than they are")
    y = y if num_lower < 0 else selection.triangle(y, True, -num_lower)
    return y if num_upper < 0 else selection.triangle(y, False, num_upper)
