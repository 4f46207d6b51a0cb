"""The losses of `torch.nn`."""

from typing import Any

import torch.nn.functional as F

from frameworks.hints import Flag
from frameworks.torch.core import Tensor
from frameworks.torch.layers import Function, calling


class _Loss(Function):
    def __init__(
        self, size_average: None = None, reduce: None = None, reduction: str = "mean"
    ) -> None:
        self._keep(reduction=reduction)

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
        size_average: None = None,
        reduce: None = None,
        reduction: str = "mean",
        beta: float = 1.0,
    ) -> None:
        self._keep(reduction=reduction, beta=beta)


class HuberLoss(_Loss):
    _function = F.huber_loss

    def __init__(self, reduction: str = "mean", delta: float = 1.0) -> None:
        self._keep(reduction=reduction, delta=delta)


class KLDivLoss(_Loss):
    _function = F.kl_div

    def __init__(
        self,
        size_average: None = None,
        reduce: None = None,
        reduction: str = "mean",
        log_target: Flag = False,
    ) -> None:
        self._keep(reduction=reduction, log_target=log_target)


class CrossEntropyLoss(_Loss):
    _function = F.cross_entropy

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: None = None,
        ignore_index: int = -100,
        reduce: None = None,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        self._keep(
            weight=weight,
            ignore_index=ignore_index,
            reduction=reduction,
            label_smoothing=label_smoothing,
        )


class NLLLoss(_Loss):
    _function = F.nll_loss

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: None = None,
        ignore_index: int = -100,
        reduce: None = None,
        reduction: str = "mean",
    ) -> None:
        self._keep(weight=weight, ignore_index=ignore_index, reduction=reduction)


class BCELoss(_Loss):
    _function = F.binary_cross_entropy

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: None = None,
        reduce: None = None,
        reduction: str = "mean",
    ) -> None:
        self._keep(weight=weight, reduction=reduction)


class BCEWithLogitsLoss(_Loss):
    _function = F.binary_cross_entropy_with_logits

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: None = None,
        reduce: None = None,
        reduction: str = "mean",
        pos_weight: Tensor | None = None,
    ) -> None:
        self._keep(weight=weight, reduction=reduction, pos_weight=pos_weight)
