"""`jax.nn.initializers`. Each gives a function of a key and a shape."""

import math
from typing import Any

import jax.numpy as jnp

from frameworks.hints import Ints, Type
from frameworks.jax import random
from python import machine

# The deviation of a standard normal that is cut off at ±2.
_CUT = 0.8796256610342398


def constant(value: float) -> Any:
    return lambda key, shape, dtype=float: jnp.full(shape, value, dtype)


def zeros(key: Any, shape: Ints, dtype: Type = float) -> Any:
    return jnp.zeros(shape, dtype)


def ones(key: Any, shape: Ints, dtype: Type = float) -> Any:
    return jnp.ones(shape, dtype)


def uniform(scale: float = 0.01) -> Any:
    return lambda key, shape, dtype=None: random.uniform(key, shape, dtype) * scale


def normal(stddev: float = 0.01) -> Any:
    return lambda key, shape, dtype=None: random.normal(key, shape, dtype) * stddev


def variance_scaling(
    scale: float, mode: str, distribution: str, in_axis: int = -2, out_axis: int = -1
) -> Any:
    def initialise(key: Any, shape: Ints, dtype: Type = None) -> Any:
        if len(shape) < 2:
            raise ValueError("only a shape of two axes or more has a fan-in and a fan-out")
        fan_in, fan_out = math.prod(shape) / shape[out_axis], math.prod(shape) / shape[in_axis]
        variance = (
            scale / {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}[mode]
        )
        if distribution == "truncated_normal":
            return random.truncated_normal(key, -2, 2, shape, dtype) * (math.sqrt(variance) / _CUT)
        if distribution == "normal":
            return random.normal(key, shape, dtype) * math.sqrt(variance)
        if distribution == "uniform":
            return random.uniform(key, shape, dtype, -1) * math.sqrt(3 * variance)
        raise ValueError("a distribution is truncated_normal, normal or uniform")

    return initialise


def _family(name: str, scale: float, mode: str) -> list[Any]:
    def of(distribution: str) -> Any:
        def make(in_axis: int = -2, out_axis: int = -1) -> Any:
            return variance_scaling(scale, mode, distribution, in_axis, out_axis)

        return make

    return [
        machine.rename(of("truncated_normal"), f"{name}_normal"),
        machine.rename(of("uniform"), f"{name}_uniform"),
    ]


xavier_normal, xavier_uniform = glorot_normal, glorot_uniform = _family("glorot", 1, "fan_avg")
kaiming_normal, kaiming_uniform = he_normal, he_uniform = _family("he", 2, "fan_in")
lecun_normal, lecun_uniform = _family("lecun", 1, "fan_in")
