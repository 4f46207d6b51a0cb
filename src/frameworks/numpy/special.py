"""`scipy.special`."""

from typing import Any

from frameworks.hints import Data, Flag, Ints
from frameworks.numpy.arrays import array_of
from frameworks.shared import statistics
from frameworks.shared.arrays import FLOATS, apply, cast


def _in_loop(op: str, data: Any) -> Any:
    """Its functions have loops for float32 and float64 alone."""
    x = array_of(data)
    return apply(op, cast(x, "float32" if x._type == "float32" else "float64"))


def _floats(data: Any) -> Any:
    x = array_of(data)
    return x if x._type in FLOATS else cast(x, "float64")


def erf(x: Data, /) -> Any:
    return _in_loop("erf", x)


def expit(x: Data, /) -> Any:
    return _in_loop("sigmoid", x)


def softplus(x: Data) -> Any:
    return apply("logaddexp", 0, array_of(x))


def logsumexp(a: Data, axis: Ints = None, b: None = None, keepdims: Flag = False) -> Any:
    return statistics.reduce("logsumexp", _floats(a), axis, keepdims)


def softmax(x: Data, axis: Ints = None) -> Any:
    return statistics.softmax("softmax", _floats(x), axis)


def log_softmax(x: Data, axis: Ints = None) -> Any:
    return statistics.softmax("log_softmax", _floats(x), axis)
