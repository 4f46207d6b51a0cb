"""The norms of `torch.nn`."""

from typing import Any

import torch.nn.functional as F

from frameworks import graph
from frameworks.hints import Flag, Ints, Type
from frameworks.shared.arrays import wholes
from frameworks.torch import init
from frameworks.torch.core import Tensor
from frameworks.torch.layers import filled, for_each_count, listed, new_parameter
from frameworks.torch.module import Module


class _Norm(Module):
    def _give_affine(self, shape: Any, dtype: Any, has_weight: Any, has_bias: Any) -> None:
        self.weight = new_parameter(shape, dtype, has_weight, 1)
        self.bias = new_parameter(shape, dtype, has_weight and has_bias)

    def reset_parameters(self) -> None:
        for name, own in self._own(Tensor) + self._own_buffers():
            init.constant_(own, name in ("weight", "running_var"))


class _Tracking(_Norm):
    _count: int

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-05,
        momentum: float | None = 0.1,
        affine: Flag = True,
        track_running_stats: Flag = True,
        device: Any = None,
        dtype: Type = None,
        *,
        bias: Flag = True,
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum, self.affine, self.track_running_stats = (
            num_features,
            eps,
            momentum,
            affine,
            track_running_stats,
        )
        self._give_affine([num_features], dtype, affine, bias)
        for name, start in (("running_mean", 0), ("running_var", 1)):
            self.register_buffer(
                name, filled(name, [num_features], dtype, start) if track_running_stats else None
            )
        self.register_buffer(
            "num_batches_tracked", filled("batches", [], int, 0) if track_running_stats else None
        )

    def reset_running_stats(self) -> None:
        for name, own in self._own_buffers():
            init.constant_(own, name == "running_var")

    def extra_repr(self) -> str:
        return f"{self.num_features}, {listed(self, 'eps', 'momentum', 'affine')}, bias={self.bias is not None}, {listed(self, 'track_running_stats')}"


class _BatchNorm(_Tracking):
    def _check_input_dim(self, input: Any) -> None:
        if input._rank != self._count + 2 and (self._count, input._rank) != (1, 2):
            raise ValueError(f"{type(self).__name__} takes no input of rank {input._rank}")

    def forward(self, input: Tensor) -> Any:
        self._check_input_dim(input)
        momentum = self.momentum
        if self.training and self.track_running_stats:
            batches = graph.cells(self.num_batches_tracked)[0] + 1
            self.num_batches_tracked.fill_(batches)
            momentum = 1 / batches if momentum is None else momentum
        return F.batch_norm(
            input,
            self.running_mean,
            self.running_var,
            self.weight,
            self.bias,
            self.training or not self.track_running_stats,
            momentum or 0.0,
            self.eps,
        )


class _InstanceNorm(_Tracking):
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-05,
        momentum: float | None = 0.1,
        affine: Flag = False,
        track_running_stats: Flag = False,
        device: Any = None,
        dtype: Type = None,
        *,
        bias: Flag = True,
    ) -> None:
        super().__init__(
            num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias
        )

    def forward(self, input: Tensor) -> Any:
        if input._rank == self._count + 1:
            return _InstanceNorm.forward(self, input[None])[0]
        if input._rank != self._count + 2:
            raise ValueError(f"{type(self).__name__} takes no input of rank {input._rank}")
        uses_own = self.training or not self.track_running_stats
        running = self.running_mean, self.running_var
        return F.instance_norm(
            input, *running, self.weight, self.bias, uses_own, self.momentum or 0.0, self.eps
        )


BatchNorm1d, BatchNorm2d, BatchNorm3d = for_each_count(_BatchNorm, "BatchNorm")
InstanceNorm1d, InstanceNorm2d, InstanceNorm3d = for_each_count(_InstanceNorm, "InstanceNorm")


class LayerNorm(_Norm):
    def __init__(
        self,
        normalized_shape: Ints,
        eps: float = 1e-05,
        elementwise_affine: Flag = True,
        bias: Flag = True,
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        super().__init__()
        self.normalized_shape, self.eps, self.elementwise_affine = (
            tuple(wholes(normalized_shape)),
            eps,
            elementwise_affine,
        )
        self._give_affine(self.normalized_shape, dtype, elementwise_affine, bias)

    def forward(self, input: Tensor) -> Any:
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return f"{self.normalized_shape}, {listed(self, 'eps', 'elementwise_affine')}, bias={self.bias is not None}"


class GroupNorm(_Norm):
    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-05,
        affine: Flag = True,
        device: Any = None,
        dtype: Type = None,
        *,
        bias: Flag = True,
    ) -> None:
        super().__init__()
        if num_channels % num_groups:
            raise ValueError(f"{num_groups} groups do not divide {num_channels} channels")
        self.num_groups, self.num_channels, self.eps, self.affine = (
            num_groups,
            num_channels,
            eps,
            affine,
        )
        self._give_affine([num_channels], dtype, affine, bias)

    def forward(self, input: Tensor) -> Any:
        return F.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return f"{self.num_groups}, {self.num_channels}, {listed(self, 'eps', 'affine')}, bias={self.bias is not None}"


class LocalResponseNorm(Module):
    def __init__(self, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0) -> None:
        super().__init__()
        self.size, self.alpha, self.beta, self.k = size, alpha, beta, k

    def forward(self, input: Tensor) -> Any:
        if input._rank < 3:
            raise ValueError(f"LocalResponseNorm takes no input of rank {input._rank}")
        squares = F.pad((input * input).flatten(2), (0, 0, self.size // 2, (self.size - 1) // 2))
        means = F.avg_pool2d(squares, (self.size, 1), 1).reshape(input.shape)
        return input / (means * self.alpha + self.k) ** self.beta

    def extra_repr(self) -> str:
        return f"{self.size}, {listed(self, 'alpha', 'beta', 'k')}"


class RMSNorm(_Norm):
    def __init__(
        self,
        normalized_shape: Ints,
        eps: float | None = None,
        elementwise_affine: Flag = True,
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = tuple(wholes(normalized_shape))
        self.eps, self.elementwise_affine = eps, elementwise_affine
        self.weight = new_parameter(self.normalized_shape, dtype, elementwise_affine, 1)

    def forward(self, x: Tensor) -> Any:
        return F.rms_norm(x, self.normalized_shape, self.weight, self.eps)

    def extra_repr(self) -> str:
        return f"{self.normalized_shape}, {listed(self, 'eps', 'elementwise_affine')}"
