"""The convolutions and pools of `torch.nn`."""

from typing import Any

import torch.nn.functional as F

from frameworks.hints import Flag, Ints, Type
from frameworks.shared.arrays import wholes
from frameworks.shared.layers import for_each_axis
from frameworks.torch.core import Tensor
from frameworks.torch.layers import Weighted, for_each_count, listed, new_parameter
from frameworks.torch.module import Module


class _Convolution(Weighted):
    _count: int
    transposed = False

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
        self.weight = new_parameter([outer, inner // groups, *self.kernel_size], dtype)
        self.bias = new_parameter([channels[1]], dtype, bias)
        self.reset_parameters()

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
        return f"{self.in_channels}, {self.out_channels}, {listed(self, 'kernel_size', 'stride', *unusual)}{last}"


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
        return self._conv_forward(input, self.weight, self.bias)

    def _conv_forward(self, input: Any, weight: Any, bias: Any) -> Any:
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
            input, weight, bias, self.stride, padding, self.dilation, self.groups
        )


class _Transposed(_Convolution):
    padding_mode, transposed = "zeros", True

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
        padding_mode: str = "zeros",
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
        if padding_mode != "zeros":
            raise ValueError("a transposed convolution pads only with zeros")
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
        return listed(self, "kernel_size", "stride", "padding", "dilation", "ceil_mode")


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
        return listed(self, "kernel_size", "stride", "padding")


class _AdaptivePool(Module):
    _count: int

    def __init__(self, output_size: Ints) -> None:
        super().__init__()
        self.output_size = output_size

    def forward(self, input: Tensor) -> Any:
        return getattr(F, f"adaptive_avg_pool{self._count}d")(input, self.output_size)

    def extra_repr(self) -> str:
        return listed(self, "output_size")


class _AdaptiveMaxPool(_AdaptivePool):
    def forward(self, input: Tensor) -> Any:
        return getattr(F, f"adaptive_max_pool{self._count}d")(input, self.output_size)


Conv1d, Conv2d, Conv3d = for_each_count(_Plain, "Conv")
ConvTranspose1d, ConvTranspose2d, ConvTranspose3d = for_each_count(_Transposed, "ConvTranspose")
MaxPool1d, MaxPool2d, MaxPool3d = for_each_count(_MaxPool, "MaxPool")
AvgPool1d, AvgPool2d, AvgPool3d = for_each_count(_AvgPool, "AvgPool")
AdaptiveAvgPool1d, AdaptiveAvgPool2d, AdaptiveAvgPool3d = for_each_count(
    _AdaptivePool, "AdaptiveAvgPool"
)
AdaptiveMaxPool1d, AdaptiveMaxPool2d, _ = for_each_count(_AdaptiveMaxPool, "AdaptiveMaxPool")
