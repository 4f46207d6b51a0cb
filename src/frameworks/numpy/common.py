"""What NumPy's arrays and JAX's have in common."""

from typing import Any

from frameworks import graph
from frameworks.numpy.dtypes import dtype
from frameworks.shared import shapes
from frameworks.shared.arrays import Array, size_of, width


class AnyArray(Array):
    shape = property(graph.shape)
    ndim = property(graph.rank)
    size = property(size_of)
    dtype = property(lambda self: dtype(self._type))
    itemsize = property(lambda self: width(self._type))
    nbytes = property(lambda self: size_of(self) * width(self._type))
    T = property(lambda self: shapes.permute(self, None))
    mT = property(lambda self: shapes.swap_axes(self, -2, -1))
    real = property(lambda self: self)

    def __eq__(self, other: object) -> Any:
        return NotImplemented

    def __contains__(self, item: Any) -> bool:
        return bool((self == item).any())
