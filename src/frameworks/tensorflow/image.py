"""`tf.image`."""

from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints
from frameworks.shared.arrays import cast, is_all_finite, refuse, wholes
from frameworks.tensorflow.core import tensor_of


def _resized(images: Any, size: Any, method: Any, coordinates: str) -> Any:
    x = tensor_of(images)
    if x._rank not in (3, 4) or len(wholes(size)) != 2:
        raise ValueError("resize takes pictures with 3 or 4 axes, and a height and a width")
    if method not in ("nearest", "bilinear"):
        refuse(f"a resize here is nearest or bilinear, not {method!r}")
    if x._type == "bool":
        refuse("a resize takes numbers here")
    if method == "bilinear" and not is_all_finite(x):
        refuse("Tilescope has no model of how TensorFlow blends NaN and the infinities")
    options = {
        "shape": wholes(size),
        "axes": [-3, -2],
        "mode": "nearest" if method == "nearest" else "linear",
        "coordinates": coordinates,
    }
    return graph.step("resize", (x if method == "nearest" else cast(x, "float32"),), options)


def resize(
    images: Data,
    size: Ints,
    method: str = "bilinear",
    preserve_aspect_ratio: Flag = False,
    antialias: Flag = False,
    name: Any = None,
) -> Any:
    if preserve_aspect_ratio or antialias:
        refuse("a resize here keeps no aspect ratio, and has no antialiasing")
    return _resized(images, size, method, "half_pixel")
