"""The layers of `torch.nn`. First weights are Tilescope's own draws, in the range that PyTorch draws from."""

import math
from typing import Any

import torch.nn.functional as F

from frameworks import graph
from frameworks.hints import Flag, Ints, Type
from frameworks.shared import randomness
from frameworks.shared.arrays import wholes
from frameworks.shared.layers import for_each_axis
from frameworks.torch import core
from frameworks.torch.core import Tensor
from frameworks.torch.module import Module, Parameter
from python import machine


def _drawn(label: str, shape: Any, dtype: Any, kind: str, spread: float) -> Any:
    return Parameter(
        graph.label(
            randomness.floats(
                Tensor, core.type_name(dtype, "float32"), shape, graph.next_seed(), kind, 0, spread
            ),
            label,
        )
    )


def _filled(label: str, shape: Any, dtype: Any, number: int) -> Any:
    return graph.made(Tensor, core.type_name(dtype, "float32"), shape, [number], label)


def _give_weights(layer: Any, shape: list[int], biases: int | None, dtype: Any) -> None:
    """They lie within ±1/√(the cells that one result reads)."""
    bound = 1 / math.sqrt(max(math.prod(shape[1:]), 1))
    layer.weight = _drawn("weight", shape, dtype, "symmetric", bound)
    layer.bias = None if biases is None else _drawn("bias", [biases], dtype, "symmetric", bound)


def _give_affine(layer: Any, shape: Any, dtype: Any, has_weight: Any, has_bias: Any) -> None:
    layer.weight = Parameter(_filled("weight", shape, dtype, 1)) if has_weight else None
    layer.bias = Parameter(_filled("bias", shape, dtype, 0)) if has_weight and has_bias else None


def _listed(layer: Any, *names: str) -> str:
    return ", ".join([f"{name}={getattr(layer, name)}" for name in names])


class Identity(Module):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def forward(self, input: Any) -> Any:
        return input


class Linear(Module):
    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: Flag = True,
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        super().__init__()
        self.in_features, self.out_features = in_features, out_features
        _give_weights(self, [out_features, in_features], out_features if bias else None, dtype)

    def forward(self, input: Tensor) -> Any:
        return F.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        return f"{_listed(self, 'in_features', 'out_features')}, bias={self.bias is not None}"


class Embedding(Module):
    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        *,
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        super().__init__()
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx = None if padding_idx is None else range(num_embeddings)[padding_idx]
        self.weight = _drawn("weight", [num_embeddings, embedding_dim], dtype, "normal", 1)
        if padding_idx is not None:
            self.weight.data[padding_idx] = 0

    def forward(self, input: Tensor) -> Any:
        return F.embedding(input, self.weight, self.padding_idx)

    def extra_repr(self) -> str:
        return (
            f"{self.num_embeddings}, {self.embedding_dim}"
            + f", padding_idx={self.padding_idx}" * (self.padding_idx is not None)
        )


class _Convolution(Module):
    _count: int

    def _prepare(
        self, channels: tuple[int, int], sizes: dict[str, Any], groups: int, bias: Any, dtype: Any
    ) -> None:
        Module.__init__(self)
        (self.in_channels, self.out_channels), self.groups = channels, groups
        if groups < 1 or channels[0] % groups or channels[1] % groups:
            raise ValueError(
                f"{groups} groups do not divide {channels[0]} and {channels[1]} channels"
            )
        for name, size in sizes.items():
            setattr(
                self,
                name,
                size if isinstance(size, str) else tuple(for_each_axis(size, self._count, name)),
            )
        outer, inner = channels if isinstance(self, _Transposed) else channels[::-1]
        _give_weights(
            self, [outer, inner // groups, *self.kernel_size], channels[1] if bias else None, dtype
        )

    def extra_repr(self) -> str:
        usual = {
            "padding": (0,) * self._count,
            "dilation": (1,) * self._count,
            "output_padding": (0,) * self._count,
            "groups": 1,
        }
        unusual = [name for name in usual if getattr(self, name) != usual[name]]
        last = ", bias=False" * (self.bias is None) + f", padding_mode={self.padding_mode}" * (
            self.padding_mode != "zeros"
        )
        return f"{self.in_channels}, {self.out_channels}, {_listed(self, 'kernel_size', 'stride', *unusual)}{last}"


class _Plain(_Convolution):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        padding: Any = 0,
        dilation: Ints = 1,
        groups: int = 1,
        bias: Flag = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        sizes = {
            "kernel_size": kernel_size,
            "stride": stride,
            "padding": padding,
            "dilation": dilation,
            "output_padding": 0,
        }
        self._prepare((in_channels, out_channels), sizes, groups, bias, dtype)
        self.padding_mode = padding_mode
        if padding_mode not in ("zeros", "reflect", "replicate", "circular") or (
            padding == "same" and set(self.stride) != {1}
        ):
            raise ValueError(
                'padding_mode is zeros, reflect, replicate or circular, and padding="same" needs a stride of 1'
            )

    def forward(self, input: Tensor) -> Any:
        padding = self.padding
        if self.padding_mode != "zeros" and padding != "valid":
            totals = (
                [
                    gap * (taps - 1)
                    for gap, taps in zip(self.dilation, self.kernel_size, strict=False)
                ]
                if padding == "same"
                else [2 * both for both in padding]
            )
            input, padding = (
                F.pad(
                    input,
                    [side for total in totals[::-1] for side in (total // 2, total - total // 2)],
                    self.padding_mode,
                ),
                0,
            )
        return getattr(F, f"conv{self._count}d")(
            input, self.weight, self.bias, self.stride, padding, self.dilation, self.groups
        )


class _Transposed(_Convolution):
    padding_mode = "zeros"

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        padding: Ints = 0,
        output_padding: Ints = 0,
        groups: int = 1,
        bias: Flag = True,
        dilation: Ints = 1,
        *,
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        sizes = {
            "kernel_size": kernel_size,
            "stride": stride,
            "padding": wholes(padding),
            "dilation": dilation,
            "output_padding": output_padding,
        }
        self._prepare((in_channels, out_channels), sizes, groups, bias, dtype)

    def forward(self, input: Tensor) -> Any:
        call = getattr(F, f"conv_transpose{self._count}d")
        return call(
            input,
            self.weight,
            self.bias,
            self.stride,
            self.padding,
            self.output_padding,
            self.groups,
            self.dilation,
        )


class _MaxPool(Module):
    _count: int

    def __init__(
        self,
        kernel_size: Ints,
        stride: Ints = None,
        padding: Ints = 0,
        dilation: Ints = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride, self.padding = (
            kernel_size,
            kernel_size if stride is None else stride,
            padding,
        )
        self.dilation, self.return_indices, self.ceil_mode = dilation, return_indices, ceil_mode

    def forward(self, input: Tensor) -> Any:
        return getattr(F, f"max_pool{self._count}d")(
            input,
            self.kernel_size,
            self.stride,
            self.padding,
            self.dilation,
            self.ceil_mode,
            self.return_indices,
        )

    def extra_repr(self) -> str:
        return _listed(self, "kernel_size", "stride", "padding", "dilation", "ceil_mode")


class _AvgPool(Module):
    _count: int

    def __init__(
        self,
        kernel_size: Ints,
        stride: Ints = None,
        padding: Ints = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        super().__init__()
        sizes: Any = [kernel_size, kernel_size if stride is None else stride, padding]
        sizes = [tuple(wholes(size)) if self._count == 1 else size for size in sizes]
        self.kernel_size, self.stride, self.padding = sizes
        self.ceil_mode, self.count_include_pad = ceil_mode, count_include_pad

    def forward(self, input: Tensor) -> Any:
        return getattr(F, f"avg_pool{self._count}d")(
            input,
            self.kernel_size,
            self.stride,
            self.padding,
            self.ceil_mode,
            self.count_include_pad,
        )

    def extra_repr(self) -> str:
        return _listed(self, "kernel_size", "stride", "padding")


class _AdaptivePool(Module):
    _count: int

    def __init__(self, output_size: Ints) -> None:
        super().__init__()
        self.output_size = output_size

    def forward(self, input: Tensor) -> Any:
        return getattr(F, f"adaptive_avg_pool{self._count}d")(input, self.output_size)

    def extra_repr(self) -> str:
        return _listed(self, "output_size")


class _BatchNorm(Module):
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
        _give_affine(self, [num_features], dtype, affine, bias)
        for name, start in (("running_mean", 0), ("running_var", 1)):
            self.register_buffer(
                name, _filled(name, [num_features], dtype, start) if track_running_stats else None
            )
        self.register_buffer(
            "num_batches_tracked", _filled("batches", [], int, 0) if track_running_stats else None
        )

    def forward(self, input: Tensor) -> Any:
        if input._rank != self._count + 2 and (self._count, input._rank) != (1, 2):
            raise ValueError(f"{type(self).__name__} takes no input of rank {input._rank}")
        momentum = self.momentum
        if self.training and self.track_running_stats:
            batches = self.num_batches_tracked.fill_(self.num_batches_tracked.item() + 1).item()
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

    def extra_repr(self) -> str:
        return f"{self.num_features}, {_listed(self, 'eps', 'momentum', 'affine')}, bias={self.bias is not None}, {_listed(self, 'track_running_stats')}"


def _for_each_count(base: type, name: str) -> list[Any]:
    classes = [
        machine.rename(machine.new_class(_for_each_count, [base]), f"{name}{count}d")
        for count in (1, 2, 3)
    ]
    for count, cls in enumerate(classes, 1):
        cls._count = count
    return classes


Conv1d, Conv2d, Conv3d = _for_each_count(_Plain, "Conv")
ConvTranspose1d, ConvTranspose2d, ConvTranspose3d = _for_each_count(_Transposed, "ConvTranspose")
MaxPool1d, MaxPool2d, MaxPool3d = _for_each_count(_MaxPool, "MaxPool")
AvgPool1d, AvgPool2d, AvgPool3d = _for_each_count(_AvgPool, "AvgPool")
AdaptiveAvgPool1d, AdaptiveAvgPool2d, AdaptiveAvgPool3d = _for_each_count(
    _AdaptivePool, "AdaptiveAvgPool"
)
BatchNorm1d, BatchNorm2d, BatchNorm3d = _for_each_count(_BatchNorm, "BatchNorm")


class LayerNorm(Module):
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
        _give_affine(self, self.normalized_shape, dtype, elementwise_affine, bias)

    def forward(self, input: Tensor) -> Any:
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return f"{self.normalized_shape}, {_listed(self, 'eps', 'elementwise_affine')}, bias={self.bias is not None}"


class GroupNorm(Module):
    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-05,
        affine: Flag = True,
        device: Any = None,
        dtype: Type = None,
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
        _give_affine(self, [num_channels], dtype, affine, True)

    def forward(self, input: Tensor) -> Any:
        return F.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return f"{self.num_groups}, {self.num_channels}, {_listed(self, 'eps', 'affine')}, bias={self.bias is not None}"


class _Function(Module):
    """A layer that passes its options to a function by their names."""

    _function: Any
    # The options that it prints. `inplace` is printed whenever it is on.
    _shown: tuple[str, ...] = ()

    def _keep(self, **options: Any) -> None:
        Module.__init__(self)
        self._names = list(options)
        vars(self).update(options)

    def __init__(self) -> None:
        self._keep()

    def forward(self, *inputs: Any) -> Any:
        return type(self)._function(*inputs, **{name: getattr(self, name) for name in self._names})

    def extra_repr(self) -> str:
        return _listed(
            self,
            *self._shown,
            *["inplace"] * ("inplace" not in self._shown and bool(getattr(self, "inplace", False))),
        )


class _InPlace(_Function):
    def __init__(self, inplace: Flag = False) -> None:
        self._keep(inplace=inplace)


class _Softmax(_Function):
    _shown = ("dim",)

    def __init__(self, dim: int | None = None) -> None:
        self._keep(dim=dim)


class _Dropout(_Function):
    _shown = ("p", "inplace")

    def __init__(self, p: float = 0.5, inplace: Flag = False) -> None:
        if not 0 <= p <= 1:
            raise ValueError(f"a probability lies between 0 and 1, and {p} does not")
        self._keep(p=p, training=True, inplace=inplace)


class _Loss(_Function):
    def __init__(
        self, size_average: None = None, reduce: None = None, reduction: str = "mean"
    ) -> None:
        self._keep(reduction=reduction)


def _calling(base: type, name: str, function: Any) -> Any:
    cls = machine.rename(machine.new_class(_calling, [base]), name)
    cls._function = function
    return cls


Sigmoid, Tanh, LogSigmoid = (
    _calling(_Function, "Sigmoid", F.sigmoid),
    _calling(_Function, "Tanh", F.tanh),
    _calling(_Function, "LogSigmoid", F.logsigmoid),
)
ReLU, ReLU6, SELU = (
    _calling(_InPlace, "ReLU", F.relu),
    _calling(_InPlace, "ReLU6", F.relu6),
    _calling(_InPlace, "SELU", F.selu),
)
SiLU, Mish = _calling(_InPlace, "SiLU", F.silu), _calling(_InPlace, "Mish", F.mish)
Softmax, LogSoftmax = (
    _calling(_Softmax, "Softmax", F.softmax),
    _calling(_Softmax, "LogSoftmax", F.log_softmax),
)
Dropout, Dropout1d = (
    _calling(_Dropout, "Dropout", F.dropout),
    _calling(_Dropout, "Dropout1d", F.dropout1d),
)
Dropout2d, Dropout3d = (
    _calling(_Dropout, "Dropout2d", F.dropout2d),
    _calling(_Dropout, "Dropout3d", F.dropout3d),
)
MSELoss, L1Loss = _calling(_Loss, "MSELoss", F.mse_loss), _calling(_Loss, "L1Loss", F.l1_loss)


class LeakyReLU(_Function):
    _function, _shown = F.leaky_relu, ("negative_slope",)

    def __init__(self, negative_slope: float = 0.01, inplace: Flag = False) -> None:
        self._keep(negative_slope=negative_slope, inplace=inplace)


class ELU(_Function):
    _function, _shown = F.elu, ("alpha",)

    def __init__(self, alpha: float = 1.0, inplace: Flag = False) -> None:
        self._keep(alpha=alpha, inplace=inplace)


class GELU(_Function):
    _function = F.gelu

    def __init__(self, approximate: str = "none") -> None:
        self._keep(approximate=approximate)

    def extra_repr(self) -> str:
        return f"approximate={self.approximate!r}"


class Softplus(_Function):
    _function, _shown = F.softplus, ("beta", "threshold")

    def __init__(self, beta: float = 1.0, threshold: float = 20.0) -> None:
        self._keep(beta=beta, threshold=threshold)


class Flatten(_Function):
    _function, _shown = Tensor.flatten, ("start_dim", "end_dim")

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        self._keep(start_dim=start_dim, end_dim=end_dim)


class Upsample(_Function):
    _function = F.interpolate

    def __init__(
        self,
        size: Ints = None,
        scale_factor: Any = None,
        mode: str = "nearest",
        align_corners: bool | None = None,
    ) -> None:
        factor = (
            tuple(map(float, scale_factor))
            if isinstance(scale_factor, tuple)
            else scale_factor and float(scale_factor)
        )
        self._keep(size=size, scale_factor=factor, mode=mode, align_corners=align_corners)

    def extra_repr(self) -> str:
        return f"{_listed(self, 'size' if self.scale_factor is None else 'scale_factor')}, mode={self.mode!r}"


class CrossEntropyLoss(_Function):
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


class NLLLoss(_Function):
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


class BCELoss(_Function):
    _function = F.binary_cross_entropy

    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: None = None,
        reduce: None = None,
        reduction: str = "mean",
    ) -> None:
        self._keep(weight=weight, reduction=reduction)


class BCEWithLogitsLoss(_Function):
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
