"""Reductions and scans."""

import builtins
import math
from typing import Any

from frameworks import graph
from frameworks.hints import Ints, Type
from frameworks.shared import shapes, statistics
from frameworks.shared.arrays import (
    FLOATS,
    apply,
    cast,
    cells_to_check,
    is_all_finite,
    refuse,
    size_of,
    truth,
    wholes,
    widened,
)
from frameworks.torch import core
from frameworks.torch.core import Omitted, Pair, Tensor, method, named, type_name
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


def _reduced(op: str, x: Any, dim: Any, keepdim: Any, dtype: Any = None) -> Any:
    if dim is ... and keepdim is not ...:
        raise TypeError(f"{op} takes keepdim only with a dim")
    axes = None if dim is ... else _axes(x, dim)
    y = statistics.reduce(op, cast(x, type_name(dtype)), axes, keepdim is True)
    return named(cast(y, type_name(dtype)), f"{op.title()}Backward{int(dim is not ...)}")


def _if_finite(y: Any, x: Any, name: str) -> Any:
    if is_all_finite(x):
        return y
    return core.without_gradient(
        y, core.grad_fn_name(y) or "", f"{name} at NaN and the infinities", x
    )


@method
def sum(
    input: Tensor, dim: Ints = ..., keepdim: bool | Omitted = ..., *, dtype: Type = None
) -> Any:
    return _reduced("sum", input, dim, keepdim, dtype)


@method
def mean(
    input: Tensor, dim: Ints = ..., keepdim: bool | Omitted = ..., *, dtype: Type = None
) -> Any:
    core.require_floats("mean", cast(input, type_name(dtype)))
    return _reduced("mean", input, dim, keepdim, dtype)


@method
def prod(
    input: Tensor, dim: int | Omitted = ..., keepdim: bool | Omitted = ..., *, dtype: Type = None
) -> Any:
    return _if_finite(_reduced("prod", input, dim, keepdim, dtype), input, "prod")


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
    if not wholes(dim):
        refuse("logsumexp takes at least one axis here")
    input = cast(input, None if input._type in FLOATS else core.USUAL[float])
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
        dim: Tensor | int | Omitted = ...,
        keepdim: bool | Omitted = ...,
        *,
        other: Tensor | None = None,
    ) -> Any:
        if keepdim is not ... and isinstance(dim, Tensor) and dim._rank == 0:
            dim = dim.__index__()
        if keepdim is not ... and not isinstance(dim, int):
            raise TypeError(f"{op} takes keepdim only with a dim")
        if dim is not ... and other is not None:
            raise TypeError(f"{op} takes a dim or another tensor, not both")
        if isinstance(dim, Tensor) or other is not None:
            return apply(f"{op}imum", input, dim if other is None else other)
        if dim is ...:
            return named(statistics.reduce(op, input, None), f"{op.title()}Backward1")
        # Only the first of equal cells gets the gradient.
        places = _located(
            f"arg{op}", cast(input, "uint8" if input._type == "bool" else None), dim, True
        )
        values = (
            graph.step("take_along", (input, places), {"axis": dim})
            if input._rank
            else input.clone()
        )
        values, places = [
            own if keepdim is True or input._rank == 0 else core.whole(shapes.squeeze(own, dim))
            for own in (values, places)
        ]
        return Pair(op, named(values, op.title()), places)

    def check(args: Any, kwargs: Any) -> None:
        if isinstance(kwargs.get("dim"), Tensor):
            refuse(f"the dim of {op} is a whole number here")

    return method(core.checked(machine.rename(call, op), check))


argmax, argmin, max, min = _locator("argmax"), _locator("argmin"), _extreme("max"), _extreme("min")


def _as_spread(call: Any, op: str) -> Any:
    """Of PyTorch's overloads, the one with unbiased and no dim takes nothing else."""

    def check(args: Any, kwargs: Any) -> None:
        if len(args) > 1 and isinstance(args[1], bool):
            is_wrong = len(args) > 2 or "keepdim" in kwargs or "unbiased" in kwargs
        else:
            has_dim = len(args) > 1 or "dim" in kwargs
            is_wrong = not has_dim and "unbiased" in kwargs and "keepdim" in kwargs
        if is_wrong:
            raise TypeError(f"{op} takes keepdim beside unbiased only with a dim")
        if isinstance(kwargs.get("dim"), bool):
            raise TypeError(f"the dim of {op} cannot be a bool")

    return core.checked(machine.rename(call, op), check)


def _spread(op: str) -> Any:
    def call(
        input: Tensor,
        dim: Ints = None,
        unbiased: bool | Omitted = ...,
        keepdim: bool = False,
        *,
        correction: float | None = None,
    ) -> Any:
        core.require_floats(op, input)
        if isinstance(dim, bool) and unbiased is ...:
            dim, unbiased = None, dim
        if unbiased is not ... and correction is not None:
            raise TypeError(f"{op} takes unbiased or correction, not both")
        x, axes, lost = (
            widened(input),
            _axes(input, dim),
            int(unbiased is not False) if correction is None else correction,
        )
        if statistics.count(x, axes) <= lost and size_of(x):
            # One cell has no spread, and its gradient is NaN too.
            if statistics.count(x, axes) == 1:
                return named(
                    cast(statistics.reduce("sum", x, axes, keepdim) * math.nan, input._type),
                    op.title(),
                )
            y = cast(statistics.variance(x, axes, keepdim, lost), input._type)
            return core.without_gradient(
                y, op.title(), "a spread with no degrees of freedom", input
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

    return method(_as_spread(call, op))


var, std = _spread("var"), _spread("std")


def _with_mean(spread: Any, op: str, name: str) -> Any:
    def call(
        input: Tensor,
        dim: Ints = None,
        unbiased: bool | Omitted = ...,
        keepdim: bool = False,
        *,
        correction: float | None = None,
    ) -> Any:
        if not is_all_finite(input):
            refuse("Tilescope has no model of this mean over NaN and the infinities")
        if isinstance(dim, bool):
            dim, unbiased = None, dim
        first = spread(input, dim, unbiased, keepdim, correction=correction)
        return named(first, name), named(mean(input, dim, keepdim), name)

    return _as_spread(call, op)


var_mean, std_mean = _with_mean(var, "var_mean", "VarMean"), _with_mean(std, "std_mean", "StdMean")


@method
def nansum(input: Tensor, dim: Ints = None, keepdim: bool = False, *, dtype: Type = None) -> Any:
    known = apply("where", input.isnan(), 0, input) if input._type in FLOATS else input
    return named(sum(known, dim, keepdim, dtype=dtype), "Nansum")


@method
def nanmean(input: Tensor, dim: Ints = None, keepdim: bool = False) -> Any:
    core.require_floats("nanmean", input)
    counts = sum(~input.isnan(), dim, keepdim)
    y = nansum(input, dim, keepdim) / counts
    return (
        core.without_gradient(y, "Div", "a mean of nothing but NaN", input)
        if 0 in cells_to_check(counts)
        else y
    )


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
    y = cast(statistics.vector_norm(widened(x), order, axes, keeps), x._type)
    if order == 0:
        return core.without_gradient(y, "LinalgVectorNorm", "the norm 0", x)
    return named(y, "LinalgVectorNorm")


def norm(
    input: Tensor,
    p: Any = "fro",
    dim: Ints = None,
    keepdim: bool = False,
    out: None = None,
    dtype: Type = None,
) -> Any:
    core.require_floats("a norm", input)
    if core.common_type(
        input, graph.made(Tensor, type_name(dtype, input._type), input._shape and [1], [0], None)
    ) != type_name(dtype, input._type):
        raise RuntimeError(f"a norm of {input._type} cannot be narrowed to {dtype}")
    x, axes = cast(input, type_name(dtype)), _axes(input, dim)
    if p == "nuc" or (p == "fro" and len(axes or ()) > 2):
        return statistics.norm(x, p, axes, keepdim)
    return _vector_norm(x, 2 if p is None or p == "fro" else p, axes, keepdim)


def _norm(
    self: Any, p: Any = "fro", dim: Ints = None, keepdim: bool = False, dtype: Type = None
) -> Any:
    return norm(self, p, dim, keepdim, None, dtype)


method(machine.rename(_norm, "norm"))


@method
def dist(input: Tensor, other: Tensor, p: float = 2) -> Any:
    return named(_vector_norm(input - other, p, None, False), "Dist")


def _scan(op: str) -> Any:
    def call(input: Tensor, dim: int, *, dtype: Type = None) -> Any:
        if type_name(dtype) == "bool":
            raise RuntimeError(f"{op} gives no truth values")
        x = cast(input, type_name(dtype))
        y = cast(_along(x, lambda x: statistics.scan(op, x, dim)), type_name(dtype))
        return (
            _if_finite(named(y, op.title()), input, op) if op == "cumprod" else named(y, op.title())
        )

    def in_place(self: Any, dim: int, *, dtype: Type = None) -> Any:
        if type_name(dtype, self._type) != self._type:
            raise RuntimeError(f"{op}_ keeps its tensor's type")
        return core.replace(self, call(core.before_change(self), dim, dtype=self.dtype))

    method(machine.rename(in_place, f"{op}_"))
    return method(machine.rename(call, op))


def _shares(op: str) -> Any:
    def call(input: Tensor, dim: int, dtype: Type = None) -> Any:
        x = cast(input, type_name(dtype))
        core.require_floats(op, x)
        return named(
            _along(x, lambda x: statistics.softmax(op, x, dim)), op.title().replace("_", "")
        )

    return method(machine.rename(call, op))


cumsum, cumprod, softmax, log_softmax = (
    _scan("cumsum"),
    _scan("cumprod"),
    _shares("softmax"),
    _shares("log_softmax"),
)


@method
def diff(input: Tensor, n: int = 1, dim: int = -1) -> Any:
    return statistics.difference(input, n, dim) if n else named(input.clone(), "CopyBackwards")


@method
def numel(input: Tensor) -> int:
    return size_of(input)


@method
def is_floating_point(input: Tensor) -> bool:
    return input._type in FLOATS
