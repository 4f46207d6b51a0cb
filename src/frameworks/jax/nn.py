"""`jax.nn`."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.jax.arrays import array_of, floats, result, type_name, usual
from frameworks.shared import layers, products, selection, shapes, statistics
from frameworks.shared.arrays import (
    FLOAT_LIMITS,
    FLOATS,
    SIGNED,
    apply,
    cast,
    cellwise,
    refuse,
    widened,
)


def _only_floats(data: Any) -> Any:
    x = array_of(data)
    if x._type not in FLOATS:
        raise TypeError(f"this takes floats, not {x._type}")
    return x


def identity(x: Data) -> Any:
    return array_of(x)


def relu(x: Data) -> Any:
    own = array_of(x)
    return result(apply("relu", cast(own, usual(int) if own._type == "bool" else None)), own, 0)


def _beside_a_float(work: Any, data: Any) -> Any:
    """For a function whose formula has a Python float in it, so that integers give a weakly typed
    result."""
    x = array_of(data)
    return result(work(x if x._type in FLOATS else cast(x, usual(float))), x, 0.0)


def relu6(x: Data) -> Any:
    return _beside_a_float(layers.relu6, x)


def hard_tanh(x: Data) -> Any:
    own = array_of(x)
    if own._type not in FLOATS + SIGNED:
        refuse(f"Tilescope has no model of JAX's hard_tanh for {own._type}")
    return result(apply("where", own > 1, 1, apply("where", own < -1, -1, own)), own)


def hard_sigmoid(x: Data) -> Any:
    return relu6(array_of(x) + 3.0) / 6.0


def hard_silu(x: Data) -> Any:
    return array_of(x) * hard_sigmoid(x)


hard_swish = hard_silu


def soft_sign(x: Data) -> Any:
    return array_of(x) / (abs(array_of(x)) + 1)


def mish(x: Data) -> Any:
    return array_of(x) * tanh(softplus(x))


def sigmoid(x: Data) -> Any:
    return result(apply("sigmoid", _only_floats(x)), array_of(x))


def tanh(x: Data, /) -> Any:
    return result(apply("tanh", array_of(x)), array_of(x))


def silu(x: Data) -> Any:
    return result(apply("silu", _only_floats(x)), array_of(x))


swish = silu


def softplus(x: Data) -> Any:
    return result(apply("softplus", floats(x)), array_of(x), 0)


def log_sigmoid(x: Data) -> Any:
    return -softplus(-array_of(x))


def gelu(x: Data, approximate: Flag = True) -> Any:
    own = floats(x)
    if approximate and own._type == "float16" and any(abs(cell) > 100 for cell in graph.cells(own)):
        refuse(
            "JAX's slope of gelu overflows for so large a float16, of which Tilescope has no model"
        )
    return cellwise("gelu", (own,), {"approximate": bool(approximate)})


def leaky_relu(x: Data, negative_slope: float = 0.01) -> Any:
    return _beside_a_float(lambda own: layers.leaky_relu(own, negative_slope, "greater_equal"), x)


def elu(x: Data, alpha: float = 1.0) -> Any:
    return _beside_a_float(lambda own: layers.elu(own, alpha), x)


def celu(x: Data, alpha: float = 1.0) -> Any:
    return _beside_a_float(lambda own: layers.elu(own, alpha, alpha), x)


def selu(x: Data) -> Any:
    return _beside_a_float(layers.selu, x)


def glu(x: Data, axis: int = -1) -> Any:
    return result(layers.glu(_only_floats(x), axis), array_of(x))


def _shares(op: str, data: Any, axis: Any, where: Any) -> Any:
    x = floats(data)
    if array_of(data)._type not in FLOATS and array_of(data)._type[0] in "bu":
        refuse(f"Tilescope has no model of JAX's {op} for {array_of(data)._type}")
    if where is None:
        return statistics.softmax(op, x, axis)
    mask = array_of(where)
    if False in graph.cells(statistics.reduce("any", shapes.broadcast(mask, x._shape), axis)):
        refuse(f"Tilescope has no model of JAX's {op} over a wholly masked row")
    y = statistics.softmax(op, apply("where", mask, x, -math.inf), axis)
    # A masked cell of a logarithm would otherwise pass its gradient on to the rest of its row.
    return apply("where", mask, y, -math.inf) if op == "log_softmax" else y


def softmax(x: Data, axis: Ints = -1, where: Data = None) -> Any:
    return _shares("softmax", x, axis, where)


def log_softmax(x: Data, axis: Ints = -1, where: Data = None) -> Any:
    return _shares("log_softmax", x, axis, where)


def logsumexp(a: Data, axis: Ints = None, b: None = None, keepdims: Flag = False) -> Any:
    return statistics.reduce("logsumexp", floats(a), axis, keepdims)


def one_hot(x: Data, num_classes: int, *, dtype: Type = None, axis: int = -1) -> Any:
    return graph.step(
        "one_hot",
        (array_of(x),),
        {"depth": num_classes, "axis": axis, "dtype": type_name(dtype, usual(float))},
    )


def _check_spread(x: Any, axis: Any, epsilon: float) -> None:
    """JAX takes the variance as the mean square less the squared mean, which may cancel."""
    cells = widened(graph.frozen(x))
    spreads = graph.cells(statistics.variance(cells, axis, False))
    means = graph.cells(statistics.reduce("mean", cells, axis))
    limit = {"float32": 1e3, "float64": 1e9}.get(x._type, 16)
    if any(
        spread and mean * mean > limit * (spread + epsilon)
        for mean, spread in zip(means, spreads, strict=True)
    ):
        refuse(
            'so far from 0, the variance that JAX works out is mostly rounding; pass algorithm="stable"'
        )


def standardize(
    x: Data,
    axis: Ints = -1,
    mean: Data = None,
    variance: Data = None,
    epsilon: float = 1e-05,
    *,
    algorithm: str = "fast",
) -> Any:
    own = array_of(x)
    if own._type not in FLOATS and (mean is not None or own._type not in ("int32", "int64")):
        refuse(f"Tilescope has no model of JAX's standardize for {own._type}; cast it first")
    if algorithm not in ("fast", "stable"):
        raise ValueError('the algorithm is "fast" or "stable"')
    own = floats(own)
    if mean is None and variance is None:
        if algorithm == "fast":
            _check_spread(own, axis, epsilon)
        return layers.normalize(own, shapes.axes_in(own._rank, axis), epsilon)
    centre = own.mean(axis, keepdims=True) if mean is None else array_of(mean)
    if variance is not None:
        spread = array_of(variance)
    elif algorithm == "stable":
        spread = ((own - centre) ** 2).mean(axis, keepdims=True)
    else:
        spread = ((own * own).mean(axis, keepdims=True) - centre * centre).clip(0)
    return (own - centre) * apply("rsqrt", spread + epsilon)


def dot_product_attention(
    query: Data,
    key: Data,
    value: Data,
    bias: Data = None,
    mask: Data = None,
    *,
    scale: float | None = None,
    is_causal: Flag = False,
) -> Any:
    """Its tokens come before its heads. Its mask is a finite number, so a wholly masked row has equal shares."""
    q, k, v = [array_of(own) for own in (query, key, value)]
    if q._type not in FLOATS:
        refuse(f"Tilescope has no model of attention for {q._type}")
    if (
        {q._rank, k._rank} not in ({3}, {4})
        or k._shape != v._shape
        or q._type != k._type
        or k._type != v._type
        or q._shape[-2] % k._shape[-2]
        or q._shape[:-3] != k._shape[:-3]
    ):
        raise ValueError(
            "attention takes queries, keys and values of one type, as batch × tokens × heads × features"
        )
    if mask is not None and array_of(mask)._type != "bool":
        raise TypeError("a mask holds truth values")
    groups = q._shape[-2] // k._shape[-2]
    q, k, v = [
        shapes.swap_axes(
            own if own is q or groups == 1 else selection.repeat(own, groups, -2), -3, -2
        )
        for own in (q, k, v)
    ]
    scores = graph.title(products.scores(widened(q), widened(k), scale), "scores")
    scores = scores if bias is None else cast(scores + array_of(bias), scores._type)
    for own in ([products.causal_mask(scores)] if is_causal else []) + (
        [] if mask is None else [array_of(mask)]
    ):
        scores = apply("where", own, scores, -0.7 * FLOAT_LIMITS[scores._type][0])
    y = shapes.swap_axes(
        products.matmul(cast(statistics.softmax("softmax", scores, -1), k._type), v), -3, -2
    )
    return shapes.squeeze(y, 0) if y._rank > q._rank else y
