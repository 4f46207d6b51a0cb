"""`tf.math`: calls that go cell by cell, and Python's operators."""

import math
from typing import Any

from frameworks.hints import Data
from frameworks.shared import products
from frameworks.shared.arrays import (
    COMPARISONS,
    FLOATS,
    OPERATORS,
    SIGNED,
    TYPES,
    UNSIGNED,
    Array,
    apply,
    give_operators,
    refuse,
)
from frameworks.tensorflow import core
from frameworks.tensorflow.core import Tensor, alike, require, tensor_of

_NUMBERS, _TRUTHS = TYPES[1:], ("bool",)


def _unary(op: str, types: Any = FLOATS) -> Any:
    def call(x: Data, name: Any = None) -> Any:
        own = require(types, op, tensor_of(x))
        if op in ("is_inf", "is_finite"):
            return apply("equal" if op == "is_inf" else "less", apply("abs", own), math.inf)
        return apply("mul", own, own) if op == "square" else apply(op, own)

    return call


def _of_two(op: str, x: Any, y: Any, types: Any) -> Any:
    a, b = alike(x, y)
    require(types, op, a if isinstance(a, Tensor) else b)
    return apply(op, a, b)


def _binary(op: str, types: Any = _NUMBERS) -> Any:
    def call(x: Data, y: Data, name: Any = None) -> Any:
        return _of_two(op, x, y, types)

    return call


exp, expm1, log, log1p, sqrt, rsqrt, erf = map(
    _unary, ("exp", "expm1", "log", "log1p", "sqrt", "rsqrt", "erf")
)
sin, cos, tan, asin, acos, atan, sinh, cosh, tanh = map(
    _unary, ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh")
)
floor, ceil, reciprocal, sigmoid, softplus = map(
    _unary, ("floor", "ceil", "reciprocal", "sigmoid", "softplus")
)
is_nan, is_inf, is_finite = map(_unary, ("is_nan", "is_inf", "is_finite"))
abs, negative, sign = [_unary(op, FLOATS + SIGNED) for op in ("abs", "neg", "sign")]
square, round, logical_not = (
    _unary("square", _NUMBERS),
    _unary("round", (*FLOATS, "int32", "int64")),
    _unary("not", _TRUTHS),
)
add, subtract, multiply, divide, truediv = map(_binary, ("add", "sub", "mul", "div", "div"))
floordiv, floormod, mod, maximum, minimum = map(
    _binary, ("floor_div", "mod", "mod", "maximum", "minimum")
)
less, less_equal, greater, greater_equal = map(_binary, COMPARISONS[:4])
equal, not_equal, pow, atan2 = (
    _binary("equal", TYPES),
    _binary("not_equal", TYPES),
    _binary("pow", FLOATS + SIGNED),
    _binary("atan2", FLOATS),
)
logical_and, logical_or, logical_xor = [_binary(op, _TRUTHS) for op in ("and", "or", "xor")]


def squared_difference(x: Data, y: Data, name: Any = None) -> Any:
    return square(subtract(x, y))


def _operator(op: str) -> Any:
    types = {"pow": FLOATS + SIGNED, "equal": TYPES, "not_equal": TYPES}.get(
        op, ("bool", *SIGNED, *UNSIGNED) if op in ("and", "or", "xor") else _NUMBERS
    )

    def operate(left: Any, right: Any) -> Any:
        if not all(
            isinstance(own, (int, float, list, tuple, Array)) for own in (left, right)
        ) or op.startswith("shift"):
            return NotImplemented
        if op in ("equal", "not_equal") and isinstance(right, Tensor) and left._type != right._type:
            refuse("Tilescope has no model of TensorFlow's == for two types")
        if op != "matmul":
            return _of_two(op, left, right, types)
        return products.matmul(*[tensor_of(own) for own in alike(left, right)])

    return operate


give_operators(
    Tensor, {name: _operator(op) for name, op in {**OPERATORS, "matmul": "matmul"}.items()}
)
Tensor.__neg__, Tensor.__abs__ = lambda self: negative(self), lambda self: abs(self)
Tensor.__invert__ = lambda self: apply(
    "not", core.require(("bool", *SIGNED, *UNSIGNED), "~", tensor_of(self))
)
