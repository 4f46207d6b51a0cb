"""`torch.linalg`."""

from typing import Any

from frameworks.hints import Ints, Type
from frameworks.shared import statistics
from frameworks.shared.arrays import cast
from frameworks.torch import core, products, reductions
from frameworks.torch.core import Tensor

_synonyms = core.NumpyWords
matmul = products.matmul


def vector_norm(
    x: Tensor, ord: float = 2, dim: Ints = None, keepdim: bool = False, *, dtype: Type = None
) -> Any:
    core.require_floats("vector_norm", x)
    return reductions.norm(x, ord, dim, keepdim, dtype=dtype)


def norm(
    input: Tensor, ord: Any = None, dim: Ints = None, keepdim: bool = False, *, dtype: Type = None
) -> Any:
    core.require_floats("norm", input)
    return statistics.norm(
        cast(input, core.type_name(dtype)), ord, dim, keepdim, reductions._vector_norm
    )


def diagonal(A: Tensor, *, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Any:
    return A.diagonal(offset, dim1, dim2)
