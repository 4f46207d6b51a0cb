"""`torch.nn.utils`."""

from typing import Any

import torch

from frameworks import graph
from frameworks.hints import Flag
from frameworks.torch.core import Tensor

_FACTOR = graph.formula("c = min(1, limit / (‖g‖ + 1e-6))", "clipping factor")
_SCALED = graph.formula("g = c × g", "clipped gradient")
_BOUNDED = graph.formula("g = min(max(g, −limit), limit)", "clipped gradient")


def _gradients(parameters: Any) -> list[Any]:
    return [
        p.grad
        for p in ([parameters] if isinstance(parameters, Tensor) else parameters)
        if p.grad is not None
    ]


def clip_grad_norm_(
    parameters: Any,
    max_norm: float,
    norm_type: Any = 2.0,
    error_if_nonfinite: Flag = False,
    foreach: Flag = None,
) -> Any:
    gradients = _gradients(parameters)
    if not gradients:
        return torch.tensor(0.0)
    with torch.no_grad():
        total = torch.stack([gradient.norm(float(norm_type)) for gradient in gradients]).norm(
            float(norm_type)
        )
        if error_if_nonfinite and not total.isfinite():
            raise RuntimeError("the gradients' norm is not finite, so they cannot be clipped")
        factor = graph.worked(_FACTOR, (float(max_norm), total))
        for gradient in gradients:
            graph.update(gradient, _SCALED, (factor, gradient))
    return total


def clip_grad_value_(parameters: Any, clip_value: float, foreach: Flag = None) -> None:
    with torch.no_grad():
        for gradient in _gradients(parameters):
            graph.update(gradient, _BOUNDED, (gradient, float(clip_value)))


def parameters_to_vector(parameters: Any) -> Any:
    return torch.cat([p.view(-1) for p in parameters])
