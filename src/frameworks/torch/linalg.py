"""`torch.linalg`."""

from typing import Any

from frameworks.hints import Ints, Type
from frameworks.shared import statistics
from frameworks.shared.arrays import cast, wholes
from frameworks.torch import core, products, reductions
from frameworks.torch.core import Tensor

_synonyms = core.NumpyWords
matmul, matrix_power = products.matmul, products.matrix_power


def vector_norm(
    x: Tensor, ord: float = 2, dim: Ints = None, keepdim: bool = False, *, dtype: Type = None
) -> Any:
    core.require_floats("vector_norm", x)
    return reductions.norm(x, ord, dim, keepdim, dtype=dtype)


def norm(
    input: Tensor, ord: Any = None, dim: Ints = None, keepdim: bool = False, *, dtype: Type = None
) -> Any:
    core.require_floats("norm", input)
    if dim is not None and not input._rank:
        return vector_norm(input, 2 if ord is None else ord, dim, keepdim, dtype=dtype)
    return statistics.norm(
        cast(input, core.type_name(dtype)), ord, dim, keepdim, reductions._vector_norm
    )


def diagonal(A: Tensor, *, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Any:
    return A.diagonal(offset, dim1, dim2)


def matrix_norm(A: Tensor, ord: Any = "fro", dim: Ints = (-2, -1), keepdim: bool = False) -> Any:
    if len(wholes(dim)) != 2:
        raise RuntimeError("the norm of a matrix is taken over two axes")
    return norm(A, ord, dim, keepdim)


def cross(input: Tensor, other: Tensor, *, dim: int = -1) -> Any:
    return products.cross(input, other, dim)


def vecdot(x: Tensor, y: Tensor, *, dim: int = -1) -> Any:
    core.require_floats("vecdot", x)
    core.require_one_type("vecdot", x, y)
    return x.dot(y) if x._rank == y._rank == 1 else (x * y).sum(dim)
