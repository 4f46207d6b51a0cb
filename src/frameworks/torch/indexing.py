"""Calls that read or write cells by index."""

from typing import Any

from frameworks import graph
from frameworks.shared import indexing, shapes
from frameworks.shared.arrays import apply, cast, constant, refuse, size_of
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
    return named(indexing.take_along(input, indices, dim), "Gather")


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


def _scattered(name: str, x: Any, find: Any, values: Any, combine: str) -> Any:
    """`find` picks from the offsets of x's cells those that are written to."""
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
    values = _cut_to(src, index, None) if isinstance(src, Tensor) else value if src is None else src
    return _scattered(
        f"ScatterBackward{int(not isinstance(src, Tensor))}",
        input,
        lambda cells: gather(cells, dim, graph.frozen(index)),
        values,
        reduce or "set",
    )


@changing
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Any:
    return named(scatter(input, dim, index, src, reduce="add"), "ScatterAdd")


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
