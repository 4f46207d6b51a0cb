"""The much-used parts of `math`."""

from collections.abc import Iterable
from typing import Any

from python import machine

pi, e, tau = 3.141592653589793, 2.718281828459045, 6.283185307179586
inf, nan = float("inf"), float("nan")

sqrt, cbrt, exp, expm1, pow = machine.sqrt, machine.cbrt, machine.exp, machine.expm1, machine.power
log1p, log2, log10 = machine.log1p, machine.log2, machine.log10
sin, cos, tan, asin, acos, atan = (
    machine.sin,
    machine.cos,
    machine.tan,
    machine.asin,
    machine.acos,
    machine.atan,
)
sinh, cosh, tanh, asinh, acosh, atanh = (
    machine.sinh,
    machine.cosh,
    machine.tanh,
    machine.asinh,
    machine.acosh,
    machine.atanh,
)
erf, erfc, gamma, lgamma = machine.erf, machine.erfc, machine.gamma, machine.lgamma
atan2, fmod, copysign = machine.atan2, machine.fmod, machine.copysign


def log(x: float, /, *base: float) -> float:
    return machine.log(x) / machine.log(*base) if base else machine.log(x)


def exp2(x: float, /) -> float:
    return machine.power(2, x)


def modf(x: float, /) -> tuple[float, float]:
    fraction = copysign(0, x) if isinf(x) else fmod(x, 1)
    return fraction, copysign(x - fraction, x)


def ldexp(x: float, i: int, /) -> float:
    half = max(min(machine.index(i), 2046), -2148) // 2
    return machine.real(x) * 2.0**half * 2.0 ** (i - half)


def frexp(x: float, /) -> tuple[float, int]:
    if x == 0 or not isfinite(x):
        return machine.real(x), 0
    exponent = floor(log2(fabs(x)))
    exponent += fabs(ldexp(x, -exponent)) >= 1
    return ldexp(x, -exponent), exponent


def trunc(x: Any, /) -> int:
    if machine.special(x, "__trunc__") is not None:
        return x.__trunc__()
    return +x if isinstance(x, int) else machine.truncated(x)


def floor(x: Any, /) -> int:
    if machine.special(x, "__floor__") is not None:
        return x.__floor__()
    return (
        +x if isinstance(x, int) else machine.truncated(machine.real(x) // 1 if isfinite(x) else x)
    )


def ceil(x: Any, /) -> int:
    if machine.special(x, "__ceil__") is not None:
        return x.__ceil__()
    return +x if isinstance(x, int) else -floor(-machine.real(x))


def fabs(x: float, /) -> float:
    return copysign(x, 1)


def isnan(x: float, /) -> bool:
    return machine.real(x) != machine.real(x)


def isinf(x: float, /) -> bool:
    return fabs(x) == inf


def isfinite(x: float, /) -> bool:
    return fabs(x) < inf


def isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    a, b = machine.real(a), machine.real(b)
    return a == b or (isfinite(a - b) and abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


def radians(x: float, /) -> float:
    return machine.real(x) * (pi / 180)


def degrees(x: float, /) -> float:
    return machine.real(x) * (180 / pi)


def hypot(*coordinates: float) -> float:
    length = 0.0
    for coordinate in coordinates:
        length = machine.hypot(length, coordinate)
    return length


def dist(p: Iterable[float], q: Iterable[float], /) -> float:
    return hypot(*[a - b for a, b in zip(p, q, strict=True)])


def fsum(iterable: Iterable[float], /) -> float:
    """Keeps what each addition rounds away, in parts that do not overlap."""
    values = [machine.real(value) for value in iterable]
    if not all(isfinite(value) for value in values):
        return sum(values)
    parts: list[float] = []
    for total in values:
        lost = []
        for part in parts:
            large, small = (total, part) if abs(total) > abs(part) else (part, total)
            total = large + small
            lost.append(small - (total - large))
        parts = [part for part in lost if part] + [total]
    return sum(parts, 0.0)


def prod(iterable: Iterable[Any], /, *, start: Any = 1) -> Any:
    for item in iterable:
        start = start * item
    return start


def factorial(n: int, /) -> int:
    if machine.index(n) < 0:
        raise ValueError("factorial() not defined for negative values")
    return perm(n)


def perm(n: int, k: int | None = None, /) -> int:
    if n < 0 or (k or 0) < 0:
        raise ValueError("this is not defined for negative values")
    return prod(range(max(n - (n if k is None else k) + 1, 0), n + 1))


def comb(n: int, k: int, /) -> int:
    if n < 0 or k < 0:
        raise ValueError("this is not defined for negative values")
    count = int(k <= n)
    for i in range(min(k, n - k)):
        count = count * (n - i) // (i + 1)
    return count


def gcd(*integers: int) -> int:
    divisor = 0
    for other in map(machine.index, integers):
        while other:
            divisor, other = other, divisor % other
    return abs(divisor)


def lcm(*integers: int) -> int:
    multiple = 1
    for other in integers:
        multiple = multiple and abs(multiple // gcd(multiple, other) * other)
    return multiple


def isqrt(n: int, /) -> int:
    root = int(sqrt(machine.index(n)) * (1 + 1e-15))
    while root and root > n // root:
        root = (root + n // root) // 2
    return root
