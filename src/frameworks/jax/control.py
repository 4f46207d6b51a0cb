"""The loops and branches of `jax.lax`, which are unrolled."""

from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag
from frameworks.jax import shards, trees
from frameworks.jax.arrays import array_of, ndarray, operands, traced_whole
from frameworks.jax.keys import Key
from frameworks.jax.transforms import _stacked, _tracer, vmap
from frameworks.shared.arrays import cast, category, refuse
from frameworks.shared.tracing import Traced, differentiating


def _carried(old: Any, new: Any) -> Any:
    """Checks that what a loop carries keeps its structure, shapes and types."""
    shards.check_not_explicit("a loop or a branch")

    def same(before: Any, after: Any) -> Any:
        if isinstance(before, Key):
            return after
        before, after = array_of(before), array_of(after)
        name = graph.common_type(ndarray, operands(before, after))
        if before._shape != after._shape or any(
            x._type != name and not x.weak_type for x in (before, after)
        ):
            raise TypeError(
                f"the loop carries {before._type} of shape {before._shape} in, and {after._type} of shape {after._shape} out"
            )
        return cast(after, name)

    return trees.map(same, old, new)


def _truth(condition: Any) -> bool:
    x = array_of(condition)
    if x._rank:
        raise TypeError(f"a condition is a scalar, not of shape {x._shape}")
    return bool(graph.cells(x)[0])


def scan(
    f: Any,
    init: Any,
    xs: Any = None,
    length: int | None = None,
    reverse: Flag = False,
    unroll: Any = 1,
) -> Any:
    lengths = {len(x) for x in trees.leaves(xs)} | ({length} - {None})
    if len(lengths) != 1:
        raise ValueError(
            "scan needs arrays whose first axes have the same length, or else a length"
        )
    if 0 in lengths:
        refuse("Tilescope has no model of a scan over no rows")
    rows = []
    with Traced("scan", ndarray, f):
        carry = trees.map(_tracer, init)
        for i in range(lengths.pop() or 0)[:: -1 if reverse else 1]:
            new, row = f(carry, trees.map(lambda x, i=i: _tracer(x[i]), xs))
            carry = _carried(carry, new)
            rows.append(row)
    ys = trees.map(lambda *leaves: _stacked(0, *leaves), *rows)
    return carry, trees.map(lambda y: y[::-1], ys) if reverse else ys


def fori_loop(lower: Data, upper: Data, body_fun: Any, init_val: Any) -> Any:
    with Traced("fori_loop", ndarray, body_fun):
        carry = trees.map(_tracer, init_val)
        for i in range(traced_whole(lower), traced_whole(upper)):
            carry = _carried(carry, body_fun(_tracer(i), carry))
    return carry


def while_loop(cond_fun: Any, body_fun: Any, init_val: Any) -> Any:
    if differentiating:
        refuse("JAX cannot go backward through a while_loop; use scan")
    with Traced("while_loop", ndarray, body_fun):
        carry = trees.map(_tracer, init_val)
        while _truth(cond_fun(carry)):
            carry = _carried(carry, body_fun(carry))
    return carry


def cond(pred: Data, true_fun: Any, false_fun: Any, *operands: Any) -> Any:
    """Both branches run, since JAX traces both."""
    with Traced("cond", ndarray):
        given = trees.map(_tracer, operands)
        then, otherwise = true_fun(*given), false_fun(*given)
    return _carried(otherwise, then) if _truth(pred) else _carried(then, otherwise)


def switch(index: Data, branches: Any, *operands: Any) -> Any:
    """An index out of range takes the nearest branch."""
    place = array_of(index)
    if place._rank or category(place._type) != 1 or not len(branches):
        raise TypeError("switch takes one whole number, and at least one branch")
    with Traced("switch", ndarray):
        given = trees.map(_tracer, operands)
        results = [branch(*given) for branch in branches]
    chosen = results[min(max(traced_whole(place), 0), len(results) - 1)]
    for other in results:
        chosen = _carried(other, chosen)
    return chosen


def map(f: Any, xs: Any) -> Any:
    return vmap(f)(xs)
