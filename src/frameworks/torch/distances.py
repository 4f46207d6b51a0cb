"""The losses of `torch.nn.functional` that rank or compare embeddings."""

from typing import Any

import torch

from frameworks.hints import Flag
from frameworks.torch.core import Tensor, named
from frameworks.torch.losses import _reduced


def _check_ranks(*tensors: Any) -> None:
    if len({x._rank for x in tensors}) > 1:
        raise RuntimeError(f"these need one rank, but have {[x._rank for x in tensors]}")


def pairwise_distance(
    x1: Tensor, x2: Tensor, p: float = 2.0, eps: float = 1e-06, keepdim: bool = False
) -> Any:
    return named((x1 - x2 + eps).norm(p, -1, keepdim), "NormBackward1")


def margin_ranking_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: None = None,
    reduce: None = None,
    reduction: str = "mean",
) -> Any:
    _check_ranks(input1, input2, target)
    return _reduced((-target * (input1 - input2) + margin).clamp_min(0), reduction, "")


def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-06,
    swap: Flag = False,
    size_average: None = None,
    reduce: None = None,
    reduction: str = "mean",
) -> Any:
    _check_ranks(anchor, positive, negative)
    if margin <= 0:
        raise ValueError(f"a margin must be above 0, and {margin} is not")
    near, far = [pairwise_distance(anchor, other, p, eps) for other in (positive, negative)]
    if swap:
        far = torch.minimum(far, pairwise_distance(positive, negative, p, eps))
    return _reduced((margin + near - far).clamp_min(0), reduction, "")
