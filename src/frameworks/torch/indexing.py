"""Calls that read or write cells by index."""

from typing import Any

from frameworks import graph
from frameworks.shared import indexing, selection, shapes
from frameworks.shared.arrays import apply, cast, cells_to_check, constant, refuse, size_of
from frameworks.torch import core
from frameworks.torch.core import Tensor, changing, method, named

_synonyms = core.NumpyWords


def _require_indices(index: Any, types: tuple[str, ...] = ("int64", "int32")) -> None:
    if index._type not in types and size_of(index):
        raise RuntimeError(f"these indices are {' or '.join(types)}, not {index._type}")


def _cut_to(x: Any, index: Any, axis: int | None) -> Any:
    """The part of x that the indices reach, on every axis but their own."""
    if x._rank != index._rank or any(
        own < size
        for i, (own, size) in enumerate(zip(x._shape, index._shape, strict=False))
        if i != axis
    ):
        raise RuntimeError(
            f"indices of shape {index._shape} do not fit a tensor of shape {x._shape}"
        )
    ranges = {
        i: (0, size, 1) for i, size in enumerate(index._shape) if i != axis and size != x._shape[i]
    }
    return shapes.sliced(x, ranges) if ranges else x


@method
def gather(input: Tensor, dim: int, index: Tensor) -> Any:
    _require_indices(index)
    x, indices = shapes.at_least(input, 1), shapes.at_least(index, 1)
    y = indexing.take_along(
        _cut_to(x, indices, shapes.axis_in(x._rank, dim)),
        cast(indices, None if size_of(index) else "int64"),
        dim,
        0,
    )
    return named(y if index._rank else shapes.reshape(y, []), "Gather")


@method
def take_along_dim(input: Tensor, indices: Tensor, dim: int | None = None) -> Any:
    _require_indices(indices, ("int64",))
    if dim is None:
        return gather(shapes.flat(input), 0, shapes.flat(indices))
    length = input._shape[shapes.axis_in(input._rank, dim)]
    is_inside = not length or all(-length <= index < length for index in cells_to_check(indices))
    return named(
        indexing.take_along(input, indices if is_inside else indices % length, dim), "Gather"
    )


@method
def take(input: Tensor, index: Tensor) -> Any:
    _require_indices(index, ("int64",))
    return named(indexing.take(shapes.flat(input), index, 0), "Take")


def _vector(index: Any) -> Any:
    _require_indices(index)
    if index._rank > 1:
        raise IndexError(f"these indices are a vector, not of rank {index._rank}")
    return shapes.at_least(index, 1)


@method
def index_select(input: Tensor, dim: int, index: Tensor) -> Any:
    if not input._rank:
        refuse("index_select takes no scalar here")
    return named(indexing.take(input, _vector(index), dim, 0), "IndexSelect")


@method
def masked_select(input: Tensor, mask: Tensor) -> Any:
    if mask._type != "bool":
        raise RuntimeError(f"masked_select takes a mask of truth values, not {mask._type}")
    shape = shapes.common_shape([input._shape, mask._shape]) or [1]
    return named(shapes.broadcast(input, shape)[shapes.broadcast(mask, shape)], "MaskedSelect")


@method
def nonzero(input: Tensor, *, as_tuple: bool = False) -> Any:
    columns = [graph.cells(indices) for indices in indexing.nonzero(shapes.at_least(input, 1))]
    if as_tuple:
        return tuple(
            [
                graph.made(input._plain, "int64", [len(column)], column, "indices")
                for column in columns
            ]
        )
    cells = [index for row in zip(*columns[: input._rank], strict=False) for index in row]
    return graph.made(
        input._plain, "int64", [len(columns[0]), input._rank], cells or [0], "indices"
    )


@method
def argwhere(input: Tensor) -> Any:
    return nonzero(input)


def _scattered(name: str, x: Any, find: Any, values: Any, combine: str) -> Any:
    """`find` picks from the offsets of x's cells those that are written to."""
    if not x._rank:
        refuse("Tilescope has no model of writing to a scalar by index")
    if isinstance(values, Tensor):
        core.require_one_type(name, x, values)
    offsets = graph.label(
        graph.frozen(find(graph.offsets(constant(x, False, "bool", x._shape)))), "offsets"
    )
    if isinstance(values, Tensor) and values._shape != offsets._shape:
        raise RuntimeError(
            f"values of shape {values._shape} do not fit cells of shape {offsets._shape}"
        )
    written = values if isinstance(values, Tensor) else core.held(values, x._type)
    return named(graph.step("scatter", (x, offsets, written), {"combine": combine}), name)


def _along(name: str, x: Any, dim: int, index: Any, values: Any, combine: str) -> Any:
    own = _cut_to(values, index, None) if isinstance(values, Tensor) and x._rank else values
    return _scattered(name, x, lambda cells: gather(cells, dim, graph.frozen(index)), own, combine)


@changing
def scatter(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor | float | None = None,
    *,
    value: float | None = None,
    reduce: str | None = None,
) -> Any:
    if (src is None) == (value is None) or reduce not in (None, "add"):
        refuse("scatter takes one of src and value here, and can only add")
    values = value if src is None else src
    y = _along(
        f"ScatterBackward{int(not isinstance(src, Tensor))}",
        input,
        dim,
        index,
        values,
        reduce or "set",
    )
    return (
        y
        if reduce is None
        else core.without_gradient(
            y, "NotImplemented", "scatter with reduce; use scatter_add", input, src
        )
    )


@changing
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Any:
    return _along("ScatterAdd", input, dim, index, src, "add")


@changing
def index_add(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: float = 1) -> Any:
    values = source if alpha == 1 else apply("mul", source, core.held(alpha, source._type))
    return _scattered(
        "IndexAdd",
        input,
        lambda cells: index_select(cells, dim, graph.frozen(index)),
        values,
        "add",
    )


@changing
def index_copy(input: Tensor, dim: int, index: Tensor, source: Tensor) -> Any:
    _require_indices(index, ("int64",))
    return _scattered(
        "IndexCopy",
        input,
        lambda cells: index_select(cells, dim, graph.frozen(index)),
        source,
        "set",
    )


@changing
def index_fill(input: Tensor, dim: int, index: Tensor, value: float) -> Any:
    _require_indices(index, ("int64",))
    return _scattered(
        "IndexFill",
        input,
        lambda cells: indexing.take(cells, _vector(graph.frozen(index)), dim),
        value,
        "set",
    )


@changing
def scatter_reduce(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Any:
    if reduce not in ("sum", "mean", "prod", "amax", "amin"):
        raise RuntimeError("reduce is sum, mean, prod, amax or amin")
    if input._type == "bool":
        refuse("scatter_reduce takes numbers here")
    least, most = selection.extremes_of(input._type)
    combine, neutral = {"prod": ("mul", 1), "amax": ("max", least), "amin": ("min", most)}.get(
        reduce, ("add", 0)
    )
    start = input if include_self else scatter(input, dim, index, neutral)
    y = _along("ScatterReduce", start, dim, index, src, combine)
    if reduce != "mean":
        return (
            y
            if reduce == "sum"
            else core.without_gradient(
                y, "ScatterReduce", f"scatter_reduce by {reduce}", input, src
            )
        )
    counts = _along(
        "", constant(input, int(include_self), input._type, input._shape), dim, index, 1, "add"
    )
    return named(
        y.div(counts.clamp_min(1), rounding_mode=None if y.is_floating_point() else "floor"),
        "ScatterReduce",
    )


@changing
def index_put(input: Tensor, indices: Any, values: Tensor, accumulate: bool = False) -> Any:
    parts = tuple(core.tensors_of(indices))
    for part in parts:
        _require_indices(part, ("int64", "int32", "bool"))
    if values._type != input._type and size_of(values) == 1:
        refuse("index_put takes values of the tensor's own type here")
    core.require_one_type("index_put", input, values)
    offsets = indexing.offsets_at(constant(input, False, "bool", input._shape), parts)
    operands = (input, offsets, indexing.fitted(values, offsets._shape))
    return named(
        graph.step("scatter", operands, {"combine": "add" if accumulate else "set"}), "IndexPut"
    )


@changing
def masked_scatter(input: Tensor, mask: Tensor, source: Tensor) -> Any:
    if mask._type != "bool":
        raise RuntimeError(f"masked_scatter takes a mask of truth values, not {mask._type}")
    shape = shapes.common_shape([input._shape, mask._shape])
    x, chosen = shapes.broadcast(input, shape), graph.frozen(shapes.broadcast(mask, shape))
    values = shapes.flat(source)[: sum(graph.cells(chosen))]
    return _scattered("MaskedScatter", x, lambda cells: masked_select(cells, chosen), values, "set")
