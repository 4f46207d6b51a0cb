"""`tf.math`: reductions and scans."""

import collections
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.shared import layers, selection, shapes, statistics
from frameworks.shared.arrays import FLOATS, TYPES, apply, cast, refuse
from frameworks.tensorflow.core import (
    InvalidArgumentError,
    floats,
    index_type,
    require,
    tensor_of,
    type_name,
)

_NUMBERS = TYPES[1:]


def _reduced(op: str, x: Any, axis: Any, keepdims: Any) -> Any:
    if op == "mean" and x._type not in FLOATS:
        return cast(
            apply(
                "trunc_div",
                statistics.reduce("sum", cast(x, "int64"), axis, keepdims),
                statistics.count(x, axis),
            ),
            x._type,
        )
    if op in ("max", "min") and statistics.count(x, axis) == 0:
        refuse(f"Tilescope has no model of TensorFlow's {op} of no cells")
    if op in ("variance", "std"):
        y = statistics.variance(x, axis, keepdims)
        return apply("sqrt", y) if op == "std" else y
    return statistics.reduce(op, x, axis, keepdims)


def _reducing(op: str, types: Any = _NUMBERS) -> Any:
    def call(
        input_tensor: Data, axis: Ints = None, keepdims: Flag = False, name: Any = None
    ) -> Any:
        return _reduced(op, require(types, f"reduce_{op}", tensor_of(input_tensor)), axis, keepdims)

    return call


def _locating(op: str) -> Any:
    def call(
        input: Data, axis: int | None = None, output_type: Type = None, name: Any = None
    ) -> Any:
        x = tensor_of(input)
        if x._type in FLOATS and bool(statistics.reduce("any", apply("is_nan", x), None)):
            refuse(f"Tilescope has no model of TensorFlow's {op} over NaN")
        allowed = ("int32", "int64", "int16", "uint16")[: 4 if op == "argmax" else 2]
        return cast(
            statistics.locate(op, x, axis or 0), index_type(op, output_type, "int64", allowed)
        )

    return call


def _scanning(op: str) -> Any:
    def call(
        x: Data, axis: int = 0, exclusive: Flag = False, reverse: Flag = False, name: Any = None
    ) -> Any:
        own = require(_NUMBERS, op, tensor_of(x))
        if exclusive:
            along = shapes.axis_in(own._rank, axis)
            pairs = [
                ((0, 1) if reverse else (1, 0)) if i == along else (0, 0) for i in range(own._rank)
            ]
            own = layers.pad(
                shapes.narrow(own, along, *((1, shapes.OPEN) if reverse else (0, -1))),
                pairs,
                "constant",
                int(op == "cumprod"),
            )
        return statistics.scan(op, own, axis, reverse)

    return call


reduce_sum, reduce_prod, reduce_mean, reduce_max, reduce_min = map(
    _reducing, ("sum", "prod", "mean", "max", "min")
)
reduce_logsumexp, reduce_variance, reduce_std = [
    _reducing(op, FLOATS) for op in ("logsumexp", "variance", "std")
]
reduce_any, reduce_all = [_reducing(op, ("bool",)) for op in ("any", "all")]
argmax, argmin = map(_locating, ("argmax", "argmin"))
cumsum, cumprod = map(_scanning, ("cumsum", "cumprod"))


def count_nonzero(
    input: Data, axis: Ints = None, keepdims: Flag = None, dtype: Type = None, name: Any = None
) -> Any:
    counts = statistics.reduce("sum", cast(cast(tensor_of(input), "bool"), "int64"), axis, keepdims)
    return cast(counts, type_name(dtype))


_named_tuple: Any = collections.namedtuple
_TopK = _named_tuple("TopKV2", "values indices")


def top_k(input: Data, k: int = 1, sorted: Flag = True, name: Any = None) -> Any:
    x = require(_NUMBERS, "top_k", tensor_of(input))
    if not x._rank or not 0 <= k <= x._shape[-1]:
        raise InvalidArgumentError(f"a tensor of shape {x._shape} has no top {k}")
    if not sorted or True in graph.cells(apply("not_equal", x, x)):
        refuse("Tilescope has no model of top_k over NaN, or of its order when it is not sorted")
    places = shapes.narrow(selection.sort("argsort", x, -1, True), x._rank - 1, 0, k)
    return _TopK(
        graph.step("take_along", (x, cast(places, "int64")), {"axis": -1}), cast(places, "int32")
    )


def softmax(logits: Data, axis: int | None = None, name: Any = None) -> Any:
    return statistics.softmax("softmax", floats("softmax", logits), -1 if axis is None else axis)


def log_softmax(logits: Data, axis: int | None = None, name: Any = None) -> Any:
    return statistics.softmax(
        "log_softmax", floats("log_softmax", logits), -1 if axis is None else axis
    )


def l2_normalize(x: Data, axis: Ints = None, epsilon: float = 1e-12, name: Any = None) -> Any:
    own = floats("l2_normalize", x)
    return own * apply(
        "rsqrt", apply("maximum", statistics.reduce("sum", own * own, axis, True), epsilon)
    )
