"""The losses of `torch.nn`."""

from typing import Any

import torch.nn.functional as F

from frameworks.hints import Flag
from frameworks.torch.core import Tensor
from frameworks.torch.layers import Function, calling


def _reduction(size_average: Any, reduce: Any, reduction: str) -> str:
    """The reduction. The two older options override it if either is given."""
    if size_average is None and reduce is None:
        return reduction
    if reduce is not None and not reduce:
        return "none"
    return "mean" if size_average is None or size_average else "sum"


class _Loss(Function):
    def __init__(
        self, size_average: Flag = None, reduce: Flag = None, reduction: str = "mean"
    ) -> None:
        self._keep(reduction=_reduction(size_average, reduce, reduction))

    def _keep(self, **options: Any) -> None:
        super()._keep(**options)
        self._persistent.update({name: True for name in options if name.endswith("weight")})

    def forward(self, input: Tensor, target: Tensor) -> Any:
        return super().forward(input, target)


MSELoss, L1Loss = calling(_Loss, "MSELoss", F.mse_loss), calling(_Loss, "L1Loss", F.l1_loss)


class SmoothL1Loss(_Loss):
    _function = F.smooth_l1_loss

    def __init__(
        self,
        size_average: Flag = None,
        reduce: Flag = None,
        reduction: str = "mean",
        beta: float = 1.0,
    ) -> None:
        self._keep(reduction=_reduction(size_average, reduce, reduction), beta=beta)


class HuberLoss(_Loss):
    _function = F.huber_loss

    def __init__(self, reduction: str = "mean", delta: float = 1.0) -> None:
        self._keep(reduction=reduction, delta=delta)


class KLDivLoss(_Loss):
    _function = F.kl_div

    def __init__(
        self,
        size_average: Flag = None,
        reduce: Flag = None,
        reduction: str = "mean",
        log_target: Flag = False,
    ) -> None:
        self._keep(reduction=_reduction(size_average, reduce, reduction), log_target=log_target)


class CrossEntropyLoss(_Loss):
    _function = F.cross_entropy

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: Flag = None,
        ignore_index: int = -100,
        reduce: Flag = None,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        self._keep(
            weight=weight,
            ignore_index=ignore_index,
            reduction=_reduction(size_average, reduce, reduction),
            label_smoothing=label_smoothing,
        )


class NLLLoss(_Loss):
    _function = F.nll_loss

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: Flag = None,
        ignore_index: int = -100,
        reduce: Flag = None,
        reduction: str = "mean",
    ) -> None:
        self._keep(
            weight=weight,
            ignore_index=ignore_index,
            reduction=_reduction(size_average, reduce, reduction),
        )


class BCELoss(_Loss):
    _function = F.binary_cross_entropy

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: Flag = None,
        reduce: Flag = None,
        reduction: str = "mean",
    ) -> None:
        self._keep(weight=weight, reduction=_reduction(size_average, reduce, reduction))


class BCEWithLogitsLoss(_Loss):
    _function = F.binary_cross_entropy_with_logits

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: Flag = None,
        reduce: Flag = None,
        reduction: str = "mean",
        pos_weight: Tensor | None = None,
    ) -> None:
        self._keep(
            weight=weight,
            reduction=_reduction(size_average, reduce, reduction),
            pos_weight=pos_weight,
        )


class MarginRankingLoss(Function):
    _function = F.margin_ranking_loss

    def __init__(
        self,
        margin: float = 0.0,
        size_average: Flag = None,
        reduce: Flag = None,
        reduction: str = "mean",
    ) -> None:
        self._keep(margin=margin, reduction=_reduction(size_average, reduce, reduction))


class TripletMarginLoss(Function):
    _function = F.triplet_margin_loss

    def __init__(
        self,
        margin: float = 1.0,
        p: float = 2.0,
        eps: float = 1e-06,
        swap: Flag = False,
        size_average: Flag = None,
        reduce: Flag = None,
        reduction: str = "mean",
    ) -> None:
        self._keep(
            margin=margin,
            p=p,
            eps=eps,
            swap=swap,
            reduction=_reduction(size_average, reduce, reduction),
        )
