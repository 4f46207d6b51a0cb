"""Least squares."""

from typing import Any

import torch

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


def _solved(gram: Any, sides: Any) -> Any:
    """Gauss-Jordan elimination, which needs no exchange of rows where the matrix is positive definite."""
    size, rows = gram.shape[-1], torch.cat([gram, sides], -1)
    least = 1e-8 * gram.detach().amax((-2, -1), True)
    for k in range(size):
        pivot = rows[..., k : k + 1, k : k + 1]
        if not all(cells_to_check(pivot > least)):
            refuse("lstsq is modelled only for a matrix that is clearly of full rank")
        unit, is_own = rows[..., k : k + 1, :] / pivot, (torch.arange(size) == k)[:, None]
        rows = torch.where(is_own, unit, rows - rows[..., k : k + 1] * unit)
    return rows[..., size:]


def lstsq(input: Tensor, b: Tensor) -> Any:
    """Of several solutions it gives the shortest. The normal equations lose digits, so they are kept in float64."""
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
    return _Fit(core.named((x[..., 0] if is_vector else x).to(input.dtype), "LinalgLstsq"))
