"""JAX and TensorFlow run some functions only once, to trace them. Here they run every time, so
whatever would show the difference is refused."""

from typing import Any

from frameworks import graph
from frameworks.shared.arrays import Array, refuse
from python import machine

# For each trace that hides its values: what began it, and its first storage.
_hiding: list[tuple[str, int]] = []
# Not empty while a function is being differentiated.
differentiating: list[Any] = []


def check_concrete(x: Any) -> None:
    for name, first in _hiding:
        if graph.storage(x)[0] >= first:
            refuse(
                f"inside {name} this is a tracer, whose value Python cannot see. Use jnp.where or jax.lax.cond, or make it static"
            )


class Traced:
    """Stands around the calls that a real library would trace once."""

    def __init__(self, name: str, cls: Any, may_print: bool = False) -> None:
        self.name, self.cls, self.may_print = name, cls, may_print

    def __enter__(self) -> None:
        self.printed = machine.printed_length()
        if self.cls is not None:
            _hiding.append(
                (self.name, graph.storage(graph.made(self.cls, "bool", [0], [], None))[0])
            )

    def __exit__(self, kind: Any, *exception: object) -> None:
        if self.cls is not None:
            _hiding.pop()
        if (
            kind is None
            and not self.may_print
            and machine.printed_length() != self.printed
            and graph.mode("strict")
        ):
            refuse(
                f"{self.name} runs its function only to trace it, so a print in it does not show each time"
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
        return Traced(self.name, self.cls, is_first)
