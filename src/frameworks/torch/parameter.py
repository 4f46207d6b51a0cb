"""The tensors that a module keeps."""

from typing import Any

from frameworks import graph
from frameworks.hints import Flag
from frameworks.torch import printing
from frameworks.torch.core import Tensor


class Parameter(Tensor):
    __module__ = "torch.nn.parameter"

    def __new__(cls, data: Tensor | None = None, requires_grad: Flag = True) -> Any:
        own: Any = graph.made(Tensor, "float32", [0], [], "empty") if data is None else data
        parameter = graph.alias(own, cls, "detached")
        parameter._strides = own._strides
        return graph.keep(parameter).requires_grad_(requires_grad)

    def __repr__(self) -> str:
        return "Parameter containing:\n" + printing.text(self)


def Buffer(data: Tensor, *, persistent: bool = True) -> Any:
    buffer = data.detach().requires_grad_(data.requires_grad)
    buffer._is_persistent = persistent
    return buffer
