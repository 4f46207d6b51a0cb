"""Random numbers. After a seed they are the library's own. Without one they are Tilescope's, which follow
from how many tensors came before. A `source` is a library's generator, or else a seed for one such tensor."""

import math
from typing import Any

from frameworks import graph
from frameworks.shared import selection
from frameworks.shared.arrays import FLOATS, bounds_of, number_of, whole
from python import machine


class Stream:
    """A generator of the kind that its class names as its `_maker`."""

    _maker: Any
    _state: Any = None
    # How many draws all of them have made, and how many of those were seeded.
    _requests = _draws = 0

    def _seed_with(self, seed: int | None) -> None:
        if graph.mode("own"):
            # There is one such stream, which every seed starts afresh.
            graph.stream(seed or 0, 0)
        else:
            self._state = None if seed is None else graph.generator(self._maker, seed)

    def _source(self) -> Any:
        Stream._requests += 1
        Stream._draws += self._state is not None
        return graph.next_seed() if self._state is None else self._state

    def __deepcopy__(self, memo: Any) -> Any:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _state=machine.copied(self._state))
        return twin


def is_own(source: Any) -> bool:
    return isinstance(source, int)


def floats(
    cls: type, dtype: str, shape: Any, source: Any, kind: str, first: Any = 0, second: Any = 1
) -> Any:
    if dtype not in FLOATS:
        raise TypeError(f"{kind} numbers are floats, not {dtype}")
    if kind == "normal" and number_of(second) < 0:
        raise ValueError("a standard deviation cannot be negative")
    return graph.drawn(cls, dtype, shape, source, kind, (number_of(first), number_of(second)))


def units(source: Any, count: int) -> list[float]:
    """Uniform numbers from 0 up to 1."""
    return graph.draws("float32" if is_own(source) else "float64", count, source, "uniform", (0, 1))


def integers(cls: type, dtype: str, shape: Any, source: Any, low: Any, high: Any) -> Any:
    low, high = whole(low), whole(high)
    least, most = (-math.inf, math.inf)
    if dtype not in FLOATS:
        least, most = (0, 1) if dtype == "bool" else bounds_of(dtype)
    if not least <= low < high <= most + 1:
        raise ValueError(f"{dtype} has no whole numbers from {low} up to {high}")
    return graph.drawn(cls, dtype, shape, source, "integers", (low, high))


def permutation(cls: type, dtype: str, count: int, source: Any) -> Any:
    if not is_own(source):
        return graph.label(
            graph.drawn(cls, dtype, [count], source, "permutation", (0, 0)), "permutation"
        )
    keys = graph.drawn(cls, "float32", [count], source, "uniform", (0, 1))
    order = graph.step("cast", (selection.sort("argsort", keys, 0),), {"dtype": dtype})
    return graph.frozen(order, "permutation")


def check_weights(weights: list[float], needed: int) -> None:
    is_sound = all(0 <= weight < math.inf for weight in weights)
    if not is_sound or len([weight for weight in weights if weight]) < needed:
        raise ValueError(
            "probabilities must be finite and not negative, and enough of them must be above zero"
        )


def weighted(weights: list[float], count: int, source: Any, replaces: Any) -> list[int]:
    """Indices, each as likely as its weight. Without replacement, each draw is among those that are
    left."""
    weights, points = list(weights), units(source, count)
    if replaces:
        return graph.places_among(weights, points, 1)
    chosen: list[int] = []
    for point in points:
        chosen += graph.places_among(weights, [point], 1)
        weights[chosen[-1]] = 0
    return chosen
