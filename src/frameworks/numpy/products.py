"""Products of vectors, matrices and polynomials. JAX has these too."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data
from frameworks.shared import layers, products, selection, shapes
from frameworks.shared.arrays import cast, refuse

from .arrays import IS_JAX, array_of, as_array, floats, method, ndarray, operands, result


def _product(work: Any, *given: Any) -> Any:
    factors = operands(*[array_of(own) for own in given])
    return result(work(*factors), *factors)


def matmul(x1: Data, x2: Data, /) -> Any:
    return _product(products.matmul, x1, x2)


@method
def dot(a: Data, b: Data) -> Any:
    a, b = array_of(a), array_of(b)
    if 0 in (a._rank, b._rank):
        return a * b
    return (
        matmul(a, b)
        if b._rank <= 2
        else _product(lambda a, b: products.contract(a, b, -1, -2), a, b)
    )


def vdot(a: Data, b: Data, /) -> Any:
    return matmul(shapes.flat(array_of(a)), shapes.flat(array_of(b)))


def inner(a: Data, b: Data, /) -> Any:
    return _product(products.inner, a, b)


def outer(a: Data, b: Data) -> Any:
    return _product(products.outer, shapes.flat(array_of(a)), shapes.flat(array_of(b)))


def matvec(x1: Data, x2: Data, /) -> Any:
    return _product(products.matvec, x1, x2)


def kron(a: Data, b: Data) -> Any:
    if IS_JAX and array_of(a)._type == array_of(b)._type == "bool":
        raise TypeError("JAX's kron takes numbers, not truth values")
    return _product(products.kron, a, b)


def tensordot(a: Data, b: Data, axes: Any = 2) -> Any:
    count = max(axes, 0) if isinstance(axes, int) else axes
    return as_array(_product(lambda a, b: products.tensordot(a, b, count), a, b))


def einsum(
    subscripts: Any, /, *operands: Data, optimize: Any = False, precision: Any = None
) -> Any:
    arrays = [array_of(own) for own in operands]
    if isinstance(subscripts, str) and not IS_JAX:
        inputs, arrow, output = subscripts.replace(" ", "").partition("->")
        terms = zip(inputs.split(","), arrays, strict=False)
        # With no arrow, one operand's letters are sorted, and that is a view too.
        if not arrow and inputs.isalpha() and len(set(inputs)) == len(inputs):
            subscripts = f"{inputs}->{''.join(sorted(inputs))}"
        if (
            arrow
            and "..." not in output
            and [x for term, x in terms if "..." in term and x._rank > len(term) - 3]
        ):
            raise ValueError("NumPy's einsum does not add up over ...; put it in the result too")
    return _product(lambda *factors: products.einsum(subscripts, factors), *arrays)


def vecdot(x1: Data, x2: Data, /, *, axis: int = -1) -> Any:
    a, b = [shapes.move_axes(array_of(own), axis, -1) for own in (x1, x2)]
    if a._shape[-1] != b._shape[-1]:
        raise ValueError(f"vectors of {a._shape[-1]} and {b._shape[-1]} cells have no dot product")
    return einsum("...i,...i->...", a, b)


def cross(a: Data, b: Data, *, axis: int = -1) -> Any:
    a, b = [shapes.move_axes(array_of(own), axis, -1) for own in (a, b)]
    if (a._shape[-1], b._shape[-1]) != (3, 3) or "bool" in (a._type, b._type):
        refuse("cross is modelled only for vectors of three numbers")
    (a1, b1), (a2, b2) = [[selection.roll(own, [by], [-1]) for own in (a, b)] for by in (-1, 1)]
    return shapes.move_axes(a1 * b2 - a2 * b1, -1, axis)


def _slid(a: Any, v: Any, mode: str, is_flipped: bool) -> Any:
    x, kernel = [shapes.at_least(array_of(own), int(is_flipped and not IS_JAX)) for own in (a, v)]
    if (x._rank, kernel._rank) != (1, 1) or 0 in x._shape + kernel._shape:
        raise ValueError("this takes two vectors that are not empty")
    name = graph.common_type(ndarray, (x, kernel))
    x, kernel = [floats(cast(own, name)) if IS_JAX else cast(own, name) for own in (x, kernel)]
    if len(kernel) > len(x):
        y = _slid(kernel, x, mode, is_flipped)
        return y if is_flipped else y[::-1].copy()
    reach = len(kernel) - 1
    pads = {"valid": [0, 0], "same": [reach - reach // 2, reach // 2], "full": [reach, reach]}
    if mode not in pads:
        raise ValueError('the mode is "valid", "same" or "full"')
    if not all(map(math.isfinite, graph.cells(kernel))):
        refuse("Tilescope has no model of sliding an infinity or a NaN past the ends of a vector")
    x = layers.pad(x, [pads[mode]], "constant") if any(pads[mode]) else x
    windows = selection.windows(x, 0, len(kernel), 1)
    y = products.matmul(windows, shapes.flip(kernel, 0) if is_flipped else kernel)
    return result(y, array_of(a), array_of(v))


def convolve(a: Data, v: Data, mode: str = "full") -> Any:
    return _slid(a, v, mode, True)


def correlate(a: Data, v: Data, mode: str = "valid") -> Any:
    return _slid(a, v, mode, False)


def polyval(p: Data, x: Data) -> Any:
    coefficients, points = array_of(p), array_of(x)
    if coefficients._rank != 1:
        refuse("a polynomial's coefficients are a vector here")
    if IS_JAX:
        name = graph.common_type(ndarray, operands(coefficients, points))
        coefficients, points = cast(coefficients, name), cast(points, name)
    y = graph.made(ndarray, points._type, points._shape, [0], "zeros")
    for coefficient in coefficients:
        y = y * points + coefficient
    return y
