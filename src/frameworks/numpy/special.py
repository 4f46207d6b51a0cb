"""`scipy.special`."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints
from frameworks.numpy.arrays import array_of, floats
from frameworks.shared import shapes, statistics
from frameworks.shared.arrays import FLOATS, apply, cast, refuse


def _in_loop(op: str, data: Any) -> Any:
    """SciPy's functions are implemented only for float32 and float64."""
    x = array_of(data)
    return apply(op, cast(x, "float32" if x._type == "float32" else "float64"))


def _shares(op: str, data: Any, axis: Any) -> Any:
    x = array_of(data)
    if (
        0 in x._shape
        or not x._rank
        or (x._type not in FLOATS and x._type not in ("int32", "int64"))
    ):
        refuse(f"Tilescope has no model of SciPy's {op} for {x._type} of shape {x._shape}")
    if isinstance(axis, list):
        raise TypeError("an axis is a whole number or a tuple, not a list")
    x = floats(x)
    if all(cell < math.inf for cell in graph.cells(x)) and len(shapes.axes_in(x._rank, axis)) == 1:
        return statistics.softmax(op, x, axis)
    most = x.max(axis, keepdims=True)
    if op == "softmax":
        powers = apply("exp", x - most)
        return powers / powers.sum(axis, keepdims=True)
    shifted = x - apply("where", abs(most) < math.inf, most, 0)
    return shifted - apply("log", apply("exp", shifted).sum(axis, keepdims=True))


def erf(x: Data, /) -> Any:
    return _in_loop("erf", x)


def expit(x: Data, /) -> Any:
    return _in_loop("sigmoid", x)


def softplus(x: Data) -> Any:
    return apply("logaddexp", 0, array_of(x))


def logsumexp(a: Data, axis: Ints = None, b: None = None, keepdims: Flag = False) -> Any:
    return statistics.reduce("logsumexp", shapes.at_least(floats(a), 1), axis, keepdims)


def softmax(x: Data, axis: Ints = None) -> Any:
    return _shares("softmax", x, axis)


def log_softmax(x: Data, axis: Ints = None) -> Any:
    return _shares("log_softmax", x, axis)
