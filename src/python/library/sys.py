"""The much-used parts of `sys`. Standard error is no part of what a program prints."""

import collections
import types
from typing import Any

from python import machine

maxsize = (1 << 63) - 1
path: list[str] = []
_named_tuple: Any = collections.namedtuple
version_info = _named_tuple("version_info", "major minor micro")(3, 11, 7)
float_info = types.SimpleNamespace(
    max=1.7976931348623157e308, min=2.0**-1022, epsilon=2.0**-52, dig=15, mant_dig=53
)


class _Stream:
    def __init__(self, is_shown: bool) -> None:
        self._is_shown = is_shown

    def write(self, text: str, /) -> int:
        if self._is_shown:
            machine.write(text)
        return len(text)

    def flush(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        machine.refuse(f"Tilescope has no model of a stream's {name}")


stdout, stderr = _Stream(True), _Stream(False)


def setrecursionlimit(limit: int, /) -> None:
    """Tilescope has its own limit."""
