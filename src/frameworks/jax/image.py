"""`jax.image`."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints
from frameworks.jax.arrays import array_of, usual
from frameworks.shared.arrays import FLOATS, cast, refuse, wholes


def resize(image: Data, shape: Ints, method: str, antialias: Flag = True) -> Any:
    x, sizes = array_of(image), wholes(shape)
    if len(sizes) != x._rank:
        raise ValueError(f"jax.image.resize takes a size for each of the input's {x._rank} axes")
    if method not in ("nearest", "linear", "bilinear", "trilinear", "triangle"):
        refuse(f"a resize here is nearest or linear, not {method!r}")
    if method == "nearest":
        return graph.step("resize", (x,), {"shape": sizes, "mode": "nearest"})
    if not all(map(math.isfinite, graph.cells(x))):
        refuse(
            "JAX weighs every cell of an axis, so an infinity or a NaN spreads further than it does in any step here"
        )
    if antialias and any(size < length for size, length in zip(sizes, x._shape, strict=False)):
        refuse("JAX blurs as it shrinks, which no step does; pass antialias=False")
    return graph.step(
        "resize",
        (x if x._type in FLOATS else cast(x, usual(float)),),
        {"shape": sizes, "mode": "linear"},
    )
