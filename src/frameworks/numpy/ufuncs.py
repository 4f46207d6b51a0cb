"""Calls that go cell by cell, and Python's operators. JAX has these too."""

import builtins
import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Type
from frameworks.shared import indexing, products, selection, shapes, statistics
from frameworks.shared.arrays import (
    COMPARISONS,
    FLOATS,
    OPERATORS,
    Array,
    apply,
    cast,
    compare,
    copy,
    give_operators,
    is_number,
    truth,
    whole,
    wrapped,
)
from python import machine

from .arrays import (
    IS_JAX,
    Methods,
    array_of,
    method,
    ndarray,
    operands,
    replace,
    result,
    type_name,
    usual,
)

# What truth values become where an operator has no meaning for them.
_LEAST_INTEGER = "int32" if IS_JAX else "int8"


def _floats(x: Any) -> Any:
    return x if x._type in FLOATS else cast(x, usual(float))


def _of_one(op: str, x: Any) -> Any:
    if x._type == "bool" and op in ("neg", "sign"):
        raise TypeError(f"{op} takes no truth values; use ~ or np.logical_not")
    if x._type == "bool" and op in ("abs", "floor", "ceil", "trunc"):
        return copy(x)
    if op == "square":
        x = cast(x, _LEAST_INTEGER if x._type == "bool" else None)
        return apply("mul", x, x)
    if x._type not in FLOATS and (op == "round" or (op == "reciprocal" and not IS_JAX)):
        return (
            apply("round", cast(x, apply("sqrt", graph.frozen(x))._type))
            if op == "round"
            else apply("trunc_div", 1, cast(x, "int8" if x._type == "bool" else None))
        )
    if op in ("isinf", "isfinite"):
        return apply("equal" if op == "isinf" else "less", apply("abs", _floats(x)), math.inf)
    return apply("not", truth(x)) if op == "logical_not" else apply(op, x)


def _unary(op: str) -> Any:
    def call(x: Data, /, out: Any = None, *, dtype: Type = None) -> Any:
        (own,) = operands(x)
        return replace(out, result(_of_one(op, cast(own, type_name(dtype))), own))

    return call


exp, expm1, log, log1p, log2, log10 = map(_unary, ("exp", "expm1", "log", "log1p", "log2", "log10"))
sqrt, square, reciprocal, negative, sign = map(
    _unary, ("sqrt", "square", "reciprocal", "neg", "sign")
)
sin, cos, tan, sinh, cosh, tanh = map(_unary, ("sin", "cos", "tan", "sinh", "cosh", "tanh"))
arcsin, arccos, arctan, arcsinh, arccosh, arctanh = map(
    _unary, ("asin", "acos", "atan", "asinh", "acosh", "atanh")
)
abs, absolute, floor, ceil, trunc, rint = map(
    _unary, ("abs", "abs", "floor", "ceil", "trunc", "round")
)
isnan, isinf, isfinite, logical_not, invert = map(
    _unary, ("is_nan", "isinf", "isfinite", "logical_not", "not")
)


def _of_two(op: str, first: Any, second: Any) -> Any:
    a, b = operands(first, second)
    if op.startswith("logical_"):
        return apply(op.removeprefix("logical_"), truth(a), truth(b))
    if op in COMPARISONS and not IS_JAX:
        return compare(op, a, b)
    if graph.common_type(ndarray, (a, b)) == "bool":
        if op == "sub":
            raise TypeError("truth values cannot be subtracted; use ^ or np.logical_xor")
        if op in ("pow", "floor_div", "mod", "fmod", "shift_left", "shift_right"):
            a, b = [cast(own, _LEAST_INTEGER) if isinstance(own, Array) else own for own in (a, b)]
    if IS_JAX and op != "div":
        a, b = [
            wrapped(own, other._type) if isinstance(other, Array) else own
            for own, other in ((a, b), (b, a))
        ]
    y = apply(op, a, b)
    if (
        op == "pow"
        and y._type not in FLOATS
        and not (IS_JAX and isinstance(b, Array))
        and min([0, *([b] if is_number(b) else graph.cells(b))]) < 0
    ):
        raise (TypeError if IS_JAX else ValueError)("integers cannot be raised to a negative power")
    return result(y, a, b)


def _binary(op: str, reduction: str | None = None) -> Any:
    def call(x1: Data, x2: Data, /, out: Any = None, *, dtype: Type = None) -> Any:
        if dtype is not None:
            x1, x2 = [array_of(own, type_name(dtype)) for own in (x1, x2)]
        return replace(out, _of_two(op, x1, x2))

    def outer(a: Data, b: Data, /) -> Any:
        a, b = array_of(a), array_of(b)
        return call(shapes.reshape(a, [*a._shape, *[1] * b._rank]), b)

    def reduce(array: Data, axis: Any = 0, *, keepdims: Flag = False) -> Any:
        return statistics.reduce(reduction or "", array_of(array), axis, keepdims)

    def at(a: ndarray, indices: Any, b: Data, /) -> None:
        from frameworks.numpy.arrays import check_writable, parts_of

        check_writable(a)
        value = apply("neg", array_of(b)) if op == "sub" else array_of(b)
        if (
            graph.common_type(ndarray, (a, b if is_number(b) else value)) != a._type
            and a._type not in FLOATS
        ):
            machine.refuse("at() is modelled only for values that the array's type can hold")
        indexing.assign(
            a,
            parts_of(indices),
            cast(value, a._type),
            {"sub": "add", "maximum": "max", "minimum": "min"}.get(op, op),
        )

    extras = {
        "outer": outer,
        "reduce": reduce if reduction else None,
        "at": at if not IS_JAX and (reduction or op == "sub") else None,
    }
    vars(call).update({name: extra for name, extra in extras.items() if extra})
    return call


add, multiply, maximum, minimum = map(
    _binary, ("add", "mul", "maximum", "minimum"), ("sum", "prod", "max", "min")
)
subtract, divide, true_divide, floor_divide, mod, remainder = map(
    _binary, ("sub", "div", "div", "floor_div", "mod", "mod")
)
fmod, power, pow, arctan2, logaddexp = map(_binary, ("fmod", "pow", "pow", "atan2", "logaddexp"))
less, less_equal, greater, greater_equal, equal, not_equal = map(_binary, COMPARISONS)
logical_and, logical_or, logical_xor = map(_binary, ("logical_and", "logical_or", "logical_xor"))
bitwise_and, bitwise_or, bitwise_xor, left_shift, right_shift = map(
    _binary, ("and", "or", "xor", "shift_left", "shift_right")
)


@method
def round(a: Data, decimals: int = 0) -> Any:
    x = array_of(a)
    if x._type not in FLOATS and (decimals < 0 or x._type == "bool"):
        machine.refuse("Tilescope has no model of rounding truth values, or integers to tens")
    if decimals == 0 or x._type not in FLOATS:
        return result(apply("round", x), x)
    there, back = ("mul", "div") if decimals > 0 else ("div", "mul")
    scale = 10.0 ** builtins.abs(decimals)
    return result(apply(back, apply("round", apply(there, x, scale)), scale), x)


around = round


def _clipped(x: Any, low: Any, high: Any) -> Any:
    x = array_of(x)
    if x._type not in FLOATS and not IS_JAX:
        least, most = selection.extremes_of(x._type)
        low, high = (
            None if type(low) is int and low <= least else low,
            None if type(high) is int and high >= most else high,
        )
    if low is None or high is None:
        return (
            copy(x)
            if low is None and high is None
            else _of_two("minimum", x, high)
            if low is None
            else _of_two("maximum", x, low)
        )
    found = operands(x, low, high)
    return result(apply("clamp", *found), *found)


def clip(
    a: Data,
    a_min: Data = None,
    a_max: Data = None,
    out: Any = None,
    *,
    min: Data = None,
    max: Data = None,
) -> Any:
    return replace(
        out, _clipped(a, min if a_min is None else a_min, max if a_max is None else a_max)
    )


def _clip(self: Any, min: Data = None, max: Data = None) -> Any:
    return _clipped(self, min, max)


method(machine.rename(_clip, "clip"))


def where(condition: Data, x: Data = None, y: Data = None, /) -> Any:
    if (x is None) != (y is None):
        raise ValueError("where takes both things to choose from, or neither")
    mask = truth(array_of(condition))
    if x is None:
        return mask.nonzero()
    found = [x, y] if is_number(x) and is_number(y) else operands(x, y)
    chosen = apply("where", mask, *found)
    return (
        result(chosen, *found)
        if IS_JAX
        else chosen
        if chosen._rank
        else graph.alias(chosen, ndarray, "copy")
    )


def select(condlist: Any, choicelist: Any, default: Data = 0) -> Any:
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError("select takes one choice for each of its conditions, and at least one")
    for condition, choice in list(zip(condlist, choicelist, strict=False))[::-1]:
        if array_of(condition)._type != "bool" and not IS_JAX:
            raise TypeError("the conditions of select are truth values")
        default = where(condition, choice, default)
    return default


def nan_to_num(
    x: Data,
    copy: bool = True,
    nan: float = 0.0,
    posinf: float | None = None,
    neginf: float | None = None,
) -> Any:
    y = selection.without_nans(array_of(x), nan, posinf, neginf)
    return y if copy or IS_JAX else replace(x, y)


def isclose(
    a: Data, b: Data, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: Flag = False
) -> Any:
    first, second = operands(a, b)
    name = graph.common_type(ndarray, (first, second, 0.0))
    return selection.is_close(array_of(first, name), array_of(second, name), rtol, atol, equal_nan)


def allclose(
    a: Data, b: Data, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: Flag = False
) -> Any:
    verdict = isclose(a, b, rtol, atol, equal_nan).all()
    return verdict if IS_JAX else bool(verdict)


def array_equal(a1: Data, a2: Data) -> Any:
    a, b = array_of(a1), array_of(a2)
    verdict = equal(a, b).all() if a._shape == b._shape else array_of(False)
    return verdict if IS_JAX else bool(verdict)


def _operator(op: str) -> Any:
    def operate(left: Any, right: Any) -> Any:
        for own, other in ((left, right), (right, left)):
            if not isinstance(
                own, (int, float, Array) if IS_JAX else (int, float, Array, list, tuple, range)
            ):
                return NotImplemented
            if isinstance(own, Array) and own._library not in ("numpy", ndarray._library):
                return NotImplemented
            # A scalar repeats a list, as a plain number does.
            if op == "mul" and isinstance(own, (list, tuple)) and type(other) is not ndarray:
                return own * whole(other)
        return (
            products.matmul(array_of(left), array_of(right))
            if op == "matmul"
            else _of_two(op, left, right)
        )

    return operate


def _in_place(operate: Any) -> Any:
    return lambda self, other: (
        y if (y := operate(self, other)) is NotImplemented else replace(self, y)
    )


_OPERATORS = {name: _operator(op) for name, op in {**OPERATORS, "matmul": "matmul"}.items()}
give_operators(Methods, _OPERATORS)
for _name, _call in _OPERATORS.items():
    if not IS_JAX and OPERATORS.get(_name) not in COMPARISONS:
        setattr(ndarray, f"__i{_name}__", _in_place(_call))
Methods.__neg__, Methods.__pos__ = lambda self: negative(self), lambda self: copy(self)
Methods.__abs__, Methods.__invert__ = lambda self: abs(self), lambda self: invert(self)
