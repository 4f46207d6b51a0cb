"""Complex numbers, as far as rotary embeddings need them. They are pairs of floats along a last axis."""

from typing import Any

import torch

from frameworks.shared import layout
from frameworks.shared.arrays import refuse
from frameworks.torch import core
from frameworks.torch.core import Tensor


def _refuse(*args: Any) -> Any:
    refuse("a complex tensor can only be sliced, reshaped, multiplied and taken apart here")


class _Complex:
    _type = "complex"

    def __init__(self, pairs: Any) -> None:
        self._pairs = pairs

    shape = property(lambda self: self._pairs.shape[:-1])
    ndim = property(lambda self: self._pairs.ndim - 1)
    device = property(lambda self: self._pairs.device)
    real = property(lambda self: self._pairs[..., 0])
    imag = property(lambda self: self._pairs[..., 1])

    def __getitem__(self, key: Any) -> Any:
        return _Complex(self._pairs[(*(key if isinstance(key, tuple) else (key,)), slice(None))])

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, _Complex):
            _refuse()
        a, b, c, d = self.real, self.imag, other.real, other.imag
        return _Complex(torch.stack([a * c - b * d, a * d + b * c], -1))

    def size(self, dim: int | None = None) -> Any:
        return self.shape if dim is None else self.shape[dim]

    def view(self, *shape: Any) -> Any:
        return _Complex(self._pairs.view(*core.sizes_of(shape), 2))

    def reshape(self, *shape: Any) -> Any:
        return _Complex(self._pairs.reshape(*core.sizes_of(shape), 2))

    def unsqueeze(self, dim: int) -> Any:
        return _Complex(self._pairs.unsqueeze(range(self.ndim + 1)[dim]))

    def detach(self) -> Any:
        return _Complex(self._pairs.detach())

    def to(self, device: Any) -> Any:
        return self if isinstance(device, (str, torch.device)) else _refuse()

    def __deepcopy__(self, memo: Any) -> Any:
        return _Complex(self._pairs.__deepcopy__(memo))

    __getattr__ = _refuse


for (
    _name
) in """add radd sub rsub rmul imul truediv rtruediv pow matmul rmatmul neg abs eq ne bool len iter
    setitem repr format""".split():
    setattr(_Complex, f"__{_name}__", _refuse)


def polar(abs: Tensor, angle: Tensor) -> Any:
    core.require_one_type("polar", abs, angle)
    return view_as_complex(torch.stack([abs * angle.cos(), abs * angle.sin()], -1))


def view_as_complex(input: Tensor) -> Any:
    if input._type == "float16":
        refuse("Tilescope has no model of complex numbers of 16-bit floats")
    if input._type not in ("float32", "float64") or input._shape[-1:] != (2,):
        raise RuntimeError("complex numbers are made of pairs of float32 or float64")
    *outer, last = layout.strides_of(input)
    if last != 1 or any(
        stride % 2 for stride, size in zip(outer, input._shape, strict=False) if size > 1
    ):
        raise RuntimeError("the two parts of each number must lie side by side; use .contiguous()")
    return _Complex(input)


def view_as_real(input: Any) -> Any:
    if not isinstance(input, _Complex):
        raise RuntimeError("view_as_real takes a complex tensor")
    return core.named(input._pairs[...], "ViewAsReal")
