"""Warnings go to standard error, which is no part of what a program prints."""

import contextlib
from typing import Any

from python import machine


def warn(message: Any, category: Any = None, stacklevel: int = 1) -> None:
    pass


def filterwarnings(action: str, *args: Any, **kwargs: Any) -> None:
    if action == "error":
        machine.refuse("warnings cannot be made errors here")


simplefilter = filterwarnings


def catch_warnings() -> Any:
    return contextlib.nullcontext()
