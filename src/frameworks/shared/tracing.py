"""JAX and TensorFlow run some functions only once, to trace them. Here they run every time, so
whatever would show the difference is refused."""

import random
from typing import Any

from frameworks import graph
from frameworks.shared.arrays import Array, refuse
from frameworks.shared.randomness import Stream
from python import machine

# For each trace that hides its values: what began it, and its first storage.
_hiding: list[tuple[str, int]] = []
_python_random: Any = random.Random
# The names of what is tracing a function now.
under_way: list[str] = []
# Not empty while a function is being differentiated.
differentiating: list[Any] = []


def check_concrete(x: Any) -> None:
    for name, first in _hiding:
        if graph.storage(x)[0] >= first:
            refuse(
                f"inside {name} this is a tracer, whose value Python cannot see. Use jnp.where or jax.lax.cond, or make it static"
            )


def _effects(function: Any) -> list[Any]:
    """What a function could change as a side effect: how many numbers have been drawn outside JAX,
    and the contents of the outer lists, dicts and objects that it reads."""
    return [Stream._requests, _python_random._words, _held(function)]


def _held(function: Any) -> list[Any]:
    found = []
    for value in machine.outer_values(function):
        is_users = machine.is_users(type(value))
        if is_users or isinstance(value, (list, dict, set)):
            items = (
                vars(value)
                if is_users and not isinstance(value, (list, tuple, dict, set))
                else value
            )
            found.append(
                [id(item) for item in (items.values() if isinstance(items, dict) else items)]
            )
    return found


class Traced:
    """Wraps the calls that a real library would trace only once. Only the first of them may have
    side effects."""

    def __init__(self, name: str, cls: Any, function: Any = None, is_first: bool = False) -> None:
        self.name, self.cls, self.function, self.is_first = name, cls, function, is_first

    def __enter__(self) -> None:
        self.printed, self.effects = machine.printed_length(), _effects(self.function)
        under_way.append(self.name)
        if self.cls is not None:
            _hiding.append(
                (self.name, graph.storage(graph.made(self.cls, "bool", [0], [], None))[0])
            )

    def __exit__(self, kind: Any, *exception: object) -> None:
        if self.cls is not None:
            _hiding.pop()
        under_way.pop()
        if kind is not None or self.is_first or not graph.mode("strict"):
            return
        if machine.printed_length() != self.printed:
            refuse(
                f"{self.name} runs its function only to trace it, so a print in it does not show each time"
            )
        if self.function is not None and _effects(self.function) != self.effects:
            refuse(
                f"{self.name} runs its function only to trace it, so it does not draw NumPy's or Python's random numbers each time, or change a list each time"
            )


class Traces:
    """What a compiled function saw when it was traced, for each kind of arguments."""

    def __init__(self, name: str, function: Any, cls: Any) -> None:
        self.name, self.function, self.cls = name, function, cls
        self.seen: dict[Any, list[Any]] = {}

    def around(self, arguments: list[Any]) -> Traced:
        key = tuple(
            [
                (own._type, own._shape)
                if isinstance(own, Array)
                else own
                if isinstance(own, (int, float, str, tuple))
                else id(own)
                for own in arguments
            ]
        )
        outer, is_first = machine.outer_values(self.function), key not in self.seen
        if any(
            then is not now
            for then, now in zip(self.seen.setdefault(key, outer), outer, strict=False)
        ):
            refuse(
                f"a variable that this function reads has changed since {self.name} traced it, and the real library would go on with the old value"
            )
        return Traced(self.name, self.cls, self.function, is_first)
