"""Reductions, scans and sorts."""

import builtins
import math
from typing import Any

from frameworks import graph
from frameworks.hints import Ints, Type
from frameworks.shared import indexing, selection, shapes, statistics
from frameworks.shared.arrays import (
    FLOATS,
    apply,
    cast,
    helper,
    refuse,
    size_of,
    truth,
    wholes,
    widened,
)
from frameworks.torch import core
from frameworks.torch.core import Pair, Tensor, changing, method, named, type_name
from python import machine

_synonyms = core.NumpyWords


def _axes(x: Any, dim: Any) -> Any:
    """An empty list means all axes, and a scalar has an axis 0 to reduce."""
    if isinstance(dim, (bool, core.dtype)):
        raise TypeError(f"dim is a whole number or several, not {dim!r}")
    if dim is not None and x._rank == 0:
        shapes.axes_in(1, dim)
    return None if dim is None or x._rank == 0 else wholes(dim) or None


def _along(x: Any, work: Any) -> Any:
    """A scalar is worked on as a vector of one."""
    return work(x) if x._rank else shapes.reshape(work(shapes.flat(x)), [])


def _reduced(op: str, x: Any, dim: Any, keepdim: bool, dtype: Any = None) -> Any:
    y = cast(
        statistics.reduce(op, cast(x, type_name(dtype)), _axes(x, dim), keepdim), type_name(dtype)
    )
    return named(y, f"{op.title()}Backward{int(dim is not None)}")


@method
def sum(input: Tensor, dim: Ints = None, keepdim: bool = False, *, dtype: Type = None) -> Any:
    return _reduced("sum", input, dim, keepdim, dtype)


@method
def mean(input: Tensor, dim: Ints = None, keepdim: bool = False, *, dtype: Type = None) -> Any:
    core.require_floats("mean", cast(input, type_name(dtype)))
    return _reduced("mean", input, dim, keepdim, dtype)


@method
def prod(
    input: Tensor, dim: int | None = None, keepdim: bool = False, *, dtype: Type = None
) -> Any:
    return _reduced("prod", input, dim, keepdim, dtype)


def _listed(x: Any, dim: Any) -> Any:
    """A step with no list of axes is `max` or `min`, whose gradient differs at NaN."""
    return list(range(x._rank)) if _axes(x, dim) is None else dim


@method
def amax(input: Tensor, dim: Ints = (), keepdim: bool = False) -> Any:
    return named(_reduced("max", input, _listed(input, dim), keepdim), "Amax")


@method
def amin(input: Tensor, dim: Ints = (), keepdim: bool = False) -> Any:
    return named(_reduced("min", input, _listed(input, dim), keepdim), "Amin")


def _quantifier(op: str) -> Any:
    def call(input: Tensor, dim: Ints = None, keepdim: bool = False) -> Any:
        axes = [] if isinstance(dim, (list, tuple)) and not dim else _axes(input, dim)
        return cast(
            statistics.reduce(op, input, axes, keepdim), "uint8" if input._type == "uint8" else None
        )

    return method(machine.rename(call, op))


any, all = _quantifier("any"), _quantifier("all")


@method
def count_nonzero(input: Tensor, dim: Ints = None) -> Any:
    return sum(truth(input), dim)


@method
def logsumexp(input: Tensor, dim: Ints, keepdim: bool = False) -> Any:
    return statistics.reduce("logsumexp", input, _axes(input, wholes(dim)), keepdim)


def _located(op: str, x: Any, dim: Any, keepdim: bool) -> Any:
    return statistics.locate(op, x, _axes(x, dim) and dim, keepdim)


def _locator(op: str) -> Any:
    def call(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
        core.forbid_truths(op, input)
        return _located(op, input, dim, keepdim)

    return method(machine.rename(call, op))


def _extreme(op: str) -> Any:
    def call(
        input: Tensor,
        dim: Tensor | int | None = None,
        keepdim: bool = False,
        *,
        other: Tensor | None = None,
    ) -> Any:
        if isinstance(dim, Tensor) or other is not None:
            return apply(f"{op}imum", input, dim if other is None else other)
        if dim is None:
            if keepdim:
                raise TypeError(f"{op} takes keepdim only with a dim")
            return named(statistics.reduce(op, input, None), f"{op.title()}Backward1")
        # Only the first of equal cells gets the gradient.
        places = _located(f"arg{op}", input, dim, True)
        values = (
            graph.step("take_along", (input, places), {"axis": dim})
            if input._rank
            else input.clone()
        )
        values, places = [
            own if keepdim or input._rank == 0 else shapes.squeeze(own, dim)
            for own in (values, places)
        ]
        return Pair(op, named(values, op.title()), places)

    return method(machine.rename(call, op))


argmax, argmin, max, min = _locator("argmax"), _locator("argmin"), _extreme("max"), _extreme("min")


def _spread(op: str) -> Any:
    def call(
        input: Tensor,
        dim: Ints = None,
        unbiased: bool | None = None,
        keepdim: bool = False,
        *,
        correction: float | None = None,
    ) -> Any:
        core.require_floats(op, input)
        if isinstance(dim, bool) and unbiased is None:
            dim, unbiased = None, dim
        if unbiased is not None and correction is not None:
            raise TypeError(f"{op} takes unbiased or correction, not both")
        x, axes, lost = (
            widened(input),
            _axes(input, dim),
            int(unbiased is not False) if correction is None else correction,
        )
        if op == "var":
            return named(cast(statistics.variance(x, axes, keepdim, lost), input._type), "Var")
        # As a norm, it has a gradient of 0 where all cells are equal.
        length = statistics.reduce("norm", statistics.deviations(x, axes), axes, keepdim)
        return named(
            cast(
                apply("div", length, builtins.max(statistics.count(x, axes) - lost, 0) ** 0.5),
                input._type,
            ),
            "Std",
        )

    return method(machine.rename(call, op))


var, std = _spread("var"), _spread("std")


def _vector_norm(x: Any, order: Any, axes: Any, keeps: Any) -> Any:
    core.require_floats("a norm", x)
    if order == 2:
        return named(statistics.reduce("norm", x, axes, keeps), "LinalgVectorNorm")
    if (
        order not in (0, 1, math.inf, -math.inf)
        and graph.history(x) is not None
        and 0 in graph.cells(x)
        and (order < 1 or 0 in graph.cells(statistics.reduce("norm", x, axes)))
    ):
        refuse("Tilescope has no model of this norm's gradient at zeros")
    return named(
        cast(statistics.vector_norm(widened(x), order, axes, keeps), x._type), "LinalgVectorNorm"
    )


@method
def norm(
    input: Tensor,
    p: Any = "fro",
    dim: Ints = None,
    keepdim: bool = False,
    out: None = None,
    dtype: Type = None,
) -> Any:
    x, axes = cast(input, type_name(dtype)), _axes(input, dim)
    if p == "nuc" or (p == "fro" and len(axes or ()) > 2):
        return statistics.norm(x, p, axes, keepdim)
    return _vector_norm(x, 2 if p is None or p == "fro" else p, axes, keepdim)


def _scan(op: str) -> Any:
    def call(input: Tensor, dim: int, *, dtype: Type = None) -> Any:
        return cast(
            _along(cast(input, type_name(dtype)), lambda x: statistics.scan(op, x, dim)),
            type_name(dtype),
        )

    return changing(machine.rename(call, op))


def _shares(op: str) -> Any:
    def call(input: Tensor, dim: int, dtype: Type = None) -> Any:
        x = cast(input, type_name(dtype))
        core.require_floats(op, x)
        return _along(x, lambda x: statistics.softmax(op, x, dim))

    return method(machine.rename(call, op))


cumsum, cumprod, softmax, log_softmax = (
    _scan("cumsum"),
    _scan("cumprod"),
    _shares("softmax"),
    _shares("log_softmax"),
)


@method
def diff(input: Tensor, n: int = 1, dim: int = -1) -> Any:
    return statistics.difference(input, n, dim) if n else input.clone()


@method
def sort(
    input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | None = False
) -> Any:
    values, places = [
        _along(input, lambda x, op=op: selection.sort(op, x, dim, descending))
        for op in ("sort", "argsort")
    ]
    return Pair("sort", values, places)


@method
def argsort(input: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False) -> Any:
    return _along(input, lambda x: selection.sort("argsort", x, dim, descending))


@method
def topk(input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    axis = shapes.axis_in(input._rank, dim)
    core.forbid_truths("topk", input)
    if not 0 <= k <= input._shape[axis]:
        raise RuntimeError(f"an axis of {input._shape[axis]} cells has no top {k}")
    if not sorted:
        refuse("Tilescope has no model of the order that topk gives when it is not sorted")
    places = shapes.narrow(selection.sort("argsort", input, dim, largest), axis, 0, k).contiguous()
    return Pair(
        "topk", named(graph.step("take_along", (input, places), {"axis": dim}), "Topk"), places
    )


@method
def median(input: Tensor, dim: None = None) -> Any:
    """The lower of the two in the middle."""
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
    values = indexing.take(shapes.flat(input), helper(input, firsts), 0)
    extras = [graph.made(Tensor, "int64", input._shape, inverse, "inverse")] * return_inverse
    extras += [graph.made(Tensor, "int64", [len(counts)], counts, "counts")] * return_counts
    return (values, *extras) if extras else values


@method
def numel(input: Tensor) -> int:
    return size_of(input)


@method
def is_floating_point(input: Tensor) -> bool:
    return input._type in FLOATS
