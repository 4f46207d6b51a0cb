"""What NumPy's arrays and JAX's have in common."""

from typing import Any

from frameworks import graph
from frameworks.numpy.dtypes import dtype
from frameworks.shared import shapes
from frameworks.shared.arrays import SIGNED, UNSIGNED, Array, category, size_of, width


def keeps_kind(source: str, target: str) -> bool:
    """NumPy's rule for a cast that it makes unasked, which it calls "same_kind"."""
    return category(source) <= category(target) and not (source in SIGNED and target in UNSIGNED)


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
