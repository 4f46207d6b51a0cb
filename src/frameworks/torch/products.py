"""Products of matrices."""

from typing import Any

from frameworks import graph
from frameworks.shared import products, selection, shapes
from frameworks.shared.arrays import (
    FLOATS,
    HALVES,
    Array,
    cast,
    constant,
    give_operators,
    is_all_finite,
    refuse,
    widened,
)
from frameworks.torch import core
from frameworks.torch.core import Tensor, method, named

_synonyms = core.NumpyWords


def _factors(name: str, a: Any, b: Any, ranks: tuple[int, int] | None = None) -> None:
    core.require_one_type(name, a, b)
    core.forbid_truths(name, a)
    if ranks is not None and (a._rank, b._rank) != ranks:
        raise RuntimeError(
            f"{name} takes tensors of ranks {ranks[0]} and {ranks[1]}, not {a._rank} and {b._rank}; @ takes any"
        )


@method
def matmul(input: Tensor, other: Tensor) -> Any:
    _factors("matmul", input, other)
    name = {(1, 1): "Dot", (2, 1): "Mv", (1, 2): "SqueezeBackward4", (2, 2): "Mm"}.get(
        (input._rank, other._rank), "UnsafeView"
    )
    return named(products.matmul(input, other), name)


@method
def mm(input: Tensor, mat2: Tensor) -> Any:
    _factors("mm", input, mat2, (2, 2))
    return matmul(input, mat2)


@method
def mv(input: Tensor, vec: Tensor) -> Any:
    _factors("mv", input, vec, (2, 1))
    return matmul(input, vec)


@method
def dot(input: Tensor, tensor: Tensor) -> Any:
    _factors("dot", input, tensor, (1, 1))
    return matmul(input, tensor)


@method
def bmm(input: Tensor, mat2: Tensor) -> Any:
    _factors("bmm", input, mat2, (3, 3))
    if input._shape[0] != mat2._shape[0]:
        raise RuntimeError(
            f"bmm takes batches of one size, not {input._shape[0]} and {mat2._shape[0]}"
        )
    return named(products.matmul(input, mat2), "Bmm")


def _plus(name: str, input: Any, product: Any, beta: Any, alpha: Any) -> Any:
    core.require_one_type(name, product, input)
    term = shapes.broadcast(input, product._shape)
    scaled = product if alpha == 1 else product * core.held(alpha, product._type)
    # With a beta of 0 the input is not read, so that its NaNs do no harm.
    if beta == 0 and core.requires_grad(term):
        scaled = scaled.where(constant(term, True, "bool"), term)
    return named(
        scaled
        if beta == 0
        else scaled + (term if beta == 1 else term * core.held(beta, term._type)),
        name,
    )


@method
def addmm(input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: float = 1, alpha: float = 1) -> Any:
    return _plus("Addmm", input, mm(mat1, mat2), beta, alpha)


@method
def baddbmm(
    input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: float = 1, alpha: float = 1
) -> Any:
    return _plus("Baddbmm", input, bmm(batch1, batch2), beta, alpha)


@method
def addmv(input: Tensor, mat: Tensor, vec: Tensor, *, beta: float = 1, alpha: float = 1) -> Any:
    return _plus("Addmv", input, mv(mat, vec), beta, alpha)


@method
def matrix_power(input: Tensor, n: int) -> Any:
    if input._rank < 2 or input._shape[-1] != input._shape[-2]:
        raise RuntimeError("matrix_power takes square matrices")
    if n < 0:
        refuse("Tilescope has no model of the inverse of a matrix")
    if n == 0:
        core.check_untracked("the power 0 of a matrix", input)
        return selection.eye(Tensor, input._type, *input._shape[-2:]).expand_as(input).clone()
    if n == 1:
        return input.clone()
    half = input if n < 4 else matrix_power(input, n // 2)
    return half @ half @ input if n % 2 else half @ half


@method
def cross(input: Tensor, other: Tensor, dim: int | None = None) -> Any:
    """Without a dim, it works along the first axis of 3 cells."""
    _factors("cross", input, other)
    axis = (
        input._shape.index(3) if dim is None and 3 in input._shape else -1 if dim is None else dim
    )
    if input._rank != other._rank or {
        x._shape[shapes.axis_in(x._rank, axis)] for x in (input, other)
    } != {3}:
        raise RuntimeError("a cross product takes tensors of one rank, with 3 cells along its axis")
    a, b = [[widened(x).roll(shift, axis) for shift in (-1, 1)] for x in (input, other)]
    return named(cast(a[0] * b[1] - a[1] * b[0], input._type), "LinalgCross")


def cdist(x1: Tensor, x2: Tensor, p: float = 2.0) -> Any:
    """It takes the differences, where for many points PyTorch's products of matrices lose digits."""
    core.require_one_type("cdist", x1, x2)
    if (
        min(x1._rank, x2._rank) < 2
        or x1._shape[-1] != x2._shape[-1]
        or p < 0
        or x1._type not in FLOATS
    ):
        raise RuntimeError(
            "cdist takes two matrices of floats with as many columns, and a p that is not negative"
        )
    if x1._type in HALVES:
        refuse("PyTorch has cdist in half precision only for some shapes")
    differences = x1.unsqueeze(-2) - x2.unsqueeze(-3)
    name = "View" if p == 2 and max(x1._shape[-2], x2._shape[-2]) > 25 else "Cdist"
    if p in (1, 2) and is_all_finite(x1) and is_all_finite(x2):
        return named(differences.norm(p, -1), name)
    return core.without_gradient(differences.detach().norm(p, -1), name, "this distance", x1, x2)


@method
def inner(input: Tensor, other: Tensor) -> Any:
    if input._rank and other._rank:
        _factors("inner", input, other)
    return named(products.inner(input, other), "View" if input._rank and other._rank else "Mul")


@method
def outer(input: Tensor, vec2: Tensor) -> Any:
    return named(products.outer(input, vec2), "Mul")


@method
def kron(input: Tensor, other: Tensor) -> Any:
    if not (input.is_contiguous() and other.is_contiguous()):
        refuse("PyTorch's kron fails on some tensors that are not contiguous; use .contiguous()")
    return named(products.kron(input, other), "UnsafeView")


def tensordot(a: Tensor, b: Tensor, dims: Any = 2) -> Any:
    _factors("tensordot", a, b)
    return named(
        products.tensordot(a, b, dims.tolist() if isinstance(dims, Array) else dims), "View"
    )


def einsum(equation: str, *operands: Any) -> Any:
    tensors = core.tensors_of(
        operands[0] if len(operands) == 1 and isinstance(operands[0], (list, tuple)) else operands
    )
    inputs, arrow, output = equation.partition("->")
    sums = any(
        letter.isalpha() and (letter not in output if arrow else inputs.count(letter) > 1)
        for letter in inputs
    )
    if sums and len(tensors) > 1:
        _factors("einsum", tensors[0], tensors[1])
        core.require_one_type("einsum", *tensors)
    y = products.einsum(equation, tensors)
    is_widened = (
        len(tensors) == 1 and sums and y._type in ("bool", "uint8", "int8", "int16", "int32")
    )
    y = (
        products.einsum(equation, [graph.step("cast", tensors, {"dtype": "int64"})])
        if is_widened
        else y
    )
    return named(
        y,
        ("View" if sums else "Mul") if len(tensors) > 1 else "SumBackward1" if sums else "Permute",
    )


give_operators(
    Tensor,
    {
        "matmul": lambda a, b: (
            matmul(a, b) if isinstance(a, Tensor) and isinstance(b, Tensor) else NotImplemented
        )
    },
)
