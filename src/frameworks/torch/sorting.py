"""Calls that sort, search and count."""

import builtins
import math
from typing import Any

from frameworks import graph
from frameworks.shared import indexing, selection, shapes, statistics
from frameworks.shared.arrays import FLOATS, cast, cells_to_check, constant, helper, refuse, size_of
from frameworks.torch import core
from frameworks.torch.core import Omitted, Pair, Tensor, method, named
from frameworks.torch.reductions import _along
from python import machine

_synonyms = core.NumpyWords


def sort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | Omitted | None = ...
) -> Any:
    values, places = [
        _along(input, lambda x, op=op: selection.sort(op, x, dim, descending))
        for op in ("sort", "argsort")
    ]
    return Pair("sort", named(values, f"SortBackward{int(stable is not ...)}"), places)


def argsort(input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False) -> Any:
    return _along(input, lambda x: selection.sort("argsort", x, dim, descending))


def _check_stable(args: Any, kwargs: Any) -> None:
    if "stable" in kwargs and len(args) > 1:
        raise TypeError("beside stable, dim and descending are given by keyword")


sort, argsort = [method(core.checked(own, _check_stable)) for own in (sort, argsort)]


def _partition(order: list[int], low: int, high: int, precedes: Any) -> int:
    """Partitions around the median of three, as the GNU C++ library does. Returns where the later
    part starts."""
    a, b, c = low + 1, (low + high) // 2, high - 1
    ab, bc, ac = [precedes(order[i], order[j]) for i, j in ((a, b), (b, c), (a, c))]
    middle = (b if bc else c if ac else a) if ab else (a if ac else c if bc else b)
    order[low], order[middle] = order[middle], order[low]
    left, right = low + 1, high - 1
    while True:
        while precedes(order[left], order[low]):
            left += 1
        while precedes(order[low], order[right]):
            right -= 1
        if left >= right:
            return left
        order[left], order[right] = order[right], order[left]
        left, right = left + 1, right - 1


def _first_places(keys: list[Any], k: int, is_sorted: bool) -> list[int]:
    """The places of the k least keys. PyTorch selects them and then sorts all but the last, and
    neither step is stable."""
    if k > 1 and k * 64 <= len(keys):
        refuse(
            "Tilescope has no model of the order that topk gives here to equal cells, or when it is not sorted"
        )
    if k * 64 <= len(keys):
        return [keys.index(min(keys))][:k]
    order, low, high = list(range(len(keys))), 0, len(keys)

    def precedes(a: int, b: int) -> bool:
        return keys[a] < keys[b]

    while high - low > 3:
        cut = _partition(order, low, high, precedes)
        low, high = (cut, high) if cut < k else (low, cut)
    order[low:high] = sorted(order[low:high], key=keys.__getitem__)
    parts = [(0, k - 1)] * is_sorted
    while parts:
        low, high = parts.pop()
        if high - low > 16:
            cut = _partition(order, low, high, precedes)
            parts += [(low, cut), (cut, high)]
        else:
            order[low:high] = sorted(order[low:high], key=keys.__getitem__)
    return order[:k]


def _top_places(x: Any, k: int, axis: int, is_largest: bool, is_sorted: bool) -> Any:
    order = selection.sort("argsort", x, axis, is_largest)
    best = graph.step("take_along", (x, shapes.narrow(order, axis, 0, k + 1)), {"axis": axis})
    cells, length = cells_to_check(shapes.move_axes(best, axis, -1)), best._shape[axis]
    has_ties = any(
        i % length and (cell == cells[i - 1] or cell != cell) for i, cell in enumerate(cells)
    )
    if k == 0 or (is_sorted and not has_ties):
        return shapes.narrow(order, axis, 0, k).contiguous()
    lanes, length, sign = shapes.move_axes(x, axis, -1), x._shape[axis], -1 if is_largest else 1
    # NaN counts as greater than all else.
    keys = [(sign, 0) if cell != cell else (0, sign * cell) for cell in graph.cells(lanes)]
    places = [
        i
        for start in range(0, len(keys), length)
        for i in _first_places(keys[start : start + length], k, is_sorted)
    ]
    made = graph.made(Tensor, "int64", [*lanes._shape[:-1], k], places, "indices")
    return shapes.move_axes(made, -1, axis).contiguous()


@method
def topk(input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    if not input._rank:
        refuse("topk takes no scalar here")
    axis = shapes.axis_in(input._rank, dim)
    core.forbid_truths("topk", input)
    if not 0 <= k <= input._shape[axis]:
        raise RuntimeError(f"an axis of {input._shape[axis]} cells has no top {k}")
    places = _top_places(input, k, axis, largest, sorted)
    return Pair(
        "topk", named(graph.step("take_along", (input, places), {"axis": dim}), "Topk"), places
    )


def _ranked(name: str, x: Any, k: int, dim: int, keepdim: bool) -> Any:
    """The k-th least along an axis, counting from 1."""
    core.forbid_truths(name, x)
    if not x._rank or x.isnan().any():
        refuse(f"Tilescope has no model of {name} along a scalar, or over NaN")
    axis = shapes.axis_in(x._rank, dim)
    if not 1 <= k <= x._shape[axis]:
        raise RuntimeError(f"an axis of {x._shape[axis]} cells has no {name} number {k}")
    places = shapes.narrow(selection.sort("argsort", x, axis), axis, k - 1, k).contiguous()
    values = graph.step("take_along", (x, places), {"axis": axis})
    if name == "kthvalue" and ((x == values).sum(axis) > 1).any():
        refuse("Tilescope has no model of which of equal cells kthvalue picks")
    values, places = [
        own if keepdim else core.whole(shapes.squeeze(own, axis)) for own in (values, places)
    ]
    return Pair(name, named(values, "MedianBackward1" if name == "median" else "Kthvalue"), places)


@method
def kthvalue(input: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> Any:
    return _ranked("kthvalue", input, k, dim, keepdim)


@method
def median(input: Tensor, dim: int | Omitted = ..., keepdim: bool | Omitted = ...) -> Any:
    """The lower of the two in the middle."""
    if dim is not ...:
        length = (input._shape or (1,))[shapes.axis_in(max(input._rank, 1), dim)]
        return _ranked("median", input, (length + 1) // 2, dim, keepdim is True)
    if keepdim is not ...:
        raise TypeError("median takes keepdim only with a dim")
    cells = graph.cells(input)
    if not cells or builtins.any(cell != cell for cell in cells):
        refuse("Tilescope has no model of the median of no cells, or of NaN")
    core.forbid_truths("median", input)
    middle = builtins.sorted(cells)[(len(cells) - 1) // 2]
    equals = indexing.take(
        shapes.flat(input), helper(input, [i for i, cell in enumerate(cells) if cell == middle]), 0
    )
    return named(statistics.reduce("max", equals, None), "Median")


@method
def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: None = None,
) -> Any:
    firsts, counts, inverse = selection.distinct(input)
    core.check_untracked("unique", input)
    values = indexing.take(shapes.flat(input), helper(input, firsts), 0)
    extras = [graph.made(Tensor, "int64", input._shape, inverse, "inverse")] * return_inverse
    extras += [graph.made(Tensor, "int64", [len(counts)], counts, "counts")] * return_counts
    return (values, *extras) if extras else values


@method
def unique_consecutive(
    input: Tensor, return_inverse: bool = False, *, return_counts: bool = False, dim: None = None
) -> Any:
    core.check_untracked("unique_consecutive", input)
    if return_inverse and return_counts:
        refuse("unique_consecutive gives the inverse or the counts here, not both")
    cells = graph.cells(input)
    firsts = [i for i, cell in enumerate(cells) if i == 0 or cell != cells[i - 1]]
    counts = [end - start for start, end in zip(firsts, [*firsts[1:], len(cells)], strict=False)]
    inverse = [run for run, count in enumerate(counts) for _ in range(count)]
    values = indexing.take(shapes.flat(input), helper(input, firsts), 0)
    extras = [graph.made(Tensor, "int64", input._shape, inverse, "inverse")] * return_inverse
    extras += [graph.made(Tensor, "int64", [len(counts)], counts, "counts")] * return_counts
    return (values, *extras) if extras else values


def _running(name: str, sign: int) -> Any:
    def call(input: Tensor, dim: int) -> Any:
        axis, x = shapes.axis_in(max(input._rank, 1), dim), shapes.at_least(input, 1)
        cells, length, step = graph.cells(x), x._shape[axis], math.prod(x._shape[axis + 1 :])
        bests: list[int] = []
        for i, cell in enumerate(cells):
            # The last of equal cells wins, and NaN wins over all.
            best = bests[i - step] if i // step % length else i
            bests.append(i if cell != cell or sign * cell >= sign * cells[best] else best)
        places = graph.made(
            Tensor, "int64", input._shape, [best // step % length for best in bests], "indices"
        )
        return Pair(name, named(input.gather(axis, places), name.title()), places)

    return method(machine.rename(call, name))


cummax, cummin = _running("cummax", 1), _running("cummin", -1)


@method
def quantile(
    input: Tensor,
    q: Tensor | float,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    interpolation: str = "linear",
) -> Any:
    shares = graph.cells(q) if isinstance(q, Tensor) else [q]
    if (
        input._type not in ("float32", "float64")
        or not size_of(input)
        or not all(0 <= share <= 1 for share in shares)
    ):
        raise RuntimeError(
            "quantile takes some cells of float32 or float64, and shares from 0 to 1"
        )
    if (
        interpolation != "linear"
        or input.isnan().any()
        or (isinstance(q, Tensor) and q.requires_grad)
    ):
        refuse("a quantile here is linear, has no NaN, and gives q no gradient")
    q = q if isinstance(q, Tensor) else constant(input, q, input._type)
    core.require_one_type("quantile", input, q)
    if q._rank > 1:
        raise RuntimeError("q is a number or a vector")
    x = shapes.flat(input) if dim is None else shapes.move_axes(shapes.at_least(input, 1), dim, -1)
    ordered, ranks = selection.sort("sort", x, -1), shapes.flat(q) * (x._shape[-1] - 1)
    below, above = [indexing.take(ordered, cast(own, "int64"), -1) for own in (ranks, ranks.ceil())]
    y = shapes.move_axes(below.lerp(above, ranks - ranks.floor()), -1, 0)
    kept: list[int] = [
        1 if dim is None or axis == dim % input._rank else size
        for axis, size in enumerate(input._shape)
    ]
    y = shapes.reshape(y, [*q._shape, *(kept if keepdim else x._shape[:-1])])
    return named(y, "SqueezeBackward4")


def searchsorted(
    sorted_sequence: Tensor,
    input: Tensor | float,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
) -> Any:
    if side not in (None, "left", "right") or (right and side == "left"):
        raise RuntimeError('side is "left" or "right", and must agree with right')
    shape: Any = input._shape if isinstance(input, Tensor) else ()
    if sorted_sequence._rank != 1 and (
        not shape or sorted_sequence._shape[:-1] != shape[:-1] or not sorted_sequence._rank
    ):
        raise RuntimeError(
            "the boundaries are a vector, or differ from the values only in their last axis"
        )
    name = graph.common_type(Tensor, (sorted_sequence, input))
    core.forbid_truths("searchsorted", sorted_sequence, input)
    bounds, length = graph.cells(cast(sorted_sequence, name)), sorted_sequence._shape[-1]
    values = graph.cells(
        cast(input, name) if isinstance(input, Tensor) else constant(sorted_sequence, input, name)
    )
    places = []
    for i, value in enumerate(values):
        start, low, high = 0 if sorted_sequence._rank == 1 else i // shape[-1] * length, 0, length
        while low < high:
            middle = (low + high) // 2
            bound = bounds[start + middle]
            is_before = bound > value if right or side == "right" else bound >= value
            low, high = (low, middle) if is_before else (middle + 1, high)
        places.append(low)
    return graph.made(Tensor, "int32" if out_int32 else "int64", shape, places, "indices")


def bucketize(
    input: Tensor | float, boundaries: Tensor, *, out_int32: bool = False, right: bool = False
) -> Any:
    if boundaries._rank != 1:
        raise RuntimeError("the boundaries are a vector")
    return searchsorted(boundaries, input, out_int32=out_int32, right=right)


@method
def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Any:
    cells = graph.cells(input)
    if input._rank != 1 or input._type in (*FLOATS, "bool") or min([minlength, *cells]) < 0:
        raise RuntimeError("bincount takes a vector of integers, and nothing negative")
    if weights is None or not cells:
        weights = constant(input, 1, "int64", input._shape)
    else:
        core.check_untracked("bincount", weights)
        weights = cast(weights, None if weights._type == "float32" else "float64")
    zeros = constant(input, 0, weights._type, [max([minlength - 1, *cells]) + 1])
    return zeros.index_add(0, cast(input, "int64"), weights)


@method
def histc(input: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Any:
    core.require_floats("histc", input)
    core.check_untracked("histc", input)
    cells = graph.cells(input)
    if input._type not in ("float32", "float64"):
        refuse("Tilescope has no model of histc in half precision")
    low, high = (
        graph.cells(input.min()) + graph.cells(input.max()) if min == max and cells else (min, max)
    )
    low, high = [
        graph.rounded(input._type, own)
        for own in ((low - 1, high + 1) if low == high else (low, high))
    ]
    if bins < 1 or not 0 < high - low < math.inf:
        raise RuntimeError("histc takes at least one bin, and a finite range that rises")
    counts = [0] * bins
    places = graph.cells((graph.frozen(input) - low) * bins / (high - low))
    for cell, place in zip(cells, places, strict=False):
        if low <= cell <= high:
            counts[builtins.min(int(place), bins - 1)] += 1
    return graph.made(Tensor, input._type, [bins], counts, "counts")
