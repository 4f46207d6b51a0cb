"""Products of vectors, matrices and polynomials. JAX has these too."""

from typing import Any

from frameworks.hints import Data

from .arrays import array_of


def vecdot(x1: Data, x2: Data, /) -> Any:
    return (array_of(x1)[..., None, :] @ array_of(x2)[..., None])[..., 0, 0]
