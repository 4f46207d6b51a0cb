"""`tf.random`, with Tilescope's own numbers."""

from typing import Any

from frameworks import graph
from frameworks.hints import Ints, Type
from frameworks.shared import randomness
from frameworks.shared.arrays import FLOATS, wholes
from frameworks.tensorflow.core import Tensor, type_name


def set_seed(seed: int) -> None:
    graph.stream(seed, 0)


def normal(
    shape: Ints,
    mean: float = 0.0,
    stddev: float = 1.0,
    dtype: Type = None,
    seed: Any = None,
    name: Any = None,
) -> Any:
    return randomness.floats(
        Tensor,
        type_name(dtype, "float32"),
        wholes(shape),
        graph.next_seed(),
        "normal",
        mean,
        stddev,
    )


def uniform(
    shape: Ints,
    minval: float = 0,
    maxval: float | None = None,
    dtype: Type = None,
    seed: Any = None,
    name: Any = None,
) -> Any:
    kind = type_name(dtype, "float32")
    if kind in FLOATS:
        return randomness.floats(
            Tensor,
            kind,
            wholes(shape),
            graph.next_seed(),
            "uniform",
            minval,
            1 if maxval is None else maxval,
        )
    return randomness.integers(Tensor, kind, wholes(shape), graph.next_seed(), minval, maxval)
