"""Systems of equations, inverses and factors. They are worked out in float64, one column at a time."""

from typing import Any

import torch

from frameworks.shared import layout
from frameworks.shared.arrays import cells_to_check, refuse
from frameworks.torch import core
from frameworks.torch.core import Tensor


class _Fit:
    def __init__(self, solution: Any) -> None:
        self.solution = solution

    def __getattr__(self, name: str) -> Any:
        refuse("Tilescope gives only the .solution of lstsq")

    def __getitem__(self, index: Any) -> Any:
        return self.solution if index == 0 else self.rest

    def __repr__(self) -> str:
        return str(self.rest)


def _square(name: str, x: Any) -> Any:
    if x._type not in ("float32", "float64") or x._rank < 2 or x._shape[-1] != x._shape[-2]:
        raise RuntimeError(f"{name} takes square matrices of float32 or float64")
    if not x.numel():
        refuse(f"{name} takes no empty tensor here")
    return x.double()


def _result(y: Any, like: Any, name: str, is_vector: bool = False) -> Any:
    """LAPACK lays its results out by columns."""
    y = y.to(like.dtype)
    y = core.whole(y.contiguous() if is_vector else y.mT.contiguous().mT)
    if is_vector and y._rank > 1:
        y._strides = layout.UNKNOWN
    return core.named(y, name)


def _solved(square: Any, sides: Any, least: float = 1e-8) -> Any:
    """Gauss-Jordan elimination. A pivot under that share of the largest cell is mostly rounding."""
    rows, places = torch.cat([square, sides], -1), torch.arange(square.shape[-1])[:, None]
    floor = least * square.detach().abs().amax((-2, -1), True)
    for k in range(len(places)):
        best = rows.detach()[..., k:, k : k + 1].abs().argmax(-2, True) + k
        order = torch.where(places == k, best, torch.where(places == best, k, places))
        rows = rows.gather(-2, order.expand(rows.shape))
        pivot = rows[..., k : k + 1, k : k + 1]
        if not all(cells_to_check(pivot.abs() > floor)):
            refuse("this is modelled only for a matrix that is clearly of full rank")
        unit = rows[..., k : k + 1, :] / pivot
        rows = torch.where(places == k, unit, rows - rows[..., k : k + 1] * unit)
    return rows[..., len(places) :]


def solve(A: Tensor, B: Tensor) -> Any:
    core.require_one_type("solve", A, B)
    square, is_vector = _square("solve", A), B._rank == 1 or B._shape == A._shape[:-1]
    sides = (B[..., None] if is_vector else B).double()
    if sides._shape[-2:-1] != A._shape[-1:]:
        raise RuntimeError(f"a right side of shape {B._shape} does not fit shape {A._shape}")
    batch = torch.broadcast_shapes(square.shape[:-2], sides.shape[:-2])
    square, sides = [own.expand(*batch, -1, -1) for own in (square, sides)]
    x = _solved(square, sides, 64 * torch.finfo(A.dtype).eps)
    return _result(x[..., 0] if is_vector else x, A, "LinalgSolveEx", is_vector)


def inv(A: Tensor) -> Any:
    ones = torch.eye(_square("inv", A).shape[-1], dtype=A.dtype).expand(A.shape)
    return core.named(solve(A, ones), "LinalgInvEx")


def cholesky(input: Tensor, *, upper: bool = False) -> Any:
    square = _square("cholesky", input)
    floor = 64 * torch.finfo(input.dtype).eps * square.detach().abs().amax((-2, -1), True)
    if not all(cells_to_check((square - square.mT).abs() <= floor)):
        refuse("cholesky takes only a symmetric matrix here")
    # PyTorch shares the gradient between the two triangles.
    rest, columns = (square + square.mT) / 2, []
    for k in range(square.shape[-1]):
        pivot = rest[..., k : k + 1, k : k + 1]
        if any(cells_to_check(pivot < -floor)):
            raise RuntimeError("this matrix is not positive definite")
        if not all(cells_to_check(pivot > floor)):
            refuse("cholesky is modelled only for a matrix that is clearly positive definite")
        columns.append(rest[..., k : k + 1] / pivot.sqrt())
        rest = rest - columns[-1] * columns[-1].mT
    lower = torch.cat(columns, -1).tril()
    return _result(lower.mT if upper else lower, input, "LinalgCholeskyEx")


def lstsq(input: Tensor, b: Tensor) -> Any:
    """Of several solutions it gives the shortest."""
    core.require_one_type("lstsq", input, b)
    if input._type not in ("float32", "float64") or input._rank < 2:
        raise RuntimeError("lstsq takes matrices of float32 or float64")
    is_vector = b._shape == input._shape[:-1]
    a, sides = input.double(), (b[..., None] if is_vector else b).double()
    if sides._shape[:-1] != a._shape[:-1] or not a.numel():
        refuse("lstsq takes one right side for each matrix here, with as many rows")
    if a.shape[-2] >= a.shape[-1]:
        x = _solved(a.mT @ a, a.mT @ sides)
    else:
        x = a.mT @ _solved(a @ a.mT, sides)
    solution = _result(x[..., 0] if is_vector else x, input, "LinalgLstsq", is_vector)
    # It is a part of a larger buffer.
    solution._strides = layout.UNKNOWN
    return _Fit(solution)
