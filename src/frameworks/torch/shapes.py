"""Calls that rearrange, join and split."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Ints
from frameworks.shared import layout, selection, shapes
from frameworks.shared.arrays import Array, cast, copy, refuse, wholes
from frameworks.torch import core
from frameworks.torch.core import Tensor, method, named, sizes_of, tensors_of
from python import machine

_synonyms = core.NumpyWords


def _axis(x: Any, dim: int) -> int:
    """A scalar has an axis 0, as if it were a vector."""
    return shapes.axis_in(max(x._rank, 1), dim)


def _reshaping(function: Any, *names: str) -> Any:
    """Makes a view a method, and also one that ends in _ and makes the tensor that view."""

    def in_place(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        core.check_writable(self)
        is_wanted = core.requires_grad(self) and core.is_leaf(self)
        view = function(self, *args, **kwargs)
        self._strides, name = view._strides, core.grad_fn_name(view)
        graph.rebind(self, view)
        if is_wanted:
            return graph.require_gradient(self, True)
        return (
            self
            if name is None
            else named(self, f"{name[:-1]}{int(name[-1]) + 3 if 'Squeeze' in name else 1}")
        )

    vars(in_place)["__wrapped__"] = function
    method(machine.rename(in_place, f"{function.__name__}_"))
    return method(function, *names)


def _reshaped(x: Any, sizes: Any) -> Any:
    return core.named_as_reshape(shapes.reshape(x, sizes), x)


def reshape(input: Tensor, shape: Ints) -> Any:
    return _reshaped(input, sizes_of((), shape))


def _reshape(self: Any, *sizes: Any, shape: Any = None) -> Any:
    return _reshaped(self, sizes_of(sizes, shape))


def _view(self: Any, *sizes: Any, size: Any = None) -> Any:
    if sizes and isinstance(sizes[0], core.dtype):
        refuse("Tilescope has no model of a view of a tensor's bits as another type")
    wanted = sizes_of(sizes, size)
    shape = shapes.filled_in(self, wanted)
    if shape is not None and layout.restrided(self, shape) is None:
        graph.objection(
            "this view does not fit the tensor's strides, since its cells do not lie in that order. Use .reshape(), or .contiguous() first"
        )
    return named(shapes.reshape(self, wanted), "View")


def _view_as(self: Any, other: Tensor) -> Any:
    return _view(self, other._shape)


def _reshape_as(self: Any, other: Tensor) -> Any:
    return _reshaped(self, other._shape)


@method
def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Any:
    start, end = _axis(input, start_dim), _axis(input, end_dim) + 1
    if start >= end:
        raise RuntimeError("start_dim cannot come after end_dim")
    if end - start == 1 and input._rank:
        return input
    return _reshaped(
        input, [*input._shape[:start], math.prod(input._shape[start:end]), *input._shape[end:]]
    )


@method
def unflatten(input: Tensor, dim: int, sizes: Ints) -> Any:
    axis = shapes.axis_in(input._rank, dim)
    if not sizes_of((), sizes):
        raise RuntimeError("unflatten needs at least one size")
    known = math.prod([size for size in sizes if size != -1])
    sizes = [
        input._shape[axis] // known if size == -1 and known and sizes.count(-1) == 1 else size
        for size in sizes
    ]
    if math.prod(sizes) != input._shape[axis]:
        raise RuntimeError(
            f"the sizes {sizes} do not make up an axis of {input._shape[axis]} cells"
        )
    return named(shapes.replace_axes(input, axis, axis + 1, sizes), "View")


@method
def ravel(input: Tensor) -> Any:
    return named(shapes.flat(input.contiguous()), "View")


@_reshaping
def unsqueeze(input: Tensor, dim: int) -> Any:
    return named(shapes.unsqueeze(input, dim), "Unsqueeze")


@_reshaping
def squeeze(input: Tensor, dim: Ints = None) -> Any:
    axes = (
        None
        if dim is None
        else [
            axis
            for axis in shapes.axes_in(max(input._rank, 1), dim)
            if input._shape[axis:][:1] == (1,)
        ]
    )
    return named(
        shapes.squeeze(input, axes),
        f"SqueezeBackward{0 if dim is None else 2 if isinstance(dim, (list, tuple)) else 1}",
    )


@_reshaping
def transpose(input: Tensor, dim0: int, dim1: int) -> Any:
    first, second = _axis(input, dim0), _axis(input, dim1)
    return named(
        shapes.swap_axes(input, first, second) if input._rank else shapes.same(input), "Transpose"
    )


@method
def swapaxes(input: Tensor, axis0: int, axis1: int) -> Any:
    return transpose(input, axis0, axis1)


swapdims = method(transpose, "swapdims")


@_reshaping
def t(input: Tensor) -> Any:
    if input._rank > 2:
        raise RuntimeError(f"t() takes at most 2 axes, not {input._rank}")
    return named(shapes.permute(input, None), "T")


def permute(input: Tensor, dims: Ints) -> Any:
    if len(sizes_of((), dims)) != input._rank:
        raise RuntimeError(
            f"a tensor of rank {input._rank} is permuted by {input._rank} axes, not {len(dims)}"
        )
    return named(shapes.permute(input, dims), "Permute")


def _permute(self: Any, *order: Any, dims: Any = None) -> Any:
    return permute(self, sizes_of(order, dims))


def movedim(input: Tensor, source: Ints, destination: Ints) -> Any:
    if not input._rank:
        for axes in (source, destination):
            shapes.axes_in(1, axes)
        return named(shapes.same(input), "Alias")
    return named(shapes.move_axes(input, source, destination), "Permute")


moveaxis = method(movedim, "movedim", "moveaxis")


def broadcast_to(input: Tensor, size: Ints) -> Any:
    sizes = sizes_of((), size)
    new = len(sizes) - input._rank
    if new < 0:
        raise RuntimeError(
            f"a tensor of rank {input._rank} needs at least as many sizes, not {len(sizes)}"
        )
    return named(
        shapes.broadcast(
            input,
            [
                input._shape[axis - new] if own == -1 and axis >= new else own
                for axis, own in enumerate(sizes)
            ],
        ),
        "Expand",
    )


def _expand(self: Any, *sizes: Any, size: Any = None) -> Any:
    return broadcast_to(self, sizes_of(sizes, size))


def _broadcast_to(self: Any, *sizes: Any, size: Any = None) -> Any:
    return _expand(self, *sizes, size=size)


def _expand_as(self: Any, other: Tensor) -> Any:
    return broadcast_to(self, other._shape)


def broadcast_tensors(*tensors: Any) -> Any:
    shape = shapes.common_shape([x._shape for x in tensors_of(tensors)])
    return tuple([x if list(x._shape) == shape else broadcast_to(x, shape) for x in tensors])


def _of_one_type(tensors: list[Any]) -> list[Any]:
    name = graph.common_type(
        Tensor, [graph.made(Tensor, own, [1], [0], None) for own in {x._type for x in tensors}]
    )
    return [cast(x, name) for x in tensors]


def cat(tensors: Any, dim: int = 0) -> Any:
    parts = tensors_of(tensors)
    if any(part._rank == 0 for part in parts):
        raise RuntimeError("a scalar has no axis to be joined along; use torch.stack")
    # An empty vector joins anything.
    if any(part._shape == (0,) for part in parts):
        parts = [part for part in _of_one_type(parts) if part._shape != (0,)] or parts
    return shapes.concat(parts, dim)


concat = concatenate = cat


def stack(tensors: Any, dim: int = 0) -> Any:
    return named(shapes.stack(tensors_of(tensors), dim), "Stack")


def vstack(tensors: Any) -> Any:
    return cat([shapes.at_least(x, 2) for x in tensors_of(tensors)])


def hstack(tensors: Any) -> Any:
    parts = [shapes.at_least(x, 1) for x in tensors_of(tensors)]
    return cat(parts, int(parts[0]._rank > 1))


def dstack(tensors: Any) -> Any:
    return cat([atleast_3d(x) for x in tensors_of(tensors)], 2)


def _at_least(rank: int) -> Any:
    def call(*tensors: Any) -> Any:
        if len(tensors) != 1 or not isinstance(tensors[0], Tensor):
            return tuple([call(x) for x in (tensors[0] if len(tensors) == 1 else tensors)])
        (x,) = tensors
        if x._rank == 0:
            return _reshaped(x, [1] * rank)
        while x._rank < rank:
            x = unsqueeze(x, 0 if x._rank == 1 else -1)
        return x

    return call


atleast_1d, atleast_2d, atleast_3d = map(_at_least, (1, 2, 3))
row_stack = vstack


def broadcast_shapes(*sizes: Any) -> Any:
    return core.Size(shapes.common_shape([wholes(own) for own in sizes]))


def column_stack(tensors: Any) -> Any:
    return cat([x if x._rank > 1 else shapes.reshape(x, [-1, 1]) for x in tensors_of(tensors)], 1)


def _parts(parts: list[Any], name: str) -> tuple[Any, ...]:
    return tuple([named(part, name) for part in parts])


def split(tensor: Tensor, split_size_or_sections: Ints, dim: int = 0) -> Any:
    if isinstance(split_size_or_sections, (list, tuple)):
        return _parts(
            shapes.split_by_sizes(tensor, dim, wholes(split_size_or_sections)), "SplitWithSizes"
        )
    (size,), length = (
        wholes(split_size_or_sections),
        tensor._shape[shapes.axis_in(tensor._rank, dim)],
    )
    if size < (length > 0):
        raise RuntimeError(f"parts cannot have {size} cells")
    return _parts(shapes.split_at(tensor, dim, range(size, length, size or 1)), "Split")


def _split(self: Any, split_size: Ints, dim: int = 0) -> Any:
    return split(self, split_size, dim)


@method
def chunk(input: Tensor, chunks: int, dim: int = 0) -> Any:
    length = input._shape[shapes.axis_in(input._rank, dim)]
    if chunks < 1:
        raise RuntimeError("there must be at least one chunk")
    return split(input, -(-length // chunks) if length else [0] * chunks, dim)


def tensor_split(input: Tensor, indices_or_sections: Ints, dim: int = 0) -> Any:
    cuts = wholes(indices_or_sections)
    is_count = isinstance(indices_or_sections, int) or (
        isinstance(indices_or_sections, Array) and indices_or_sections._rank == 0
    )
    return _parts(
        shapes.split_evenly(input, dim, cuts[0], False)
        if is_count
        else shapes.split_at(input, dim, cuts),
        "Slice",
    )


def _check_cuts(args: Any, kwargs: Any) -> None:
    if "indices_or_sections" in kwargs:
        refuse("tensor_split takes its cuts by position here")


tensor_split = method(core.checked(tensor_split, _check_cuts))


@method
def unbind(input: Tensor, dim: int = 0) -> Any:
    return _parts(shapes.unstack(input, dim), "Unbind")


@method
def narrow(input: Tensor, dim: int, start: int, length: int) -> Any:
    axis = shapes.axis_in(input._rank, dim)
    size = input._shape[axis]
    first = start + size * (start < 0)
    if not 0 <= first <= first + length <= size:
        raise RuntimeError(f"{length} cells from {start} do not lie within an axis of {size}")
    return named(shapes.narrow(input, axis, first, first + length), "Slice")


@method
def select(input: Tensor, dim: int, index: int) -> Any:
    return input[(slice(None),) * shapes.axis_in(input._rank, dim) + (index,)]


def flip(input: Tensor, dims: Ints) -> Any:
    axes = shapes.axes_in(max(input._rank, 1), sizes_of((), dims))
    y = (
        graph.step("flip", (input,), {"axes": axes})
        if axes and input._rank
        else named(copy(input), "Flip")
    )
    return y if input._strides is None else layout.laid_out_like(y, [input])


@method
def flipud(input: Tensor) -> Any:
    return flip(input, [shapes.axis_in(input._rank, 0)])


@method
def fliplr(input: Tensor) -> Any:
    return flip(input, [shapes.axis_in(input._rank, 1)])


@method
def rot90(input: Tensor, k: int = 1, dims: Ints = (0, 1)) -> Any:
    first, second = shapes.axes_in(input._rank, dims)
    y = flip(input, [[], [second], [first, second], [first]][k % 4])
    y = shapes.swap_axes(y, first, second) if k % 2 else y if k % 4 else y.contiguous()
    return named(core.whole(y), "Rot90")


def _flip(self: Any, *axes: Any, dims: Any = None) -> Any:
    return flip(self, sizes_of(axes, dims))


@method
def roll(input: Tensor, shifts: Ints, dims: Ints = ()) -> Any:
    if len(wholes(shifts)) != max(len(wholes(dims)), 1):
        raise RuntimeError("roll takes one shift for each axis")
    return named(selection.roll(input, wholes(shifts), wholes(dims) or None), "Roll")


def tile(input: Tensor, dims: Ints) -> Any:
    return named(selection.tile(input, sizes_of((), dims)), "Repeat")


def _tile(self: Any, *counts: Any, dims: Any = None) -> Any:
    return tile(self, sizes_of(counts, dims))


def _repeat(self: Any, *counts: Any, repeats: Any = None) -> Any:
    if len(sizes_of(counts, repeats)) < self._rank:
        raise RuntimeError(f"a tensor of rank {self._rank} needs at least as many counts")
    return tile(self, sizes_of(counts, repeats))


@method
def repeat_interleave(
    input: Tensor, repeats: Tensor | int | None = None, dim: int | None = None
) -> Any:
    if repeats is None:
        if input._rank != 1 or dim is not None:
            raise RuntimeError("repeats alone are a vector, and take no dim")
        input, repeats = (
            graph.counted(Tensor, input._type, input._shape, (0, 1, False), "arange"),
            input,
        )
    if isinstance(repeats, Tensor) and (
        repeats._rank > 1 or repeats._type not in ("int32", "int64")
    ):
        raise RuntimeError("repeats is a vector of int32 or int64")
    return named(
        selection.repeat(input, repeats, dim),
        "IndexSelect" if isinstance(repeats, Tensor) else "View",
    )


@method
def as_strided(input: Tensor, size: Ints, stride: Ints, storage_offset: int | None = None) -> Any:
    sizes, strides, offsets = sizes_of((), size), sizes_of((), stride), [storage_offset or 0]
    if len(sizes) != len(strides) or min(offsets + sizes + strides) < 0:
        raise RuntimeError("as_strided takes a stride for each size, and nothing negative")
    graph.made(Tensor, "bool", sizes, [0], None)
    for length, step in zip(sizes, strides, strict=False):
        offsets = [offset + i * step for offset in offsets for i in range(length)]
    if (
        not input.is_contiguous()
        or input.storage_offset()
        or max([-1, *offsets]) >= math.prod(input._shape)
    ):
        refuse(
            "as_strided reaches only the cells of a contiguous tensor that starts its storage here"
        )
    places = graph.made(input._plain, "int32", sizes, offsets, None)
    y = graph.view("gather", (shapes.flat(input), places), {"axis": 0})
    return named(layout.with_strides(y, input, strides), "AsStrided")


def _unfold(self: Any, dimension: int, size: int, step: int) -> Any:
    if not self._rank:
        refuse("unfold takes no scalar here")
    return named(
        selection.windows(self, shapes.axis_in(self._rank, dimension), size, step), "Unfold"
    )


def meshgrid(*tensors: Any, indexing: str | None = None) -> Any:
    vectors = tensors_of(
        tensors[0] if len(tensors) == 1 and isinstance(tensors[0], (list, tuple)) else tensors
    )
    core.require_one_type("meshgrid", *vectors)
    if any(x._rank > 1 for x in vectors):
        raise RuntimeError("meshgrid takes vectors")
    return _parts(shapes.grids(vectors, indexing or "ij"), "Expand")


def cartesian_prod(*tensors: Any) -> Any:
    if any(x._rank != 1 for x in tensors_of(tensors)):
        raise RuntimeError("cartesian_prod takes vectors")
    return stack([flatten(grid) for grid in meshgrid(*tensors)], 1) if tensors[1:] else tensors[0]


for _own in (
    _reshape,
    _view,
    _view_as,
    _reshape_as,
    _permute,
    _expand,
    _broadcast_to,
    _expand_as,
    _split,
    _flip,
    _tile,
    _repeat,
    _unfold,
):
    method(machine.rename(_own, _own.__name__[1:]))
