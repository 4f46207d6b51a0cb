"""Steps that rearrange. In a library that has views they are views, and one that changes nothing is no step."""

import math
from collections.abc import Sequence
from typing import Any

from frameworks import graph
from frameworks.shared import layout
from frameworks.shared.arrays import Array, cast, whole, wholes

OPEN = (1 << 63) - 1


class AxisError(ValueError, IndexError):
    pass


def axis_in(rank: int, axis: Any) -> int:
    if not -rank <= whole(axis) < rank:
        raise AxisError(
            f"there is no axis {whole(axis)}: {f'rank {rank} has axes {-rank} to {rank - 1}' if rank else 'a scalar has no axes'}"
        )
    return whole(axis) % rank


def axes_in(rank: int, axes: Any) -> list[int]:
    """The axes, counted from 0. None stands for all of them."""
    found = list(range(rank)) if axes is None else [axis_in(rank, axis) for axis in wholes(axes)]
    if len(set(found)) < len(found):
        raise ValueError(f"an axis is listed twice in {wholes(axes)}")
    return found


def same(x: Any) -> Any:
    if not x._has_views:
        return x
    return layout.with_strides(graph.alias(x, x._plain, "view"), x, layout.strides_of(x))


def _view(op: str, x: Any, options: dict[str, Any], strides: Any) -> Any:
    """`strides` works out the view's strides from those of x."""
    if not x._has_views:
        return x._moved(graph.step(op, (x,), options))
    return layout.with_strides(graph.view(op, (x,), options), x, strides(layout.strides_of(x)))


def filled_in(x: Any, sizes: Sequence[int]) -> list[int] | None:
    """A shape with its −1 worked out, unless it does not fit."""
    known, size = math.prod([own for own in sizes if own != -1]), math.prod(x._shape)
    shape = [size // known if own == -1 and known else own for own in sizes]
    return (
        shape
        if math.prod(shape) == size and min([0, *shape]) == 0 and list(sizes).count(-1) < 2
        else None
    )


def reshape(x: Any, sizes: Sequence[int]) -> Any:
    shape = filled_in(x, sizes)
    if shape == list(x._shape):
        return same(x)
    strides = layout.restrided(x, shape) if x._has_views and shape is not None else None
    if strides is None:
        return x._moved(graph.step("reshape", (x,), {"shape": sizes}))
    return _view("reshape", x, {"shape": sizes}, lambda _: strides)


def flat(x: Any) -> Any:
    return reshape(x, [math.prod(x._shape)])


def replace_axes(x: Any, start: int, stop: int, sizes: Sequence[int]) -> Any:
    return reshape(x, [*x._shape[:start], *sizes, *x._shape[stop:]])


def unsqueeze(x: Any, axes: Any) -> Any:
    """`axes` are the new axes' places in the result."""
    sizes = list(x._shape)
    for axis in sorted(axes_in(len(sizes) + len(wholes(axes)), axes)):
        sizes.insert(axis, 1)
    return reshape(x, sizes)


def squeeze(x: Any, axes: Any) -> Any:
    shape = x._shape
    gone = (
        [axis for axis, size in enumerate(shape) if size == 1]
        if axes is None
        else axes_in(len(shape), axes)
    )
    for axis in gone:
        if shape[axis] != 1:
            raise ValueError(
                f"axis {axis} has {shape[axis]} cells, and only an axis of 1 can be squeezed out"
            )
    return reshape(x, [size for axis, size in enumerate(shape) if axis not in gone])


def permute(x: Any, axes: Any) -> Any:
    """None reverses the axes."""
    order = list(range(x._rank))[::-1] if axes is None else axes_in(x._rank, axes)
    if order == list(range(x._rank)):
        return same(x)
    return _view("transpose", x, {"axes": order}, lambda strides: [strides[axis] for axis in order])


def swap_axes(x: Any, first: Any, second: Any) -> Any:
    order, a, b = list(range(x._rank)), axis_in(x._rank, first), axis_in(x._rank, second)
    order[a], order[b] = b, a
    return permute(x, order)


def move_axes(x: Any, source: Any, destination: Any) -> Any:
    moved, places = axes_in(x._rank, wholes(source)), axes_in(x._rank, wholes(destination))
    if len(moved) != len(places):
        raise ValueError(f"there are {len(moved)} axes to move, and {len(places)} places for them")
    order = [axis for axis in range(x._rank) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=False)):
        order.insert(place, axis)
    return permute(x, order)


def broadcast(x: Any, shape: Sequence[int]) -> Any:
    if list(shape) == list(x._shape):
        return same(x)
    if min([0, *shape]) < 0:
        raise ValueError(f"a size cannot be negative, as in {tuple(shape)}")

    def stretched(strides: list[int]) -> list[int]:
        kept = zip(x._shape, shape[len(shape) - x._rank :], strides, strict=False)
        return [0] * (len(shape) - x._rank) + [stride * (own == size) for own, size, stride in kept]

    return _view("broadcast", x, {"shape": shape}, stretched)


def common_shape(shapes: Sequence[Sequence[int]]) -> list[int]:
    common: list[int] = []
    for shape in shapes:
        common = [1] * (len(shape) - len(common)) + common
        for axis in range(-len(shape), 0):
            if shape[axis] != 1 != common[axis] != shape[axis]:
                raise ValueError(
                    f"the shapes {' and '.join(str(tuple(own)) for own in shapes)} do not broadcast"
                )
            common[axis] = shape[axis] if common[axis] == 1 else common[axis]
    return common


def sliced(x: Any, ranges: dict[int, tuple[int, int, int]]) -> Any:
    """`ranges` has a start, an end and a step for each axis that is sliced."""
    if not ranges:
        return same(x)
    starts, ends, steps = zip(*ranges.values(), strict=False)
    options = {
        "starts": starts,
        "ends": ends,
        "axes": list(ranges),
        "steps": steps if set(steps) != {1} else None,
    }
    return _view(
        "slice",
        x,
        options,
        lambda strides: [
            own * (ranges[axis][2] if axis in ranges else 1) for axis, own in enumerate(strides)
        ],
    )


def narrow(x: Any, axis: int, start: int, end: int) -> Any:
    return sliced(x, {axis: (start, end, 1)})


def pick(x: Any, axis: int, index: int) -> Any:
    return replace_axes(narrow(x, axis, index, index + 1), axis, axis + 1, [])


def flip(x: Any, axes: Any) -> Any:
    flipped = axes_in(x._rank, axes)
    if not flipped:
        return same(x)
    return _view(
        "flip",
        x,
        {"axes": flipped},
        lambda strides: [-own if axis in flipped else own for axis, own in enumerate(strides)],
    )


def concat(parts: Sequence[Any], axis: Any) -> Any:
    if not parts:
        raise ValueError("at least one tensor is needed here")
    axis_in(parts[0]._rank, axis)
    return graph.step("concat", parts, {"axis": whole(axis)})


def stack(parts: Sequence[Any], axis: Any) -> Any:
    for part in parts:
        if part._shape != parts[0]._shape:
            raise ValueError(
                f"a stack takes tensors of one shape, not {parts[0]._shape} and {part._shape}"
            )
    return concat([unsqueeze(part, whole(axis)) for part in parts], axis)


def stacked(shape: list[int], items: list[Any], dtype: str, cls: type) -> Any:
    """What `flattened` gave for lists that hold tensors."""
    parts = [
        cast(item, dtype)
        if isinstance(item, Array)
        else graph.made(cls, dtype, (), [item], "constant")
        for item in items
    ]
    return reshape(stack(parts, 0), [*shape, *parts[0]._shape])


def at_least(x: Any, rank: int) -> Any:
    return x if x._rank >= rank else reshape(x, [1] * (rank - x._rank) + list(x._shape))


def split_at(x: Any, axis: Any, cuts: Sequence[int]) -> list[Any]:
    axis = axis_in(x._rank, axis)
    return [
        narrow(x, axis, start, end)
        for start, end in zip([0, *cuts], [*cuts, x._shape[axis]], strict=False)
    ]


def split_by_sizes(x: Any, axis: Any, sizes: Sequence[int]) -> list[Any]:
    length = x._shape[axis_in(x._rank, axis)]
    if sum(sizes) != length or min([0, *sizes]) < 0:
        raise ValueError(
            f"parts of {list(sizes)} cells do not make up the {length} of axis {whole(axis)}"
        )
    cuts = [0]
    for size in sizes:
        cuts.append(cuts[-1] + size)
    return split_at(x, axis, cuts[1:-1])


def split_evenly(x: Any, axis: Any, count: int, is_exact: bool) -> list[Any]:
    """The first parts take any cells that are left over."""
    length = x._shape[axis_in(x._rank, axis)]
    if count < 1 or (is_exact and length % count):
        raise ValueError(
            f"the {length} cells of axis {whole(axis)} do not make {count} equal parts"
        )
    size, extra = divmod(length, count)
    return split_by_sizes(x, axis, [size + 1] * extra + [size] * (count - extra))


def unstack(x: Any, axis: Any) -> list[Any]:
    axis = axis_in(x._rank, axis)
    return [pick(x, axis, i) for i in range(x._shape[axis])]


def grids(vectors: Sequence[Any], indexing: str, is_sparse: bool = False) -> list[Any]:
    if indexing not in ("xy", "ij"):
        raise ValueError('indexing is "xy" or "ij"')
    places = list(range(len(vectors)))
    if indexing == "xy":
        places[:2] = places[:2][::-1]
    lines = [
        reshape(x, [math.prod(x._shape) if axis == place else 1 for axis in range(len(vectors))])
        for x, place in zip(vectors, places, strict=False)
    ]
    shape = common_shape([line._shape for line in lines])
    return lines if is_sparse else [broadcast(line, shape) for line in lines]
