"""`tf.compat.v1.image`, whose resize reads other positions."""

from typing import Any

from frameworks.hints import Data, Flag, Ints
from frameworks.tensorflow.image import _resized


def resize(images: Data, size: Ints, method: Any = "bilinear", align_corners: Flag = False) -> Any:
    return _resized(
        images,
        size,
        {0: "bilinear", 1: "nearest"}.get(method, method),
        "align_corners" if align_corners else "asymmetric",
    )


def resize_bilinear(
    images: Data,
    size: Ints,
    align_corners: Flag = False,
    name: Any = None,
    half_pixel_centers: Flag = False,
) -> Any:
    if align_corners and half_pixel_centers:
        raise ValueError("align_corners and half_pixel_centers cannot both be on")
    return (
        _resized(images, size, "bilinear", "half_pixel")
        if half_pixel_centers
        else resize(images, size, "bilinear", align_corners)
    )
