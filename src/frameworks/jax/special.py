"""`jax.scipy.special`."""

from typing import Any

from frameworks.hints import Data, Ints
from frameworks.jax import nn
from frameworks.shared.arrays import apply

logsumexp = nn.logsumexp


def erf(x: Data) -> Any:
    return apply("erf", nn._floats(x))


def expit(x: Data) -> Any:
    return apply("sigmoid", nn._floats(x))


def softmax(x: Data, /, *, axis: Ints = None) -> Any:
    return nn.softmax(x, axis)


def log_softmax(x: Data, /, *, axis: Ints = None) -> Any:
    return nn.log_softmax(x, axis)
