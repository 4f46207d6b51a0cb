"""`numpy.lib.stride_tricks`."""

from typing import Any

from frameworks.hints import Data, Ints
from frameworks.numpy.arrays import array_of
from frameworks.shared import selection, shapes
from frameworks.shared.arrays import wholes


def sliding_window_view(x: Data, window_shape: Ints, axis: Ints = None) -> Any:
    y, sizes = array_of(x), wholes(window_shape)
    axes = (
        range(y._rank) if axis is None else [shapes.axis_in(y._rank, own) for own in wholes(axis)]
    )
    if len(axes) != len(sizes):
        raise ValueError(f"there are {len(sizes)} sizes of a window for {len(axes)} axes")
    for own, size in zip(axes, sizes, strict=False):
        y = selection.windows(y, own, size, 1)
    y = shapes.same(y)
    y._is_read_only = True
    return y
