"""Averages, quantiles and covariances, and reductions that pass over NaN. JAX has these too."""

from typing import Any

from frameworks.hints import Data, Flag, Ints

from . import reductions, ufuncs
from .arrays import array_of


def nansum(a: Data, axis: Ints = None, *, keepdims: Flag = False) -> Any:
    x = array_of(a)
    return reductions.sum(ufuncs.where(x != x, False, x), axis, keepdims=keepdims)
