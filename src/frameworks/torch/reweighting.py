"""Weights that are worked out again before each call of their layer."""

from typing import Any

import torch
import torch.nn.functional as F

from frameworks.shared.arrays import refuse
from frameworks.torch.convolutions import _Transposed
from frameworks.torch.core import named
from frameworks.torch.module import Module
from frameworks.torch.parameter import Parameter


def _taken(module: Any, name: str) -> Any:
    weight = getattr(module, name)
    if not isinstance(weight, Parameter):
        raise RuntimeError(f"{name} is no parameter of this module")
    if not weight.numel():
        refuse("a weight with no cells cannot be normalised here")
    delattr(module, name)
    return weight


class _WeightNorm:
    def __init__(self, name: str, dim: int | None) -> None:
        self.name, self.dim = name, dim

    def length(self, v: Any) -> Any:
        # PyTorch takes −1 to mean no axis, and not the last.
        if self.dim is None or self.dim == -1:
            return v.norm()
        others = [axis for axis in range(v.ndim) if axis != range(v.ndim)[self.dim]]
        return torch.linalg.vector_norm(v, 2, others, True) if others else v.abs()

    def __call__(self, module: Any, inputs: Any = None) -> None:
        g, v = getattr(module, f"{self.name}_g"), getattr(module, f"{self.name}_v")
        is_fused = self.dim in (0, v.ndim - 1)
        weight = named(v * (g / self.length(v)), "WeightNormInterface" if is_fused else "Mul")
        setattr(module, self.name, weight)


def weight_norm(module: Module, name: str = "weight", dim: int | None = 0) -> Any:
    weight, hook = _taken(module, name).data, _WeightNorm(name, dim)
    setattr(module, f"{name}_g", Parameter(hook.length(weight)))
    setattr(module, f"{name}_v", Parameter(weight))
    hook(module)
    module.register_forward_pre_hook(hook)
    return module


def remove_weight_norm(module: Module, name: str = "weight") -> Any:
    for hook in module._before:
        if isinstance(hook._call, _WeightNorm) and hook._call.name == name:
            hook._call(module)
            weight = getattr(module, name).data
            for suffix in ("", "_g", "_v"):
                delattr(module, name + suffix)
            setattr(module, name, Parameter(weight))
            hook.remove()
            return module
    raise ValueError(f"{name} has no weight norm")


def spectral_norm(
    module: Module,
    name: str = "weight",
    n_power_iterations: int = 1,
    eps: float = 1e-12,
    dim: int | None = None,
) -> Any:
    if n_power_iterations < 1:
        raise ValueError("n_power_iterations must be above 0")
    axis = int(isinstance(module, _Transposed)) if dim is None else dim

    def as_matrix(weight: Any) -> Any:
        return weight.movedim(axis, 0).reshape(weight.shape[axis], -1)

    def unit(vector: Any) -> Any:
        return F.normalize(vector, dim=0, eps=eps)

    def divide(layer: Any, inputs: Any) -> None:
        weight, u, v = [getattr(layer, f"{name}_{part}") for part in ("orig", "u", "v")]
        matrix = as_matrix(weight)
        if layer.training:
            with torch.no_grad():
                for _ in range(n_power_iterations):
                    u.copy_(unit(matrix @ v.copy_(unit(u @ matrix))))
            # A later call changes the buffers, perhaps before this one's backward pass.
            u, v = u.clone(), v.clone()
        setattr(layer, name, weight / u.dot(matrix @ v))

    weight = _taken(module, name)
    setattr(module, f"{name}_orig", weight)
    setattr(module, name, weight.data)
    for part, length in zip("uv", as_matrix(weight.data).shape, strict=True):
        module.register_buffer(f"{name}_{part}", unit(torch.randn(length, dtype=weight.dtype)))
    module.register_forward_pre_hook(divide)
    return module
