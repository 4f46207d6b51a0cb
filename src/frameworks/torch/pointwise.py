"""Calls that go cell by cell, and Python's operators."""

import builtins
import math
from typing import Any

from frameworks import graph
from frameworks.shared import selection, shapes
from frameworks.shared.arrays import (
    COMPARISONS,
    FLOATS,
    HALVES,
    OPERATORS,
    Array,
    cast,
    category,
    cells_to_check,
    compare,
    constant,
    copy,
    give_operators,
    is_number,
    number_of,
    refuse,
    truth,
    widened,
    wrapped,
)
from frameworks.torch import core
from frameworks.torch.core import Omitted, Tensor, apply, changing, method, named
from python import machine

_synonyms = core.NumpyWords


def _unary(op: str, *names: str, takes_truths: bool = True) -> Any:
    def call(input: Tensor) -> Any:
        if not takes_truths:
            core.forbid_truths(op, input)
        return apply(op, input)

    return changing(machine.rename(call, (*names, op)[0]), *names)


exp, expm1, log, log1p, log2, log10 = (
    _unary("exp"),
    _unary("expm1"),
    _unary("log"),
    _unary("log1p"),
    _unary("log2"),
    _unary("log10"),
)
sqrt, rsqrt, reciprocal, erf, sigmoid = (
    _unary("sqrt"),
    _unary("rsqrt"),
    _unary("reciprocal"),
    _unary("erf"),
    _unary("sigmoid"),
)
sin, cos, tan, sinh, cosh, tanh = (
    _unary("sin"),
    _unary("cos"),
    _unary("tan"),
    _unary("sinh"),
    _unary("cosh"),
    _unary("tanh"),
)
arcsin = asin = _unary("asin", "asin", "arcsin")
arccos = acos = _unary("acos", "acos", "arccos")
arctan = atan = _unary("atan", "atan", "arctan")
arcsinh = asinh = _unary("asinh", "asinh", "arcsinh")
arccosh = acosh = _unary("acosh", "acosh", "arccosh")
arctanh = atanh = _unary("atanh", "atanh", "arctanh")
absolute = abs = _unary("abs", "abs", "absolute", takes_truths=False)
negative = neg = _unary("neg", "neg", "negative", takes_truths=False)
floor, ceil, trunc = (
    _unary("floor", takes_truths=False),
    _unary("ceil", takes_truths=False),
    _unary("trunc", takes_truths=False),
)
relu, bitwise_not = _unary("relu", takes_truths=False), _unary("not", "bitwise_not")


def _as_function(name: str) -> Any:
    def call(input: Tensor) -> Any:
        return getattr(input, name)()

    return call


relu_, sigmoid_, tanh_ = map(_as_function, ("relu_", "sigmoid_", "tanh_"))


@changing
def sign(input: Tensor) -> Any:
    return copy(input) if input._type == "bool" else apply("sign", input)


@changing
def round(input: Tensor, *, decimals: int | Omitted = ...) -> Any:
    core.forbid_truths("round", input)
    if decimals is not ...:
        core.require_floats("round with decimals", input)
    if decimals is ... or decimals == 0:
        return named(apply("round", input), f"RoundBackward{int(decimals == 0)}")
    there, back = ("mul", "div") if decimals > 0 else ("div", "mul")
    scale = 10 ** builtins.abs(decimals)
    return named(apply(back, apply("round", apply(there, input, scale)), scale), "RoundBackward1")


@changing
def square(input: Tensor) -> Any:
    return named(apply("pow", input, 2), "Pow")


@changing
def exp2(input: Tensor) -> Any:
    return named(apply("pow", 2.0, input), "Exp2")


@changing
def logit(input: Tensor, eps: float | None = None) -> Any:
    x = widened(cast(input, None if input._type in FLOATS else core.USUAL[float]))
    p = x if eps is None else clamp(x, eps, 1 - eps)
    y = cast(log(p / (1 - p)), input._type if input._type in FLOATS else None)
    if all(0 < cell < 1 and eps not in (cell, 1 - cell) for cell in cells_to_check(x)):
        return named(y, "Logit")
    return core.without_gradient(y, "Logit", "logit at or outside its bounds", input)


@changing
def deg2rad(input: Tensor) -> Any:
    return named(input * (math.pi / 180), "Deg2Rad")


@changing
def rad2deg(input: Tensor) -> Any:
    return named(input * (180 / math.pi), "Rad2Deg")


@method
def isposinf(input: Tensor) -> Any:
    return input == math.inf


@method
def isneginf(input: Tensor) -> Any:
    return input == -math.inf


@changing
def frac(input: Tensor) -> Any:
    core.require_floats("frac", input)
    return named(apply("sub", input, apply("trunc", input)), "Frac")


@method
def isnan(input: Tensor) -> Any:
    return apply("is_nan", input)


@method
def isinf(input: Tensor) -> Any:
    return apply(
        "equal", apply("abs", cast(input, None if input._type in FLOATS else "float32")), math.inf
    )


@method
def isfinite(input: Tensor) -> Any:
    return apply(
        "less", apply("abs", cast(input, None if input._type in FLOATS else "float32")), math.inf
    )


@changing
def nan_to_num(
    input: Tensor, nan: float | None = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Any:
    return named(selection.without_nans(input, nan or 0.0, posinf, neginf), "NanToNum")


def _check_difference(*operands: Any) -> None:
    for own in operands:
        if own is True or own is False or (isinstance(own, Tensor) and own._type == "bool"):
            raise RuntimeError("truth values cannot be subtracted; use ^ or ~")


def _cellwise(op: str, a: Any, b: Any) -> Any:
    if op in COMPARISONS:
        return compare(op, *[_beside(own, other) for own, other in ((a, b), (b, a))])
    if is_number(a) and is_number(b):
        a = constant(Tensor, a, core.USUAL[type(a)])
    if op in ("sub", "floor_div", "mod", "fmod", "trunc_div", "shift_left", "shift_right") or (
        op == "pow" and isinstance(b, Tensor)
    ):
        core.forbid_truths(op, a, b)
    if op == "sub":
        _check_difference(a, b)
    if op == "pow" and type(b) is int and b < 0 and a._type not in FLOATS:
        raise RuntimeError("integers cannot be raised to a negative power")
    if op in ("floor_div", "trunc_div", "mod", "fmod") and core.common_type(a, b) not in FLOATS:
        divisors = cells_to_check(b) if isinstance(b, Tensor) else [b]
        if 0 in divisors and (is_number(a) or 0 not in a._shape):
            raise RuntimeError("an integer cannot be divided by 0")
    if op in ("mul", "div") and (_would_round(b, a) or (op == "mul" and _would_round(a, b))):
        x, number = (a, b) if is_number(b) else (b, a)
        return named(cast(apply(op, widened(x), number), x._type), op.title())
    y = apply(op, a, b) if op == "div" else apply(op, _beside(a, b), _beside(b, a))
    if op in ("mod", "fmod"):
        return named(y, f"{'Fmod' if op == 'fmod' else 'Remainder'}Backward{int(not is_number(b))}")
    return y


def _would_round(number: Any, x: Any) -> bool:
    """PyTorch scales a 16-bit tensor in float32, where one step would first round the number."""
    return is_number(number) and x._type in HALVES and graph.rounded(x._type, number) != number


def _underived(op: str, y: Any, *operands: Any) -> Any:
    if op == "floor_div" and core.requires_grad(y):
        return core.without_gradient(
            y, "NotImplemented", "//, for which PyTorch has none", *operands
        )
    return y


def _beside(number: Any, x: Any) -> Any:
    """A whole number wraps around to fit the integers beside it."""
    return wrapped(number, x._type) if isinstance(x, Tensor) else number


def _binary(op: str, *names: str) -> Any:
    def call(input: Tensor | float, other: Tensor | float) -> Any:
        if is_number(input) and (
            op in (*COMPARISONS, "fmod")
            or (is_number(other) and op not in ("mul", "div", "floor_div"))
        ):
            raise TypeError(f"{names[0]} takes a tensor first")
        return _underived(op, _cellwise(op, input, other), input, other)

    return changing(machine.rename(call, names[0]), *names)


def _of_tensors(op: str, *names: str) -> Any:
    def call(input: Tensor, other: Tensor) -> Any:
        if op == "logaddexp":
            core.require_floats(op, cast(input, graph.common_type(Tensor, (input, other))))
        y = apply(op, input, other)
        # PyTorch's gradient negates or subtracts an operand in its own type.
        if op in ("atan2", "logaddexp") and {input._type, other._type} & {"bool", "uint8"}:
            return core.without_gradient(
                y, op.title(), f"{op} beside truth values or uint8", input, other
            )
        return y

    return method(machine.rename(call, names[0]), *names)


multiply = mul = _binary("mul", "mul", "multiply")
true_divide, floor_divide = _binary("div", "true_divide"), _binary("floor_div", "floor_divide")
remainder, fmod = _binary("mod", "remainder"), _binary("fmod", "fmod")
less = lt = _binary("less", "lt", "less")
less_equal = le = _binary("less_equal", "le", "less_equal")
greater = gt = _binary("greater", "gt", "greater")
greater_equal = ge = _binary("greater_equal", "ge", "greater_equal")
not_equal = ne = _binary("not_equal", "ne", "not_equal")
eq = _binary("equal", "eq")
bitwise_and, bitwise_or, bitwise_xor = (
    _binary("and", "bitwise_and"),
    _binary("or", "bitwise_or"),
    _binary("xor", "bitwise_xor"),
)
bitwise_left_shift = _binary("shift_left", "bitwise_left_shift")
bitwise_right_shift = _binary("shift_right", "bitwise_right_shift")
maximum, minimum, logaddexp = (
    _of_tensors("maximum", "maximum"),
    _of_tensors("minimum", "minimum"),
    _of_tensors("logaddexp", "logaddexp"),
)
arctan2 = atan2 = _of_tensors("atan2", "atan2", "arctan2")


def _skipping_nans(name: str, op: str) -> Any:
    def call(input: Tensor, other: Tensor) -> Any:
        of_both = apply("where", isnan(input), other, apply(op, input, other))
        return named(apply("where", isnan(other), input, of_both), name.title())

    return method(machine.rename(call, name))


fmax, fmin = _skipping_nans("fmax", "maximum"), _skipping_nans("fmin", "minimum")


def isin(
    elements: Tensor,
    test_elements: Tensor | float,
    *,
    assume_unique: bool = False,
    invert: bool = False,
) -> Any:
    for own in (elements, test_elements):
        core.forbid_truths("isin", own)
    tests = shapes.flat(test_elements) if isinstance(test_elements, Tensor) else test_elements
    found = (
        (shapes.unsqueeze(elements, -1) if elements._rank else shapes.flat(elements)) == tests
    ).any(-1)
    return ~found if invert else found


def _sum(op: str, input: Any, other: Any, alpha: Any) -> Any:
    if alpha == 1 and type(alpha) is int:
        return _cellwise(op, input, other)
    name = core.common_type(input, other)
    if (type(alpha) is float and name not in FLOATS) or (type(alpha) is bool and name != "bool"):
        raise RuntimeError(f"alpha cannot be a {type(alpha).__name__} for {name}")
    if op == "sub":
        _check_difference(input, other)
    return _cellwise(
        op,
        input,
        (cast(other, name) if isinstance(other, Tensor) else other)
        * (bool(alpha) if name == "bool" else alpha),
    )


@changing
def add(input: Tensor | float, other: Tensor | float, *, alpha: float = 1) -> Any:
    return _sum("add", input, other, alpha)


def sub(input: Tensor | float, other: Tensor | float, *, alpha: float = 1) -> Any:
    return _sum("sub", input, other, alpha)


def div(
    input: Tensor | float, other: Tensor | float, *, rounding_mode: str | Omitted | None = ...
) -> Any:
    if rounding_mode is ...:
        return _cellwise("div", input, other)
    if rounding_mode not in (None, "trunc", "floor"):
        raise RuntimeError('rounding_mode is None, "trunc" or "floor"')
    y = _cellwise("div" if rounding_mode is None else f"{rounding_mode}_div", input, other)
    return named(y, "DivBackward2")


subtract = changing(sub, "sub", "subtract")
divide = changing(div, "div", "divide")


@changing
def pow(input: Tensor | float, exponent: Tensor | float) -> Any:
    if is_number(input) and is_number(exponent):
        raise TypeError("pow takes at least one tensor")
    return named(
        _cellwise("pow", input, exponent),
        f"PowBackward{2 if is_number(input) else int(not is_number(exponent))}",
    )


def _logical(op: str) -> Any:
    def call(input: Tensor, other: Tensor) -> Any:
        return apply(op, truth(input), truth(other))

    return changing(machine.rename(call, f"logical_{op}"))


logical_and, logical_or, logical_xor = _logical("and"), _logical("or"), _logical("xor")


@changing
def logical_not(input: Tensor) -> Any:
    return apply("not", truth(input))


def clamp(
    input: Tensor, min: Tensor | float | None = None, max: Tensor | float | None = None
) -> Any:
    bounds = [bound for bound in (min, max) if bound is not None]
    tensors = [bound for bound in bounds if isinstance(bound, Tensor)]
    if not bounds:
        raise RuntimeError("clamp needs a min or a max")
    if tensors and len(tensors) < len(bounds):
        if tensors[0]._rank or core.requires_grad(tensors[0]):
            raise TypeError("the bounds of clamp are both tensors or both numbers")
        return clamp(input, *[number_of(bound) for bound in bounds])
    if len(bounds) == len(tensors) == 1:
        return named(apply("maximum" if max is None else "minimum", input, *tensors), "Clamp")
    name = core.common_type(input, *bounds)
    if name == "bool":
        refuse("Tilescope has no model of clamp for truth values")
    least, most = selection.extremes_of(name)
    low, high = [
        usual if bound is None else bound if isinstance(bound, Tensor) else core.held(bound, name)
        for bound, usual in ((min, least), (max, most))
    ]
    y = apply("clamp", input, low, high)
    # An infinity is not at a bound that was left out, so it keeps its gradient.
    open_end = least if min is None else most if max is None else None
    if input._type in FLOATS and open_end is not None and open_end in cells_to_check(input):
        y = apply("where", input == open_end, input, y)
    return named(y, f"ClampBackward{int(not tensors)}")


clip = changing(clamp, "clamp", "clip")


@changing
def clamp_min(input: Tensor, min: Tensor | float) -> Any:
    return named(clamp(input, min), f"ClampMinBackward{int(not is_number(min))}")


@changing
def clamp_max(input: Tensor, max: Tensor | float) -> Any:
    return named(clamp(input, None, max), f"ClampMaxBackward{int(not is_number(max))}")


@changing
def lerp(input: Tensor, end: Tensor, weight: Tensor | float) -> Any:
    if input._type not in FLOATS and isinstance(weight, Tensor):
        refuse("lerp takes floats here")
    core.require_floats("lerp", input)
    core.require_one_type(
        "lerp", input, end, weight if isinstance(weight, Tensor) and weight._rank else None
    )
    return named(input + (end - input) * weight, f"LerpBackward{int(not is_number(weight))}")


@changing
def addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: float = 1) -> Any:
    core.forbid_truths("addcmul", input, tensor1, tensor2)
    name = core.common_type(input, tensor1, tensor2)
    product = cast(tensor1, name) * cast(tensor2, name)
    return named(add(input, product, alpha=+core.held(value, name) if value != 1 else 1), "Addcmul")


@changing
def addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: float = 1) -> Any:
    core.require_floats("addcdiv", builtins.max(tensor1, tensor2, key=lambda x: category(x._type)))
    shape = shapes.common_shape([x._shape for x in (input, tensor1, tensor2)])
    name = core.common_type(input, tensor1, tensor2)
    y = add(input, cast(shapes.broadcast(tensor1, shape), name) / cast(tensor2, name), alpha=+value)
    if tensor2._type not in FLOATS:
        return core.without_gradient(y, "Addcdiv", "addcdiv by integers", input, tensor1)
    return named(y, "Addcdiv")


@method
def isclose(
    input: Tensor, other: Tensor, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> Any:
    core.require_one_type("isclose", input, other)
    a, b = [cast(x, None if x._type in FLOATS else "float32") for x in (input, other)]
    return selection.is_close(a, b, rtol, atol, equal_nan)


@method
def allclose(
    input: Tensor, other: Tensor, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> bool:
    return all(graph.cells(isclose(input, other, rtol, atol, equal_nan)))


@method
def equal(input: Tensor, other: Tensor) -> bool:
    return input._shape == other._shape and all(graph.cells(apply("equal", input, other)))


def where(
    condition: Tensor, input: Tensor | float | None = None, other: Tensor | float | None = None
) -> Any:
    if input is None and other is None:
        return condition.nonzero(as_tuple=True)
    if condition._type not in ("bool", "uint8") or input is None or other is None:
        raise RuntimeError("where takes a condition of truth values, and two things to choose from")
    name = core.common_type(input, other)
    then, otherwise = [
        own if isinstance(own, Tensor) or name in FLOATS else core.held(own, name)
        for own in (input, other)
    ]
    return apply("where", truth(condition), then, otherwise)


def _check_where(args: Any, kwargs: Any) -> None:
    if is_number(kwargs.get("input")):
        raise TypeError("where takes a number to choose from only by position")


where = core.checked(where, _check_where)


def _where(self: Any, condition: Tensor, other: Tensor | float) -> Any:
    return where(condition, self, other)


method(machine.rename(_where, "where"))


@changing
def masked_fill(input: Tensor, mask: Tensor, value: Tensor | float) -> Any:
    if mask._type != "bool":
        raise RuntimeError(
            f"masked_fill takes a mask of truth values, not {mask._type}; compare it, as in mask == 0"
        )
    if isinstance(value, Tensor) and value._rank:
        raise RuntimeError("masked_fill takes a number, or a tensor of rank 0")
    shapes.common_shape([input._shape, mask._shape])
    filler = (
        cast(value, input._type) if isinstance(value, Tensor) else core.held(value, input._type)
    )
    return named(
        graph.step("where", (mask, filler, input)), f"MaskedFillBackward{int(not is_number(value))}"
    )


def _are_plain(op: str, a: Any, b: Any) -> bool:
    """Whether arithmetic on them is no more than its step, as nearly all of a network's is."""
    if type(b) in (float, int):
        return core.is_plain(a) and a._type not in HALVES
    if type(a) in (float, int):
        return op in ("add", "mul") and core.is_plain(b) and b._type not in HALVES
    return core.is_plain(a) and core.is_plain(b)


def _operand(value: Any) -> Any:
    if not isinstance(value, Array) or isinstance(value, Tensor):
        return value if is_number(value) or isinstance(value, Tensor) else None
    if value._library != "numpy":
        return None
    return core.shared(value) if type(value) is value._plain else value._number()


def _operator(op: str) -> Any:
    is_arithmetic = op in ("add", "sub", "mul", "div")

    def operate(left: Any, right: Any) -> Any:
        if is_arithmetic and _are_plain(op, left, right):
            return graph.step(op, (left, right))
        a, b = _operand(left), _operand(right)
        if a is None or b is None:
            return NotImplemented
        if isinstance(left, Array) and left._library == "numpy" and type(left) is left._plain:
            refuse(
                "Tilescope has no model of a NumPy array on the left of a tensor; convert one of them"
            )
        for own, other in ((left, right), (right, left)):
            if isinstance(own, Array) and not isinstance(own, Tensor) and own._rank:
                other.numpy()
        if op == "div" and is_number(a) and b._type in HALVES:
            # PyTorch multiplies by the reciprocal, and in 16 bits the second rounding shows.
            return _cellwise("mul", apply("reciprocal", b), a)
        y = pow(a, b) if op == "pow" else _underived(op, _cellwise(op, a, b), a, b)
        return (
            named(y, "RsubBackward1" if op == "sub" else "Mul")
            if is_number(a) and op in ("sub", "div")
            else y
        )

    return operate


def _in_place(operate: Any) -> Any:
    def change(self: Any, other: Any) -> Any:
        result = operate(self if other is self else core.before_change(self), other)
        if result is NotImplemented:
            return result
        core.check_apart(self, other)
        return core.replace(self, result)

    return change


_OPERATORS = {name: _operator(op) for name, op in OPERATORS.items()}
give_operators(Tensor, _OPERATORS)
for _name, _op in OPERATORS.items():
    if _op not in COMPARISONS:
        setattr(Tensor, f"__i{_name}__", _in_place(_OPERATORS[_name]))
Tensor.__neg__, Tensor.__pos__ = lambda self: neg(self), lambda self: self
Tensor.__abs__, Tensor.__invert__ = lambda self: abs(self), lambda self: bitwise_not(self)
