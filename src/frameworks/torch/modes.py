"""Switching the recording of gradients on and off."""

import contextlib
from typing import Any

from frameworks import graph


class _Mode(contextlib.ContextDecorator):
    _is_on: bool

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        """As a decorator, it needs no brackets."""
        return cls()(args[0]) if args and callable(args[0]) else object.__new__(cls)

    def _fresh(self) -> Any:
        twin = object.__new__(_Mode)
        twin._is_on = self._is_on
        return twin

    def __enter__(self) -> None:
        self._before = graph.mode("grad", self._is_on)

    def __exit__(self, *exception: object) -> None:
        graph.mode("grad", self._before)


class no_grad(_Mode):
    _is_on = False


class enable_grad(_Mode):
    _is_on = True


class inference_mode(_Mode):
    def __init__(self, mode: bool = True) -> None:
        self._is_on = not mode


class set_grad_enabled(_Mode):
    """It also takes effect when it is only called."""

    def __init__(self, mode: bool) -> None:
        self._is_on = mode
        super().__enter__()

    def __enter__(self) -> None:
        pass

    def __call__(self, function: Any) -> Any:
        self.__exit__()
        return super().__call__(function)


def is_grad_enabled() -> bool:
    return graph.mode("grad")


def compile(model: Any = None, **options: Any) -> Any:
    """Compiling changes no result."""
    return (lambda model: model) if model is None else model


def set_float32_matmul_precision(precision: str) -> None:
    """A CPU keeps to float32."""


def set_num_threads(count: int, /) -> None:
    pass


def use_deterministic_algorithms(mode: Any, *, warn_only: bool = False) -> None:
    pass
