"""In a scene that is not strict, a line that only shows or checks something cannot stop the program."""

from typing import Any

from frameworks import graph


def begin() -> tuple[int, int]:
    return graph.stream()


def end(exception: Any, stream: tuple[int, int]) -> None:
    graph.stream(*stream)
    if exception is not None:
        graph.warn(f"This line is passed over: {str(exception) or type(exception).__name__}")
