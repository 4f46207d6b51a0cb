"""The pads, convolutions, pools and resizes of `torch.nn.functional`. Channels come first."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Flag, Ints
from frameworks.shared import layers, shapes
from frameworks.shared.arrays import FLOATS, cells_to_check, helper, refuse, wholes
from frameworks.shared.layers import for_each_axis, unless_ones
from frameworks.torch import core
from frameworks.torch.core import Tensor, named

_PAD_MODES = {"constant": "constant", "replicate": "edge", "reflect": "reflect", "circular": "wrap"}


def pad(input: Tensor, pad: Ints, mode: str = "constant", value: float | None = None) -> Any:
    amounts = core.sizes_of((), pad)
    count = len(amounts) // 2
    if len(amounts) % 2 or count > input._rank:
        raise RuntimeError(
            f"a rank {input._rank} input takes two amounts for each of up to {input._rank} axes, not {len(amounts)}"
        )
    if mode not in _PAD_MODES:
        raise NotImplementedError(f"mode is one of {', '.join(_PAD_MODES)}")
    if mode != "constant" and (value or input._rank - count not in (1, 2) or not 1 <= count <= 3):
        raise RuntimeError(
            f"{mode} mode takes no value, and pads 1 to 3 axes that have 1 or 2 others before them"
        )
    pairs = [(0, 0)] * (input._rank - count) + [amounts[2 * i : 2 * i + 2] for i in range(count)][
        ::-1
    ]
    name = {
        "constant": "ConstantPadNd",
        "replicate": f"ReplicationPad{count}D",
        "reflect": f"ReflectionPad{count}D",
        "circular": "CopySlices",
    }[mode]
    return named(layers.pad(input, pairs, _PAD_MODES[mode], value or 0), name)


def _check_rank(x: Any, count: int) -> None:
    if x._rank not in (count + 1, count + 2):
        raise RuntimeError(
            f"this layer takes an input with {count + 1} or {count + 2} axes, channels included, but this has {x._rank}"
        )


def _batched(x: Any, count: int, work: Any) -> Any:
    """One example may come with no batch axis."""
    _check_rank(x, count)
    return (
        work(x)
        if x._rank == count + 2
        else named(shapes.squeeze(work(shapes.unsqueeze(x, 0)), 0), "SqueezeBackward1")
    )


def _pads(padding: Any, count: int) -> Any:
    return layers.amounts([(both, both) for both in for_each_axis(padding, count, "padding")])


def _convolved(
    op: str,
    count: int,
    tensors: tuple[Any, Any, Any],
    stride: Any,
    dilation: Any,
    options: dict[str, Any],
) -> Any:
    x, weight, bias = tensors
    core.require_one_type("a convolution", *tensors)
    if weight._rank != count + 2 or (bias is not None and bias._rank != 1):
        raise RuntimeError(
            f"this convolution takes a weight with {count + 2} axes, and a vector as its bias"
        )
    options.update(
        strides=unless_ones(for_each_axis(stride, count, "stride")),
        dilations=unless_ones(for_each_axis(dilation, count, "dilation")),
        channels="first",
    )
    return _batched(
        x,
        count,
        lambda x: named(
            graph.step(op, [x, weight] + [bias] * (bias is not None), options), "Convolution"
        ),
    )


def _convolutions(count: int) -> tuple[Any, Any]:
    def conv(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Ints = 1,
        padding: Any = 0,
        dilation: Ints = 1,
        groups: int = 1,
    ) -> Any:
        if isinstance(padding, str) and padding not in ("same", "valid"):
            raise RuntimeError('padding is "same", "valid" or numbers')
        pads = padding if isinstance(padding, str) else _pads(padding, count)
        return _convolved(
            "conv", count, (input, weight, bias), stride, dilation, {"pads": pads, "groups": groups}
        )

    def transposed(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Ints = 1,
        padding: Ints = 0,
        output_padding: Ints = 0,
        groups: int = 1,
        dilation: Ints = 1,
    ) -> Any:
        extra = for_each_axis(output_padding, count, "output_padding")
        options = {
            "pads": _pads(padding, count),
            "groups": groups,
            "outputPadding": extra if any(extra) else None,
        }
        return _convolved("conv_transpose", count, (input, weight, bias), stride, dilation, options)

    return conv, transposed


conv1d, conv_transpose1d = _convolutions(1)
conv2d, conv_transpose2d = _convolutions(2)
conv3d, conv_transpose3d = _convolutions(3)


def _pooled(
    op: str, count: int, x: Any, sizes: tuple[Any, Any, Any], options: dict[str, Any]
) -> Any:
    kernel_size, stride, padding = sizes
    window = for_each_axis(kernel_size, count, "kernel_size")
    _check_rank(x, count)
    if any(
        amount > taps // 2
        for amount, taps in zip(for_each_axis(padding, count, "padding"), window, strict=False)
    ):
        raise RuntimeError("PyTorch pads a pool by at most half its window")
    if (op, count) == ("avg_pool", 3) and any(
        size < taps for size, taps in zip(x._shape[-3:], window, strict=False)
    ):
        raise RuntimeError("this window is larger than the input")
    strides = (
        for_each_axis(stride, count, "stride") if stride is not None and wholes(stride) else None
    )
    y = graph.step(
        op, (x,), {"window": window, "strides": strides, "pads": _pads(padding, count), **options}
    )
    return named(
        y,
        "SqueezeBackward1"
        if count == 1
        else f"MaxPool{count}DWithIndices"
        if op == "max_pool"
        else f"AvgPool{count}D",
    )


def _unevenly(x: Any, sizes: list[int], is_greatest: bool) -> Any:
    """An adaptive pool whose windows differ in length. The last axis goes first, so that the first of equal cells wins."""
    if is_greatest and True in cells_to_check(x.isnan().any()):
        refuse("Tilescope has no model of this pool over NaN")
    y = x
    for axis, size in zip(range(x._rank - 1, 0, -1), sizes[::-1], strict=False):
        length = x._shape[axis]
        spans = [range(i * length // size, -(-(i + 1) * length // size)) for i in range(size)]
        width, after = max(map(len, spans)), [1] * (x._rank - axis - 1)
        # A shorter window takes its last cell again, which an average then leaves out.
        places = helper(
            x,
            [span[min(i, len(span) - 1)] for span in spans for i in range(width)],
            "int32",
            (size, width),
        )
        y = graph.step("gather", (y, places), {"axis": axis})
        if is_greatest:
            y = y.max(axis + 1).values
        else:
            counts = helper(x, map(len, spans), x._type, (size, *after))
            is_own = helper(
                x,
                [i < len(span) for span in spans for i in range(width)],
                "bool",
                (size, width, *after),
            )
            y = y.where(is_own, 0).sum(axis + 1) / counts
    return y


def _pools(count: int) -> tuple[Any, Any, Any, Any]:
    def greatest(
        input: Tensor,
        kernel_size: Ints,
        stride: Ints = None,
        padding: Ints = 0,
        dilation: Ints = 1,
        ceil_mode: bool = False,
        return_indices: Flag = False,
    ) -> Any:
        if unless_ones(for_each_axis(dilation, count, "dilation")) or return_indices:
            refuse("a pool has no dilation here, and gives no indices")
        return _pooled(
            "max_pool", count, input, (kernel_size, stride, padding), {"ceil": ceil_mode}
        )

    def average(
        input: Tensor,
        kernel_size: Ints,
        stride: Ints = None,
        padding: Ints = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: None = None,
    ) -> Any:
        return _pooled(
            "avg_pool",
            count,
            input,
            (kernel_size, stride, padding),
            {"ceil": ceil_mode, "countPads": count_include_pad},
        )

    def adaptive(x: Any, output_size: Any, pool: Any) -> Any:
        lengths = x._shape[-count:]
        given = output_size if isinstance(output_size, (list, tuple)) else [output_size] * count
        sizes = for_each_axis(
            [own if size is None else size for size, own in zip(given, lengths, strict=True)],
            count,
            "output_size",
        )
        if min(*sizes, *lengths) < 1:
            refuse("an adaptive pool has no empty axes here")
        if x._type not in FLOATS:
            refuse("an adaptive pool takes floats here")
        if any(length % size for size, length in zip(sizes, lengths, strict=False)):
            _check_rank(x, count)
            return _unevenly(x, sizes, pool is greatest)
        return pool(x, [length // size for size, length in zip(sizes, lengths, strict=False)])

    def adaptive_greatest(input: Tensor, output_size: Ints) -> Any:
        return named(
            adaptive(input, output_size, greatest),
            "SqueezeBackward1" if count == 1 else f"AdaptiveMaxPool{count}D",
        )

    def adaptive_average(input: Tensor, output_size: Ints) -> Any:
        y = adaptive(input, output_size, average)
        return named(
            y,
            "SqueezeBackward1"
            if count == 1
            else "MeanBackward1"
            if math.prod(y._shape[-count:]) == 1
            else f"AdaptiveAvgPool{count}D",
        )

    return greatest, average, adaptive_greatest, adaptive_average


max_pool1d, avg_pool1d, adaptive_max_pool1d, adaptive_avg_pool1d = _pools(1)
max_pool2d, avg_pool2d, adaptive_max_pool2d, adaptive_avg_pool2d = _pools(2)
max_pool3d, avg_pool3d, adaptive_max_pool3d, adaptive_avg_pool3d = _pools(3)


def interpolate(
    input: Tensor,
    size: Ints = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: Flag = None,
    antialias: Flag = False,
) -> Any:
    lengths = input._shape[2:]
    if (size is None) == (scale_factor is None) or not 1 <= len(lengths) <= 3:
        raise ValueError(
            "interpolate takes a size or a scale_factor, and an input with 3 to 5 axes"
        )
    given = scale_factor if size is None else size
    each = list(given) if isinstance(given, (list, tuple)) else [given] * len(lengths)
    if len(each) != len(lengths):
        raise ValueError(f"there are {len(each)} sizes for {len(lengths)} spatial axes")
    is_linear = mode == ("linear", "bilinear", "trilinear")[len(lengths) - 1]
    if antialias or mode in ("bicubic", "area"):
        refuse("a resize here is nearest or linear, with no antialiasing")
    if not is_linear and (mode not in ("nearest", "nearest-exact") or align_corners is not None):
        raise ValueError(
            f"with these arguments and {len(lengths)} spatial axes, there is no mode {mode!r}"
        )
    if size is None:
        each = [factor * length for factor, length in zip(each, lengths, strict=False)]
        if any(own % 1 for own in each) and not (recompute_scale_factor or align_corners):
            refuse(
                "this scale_factor gives a fraction of a cell, and PyTorch then reads other positions than a step does; give a size"
            )
        each = [math.floor(own) for own in each]
    coordinates = (
        "asymmetric" if mode == "nearest" else "align_corners" if align_corners else "half_pixel"
    )
    y = graph.step(
        "resize",
        (input,),
        {
            "shape": wholes(each),
            "mode": "linear" if is_linear else "nearest",
            "coordinates": coordinates,
        },
    )
    return named(y, f"Upsample{mode.title().replace('-', '')}{len(lengths)}D")
