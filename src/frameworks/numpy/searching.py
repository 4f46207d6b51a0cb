"""Calls that find, count and list places. JAX has these too."""

from typing import Any

from frameworks.hints import Data

from .arrays import array_of


def flatnonzero(a: Data) -> Any:
    return array_of(a).ravel().nonzero()[0]
