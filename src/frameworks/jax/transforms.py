"""`jit`, `grad` and `vmap`."""

import functools
from typing import Any

from frameworks import graph
from frameworks.hints import Flag, Ints
from frameworks.jax import arrays, devices, manual, placing, shards, trees
from frameworks.jax.arrays import array_of, detached, ndarray, result
from frameworks.jax.keys import Key
from frameworks.shared import products, shapes, tracing
from frameworks.shared.arrays import (
    FLOATS,
    cast,
    constant,
    has_nan,
    is_number,
    refuse,
    size_of,
    wholes,
)
from python import machine

Array = arrays.ndarray
__version__ = "0.10.2"


class _Config:
    def update(self, name: str, value: Any) -> None:
        if name == "jax_enable_x64":
            graph.mode("x64", value)
        elif name == "jax_num_cpu_devices":
            devices.ask_for(value)
        elif name not in ("jax_platform_name", "jax_platforms"):
            refuse(f"Tilescope has no model of JAX's {name}")


config = _Config()


def __getattr__(name: str) -> Any:
    return manual.missing("jax", name)


def block_until_ready(x: Any) -> Any:
    return x


def _tracer(value: Any) -> Any:
    """The same cells in an array that belongs to the trace."""
    if isinstance(value, Key):
        return value
    x = array_of(value)
    return result(graph.alias(x, ndarray, "copy"), x)


def jit(
    fun: Any = None,
    /,
    *,
    in_shardings: Any = None,
    out_shardings: Any = None,
    static_argnums: Ints = (),
    static_argnames: Any = (),
    donate_argnums: Any = None,
) -> Any:
    if fun is None:
        return functools.partial(
            jit,
            in_shardings=in_shardings,
            out_shardings=out_shardings,
            static_argnums=static_argnums,
            static_argnames=static_argnames,
        )
    names, places = (
        [static_argnames] if isinstance(static_argnames, str) else list(static_argnames),
        wholes(static_argnums),
    )
    parameters, traces = machine.parameters(fun), tracing.Traces("jit", fun, ndarray)
    names, places = (
        names + [parameters[i] for i in places if i < len(parameters)],
        places + [i for i, name in enumerate(parameters) if name in names],
    )

    @functools.wraps(fun)
    def compiled(*args: Any, **kwargs: Any) -> Any:
        if not graph.mode("strict") and in_shardings is None and out_shardings is None:
            return fun(*args, **kwargs)
        given: dict[Any, Any] = dict([*enumerate(args), *kwargs.items()])
        if in_shardings is not None:
            if kwargs:
                raise ValueError("with in_shardings, arguments are passed by position")
            dynamic = [i for i in given if i not in places]
            admitted = placing._admitted(tuple([args[i] for i in dynamic]), in_shardings)
            given.update(zip(dynamic, admitted, strict=True))
        traced = {
            key: trees.map(lambda leaf: leaf if isinstance(leaf, Key) else array_of(leaf), value)
            for key, value in given.items()
            if key not in places + names
        }
        kinds = [given[key] for key in given if key not in traced] + [
            leaf for leaf in trees.leaves(list(traced.values())) if not isinstance(leaf, Key)
        ]
        with traces.around(kinds):
            given.update({key: trees.map(_tracer, value) for key, value in traced.items()})
            found = fun(*[given.pop(i) for i in range(len(args))], **given)
        found = trees.map(lambda leaf: leaf if isinstance(leaf, Key) else array_of(leaf), found)
        return placing._returned(found, out_shardings, kinds)

    return compiled


def _leaf(value: Any) -> Any:
    x = _tracer(value)
    if x._type not in FLOATS:
        raise TypeError(f"only floats have a gradient, not {x._type}")
    if isinstance(value, ndarray):
        x._sharding, x._has_stayed = value._sharding, value._has_stayed
    return graph.require_gradient(x, True)


def vjp(fun: Any, *primals: Any, has_aux: Flag = False) -> Any:
    if tracing.differentiating:
        refuse(
            "this is a gradient within a gradient, and Tilescope has no model of second derivatives"
        )
    inputs = trees.map(_leaf, primals)
    tracing.differentiating.append(fun)
    try:
        found = fun(*inputs)
    finally:
        tracing.differentiating.pop()
    outputs, aux = found if has_aux else (found, None)
    outputs = trees.map(array_of, outputs)

    def backward(cotangents: Any) -> Any:
        if tracing.differentiating:
            refuse(
                "this is a gradient within a gradient, and Tilescope has no model of second derivatives"
            )
        if cotangents is not None:
            shards.check_not_explicit("a cotangent")
        elif shards.state.current is None and "jit" not in tracing.under_way:
            shards.check_not_explicit("a gradient outside jax.set_mesh and jit")
        sources = trees.leaves(inputs)
        dys = (
            [None]
            if cotangents is None
            else trees.leaves(trees.map(lambda _, dy: array_of(dy), outputs, cotangents))
        )
        passes = [
            graph.backward(y, dy, sources, True, False, None)
            for y, dy in zip(trees.leaves(outputs), dys, strict=False)
        ]
        # A weak input's gradient is weak too, unless it is given a cotangent that is not.
        seeds, totals = [] if cotangents is None else dys, []
        for x, *shares in zip(sources, *passes, strict=False):
            first, *others = [share for share in shares if share is not None] or [
                graph.spread(constant(x, 0, x._type, x._shape), x)
            ]
            totals.append(result(sum(others, first), x, *seeds))
        return trees.unflatten(trees.structure(inputs), totals)

    return (outputs, backward, aux) if has_aux else (outputs, backward)


def _of_chosen(fun: Any, argnums: Any, args: Any, kwargs: Any) -> tuple[Any, list[Any]]:
    """The function of those arguments alone, and their values."""
    if max(wholes(argnums)) >= len(args):
        raise TypeError(
            f"the gradient is by argument {max(wholes(argnums))}, but only {len(args)} are passed by position"
        )
    places = [place % len(args) for place in wholes(argnums)]

    def of_chosen(*chosen: Any) -> Any:
        return fun(
            *[chosen[places.index(i)] if i in places else arg for i, arg in enumerate(args)],
            **kwargs,
        )

    return of_chosen, [args[place] for place in places]


def value_and_grad(fun: Any, argnums: Ints = 0, has_aux: Flag = False) -> Any:
    @functools.wraps(fun)
    def differentiated(*args: Any, **kwargs: Any) -> Any:
        of_chosen, chosen = _of_chosen(fun, argnums, args, kwargs)
        y, backward, *aux = vjp(of_chosen, *chosen, has_aux=has_aux)
        if not isinstance(y, ndarray) or y._type not in FLOATS:
            raise TypeError("grad needs a function that returns one float")
        if y._rank:
            reason = f"grad needs a function that returns a scalar, and this one returns shape {y._shape}"
            if graph.mode("strict"):
                raise TypeError(reason)
            graph.objection(reason)
        gradients = backward(None)
        return (y, *aux) if has_aux else y, gradients[0] if isinstance(argnums, int) else gradients

    return differentiated


def grad(fun: Any, argnums: Ints = 0, has_aux: Flag = False) -> Any:
    both = value_and_grad(fun, argnums, has_aux)

    @functools.wraps(fun)
    def gradient(*args: Any, **kwargs: Any) -> Any:
        value, gradients = both(*args, **kwargs)
        return (gradients, value[1]) if has_aux else gradients

    return gradient


def _jacobians(fun: Any, primals: Any) -> tuple[Any, Any]:
    """The result, and for each of its leaves a tree like the arguments. It takes a backward pass for each cell."""
    outputs, backward = vjp(fun, *primals)
    ys, structure = trees.flatten(outputs)
    if any(y._type not in FLOATS or not size_of(y) for y in ys):
        refuse("a Jacobian is modelled only for results that are floats and not empty")
    found = []
    for y in ys:
        rows = []
        for cell in range(size_of(y)):
            dys = [
                graph.made(
                    ndarray,
                    own._type,
                    own._shape,
                    [own is y and i == cell for i in range(size_of(own))],
                    None,
                )
                for own in ys
            ]
            rows.append(backward(trees.unflatten(structure, dys)))
        found.append(
            trees.map(
                lambda *dxs, y=y: shapes.reshape(shapes.stack(dxs, 0), y._shape + dxs[0]._shape),
                *rows,
            )
        )
    return outputs, found


def jacrev(fun: Any, argnums: Ints = 0) -> Any:
    @functools.wraps(fun)
    def jacobian(*args: Any, **kwargs: Any) -> Any:
        outputs, found = _jacobians(*_of_chosen(fun, argnums, args, kwargs))
        return trees.unflatten(
            trees.structure(outputs), [own[0] if isinstance(argnums, int) else own for own in found]
        )

    return jacobian


jacobian = jacrev


def _forward_safe(tree: Any) -> Any:
    if any(has_nan(x) for x in trees.leaves(tree)):
        refuse("this derivative is worked out backward here, and going forward may give other NaNs")
    return tree


def jacfwd(fun: Any, argnums: Ints = 0) -> Any:
    backward = jacrev(fun, argnums)
    return functools.wraps(fun)(lambda *args, **kwargs: _forward_safe(backward(*args, **kwargs)))


def jvp(fun: Any, primals: Any, tangents: Any) -> Any:
    def paired(x: Any, dx: Any) -> Any:
        x, dx = array_of(x), array_of(dx)
        if (x._shape, x._type) != (dx._shape, dx._type):
            raise TypeError("a tangent must have the shape and type of its primal")
        return dx

    dxs = trees.leaves(trees.map(paired, tuple(primals), tuple(tangents)))
    outputs, found = _jacobians(fun, primals)
    dys = []
    for y, slopes in zip(trees.leaves(outputs), _forward_safe(found), strict=True):
        pairs = zip(trees.leaves(slopes), dxs, strict=True)
        first, *others = [products.tensordot(slope, dx, dx._rank) for slope, dx in pairs]
        dys.append(y._moved(cast(sum(others, first), y._type)))
    return outputs, trees.unflatten(trees.structure(outputs), dys)


def checkpoint(fun: Any, *, static_argnums: Ints = ()) -> Any:
    """It saves memory and changes no number, but it traces its function as `jit` does."""
    return jit(fun, static_argnums=static_argnums)


remat = checkpoint


class custom_vjp:
    def __init__(self, fun: Any) -> None:
        self.fun = fun
        self._rules: Any = None

    def defvjp(self, fwd: Any, bwd: Any) -> None:
        self._rules = (fwd, bwd)

    def __call__(self, *args: Any) -> Any:
        if self._rules is None:
            raise AttributeError("this custom_vjp has no rule; call defvjp")
        if not all(is_number(arg) or isinstance(arg, ndarray) for arg in args):
            refuse("a custom_vjp takes arrays and numbers here")
        given, (forward, backward) = [array_of(arg) for arg in args], self._rules
        plain = [x._moved(detached(x)) for x in given]
        y, saved = forward(*plain)
        if not tracing.differentiating:
            y = self.fun(*plain)
        if not isinstance(y, ndarray):
            refuse("a custom_vjp gives one array here")

        def shares(dy: Any) -> list[Any]:
            found = backward(saved, dy)
            if not isinstance(found, tuple) or len(found) != len(given):
                raise TypeError(
                    "the backward rule gives a tuple, with a gradient for each argument"
                )
            dxs = [None if dx is None else array_of(dx) for dx in found]
            if any(
                dx is not None and (dx._shape, dx._type) != (x._shape, x._type)
                for dx, x in zip(dxs, given, strict=True)
            ):
                refuse("the backward rule gives each gradient its argument's shape and type here")
            return dxs

        return y._moved(graph.customised(y, given, [], shares))


def _stacked(axis: Any, *rows: Any) -> Any:
    if isinstance(rows[0], Key):
        return Key([row._seed for row in rows])
    if axis is None:
        return rows[0]
    # JAX traces only the first row, which so decides whether the result is weak.
    return array_of(rows[0])._moved(shapes.stack([array_of(row) for row in rows], axis))


def vmap(fun: Any, in_axes: Any = 0, out_axes: Any = 0) -> Any:
    """It calls the function once for each row."""

    @functools.wraps(fun)
    def mapped(*args: Any, **kwargs: Any) -> Any:
        axes, given = (tuple(in_axes) if isinstance(in_axes, list) else in_axes, 0), (args, kwargs)
        lengths = set(
            trees.leaves(
                trees._by_prefix(
                    lambda axis, x: (
                        None
                        if axis is None
                        else len(x)
                        if isinstance(x, Key)
                        else array_of(x)._shape[shapes.axis_in(array_of(x)._rank, axis)]
                    ),
                    axes,
                    given,
                )
            )
        )
        if len(lengths) != 1:
            raise ValueError(f"vmap maps over axes of one length, not {sorted(lengths)}")
        if 0 in lengths or None in trees.leaves(out_axes, lambda own: own is None):
            refuse("Tilescope has no model of vmap over no rows, or with None among out_axes")
        if any(shards.is_on_mesh(x) for x in trees.leaves(given)):
            refuse(
                "vmap takes one row at a time here, so on a mesh its collectives would not be JAX's. Write the step for the whole batch"
            )
        rows = []
        with tracing.Traced("vmap", ndarray, fun):
            for i in range(lengths.pop()):
                own, keywords = trees._by_prefix(
                    lambda axis, x, i=i: (
                        x
                        if axis is None
                        else x[i]
                        if isinstance(x, Key)
                        else shapes.pick(array_of(x), axis % array_of(x)._rank, i)
                    ),
                    axes,
                    given,
                )
                rows.append(fun(*own, **keywords))
        return trees._by_prefix(_stacked, out_axes, *rows)

    return mapped
