"""Tilescope's own random numbers, which follow from a seed and from how many tensors came before."""

import math
from typing import Any

from frameworks import graph
from frameworks.shared import selection
from frameworks.shared.arrays import FLOATS, bounds_of, number_of, whole


class Stream:
    """A generator of the code's own."""

    def __init__(self, seed: Any = None) -> None:
        self._reseed(
            graph.next_seed() if seed is None and graph.mode("strict") else whole(seed or 0)
        )

    def _reseed(self, seed: int) -> None:
        self._state = (seed, 0)
        # Version 1 had one stream, which every new generator started afresh.
        if not graph.mode("strict"):
            graph.stream(seed, 0)


def next_seed(stream: Any = None) -> int:
    if stream is None or not graph.mode("strict"):
        return graph.next_seed()
    shared = graph.stream(*stream._state)
    seed = graph.next_seed()
    stream._state = graph.stream(*shared)
    return seed


def floats(
    cls: type, dtype: str, shape: Any, seed: int, kind: str, first: Any = 0, second: Any = 1
) -> Any:
    if dtype not in FLOATS:
        raise TypeError(f"{kind} numbers are floats, not {dtype}")
    if kind == "normal" and number_of(second) < 0:
        raise ValueError("a standard deviation cannot be negative")
    return graph.drawn(cls, dtype, shape, seed, kind, (number_of(first), number_of(second)))


def integers(cls: type, dtype: str, shape: Any, seed: int, low: Any, high: Any) -> Any:
    low, high = whole(low), whole(high)
    least, most = (
        (-math.inf, math.inf)
        if dtype in FLOATS
        else (0, 1)
        if dtype == "bool"
        else bounds_of(dtype)
    )
    if not least <= low < high <= most + 1:
        raise ValueError(f"{dtype} has no whole numbers from {low} up to {high}")
    return graph.drawn(cls, dtype, shape, seed, "whole", (low, high))


def permutation(cls: type, dtype: str, count: int, seed: int) -> Any:
    order = selection.sort(
        "argsort", graph.drawn(cls, "float32", [count], seed, "uniform", (0, 1)), 0
    )
    return graph.made(cls, dtype, [count], graph.cells(order), "permutation")


def weighted(cls: type, weights: list[float], count: int, seed: int, replaces: Any) -> list[int]:
    """Indices, each as likely as its weight."""
    weights = list(weights)
    if not all(0 <= weight < math.inf for weight in weights) or len(
        [weight for weight in weights if weight]
    ) < (1 if replaces else count):
        raise ValueError(
            "probabilities must be finite and not negative, and enough of them must be above zero"
        )
    chosen = []
    for point in graph.cells(graph.drawn(cls, "float32", [count], seed, "uniform", (0, 1))):
        left = point * sum(weights)
        for i, weight in enumerate(weights):
            left -= weight
            if weight:
                index = i
                if left < 0:
                    break
        chosen.append(index)
        weights[index] *= bool(replaces)
    return chosen
