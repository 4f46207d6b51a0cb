"""`torch.nn.init`. Each fills a tensor in place, unseen by autograd."""

import math
from typing import Any

from frameworks import graph
from frameworks.shared.arrays import cells_to_check, constant, refuse
from frameworks.shared.selection import eye
from frameworks.torch.core import Tensor
from frameworks.torch.modes import no_grad
from frameworks.torch.random import randn_like

_GAINS = {"linear": 1, "sigmoid": 1, "tanh": 5 / 3, "relu": math.sqrt(2), "selu": 0.75}
_GAINS.update({f"conv{kind}{count}d": 1 for kind in ("", "_transpose") for count in (1, 2, 3)})


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))
    if nonlinearity not in _GAINS:
        raise ValueError(f"there is no gain for {nonlinearity}")
    return _GAINS[nonlinearity]


def _calculate_fan_in_and_fan_out(tensor: Tensor) -> tuple[int, int]:
    if tensor._rank < 2:
        raise ValueError("only a tensor of two axes or more has a fan-in and a fan-out")
    taps = math.prod(tensor._shape[2:])
    return tensor._shape[1] * taps, tensor._shape[0] * taps


def __getattr__(name: str) -> Any:
    """Model files use a private one, and the older names that have no underscore."""
    if name == "_calculate_fan_in_and_fan_out":
        return _calculate_fan_in_and_fan_out
    older = uniform_, normal_, constant_, eye_, orthogonal_
    for fill in (*older, xavier_uniform_, xavier_normal_, kaiming_uniform_, kaiming_normal_):
        if fill.__name__ == f"{name}_":
            return fill
    refuse(f"torch.nn.init.{name} is not known here")


def uniform_(tensor: Tensor, a: float = 0.0, b: float = 1.0, generator: Any = None) -> Any:
    with no_grad():
        return tensor.uniform_(a, b, generator=generator)


def normal_(tensor: Tensor, mean: float = 0.0, std: float = 1.0, generator: Any = None) -> Any:
    with no_grad():
        return tensor.normal_(mean, std, generator=generator)


def constant_(tensor: Tensor, val: float) -> Any:
    with no_grad():
        return tensor.fill_(val)


def ones_(tensor: Tensor) -> Any:
    return constant_(tensor, 1)


def zeros_(tensor: Tensor) -> Any:
    return constant_(tensor, 0)


def _filled(tensor: Any, cells: Any, label: str) -> Any:
    with no_grad():
        return graph.write(tensor, graph.frozen(cells.to(tensor.dtype), label))


def eye_(tensor: Tensor) -> Any:
    if tensor._rank != 2:
        raise ValueError("eye_ fills a matrix")
    return _filled(tensor, eye(Tensor, tensor._type, *tensor._shape), "eye")


def trunc_normal_(
    tensor: Tensor,
    mean: float = 0.0,
    std: float = 1.0,
    a: float = -2.0,
    b: float = 2.0,
    generator: Any = None,
) -> Any:
    """The whole tensor is drawn again, for as long as some cell has not yet come within the bounds."""
    if math.erf((b - mean) / std / math.sqrt(2)) - math.erf((a - mean) / std / math.sqrt(2)) <= 0.6:
        refuse(
            "Tilescope has no model of trunc_normal_ with bounds that keep less than 30% of the draws"
        )
    cells = normal_(tensor, mean, std, generator).detach()
    while any(cells_to_check((is_outside := (cells < a) | (cells > b)).any())):
        cells = randn_like(cells, generator=generator).mul(std).add(mean).where(is_outside, cells)
    return _filled(tensor, cells, "random")


def _xavier(tensor: Any, gain: float) -> float:
    return gain * math.sqrt(2 / sum(_calculate_fan_in_and_fan_out(tensor)))


def xavier_uniform_(tensor: Tensor, gain: float = 1.0, generator: Any = None) -> Any:
    bound = math.sqrt(3) * _xavier(tensor, gain)
    return uniform_(tensor, -bound, bound, generator)


def xavier_normal_(tensor: Tensor, gain: float = 1.0, generator: Any = None) -> Any:
    return normal_(tensor, 0, _xavier(tensor, gain), generator)


def _kaiming(tensor: Any, slope: float, mode: str, nonlinearity: str) -> float:
    if mode.lower() not in ("fan_in", "fan_out"):
        raise ValueError("mode is fan_in or fan_out")
    fan = _calculate_fan_in_and_fan_out(tensor)[mode.lower() == "fan_out"]
    return calculate_gain(nonlinearity, slope) / math.sqrt(max(fan, 1))


def kaiming_uniform_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Any = None,
) -> Any:
    bound = math.sqrt(3) * _kaiming(tensor, a, mode, nonlinearity)
    return uniform_(tensor, -bound, bound, generator)


def kaiming_normal_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Any = None,
) -> Any:
    return normal_(tensor, 0, _kaiming(tensor, a, mode, nonlinearity), generator)


def orthogonal_(tensor: Tensor, gain: float = 1, generator: Any = None) -> Any:
    """Gram and Schmidt's basis is that of a QR factorisation whose diagonal is positive."""
    if tensor._rank < 2:
        raise ValueError("orthogonal_ fills a tensor of two axes or more")
    drawn = randn_like(
        constant(tensor, 0, tensor._type, tensor._shape).flatten(1), generator=generator
    )
    is_tall = drawn._shape[0] >= drawn._shape[1]
    left, basis = (drawn.T if is_tall else drawn).double(), []
    while len(left):
        basis.append(left[0] / left[0].norm())
        left = left[1:] - (left[1:] @ basis[-1]).outer(basis[-1])
    rows = graph.step("concat", [row[None] for row in basis], {"axis": 0})
    return _filled(
        tensor, (rows.T if is_tall else rows).reshape(tensor._shape) * gain, "orthogonal"
    )
