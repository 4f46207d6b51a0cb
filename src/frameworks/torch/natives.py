"""Layers that `torch` itself has too, some with other signatures than `torch.nn.functional` gives them."""

from typing import Any

from frameworks.hints import Ints
from frameworks.torch import activations, functional, patches, windows
from frameworks.torch.core import Tensor

conv1d, conv2d, conv3d = windows.conv1d, windows.conv2d, windows.conv3d
conv_transpose1d, conv_transpose2d, conv_transpose3d = (
    windows.conv_transpose1d,
    windows.conv_transpose2d,
    windows.conv_transpose3d,
)
avg_pool1d, adaptive_avg_pool1d = windows.avg_pool1d, windows.adaptive_avg_pool1d
layer_norm, group_norm, cosine_similarity = (
    functional.layer_norm,
    functional.group_norm,
    functional.cosine_similarity,
)
pixel_shuffle, pixel_unshuffle, prelu = (
    patches.pixel_shuffle,
    patches.pixel_unshuffle,
    activations.prelu,
)


def _without_indices(pool: Any) -> Any:
    def call(
        input: Tensor,
        kernel_size: Ints,
        stride: Ints = (),
        padding: Ints = 0,
        dilation: Ints = 1,
        ceil_mode: bool = False,
    ) -> Any:
        return pool(input, kernel_size, stride, padding, dilation, ceil_mode)

    return call


max_pool1d, max_pool2d, max_pool3d = map(
    _without_indices, (windows.max_pool1d, windows.max_pool2d, windows.max_pool3d)
)


def dropout(input: Tensor, p: float, train: bool) -> Any:
    return functional.dropout(input, p, train)


def embedding(weight: Tensor, indices: Tensor) -> Any:
    return functional.embedding(indices, weight)
