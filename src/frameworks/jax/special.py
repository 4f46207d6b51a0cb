"""`jax.scipy.special`."""

from typing import Any

from frameworks.hints import Data, Ints
from frameworks.jax import nn
from frameworks.jax.arrays import array_of, floats, result
from frameworks.shared.arrays import apply

logsumexp = nn.logsumexp


def erf(x: Data) -> Any:
    return result(apply("erf", floats(x)), array_of(x))


def expit(x: Data) -> Any:
    return result(apply("sigmoid", floats(x)), array_of(x))


def softmax(x: Data, /, *, axis: Ints = None) -> Any:
    return nn.softmax(x, axis)


def log_softmax(x: Data, /, *, axis: Ints = None) -> Any:
    return nn.log_softmax(x, axis)
