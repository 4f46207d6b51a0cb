"""`jax.nn`."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.jax.arrays import array_of, result, type_name, usual
from frameworks.shared import layers, products, selection, shapes, statistics
from frameworks.shared.arrays import FLOAT_LIMITS, FLOATS, apply, cast, cellwise, refuse, widened


def _floats(data: Any) -> Any:
    x = array_of(data)
    return x if x._type in FLOATS else cast(x, "float64" if "64" in x._type else "float32")


def _only_floats(data: Any) -> Any:
    x = array_of(data)
    if x._type not in FLOATS:
        raise TypeError(f"this takes floats, not {x._type}")
    return x


def identity(x: Data) -> Any:
    return array_of(x)


def relu(x: Data) -> Any:
    own = array_of(x)
    return result(apply("relu", cast(own, usual(int) if own._type == "bool" else None)), own)


def relu6(x: Data) -> Any:
    return layers.relu6(relu(x))


def sigmoid(x: Data) -> Any:
    return result(apply("sigmoid", _only_floats(x)), array_of(x))


def tanh(x: Data, /) -> Any:
    return result(apply("tanh", array_of(x)), array_of(x))


def silu(x: Data) -> Any:
    return apply("silu", _only_floats(x))


swish = silu


def softplus(x: Data) -> Any:
    return apply("softplus", _floats(x))


def log_sigmoid(x: Data) -> Any:
    return layers.log_sigmoid(_floats(x))


def gelu(x: Data, approximate: Flag = True) -> Any:
    return cellwise("gelu", (_floats(x),), {"approximate": bool(approximate)})


def leaky_relu(x: Data, negative_slope: float = 0.01) -> Any:
    return layers.leaky_relu(array_of(x), negative_slope, "greater_equal")


def elu(x: Data, alpha: float = 1.0) -> Any:
    return layers.elu(_floats(x), alpha)


def selu(x: Data) -> Any:
    return layers.selu(_floats(x))


def glu(x: Data, axis: int = -1) -> Any:
    return layers.glu(_only_floats(x), axis)


def _shares(op: str, data: Any, axis: Any, where: Any) -> Any:
    x = _floats(data)
    if array_of(data)._type not in FLOATS and array_of(data)._type[0] in "bu":
        refuse(f"Tilescope has no model of JAX's {op} for {array_of(data)._type}")
    if where is None:
        return statistics.softmax(op, x, axis)
    mask = array_of(where)
    if False in graph.cells(statistics.reduce("any", shapes.broadcast(mask, x._shape), axis)):
        refuse(f"Tilescope has no model of JAX's {op} over a wholly masked row")
    return statistics.softmax(op, apply("where", mask, x, -math.inf), axis)


def softmax(x: Data, axis: Ints = -1, where: Data = None) -> Any:
    return _shares("softmax", x, axis, where)


def log_softmax(x: Data, axis: Ints = -1, where: Data = None) -> Any:
    return _shares("log_softmax", x, axis, where)


def logsumexp(a: Data, axis: Ints = None, b: None = None, keepdims: Flag = False) -> Any:
    return statistics.reduce("logsumexp", _floats(a), axis, keepdims)


def one_hot(x: Data, num_classes: int, *, dtype: Type = None, axis: int = -1) -> Any:
    return graph.step(
        "one_hot",
        (array_of(x),),
        {"depth": num_classes, "axis": axis, "dtype": type_name(dtype, usual(float))},
    )


def standardize(
    x: Data, axis: Ints = -1, mean: Data = None, variance: Data = None, epsilon: float = 1e-05
) -> Any:
    own = _floats(x)
    if mean is None and variance is None:
        return layers.normalize(
            own, shapes.axes_in(own._rank, axis) if axis is None else axis, epsilon
        )
    centre = statistics.reduce("mean", own, axis, True) if mean is None else array_of(mean)
    spread = (
        (statistics.reduce("mean", own * own, axis, True) - centre * centre).clip(0)
        if variance is None
        else array_of(variance)
    )
    return layers.standardized(own, centre, spread, epsilon)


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
    q, k, v = [_only_floats(own) for own in (query, key, value)]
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
    scores = products.scores(widened(q), widened(k), scale)
    scores = scores if bias is None else cast(scores + array_of(bias), scores._type)
    for own in ([products.causal_mask(scores)] if is_causal else []) + (
        [] if mask is None else [array_of(mask)]
    ):
        scores = apply("where", own, scores, -0.7 * FLOAT_LIMITS[scores._type][0])
    y = shapes.swap_axes(
        products.matmul(cast(statistics.softmax("softmax", scores, -1), k._type), v), -3, -2
    )
    return shapes.squeeze(y, 0) if y._rank > q._rank else y
