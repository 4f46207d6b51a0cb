"""`torch.jit`. Its marks change nothing in code that is run as it is written."""

from typing import Any


def export(fn: Any) -> Any:
    return fn


unused = export


def ignore(drop: Any = False) -> Any:
    return drop if callable(drop) else export


def is_scripting() -> bool:
    return False


is_tracing = is_scripting
