"""Strides, which decide whether a reshape is a view or a copy."""

from collections.abc import Sequence
from typing import Any

# For a result whose strides depend on how the library happens to work it out.
UNKNOWN = False


def packed(shape: Sequence[int]) -> list[int]:
    strides = [1] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * max(shape[axis], 1)
    return strides


def strides_of(x: Any) -> list[int]:
    return x._strides or packed(x._shape)


def with_strides(y: Any, source: Any, strides: list[int]) -> Any:
    """Gives a view of `source` its strides."""
    y._strides = (
        UNKNOWN if source._strides is UNKNOWN else None if strides == packed(y._shape) else strides
    )
    y._is_read_only, y._is_view = source._is_read_only, True
    return y


def unknown(y: Any) -> Any:
    if y._has_views and len([size for size in y._shape if size > 1]) > 1:
        y._strides = UNKNOWN
    return y


def is_contiguous(x: Any) -> bool:
    if not x._strides:
        return True
    axes = zip(x._shape, strides_of(x), packed(x._shape), strict=False)
    return 0 in x._shape or all(size == 1 or own == usual for size, own, usual in axes)


def overlaps(x: Any) -> bool:
    return bool(x._strides) and any(
        size > 1 and stride == 0 for size, stride in zip(x._shape, x._strides, strict=False)
    )


def restrided(x: Any, shape: Sequence[int]) -> list[int] | None:
    """The strides that give its cells another shape without a copy, if any do."""
    if not x._strides or is_contiguous(x):
        return packed(shape)
    # Neighbouring axes that step evenly make one run, which can be cut up anew.
    runs: list[tuple[int, int]] = []
    for size, stride in zip(x._shape, x._strides, strict=False):
        if size != 1:
            outer = runs.pop()[0] if runs and runs[-1][1] == size * stride else 1
            runs.append((outer * size, stride))
    strides: list[int] = []
    left = stride = 1
    for size in reversed(shape):
        if left == 1 and size != 1:
            left, stride = runs.pop()
        if left % size:
            return None
        strides.insert(0, stride)
        left, stride = left // size, stride * size
    return strides


def _order(x: Any, rank: int) -> list[int]:
    """The axes of a result along which an operand moves, from its longest stride to its shortest."""
    strides = {
        rank - x._rank + axis: abs(stride)
        for axis, stride in enumerate(strides_of(x))
        if stride and x._shape[axis] > 1
    }
    return sorted(strides, key=lambda axis: -strides[axis])


def laid_out_like(y: Any, operands: Sequence[Any]) -> Any:
    """An elementwise result keeps the order in which its operands' axes lie in memory."""
    if any(x._strides is UNKNOWN for x in operands):
        return unknown(y)
    shape = y._shape
    orders = [order for order in [_order(x, len(shape)) for x in operands] if len(order) > 1]
    if all(order == sorted(order) for order in orders):
        return y
    # Where operands disagree, PyTorch follows the first.
    agree = y._library != "numpy" or all(order == orders[0] for order in orders)
    if not agree or len(orders[0]) < len([size for size in shape if size > 1]):
        return unknown(y)
    y._strides = strides = packed(shape)
    for axis, stride in zip(orders[0], packed([shape[axis] for axis in orders[0]]), strict=False):
        strides[axis] = stride
    return y
