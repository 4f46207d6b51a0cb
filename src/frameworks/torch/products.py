"""Products of matrices."""

from typing import Any

from frameworks import graph
from frameworks.shared import products, shapes
from frameworks.shared.arrays import Array, give_operators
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
def inner(input: Tensor, other: Tensor) -> Any:
    if input._rank and other._rank:
        _factors("inner", input, other)
    return named(products.inner(input, other), "View" if input._rank and other._rank else "Mul")


@method
def outer(input: Tensor, vec2: Tensor) -> Any:
    return named(products.outer(input, vec2), "Mul")


@method
def kron(input: Tensor, other: Tensor) -> Any:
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
