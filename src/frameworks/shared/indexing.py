"""Subscripts, to read and to write. Each library first makes tensors of any lists in them."""

import math
from typing import Any

from frameworks import graph
from frameworks.shared import layout, shapes
from frameworks.shared.arrays import FLOATS, Array, apply, cells_to_check, helper, whole


def nonzero(mask: Any) -> list[Any]:
    """For each axis, the indices of the cells that are true."""
    offsets = [offset for offset, cell in enumerate(graph.cells(mask)) if cell]
    axes = zip(mask._shape, layout.packed(mask._shape), strict=False)
    return [helper(mask, [offset // stride % size for offset in offsets]) for size, stride in axes]


def _axes_taken(part: Any) -> int:
    if isinstance(part, Array):
        return part._rank if part._type == "bool" else 1
    return 0 if part is None or part is ... or isinstance(part, bool) else 1


def is_advanced(parts: tuple[Any, ...]) -> bool:
    return any(isinstance(part, (Array, bool)) for part in parts)


def check_indices(indices: Any, length: int, least: int | None = None) -> None:
    if indices._type in FLOATS or indices._type == "bool":
        raise IndexError(f"indices are integers, not {indices._type}")
    for index in graph.extremes(indices):
        if not (-length if least is None else least) <= index < length:
            raise IndexError(f"there is no index {index} on an axis of {length} cells")


def clamped(indices: Any, length: int) -> tuple[Any, Any]:
    """The nearest indices that an axis has, and which were within it, or None if all were."""
    cells = cells_to_check(indices)
    if all(-length <= index < length for index in cells):
        return indices, None
    if length == 0:
        raise IndexError("an empty axis has no index")
    is_inside = helper(
        indices, [-length <= index < length for index in cells], "bool", indices._shape
    )
    return helper(
        indices, [min(max(index, -length), length - 1) for index in cells], "int32", indices._shape
    ), is_inside


class _Subscript:
    """The parts of a subscript, sorted into a slice, a new shape and index tensors."""

    def __init__(self, x: Any, parts: tuple[Any, ...]) -> None:
        self.x = x
        self.ranges: dict[int, tuple[int, int, int]] = {}
        self.shape: list[int] = []
        # By their axes in that shape.
        self.indices: dict[int, Any] = {}
        self.axis = 0
        left = x._rank - sum([_axes_taken(part) for part in parts])
        if left < 0:
            taken = "1 part" if x._rank - left == 1 else f"{x._rank - left} parts"
            raise IndexError(f"the subscript has {taken}, but the tensor has rank {x._rank}")
        if len([part for part in parts if part is ...]) > 1:
            raise IndexError("a subscript takes only one ...")
        for part in parts:
            if part is ...:
                self._keep(left)
            else:
                self._add(part)
        self._keep(x._rank - self.axis)

    def _keep(self, count: int) -> None:
        self.shape += self.x._shape[self.axis : self.axis + count]
        self.axis += count

    def _add(self, part: Any) -> None:
        if part is None:
            self.shape.append(1)
        elif isinstance(part, slice):
            self._add_range(part)
        elif _axes_taken(part) == 0:
            self.indices[len(self.shape)] = helper(self.x, [0] * bool(part))
            self.shape.append(1)
        elif isinstance(part, Array):
            own = self.x._shape[self.axis : self.axis + part._rank]
            if part._type == "bool" and part._shape != own:
                raise IndexError(f"a mask of shape {part._shape} does not fit axes of {own}")
            for indices in nonzero(part) if part._type == "bool" else [part]:
                self.indices[len(self.shape)] = indices
                self._keep(1)
        elif not isinstance(part, int):
            raise IndexError(f"a {type(part).__name__} is no index")
        elif -self.x._shape[self.axis] <= part < self.x._shape[self.axis]:
            self.ranges[self.axis] = (part, part + 1 or shapes.OPEN, 1)
            self.axis += 1
        else:
            self._add(helper(self.x, [max(min(part, 1 << 30), -1 << 30)], "int32", ()))

    def _add_range(self, part: slice) -> None:
        start, stop, step = part.indices(self.x._shape[self.axis])
        if part.start is not None or part.stop is not None or step != 1:
            first, last = (0, shapes.OPEN) if step > 0 else (-1, -shapes.OPEN - 1)
            self.ranges[self.axis] = (
                first if part.start is None else whole(part.start),
                last if part.stop is None else whole(part.stop),
                step,
            )
        self.shape.append(len(range(start, stop, step)))
        self.axis += 1


def select(x: Any, parts: tuple[Any, ...], clamps: bool = False) -> tuple[Any, Any]:
    """The cells that a subscript selects. If it `clamps` any index, it also gives a mask of the
    cells whose indices were in range."""
    subscript = _Subscript(x, parts)
    y = shapes.sliced(x, subscript.ranges) if subscript.ranges else x
    if y is x or list(y._shape) != subscript.shape:
        y = shapes.reshape(y, subscript.shape)
    if not subscript.indices:
        return y, None
    axes, indices, masks = list(subscript.indices), [], []
    for axis, own in subscript.indices.items():
        if clamps and own._type not in FLOATS:
            own, is_inside = clamped(own, y._shape[axis])
            masks += [] if is_inside is None else [is_inside]
        check_indices(own, y._shape[axis])
        indices.append(own)
    # The indices' shape takes their place if they stand together, and otherwise comes first.
    # To PyTorch a whole number is no index tensor, and an empty `...` parts nothing.
    is_torch = x._library in ("pytorch", "default")
    places = [i for i, part in enumerate(parts) if isinstance(part, (Array, int))]
    first = axes[0] if is_torch or places[-1] - places[0] < len(places) else 0
    if axes[-1] - axes[0] >= len(axes) or first != axes[0]:
        y, first = shapes.move_axes(y, axes, range(len(axes))), 0
    try:
        common = shapes.common_shape([own._shape for own in indices])
    except ValueError as error:
        raise IndexError(f"the indices do not fit each other: {error}") from error
    y = x._moved(
        graph.step("gather" if len(indices) == 1 else "index", [y, *indices], {"axis": first})
    )
    is_inside = None
    for mask in masks:
        mask = shapes.reshape(mask, [*mask._shape, *[1] * (y._rank - first - len(common))])
        is_inside = mask if is_inside is None else apply("and", is_inside, mask)
    return layout.unknown(y) if x._strides is not None or (first and not is_torch) else y, is_inside


def offsets_at(x: Any, parts: tuple[Any, ...], drops: bool = False) -> Any:
    """The offsets of a subscript's cells, for `graph.write`. With `drops`, a cell that is out of
    range gets −1."""
    known = tuple([graph.frozen(part) if isinstance(part, Array) else part for part in parts])
    offsets, is_inside = select(graph.offsets(x), known, drops)
    offsets = offsets if is_inside is None else apply("where", is_inside, offsets, -1)
    return graph.label(graph.frozen(offsets), "offsets")


def fitted(value: Any, shape: tuple[int, ...]) -> Any:
    """A value that is to be written over cells of this shape, without any leading axes of 1."""
    if not isinstance(value, Array):
        return value
    extra = max(value._rank - len(shape), 0)
    own = value._shape[extra:]
    if math.prod(value._shape[:extra]) != 1 or any(
        size not in (1, wanted) for size, wanted in zip(own[::-1], shape[::-1], strict=False)
    ):
        raise ValueError(f"a value of shape {value._shape} does not fit cells of shape {shape}")
    return shapes.reshape(value, own) if extra else value


def assign(
    x: Any, parts: tuple[Any, ...], value: Any, combine: str = "set", drops: bool = False
) -> Any:
    """`value` is a number that fits x's type, or a tensor of that type."""
    mask = (
        parts[0]
        if len(parts) == 1 and isinstance(parts[0], Array) and parts[0]._type == "bool"
        else None
    )
    if (
        combine == "set"
        and mask is not None
        and mask._shape == x._shape
        and not isinstance(value, Array)
    ):
        return graph.write(x, graph.step("where", (mask, value, x)))
    offsets = offsets_at(x, parts, drops)
    return graph.write(x, fitted(value, offsets._shape), offsets, {"combine": combine})


def take(x: Any, indices: Any, axis: int, least: int | None = None) -> Any:
    check_indices(indices, x._shape[shapes.axis_in(x._rank, axis)], least)
    return graph.step("gather", (x, indices), {"axis": axis})


def take_along(x: Any, indices: Any, axis: int, least: int | None = None) -> Any:
    check_indices(indices, x._shape[shapes.axis_in(x._rank, axis)], least)
    return graph.step("take_along", (x, indices), {"axis": axis})
