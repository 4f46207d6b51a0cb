"""`tf.math`: calls that go cell by cell, and Python's operators."""

import math
from typing import Any

from frameworks.hints import Data
from frameworks.shared.arrays import (
    COMPARISONS,
    FLOATS,
    OPERATORS,
    SIGNED,
    TYPES,
    UNSIGNED,
    Array,
    apply,
    cells_to_check,
    give_operators,
    refuse,
)
from frameworks.tensorflow import core, linalg
from frameworks.tensorflow.core import Tensor, alike, require, tensor_of

_NUMBERS, _TRUTHS = TYPES[1:], ("bool",)


def _unary(op: str, types: Any = FLOATS) -> Any:
    def call(x: Data, name: Any = None) -> Any:
        own = require(types, op, tensor_of(x))
        if op in ("is_inf", "is_finite"):
            return apply("equal" if op == "is_inf" else "less", apply("abs", own), math.inf)
        if op in ("floor", "ceil", "round"):
            return core.untaped(op, own)
        return apply("mul", own, own) if op == "square" else apply(op, own)

    return call


def _of_two(op: str, x: Any, y: Any, types: Any) -> Any:
    a, b = alike(x, y)
    require(types, op, a if isinstance(a, Tensor) else b)
    if op in ("floor_div", "mod") and (a if isinstance(a, Tensor) else b)._type not in FLOATS:
        divisors = cells_to_check(b) if isinstance(b, Tensor) else [b]
        if 0 in divisors and not (isinstance(a, Tensor) and 0 in a._shape):
            raise core.InvalidArgumentError("an integer cannot be divided by 0")
    return core.untaped(op, a, b) if op == "floor_div" else apply(op, a, b)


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
asinh, acosh, atanh = map(_unary, ("asinh", "acosh", "atanh"))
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
equal, not_equal, pow = (
    _binary("equal", TYPES),
    _binary("not_equal", TYPES),
    _binary("pow", FLOATS + SIGNED),
)
logical_and, logical_or, logical_xor = [_binary(op, _TRUTHS) for op in ("and", "or", "xor")]


def atan2(y: Data, x: Data, name: Any = None) -> Any:
    return _of_two("atan2", y, x, FLOATS)


def squared_difference(x: Data, y: Data, name: Any = None) -> Any:
    return square(_of_two("sub", x, y, (*FLOATS, "int32", "int64")))


def divide_no_nan(x: Data, y: Data, name: Any = None) -> Any:
    a, b = alike(x, y)
    a = a if isinstance(a, Tensor) else tensor_of(a, b._type)
    if a._type not in FLOATS:
        refuse("divide_no_nan takes floats here")
    is_zero = equal(tensor_of(b, a._type), 0)
    return apply("where", is_zero, 0, a / apply("where", is_zero, 1, tensor_of(b, a._type)))


def add_n(inputs: Any, name: Any = None) -> Any:
    first, *others = [tensor_of(own) for own in inputs]
    if any(own._shape != first._shape for own in others):
        raise core.InvalidArgumentError("add_n takes tensors of one shape")
    return sum(others, first)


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
            # Of truth values, * is the logical and.
            is_logical = op == "mul" and all(
                getattr(own, "_type", "") == "bool" for own in (left, right)
            )
            return logical_and(left, right) if is_logical else _of_two(op, left, right, types)
        return linalg.matmul(left, right)

    return operate


give_operators(
    Tensor, {name: _operator(op) for name, op in {**OPERATORS, "matmul": "matmul"}.items()}
)
Tensor.__neg__, Tensor.__abs__ = lambda self: negative(self), lambda self: abs(self)
Tensor.__invert__ = lambda self: apply(
    "not", core.require(("bool", *SIGNED, *UNSIGNED), "~", tensor_of(self))
)
