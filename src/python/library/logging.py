"""A log goes to standard error, which is no part of what a program prints."""

from typing import Any

from python import machine

NOTSET, DEBUG, INFO, WARNING, ERROR, CRITICAL = range(0, 60, 10)


def log(*args: Any, **kwargs: Any) -> None:
    pass


debug = info = warning = error = exception = critical = log


def basicConfig(
    *, level: Any = None, format: Any = None, datefmt: Any = None, force: Any = False
) -> None:
    pass


class Logger:
    def __init__(self, name: str) -> None:
        self.name = name

    debug = info = warning = error = exception = critical = setLevel = log

    def __getattr__(self, name: str) -> Any:
        machine.refuse(f"Tilescope has no model of a logger's {name}")


def getLogger(name: str | None = None) -> Logger:
    return Logger(name or "root")
