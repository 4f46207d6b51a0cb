"""The linear layers, activations, dropouts and rearrangements of `torch.nn`."""

import math
from typing import Any

import torch.nn.functional as F

from frameworks import graph
from frameworks.hints import Flag, Ints, Type
from frameworks.torch import init
from frameworks.torch.core import Tensor
from frameworks.torch.layers import (
    Function,
    Weighted,
    calling,
    for_each_count,
    listed,
    new_parameter,
)
from frameworks.torch.module import Module
from frameworks.torch.parameter import Parameter


class Identity(Module):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def forward(self, input: Any) -> Any:
        return input


class Linear(Weighted):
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
        self.weight = new_parameter([out_features, in_features], dtype)
        self.bias = new_parameter([out_features], dtype, bias)
        self.reset_parameters()

    def forward(self, input: Tensor) -> Any:
        return F.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        return f"{listed(self, 'in_features', 'out_features')}, bias={self.bias is not None}"


class Bilinear(Module):
    def __init__(
        self,
        in1_features: int,
        in2_features: int,
        out_features: int,
        bias: Flag = True,
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        super().__init__()
        self.in1_features, self.in2_features, self.out_features = (
            in1_features,
            in2_features,
            out_features,
        )
        self.weight = new_parameter([out_features, in1_features, in2_features], dtype)
        self.bias = new_parameter([out_features], dtype, bias)
        for own in self.parameters():
            init.uniform_(own, -1 / math.sqrt(in1_features), 1 / math.sqrt(in1_features))

    def forward(self, input1: Tensor, input2: Tensor) -> Any:
        return F.bilinear(input1, input2, self.weight, self.bias)

    def extra_repr(self) -> str:
        return f"{listed(self, 'in1_features', 'in2_features', 'out_features')}, bias={self.bias is not None}"


class Embedding(Module):
    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: Flag = False,
        sparse: Flag = False,
        _weight: Tensor | None = None,
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        super().__init__()
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.max_norm, self.norm_type = max_norm, norm_type
        self.scale_grad_by_freq, self.sparse = scale_grad_by_freq, sparse
        self.padding_idx = None if padding_idx is None else range(num_embeddings)[padding_idx]
        if _weight is None:
            self.weight = new_parameter([num_embeddings, embedding_dim], dtype)
            self.reset_parameters()
        else:
            self.weight = Parameter(_weight)

    def reset_parameters(self) -> None:
        init.normal_(self.weight)
        if self.padding_idx is not None:
            self.weight.data[self.padding_idx] = 0

    @classmethod
    def from_pretrained(
        cls, embeddings: Tensor, freeze: bool = True, padding_idx: int | None = None
    ) -> Any:
        count, width = embeddings._shape
        return cls(count, width, padding_idx, _weight=embeddings).requires_grad_(not freeze)

    def forward(self, input: Tensor) -> Any:
        return F.embedding(
            input, self.weight, self.padding_idx, None, 2.0, self.scale_grad_by_freq, self.sparse
        )

    def extra_repr(self) -> str:
        return (
            f"{self.num_embeddings}, {self.embedding_dim}"
            + f", padding_idx={self.padding_idx}" * (self.padding_idx is not None)
            + f", norm_type={self.norm_type}" * (self.norm_type != 2)
            + ", scale_grad_by_freq=True" * bool(self.scale_grad_by_freq)
            + ", sparse=True" * bool(self.sparse)
        )


class _InPlace(Function):
    def __init__(self, inplace: Flag = False) -> None:
        self._keep(inplace=inplace)


class _Softmax(Function):
    _shown = ("dim",)

    def __init__(self, dim: int | None = None) -> None:
        self._keep(dim=dim)


class _Dropout(Function):
    _shown = ("p", "inplace")

    def __init__(self, p: float = 0.5, inplace: Flag = False) -> None:
        if not 0 <= p <= 1:
            raise ValueError(f"a probability lies between 0 and 1, and {p} does not")
        self._keep(p=p, training=True, inplace=inplace)

    def forward(self, input: Tensor) -> Any:
        is_idle = not (self.training and self.p) and not graph.mode("own")
        return input if is_idle else super().forward(input)


Sigmoid, Tanh, LogSigmoid = (
    calling(Function, "Sigmoid", F.sigmoid),
    calling(Function, "Tanh", F.tanh),
    calling(Function, "LogSigmoid", F.logsigmoid),
)
ReLU, ReLU6, SELU = (
    calling(_InPlace, "ReLU", F.relu),
    calling(_InPlace, "ReLU6", F.relu6),
    calling(_InPlace, "SELU", F.selu),
)
SiLU, Mish = calling(_InPlace, "SiLU", F.silu), calling(_InPlace, "Mish", F.mish)
Softmax, LogSoftmax = (
    calling(_Softmax, "Softmax", F.softmax),
    calling(_Softmax, "LogSoftmax", F.log_softmax),
)
Dropout, Dropout1d = (
    calling(_Dropout, "Dropout", F.dropout),
    calling(_Dropout, "Dropout1d", F.dropout1d),
)
Dropout2d, Dropout3d = (
    calling(_Dropout, "Dropout2d", F.dropout2d),
    calling(_Dropout, "Dropout3d", F.dropout3d),
)


class LeakyReLU(Function):
    _function, _shown = F.leaky_relu, ("negative_slope",)

    def __init__(self, negative_slope: float = 0.01, inplace: Flag = False) -> None:
        self._keep(negative_slope=negative_slope, inplace=inplace)


class ELU(Function):
    _function, _shown = F.elu, ("alpha",)

    def __init__(self, alpha: float = 1.0, inplace: Flag = False) -> None:
        self._keep(alpha=alpha, inplace=inplace)


class CELU(Function):
    _function, _shown = F.celu, ("alpha",)

    def __init__(self, alpha: float = 1.0, inplace: Flag = False) -> None:
        self._keep(alpha=alpha, inplace=inplace)


class Threshold(Function):
    _function, _shown = F.threshold, ("threshold", "value")

    def __init__(self, threshold: float, value: float, inplace: Flag = False) -> None:
        self._keep(threshold=threshold, value=value, inplace=inplace)


class Softmax2d(Module):
    def forward(self, input: Tensor) -> Any:
        if input._rank not in (3, 4):
            raise ValueError(f"Softmax2d takes no input of rank {input._rank}")
        return input.softmax(-3)


class GELU(Function):
    _function = F.gelu

    def __init__(self, approximate: str = "none") -> None:
        self._keep(approximate=approximate)

    def extra_repr(self) -> str:
        return f"approximate={self.approximate!r}"


class Softplus(Function):
    _function, _shown = F.softplus, ("beta", "threshold")

    def __init__(self, beta: float = 1.0, threshold: float = 20.0) -> None:
        self._keep(beta=beta, threshold=threshold)


class Flatten(Function):
    _function, _shown = Tensor.flatten, ("start_dim", "end_dim")

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        self._keep(start_dim=start_dim, end_dim=end_dim)


class Upsample(Function):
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
        return f"{listed(self, 'size' if self.scale_factor is None else 'scale_factor')}, mode={self.mode!r}"


class UpsamplingNearest2d(Upsample):
    def __init__(self, size: Ints = None, scale_factor: Any = None) -> None:
        super().__init__(size, scale_factor)


class UpsamplingBilinear2d(Upsample):
    def __init__(self, size: Ints = None, scale_factor: Any = None) -> None:
        super().__init__(size, scale_factor, "bilinear", True)


class Unflatten(Function):
    _shown = ("dim", "unflattened_size")

    def __init__(self, dim: int, unflattened_size: Ints) -> None:
        self._keep(dim=dim, unflattened_size=unflattened_size)

    def forward(self, input: Tensor) -> Any:
        return input.unflatten(self.dim, self.unflattened_size)


class Hardtanh(Function):
    _function, _shown = F.hardtanh, ("min_val", "max_val")

    def __init__(self, min_val: float = -1.0, max_val: float = 1.0, inplace: Flag = False) -> None:
        self._keep(min_val=min_val, max_val=max_val, inplace=inplace)


class GLU(Function):
    _function, _shown = F.glu, ("dim",)

    def __init__(self, dim: int = -1) -> None:
        self._keep(dim=dim)


class PReLU(Module):
    def __init__(
        self, num_parameters: int = 1, init: float = 0.25, device: Any = None, dtype: Type = None
    ) -> None:
        super().__init__()
        self.num_parameters = num_parameters
        self.weight = new_parameter([num_parameters], dtype, True, init)

    def forward(self, input: Tensor) -> Any:
        return F.prelu(input, self.weight)

    def extra_repr(self) -> str:
        return listed(self, "num_parameters")


class _Hard(_InPlace):
    def extra_repr(self) -> str:
        return ""


Hardswish, Hardsigmoid = (
    calling(_Hard, "Hardswish", F.hardswish),
    calling(_Hard, "Hardsigmoid", F.hardsigmoid),
)
Softsign = calling(Function, "Softsign", F.softsign)


class CosineSimilarity(Function):
    _function = F.cosine_similarity

    def __init__(self, dim: int = 1, eps: float = 1e-08) -> None:
        self._keep(dim=dim, eps=eps)


class PixelShuffle(Function):
    _function, _shown = F.pixel_shuffle, ("upscale_factor",)

    def __init__(self, upscale_factor: int) -> None:
        self._keep(upscale_factor=upscale_factor)


class PixelUnshuffle(Function):
    _function, _shown = F.pixel_unshuffle, ("downscale_factor",)

    def __init__(self, downscale_factor: int) -> None:
        self._keep(downscale_factor=downscale_factor)


class PairwiseDistance(Function):
    def __init__(self, p: float = 2.0, eps: float = 1e-06, keepdim: bool = False) -> None:
        self._keep(norm=p, eps=eps, keepdim=keepdim)

    def forward(self, x1: Tensor, x2: Tensor) -> Any:
        return F.pairwise_distance(x1, x2, self.norm, self.eps, self.keepdim)


class DataParallel(Module):
    """With no accelerator it only holds its module."""

    def __init__(
        self, module: Module, device_ids: Any = None, output_device: Any = None, dim: int = 0
    ) -> None:
        super().__init__()
        self.module, self.device_ids = module, list[int]()

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        return self.module(*inputs, **kwargs)


class Fold(Function):
    _function, _shown = F.fold, ("output_size", "kernel_size", "dilation", "padding", "stride")

    def __init__(
        self,
        output_size: Ints,
        kernel_size: Ints,
        dilation: Ints = 1,
        padding: Ints = 0,
        stride: Ints = 1,
    ) -> None:
        sizes = output_size, kernel_size, dilation, padding, stride
        self._keep(**dict(zip(self._shown, sizes, strict=True)))


class Unfold(Function):
    _function, _shown = F.unfold, ("kernel_size", "dilation", "padding", "stride")

    def __init__(
        self, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1
    ) -> None:
        self._keep(kernel_size=kernel_size, dilation=dilation, padding=padding, stride=stride)


class _Pad(Module):
    _count: int
    _mode, value = "constant", None

    def __init__(self, padding: Ints) -> None:
        super().__init__()
        self.padding = (padding,) * 2 * self._count if isinstance(padding, int) else tuple(padding)

    def forward(self, input: Tensor) -> Any:
        return F.pad(input, self.padding, self._mode, self.value)

    def extra_repr(self) -> str:
        return str(self.padding) if self.value is None else listed(self, "padding", "value")


class _ConstantPad(_Pad):
    def __init__(self, padding: Ints, value: Any) -> None:
        super().__init__(padding)
        self.value = value


class _ReflectionPad(_Pad):
    _mode = "reflect"


class _ReplicationPad(_Pad):
    _mode = "replicate"


class _CircularPad(_Pad):
    _mode = "circular"


CircularPad1d, CircularPad2d, CircularPad3d = for_each_count(_CircularPad, "CircularPad")
ZeroPad1d, ZeroPad2d, ZeroPad3d = for_each_count(_Pad, "ZeroPad")
ConstantPad1d, ConstantPad2d, ConstantPad3d = for_each_count(_ConstantPad, "ConstantPad")
ReflectionPad1d, ReflectionPad2d, ReflectionPad3d = for_each_count(_ReflectionPad, "ReflectionPad")
ReplicationPad1d, ReplicationPad2d, ReplicationPad3d = for_each_count(
    _ReplicationPad, "ReplicationPad"
)
