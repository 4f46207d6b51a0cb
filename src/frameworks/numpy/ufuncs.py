"""Calls that go cell by cell, and Python's operators. JAX has these too."""

import builtins
import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.numpy import dtypes
from frameworks.numpy.arrays import check_not_pytorchs
from frameworks.numpy.common import keeps_kind
from frameworks.shared import indexing, products, selection, shapes, statistics, tracing
from frameworks.shared.arrays import (
    COMPARISONS,
    FLOATS,
    OPERATORS,
    Array,
    apply,
    cast,
    category,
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
    as_array,
    data_of,
    method,
    ndarray,
    operands,
    replace,
    result,
    type_name,
)

# What truth values become where an operator has no meaning for them.
_LEAST_INTEGER = "int32" if IS_JAX else "int8"


def _floats(x: Any) -> Any:
    """Casts to the type that a function such as sqrt would give."""
    if x._type in FLOATS:
        return x
    return cast(x, graph.step("sqrt", (graph.made(ndarray, x._type, [1], [0], None),))._type)


def _of_one(op: str, x: Any) -> Any:
    if op == "positive" and (IS_JAX or x._type != "bool"):
        return copy(x)
    if x._type == "bool" and op in ("neg", "sign", "positive"):
        raise TypeError(f"{op} takes no truth values; use ~ or np.logical_not")
    if x._type == "bool" and op in ("abs", "floor", "ceil", "trunc"):
        return copy(x)
    if op == "square":
        x = cast(x, _LEAST_INTEGER if x._type == "bool" else None)
        return apply("mul", x, x)
    if x._type not in FLOATS and (op == "round" or (op == "reciprocal" and not IS_JAX)):
        return (
            apply("round", _floats(x))
            if op == "round"
            else apply("trunc_div", 1, cast(x, "int8" if x._type == "bool" else None))
        )
    if op in ("isinf", "isfinite"):
        return apply("equal" if op == "isinf" else "less", apply("abs", _floats(x)), math.inf)
    return apply("not", truth(x)) if op == "logical_not" else apply(op, x)


def _worked(work: Any, given: list[Any], out: Any, where: Any, dtype: Any) -> Any:
    """A NumPy ufunc with its options. Its dtype picks a loop, to whose type the operands are cast."""
    check_not_pytorchs(*given)
    name = type_name(dtype)
    y: Any = work(*given) if name in (None, "bool") else None
    if name is not None and (y is None or y._type != name):
        for own in given:
            source = dtypes.name_of(type(own)) if is_number(own) else array_of(own)._type
            if not (
                category(source) <= category(name) if is_number(own) else keeps_kind(source, name)
            ):
                raise TypeError(f"a ufunc does not cast {source} to {name}; use astype")
        y = work(*[array_of(own, name) for own in given])
        if y._type != name:
            raise TypeError(f"this ufunc cannot give {name}")
    if where is True:
        return replace(out, y)
    if out is None:
        machine.refuse("with where and no out, the other cells hold whatever was in memory")
    if array_of(where)._type != "bool" or not keeps_kind(y._type, out._type):
        raise TypeError(
            f"where must hold truth values, and out needs a type that can hold {y._type}"
        )
    return replace(out, apply("where", array_of(where), cast(y, out._type), out))


# Some of JAX's calls give a weak result only below a rank.
_WEAK_BELOW = {"log2": 0, "log10": 0, "isinf": 0, "logical_not": 1}


def _ufunc_of_one(work: Any, weak_below: float = math.inf) -> Any:
    def plain(x: Data, /) -> Any:
        (own,) = operands(x)
        return result(work(own), own) if own._rank < weak_below else work(own)

    def call(x: Data, /, out: Any = None, *, where: Data = True, dtype: Type = None) -> Any:
        return _worked(plain, [x], out, where, dtype)

    return plain if IS_JAX else call


def _unary(op: str) -> Any:
    return _ufunc_of_one(lambda x: _of_one(op, x), _WEAK_BELOW.get(op, math.inf))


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
asin, acos, atan, asinh, acosh, atanh = arcsin, arccos, arctan, arcsinh, arccosh, arctanh
bitwise_not, positive = invert, _unary("positive")
fabs = _ufunc_of_one(lambda x: apply("abs", _floats(x)))
exp2 = _ufunc_of_one(lambda x: apply("pow", 2.0, _floats(x)))
deg2rad = radians = _ufunc_of_one(lambda x: apply("mul", _floats(x), math.pi / 180), 1)
rad2deg = degrees = _ufunc_of_one(lambda x: apply("mul", _floats(x), 180 / math.pi), 1)


def isposinf(x: Data, /) -> Any:
    return apply("equal", array_of(x), math.inf)


def isneginf(x: Data, /) -> Any:
    return apply("equal", array_of(x), -math.inf)


def _check_slope_of_power(base: Any, exponent: Any) -> None:
    is_zero = type(exponent) is float and exponent == 0
    if not isinstance(base, Array) or base._type not in FLOATS:
        return
    if isinstance(exponent, Array) and exponent._type in FLOATS and tracing.differentiating:
        is_zero = graph.history(base) is not None and 0 in graph.cells(exponent)
    if is_zero and True in graph.cells((graph.frozen(base) == 0) & (exponent == 0)):
        machine.refuse(
            "JAX's slope of x ** 0.0 at 0 is NaN, of which Tilescope has no model; write the exponent as an integer"
        )


def _past_masks(factor: Any, other: Any) -> Any:
    """JAX compiles a product with truth values to a select, so False times an infinity is 0. It
    does not if they have to be broadcast."""
    if not isinstance(other, Array) or other._type != "bool":
        return factor
    if all(map(math.isfinite, graph.cells(factor) if isinstance(factor, Array) else [factor])):
        return factor
    chosen = where(other, factor, 0.0)
    return chosen if chosen._shape == other._shape else factor


def _of_two(op: str, first: Any, second: Any) -> Any:
    a, b = operands(first, second)
    if op.startswith("logical_"):
        return apply(op.removeprefix("logical_"), truth(a), truth(b))
    if op == "pow" and IS_JAX:
        _check_slope_of_power(a, b)
    if (
        IS_JAX
        and op in ("div", "mod", "fmod")
        and isinstance(a, Array)
        and a._type == "bool"
        and 0 in graph.cells(array_of(b))
    ):
        machine.refuse("Tilescope has no model of how JAX divides truth values by zero")
    if IS_JAX and op == "mul":
        a, b = _past_masks(a, b), _past_masks(b, a)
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
    # A whole number as an exponent is no operand to JAX, so it leaves the type as it is.
    return result(y, a) if op == "pow" and type(b) is int else result(y, a, b)


def _ufunc_of_two(work: Any, own_methods: Any = ()) -> Any:
    def plain(x1: Data, x2: Data, /) -> Any:
        return work(x1, x2)

    def call(
        x1: Data, x2: Data, /, out: Any = None, *, where: Data = True, dtype: Type = None
    ) -> Any:
        return _worked(work, [x1, x2], out, where, dtype)

    def outer(a: Data, b: Data, /) -> Any:
        a, b = array_of(a), array_of(b)
        return work(shapes.reshape(a, [*a._shape, *[1] * b._rank]), b)

    def unmodelled(*args: Any, **options: Any) -> None:
        machine.refuse("Tilescope has no model of this method of this ufunc")

    ufunc = plain if IS_JAX else call
    vars(ufunc).update(dict.fromkeys(("reduce", "reduceat", "accumulate", "at"), unmodelled))
    vars(ufunc).update(own_methods, outer=outer)
    return ufunc


def _binary(op: str, reduction: str = "") -> Any:
    def reduce(array: Data, axis: Any = 0, *, keepdims: Flag = False) -> Any:
        if isinstance(axis, list):
            raise TypeError("an axis is a whole number or a tuple, not a list")
        return getattr(array_of(array), reduction)(axis, keepdims=keepdims)

    def accumulate(array: Data, axis: Ints = 0) -> Any:
        x = array_of(array)
        axes = shapes.axes_in(x._rank, axis)
        if len(axes) != 1 or isinstance(axis, list):
            raise ValueError(f"accumulate goes along one axis, not {axis}")
        along = axes[0]
        if reduction in ("sum", "prod"):
            return statistics.scan(f"cum{reduction}", x, along)
        # Each turn doubles how far back a cell has looked.
        reach, x = 1, copy(x)
        while reach < x._shape[along]:
            done, rest = shapes.split_at(x, along, [reach])
            x = shapes.concat([done, apply(op, rest, shapes.narrow(x, along, 0, -reach))], along)
            reach *= 2
        return x

    def at(a: ndarray, indices: Any, b: Data, /) -> None:
        from frameworks.numpy.arrays import check_writable, parts_of

        check_writable(a)
        common = graph.common_type(ndarray, operands(a, b))
        if (common != a._type and a._type not in FLOATS) or (op == "sub" and common == "bool"):
            machine.refuse("at() is modelled only for values that the array's type can hold")
        value = array_of(b, a._type)
        combine = {"sub": "add", "maximum": "max", "minimum": "min"}.get(op, op)
        indexing.assign(
            a, parts_of(indices), apply("neg", value) if op == "sub" else value, combine
        )

    methods: dict[str, Any] = {"reduce": reduce} if reduction else {}
    if reduction and not IS_JAX:
        methods.update(accumulate=accumulate, at=at)
    if op == "sub" and not IS_JAX:
        methods.update(at=at)
    return _ufunc_of_two(lambda a, b: _of_two(op, a, b), methods)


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
atan2 = arctan2


def _hypot(first: Any, second: Any) -> Any:
    found = operands(first, second)
    if not IS_JAX and graph.common_type(ndarray, found) not in FLOATS:
        found = [own if is_number(own) else _floats(own) for own in found]
    name = graph.common_type(ndarray, found)
    a, b = [absolute(_floats(array_of(own, name))) for own in found]
    # The squares themselves might overflow.
    large, small = maximum(a, b), minimum(a, b)
    length = large * sqrt(1 + square(small / where(large == 0, 1, large)))
    return apply("where", isinf(a) | isinf(b), math.inf, where(large == 0, large, length))


def _past_nan(op: str) -> Any:
    def work(first: Any, second: Any) -> Any:
        return where(_of_two(op, first, second) | isnan(second), first, second)[()]

    return _ufunc_of_two(work)


hypot, fmax, fmin = _ufunc_of_two(_hypot), _past_nan("greater"), _past_nan("less")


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
    if category(x._type) == 1 and not IS_JAX:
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
    a_min: Data = ...,
    a_max: Data = ...,
    out: Any = None,
    *,
    min: Data = None,
    max: Data = None,
) -> Any:
    if a_min is ... and a_max is ...:
        return replace(out, _clipped(a, min, max))
    if a_min is ... or a_max is ... or min is not None or max is not None:
        raise TypeError(
            "clip takes both a_min and a_max, either of which may be None; or min and max"
        )
    return replace(out, _clipped(a, a_min, a_max))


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
    return as_array(result(chosen, *found))


def select(condlist: Any, choicelist: Any, default: Data = 0) -> Any:
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError("select takes one choice for each of its conditions, and at least one")
    choices = operands(*choicelist, default)
    name = graph.common_type(ndarray, choices)
    default = array_of(default, name)
    for condition, choice in list(zip(condlist, choicelist, strict=False))[::-1]:
        if array_of(condition)._type != "bool" and not IS_JAX:
            raise TypeError("the conditions of select are truth values")
        default = where(condition, array_of(choice, name), default)
    return as_array(result(default, *choices))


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


def array_equal(a1: Data, a2: Data, equal_nan: Flag = False) -> Any:
    a, b = data_of(a1), data_of(a2)
    if a._shape != b._shape:
        verdict = array_of(False)
    else:
        verdict = (equal(a, b) | (isnan(a) & isnan(b)) if equal_nan else equal(a, b)).all()
    return verdict if IS_JAX else bool(verdict)


def _operator(op: str) -> Any:
    def operate(left: Any, right: Any) -> Any:
        for own, other in ((left, right), (right, left)):
            # A scalar repeats a string, as a plain number does, and no cell equals one, or None.
            if op == "mul" and isinstance(own, str) and type(other) is not ndarray:
                return own * whole(other)
            if (
                op in ("equal", "not_equal")
                and not IS_JAX
                and (own is None or isinstance(own, str))
            ):
                return result(graph.made(ndarray, "bool", other._shape, [op != "equal"], "mask"))
            if not isinstance(
                own, (int, float, Array) if IS_JAX else (int, float, Array, list, tuple, range)
            ):
                return NotImplemented
            if isinstance(own, Array) and own._library not in ("numpy", ndarray._library):
                return NotImplemented
            # A scalar repeats a list, as a plain number does.
            if op == "mul" and isinstance(own, (list, tuple)) and type(other) is not ndarray:
                return own * whole(other)
        if op != "matmul":
            return _of_two(op, left, right)
        factors = operands(array_of(left), array_of(right))
        return result(products.matmul(*factors), *factors)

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
give_operators(Methods, {"divmod": lambda left, right: (left // right, left % right)})
Methods.__neg__, Methods.__pos__ = lambda self: negative(self), lambda self: positive(self)
Methods.__abs__, Methods.__invert__ = lambda self: abs(self), lambda self: invert(self)
