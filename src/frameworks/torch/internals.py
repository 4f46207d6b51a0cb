"""`torch.nn.modules`: the layers again, and what model files use though its name says that it is private."""

import collections.abc
from typing import Any

import torch.nn

from frameworks.torch import criteria, norms
from python import machine
from python.library.unknown import _Unknown


def _ntuple(n: int, name: str = "parse") -> Any:
    return lambda x: tuple(x) if isinstance(x, collections.abc.Iterable) else (x,) * n


_PRIVATE = {
    "_ntuple": _ntuple,
    "_single": _ntuple(1),
    "_pair": _ntuple(2),
    "_triple": _ntuple(3),
    "_quadruple": _ntuple(4),
    "_BatchNorm": norms._BatchNorm,
    "_InstanceNorm": norms._InstanceNorm,
    "_Loss": criteria._Loss,
}


def __getattr__(name: str) -> Any:
    found = _PRIVATE.get(name) or machine.own_attribute(torch.nn, name, None)
    return _Unknown(f"torch.nn.modules.{name}") if found is None else found
