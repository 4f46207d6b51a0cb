"""Calls of `torch.nn.functional` that cut pictures into patches, and put them together."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Ints
from frameworks.shared import layers, shapes
from frameworks.shared.arrays import constant, helper
from frameworks.shared.layers import for_each_axis
from frameworks.torch import core
from frameworks.torch.core import Tensor, named


def _taps(model: Any, lengths: Any, options: tuple[Any, ...]) -> tuple[Any, list[int], list[int]]:
    """For each tap and each stop, its offset in a padded picture; that picture's size; and the padding."""
    names = ("kernel_size", "dilation", "padding", "stride")
    kernel, dilation, padding, stride = [
        for_each_axis(own, 2, name) for own, name in zip(options, names, strict=True)
    ]
    if min(kernel + dilation + stride) < 1 or min(padding) < 0:
        raise RuntimeError(
            "a kernel, its dilation and its stride are above 0, and padding is not negative"
        )
    height, width = padded = [
        length + 2 * own for length, own in zip(lengths, padding, strict=True)
    ]
    rows, columns = [
        range(0, size - (kernel[i] - 1) * dilation[i], stride[i]) for i, size in enumerate(padded)
    ]
    if not rows or not columns:
        raise RuntimeError(f"this kernel does not fit a padded picture of {height}×{width}")
    stops = [row * width + column for row in rows for column in columns]
    taps = [
        i * dilation[0] * width + j * dilation[1]
        for i in range(kernel[0])
        for j in range(kernel[1])
    ]
    return (
        helper(
            model, [tap + stop for tap in taps for stop in stops], "int32", (len(taps), len(stops))
        ),
        padded,
        padding,
    )


def _check(name: str, x: Any, rank: int) -> None:
    if x._type != "bool":
        core.require_floats(name, x)
    if x._rank not in (rank, rank + 1) or 0 in x._shape[-rank:]:
        raise RuntimeError(
            f"{name} takes {rank} axes that are not empty, and perhaps a batch before them"
        )


def unfold(
    input: Tensor, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1
) -> Any:
    _check("unfold", input, 3)
    *batch, channels, height, width = input._shape
    taps, padded, pads = _taps(input, (height, width), (kernel_size, dilation, padding, stride))
    x = (
        layers.pad(input, [(own, own) for own in [0] * (input._rank - 2) + pads], "constant")
        if any(pads)
        else input
    )
    y = graph.step(
        "gather", (shapes.reshape(x, [*batch, channels, math.prod(padded)]), taps), {"axis": -1}
    )
    return named(
        core.whole(shapes.reshape(y, [*batch, channels * len(taps), taps._shape[1]])), "Im2Col"
    )


def fold(
    input: Tensor,
    output_size: Ints,
    kernel_size: Ints,
    dilation: Ints = 1,
    padding: Ints = 0,
    stride: Ints = 1,
) -> Any:
    """Patches that overlap are added up."""
    _check("fold", input, 2)
    lengths = for_each_axis(output_size, 2, "output_size")
    taps, padded, pads = _taps(input, lengths, (kernel_size, dilation, padding, stride))
    *batch, rows, stops = input._shape
    if rows % len(taps) or stops != taps._shape[1]:
        raise RuntimeError(
            f"a kernel of {len(taps)} taps at {taps._shape[1]} stops does not fit shape {input._shape}"
        )
    channels = rows // len(taps)
    zeros = constant(input, 0, input._type, [*batch, channels, math.prod(padded)])
    y = zeros.index_add(
        -1, shapes.flat(taps), shapes.reshape(input, [*batch, channels, len(taps) * stops])
    )
    y = shapes.reshape(y, [*batch, channels, *padded])
    ranges = {y._rank - 2 + i: (own, own + lengths[i], 1) for i, own in enumerate(pads) if own}
    return named(core.whole(shapes.sliced(y, ranges).contiguous()), "Col2Im")


def _regrouped(x: Any, parts: list[int], order: list[int], sizes: list[int], name: str) -> Any:
    """Cuts the last three axes into five, puts those in another order, and joins them again."""
    batch = x._shape[:-3]
    y = shapes.permute(
        shapes.reshape(x, [*batch, *parts]),
        [*range(len(batch)), *[len(batch) + axis for axis in order]],
    )
    y = shapes.reshape(y, [*batch, *sizes])
    return named(core.whole(y.clone() if graph.storage(y)[0] == graph.storage(x)[0] else y), name)


def pixel_shuffle(input: Tensor, upscale_factor: int) -> Any:
    r = upscale_factor
    if input._rank < 3 or r < 1 or input._shape[-3] % r**2:
        raise RuntimeError(
            "pixel_shuffle needs a number of channels that is a multiple of its factor squared"
        )
    channels, (height, width) = input._shape[-3] // r**2, input._shape[-2:]
    return _regrouped(
        input,
        [channels, r, r, height, width],
        [0, 3, 1, 4, 2],
        [channels, height * r, width * r],
        "PixelShuffle",
    )


def pixel_unshuffle(input: Tensor, downscale_factor: int) -> Any:
    r = downscale_factor
    if input._rank < 3 or r < 1 or input._shape[-2] % r or input._shape[-1] % r:
        raise RuntimeError(
            "pixel_unshuffle needs a height and a width that are multiples of its factor"
        )
    channels, height, width = input._shape[-3], input._shape[-2] // r, input._shape[-1] // r
    return _regrouped(
        input,
        [channels, height, r, width, r],
        [0, 2, 4, 1, 3],
        [channels * r * r, height, width],
        "PixelUnshuffle",
    )
