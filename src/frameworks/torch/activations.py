"""The activations of `torch.nn.functional`."""

from typing import Any

from frameworks.hints import Flag, Type
from frameworks.shared import layers
from frameworks.shared.arrays import apply, cellwise
from frameworks.torch import core, pointwise, reductions
from frameworks.torch.core import Tensor, named

sigmoid, tanh = pointwise.sigmoid, pointwise.tanh


def _result(input: Any, y: Any, name: str, inplace: Any = False) -> Any:
    return core.replace(input, named(y, name)) if inplace else named(y, name)


def _floats(x: Any) -> Any:
    core.require_floats("this activation", x)
    return x


def relu(input: Tensor, inplace: Flag = False) -> Any:
    return _result(input, pointwise.relu(input), "Relu", inplace)


def relu6(input: Tensor, inplace: Flag = False) -> Any:
    return hardtanh(input, 0, 6, inplace)


def hardtanh(
    input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: Flag = False
) -> Any:
    core.forbid_truths("hardtanh", input)
    if min_val > max_val:
        raise ValueError("min_val cannot be greater than max_val")
    low, high = core.held(min_val, input._type), core.held(max_val, input._type)
    return _result(
        input,
        apply("where", input <= low, low, apply("where", input >= high, high, input)),
        "Hardtanh",
        inplace,
    )


def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: Flag = False) -> Any:
    return _result(
        input,
        layers.leaky_relu(_floats(input), negative_slope),
        f"LeakyReluBackward{int(bool(inplace))}",
        inplace,
    )


def elu(input: Tensor, alpha: float = 1.0, inplace: Flag = False) -> Any:
    return _result(
        input, layers.elu(_floats(input), alpha), f"EluBackward{int(bool(inplace))}", inplace
    )


def selu(input: Tensor, inplace: Flag = False) -> Any:
    return _result(input, layers.selu(_floats(input)), f"EluBackward{int(bool(inplace))}", inplace)


def gelu(input: Tensor, *, approximate: str = "none") -> Any:
    if approximate not in ("none", "tanh"):
        raise RuntimeError('approximate is "none" or "tanh"')
    return cellwise("gelu", (_floats(input),), {"approximate": approximate == "tanh"})


def silu(input: Tensor, inplace: Flag = False) -> Any:
    return _result(input, apply("silu", _floats(input)), "Silu", inplace)


def mish(input: Tensor, inplace: Flag = False) -> Any:
    return _result(input, input * apply("tanh", apply("softplus", _floats(input))), "Mish", inplace)


def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Any:
    if (beta, threshold) == (1, 20):
        return apply("softplus", _floats(input))
    scaled = _floats(input) * beta
    return named(
        apply("where", scaled > threshold, input, apply("softplus", scaled) / beta), "Softplus"
    )


def softsign(input: Tensor) -> Any:
    return input / (input.abs() + 1)


def _ramp(x: Any) -> Any:
    return apply("where", x <= -3, 0, apply("where", x >= 3, 1, (_floats(x) + 3) / 6))


def hardsigmoid(input: Tensor, inplace: Flag = False) -> Any:
    return _result(input, _ramp(input), "Hardsigmoid", inplace)


def hardswish(input: Tensor, inplace: Flag = False) -> Any:
    return _result(input, input * _ramp(input), "Hardswish", inplace)


def prelu(input: Tensor, weight: Tensor) -> Any:
    core.require_one_type("prelu", _floats(input), weight)
    channels = input._shape[1] if input._rank > 1 else 1
    if weight._shape not in ((), (1,), (channels,)):
        raise RuntimeError(f"prelu takes one slope, or one for each of the {channels} channels")
    slopes = weight.reshape([-1, *[1] * (input._rank - 2)] if input._rank else [])
    return named(apply("where", input > 0, input, input * slopes), "PreluKernel")


def logsigmoid(input: Tensor) -> Any:
    return named(layers.log_sigmoid(_floats(input)), "LogSigmoid")


def glu(input: Tensor, dim: int = -1) -> Any:
    return named(layers.glu(_floats(input), dim), "Glu")


def _implicit_dim(x: Any, dim: int | None) -> int:
    return int(x._rank not in (0, 1, 3)) if dim is None else dim


def softmax(input: Tensor, dim: int | None = None, _stacklevel: Any = 3, dtype: Type = None) -> Any:
    return reductions.softmax(input, _implicit_dim(input, dim), dtype)


def log_softmax(
    input: Tensor, dim: int | None = None, _stacklevel: Any = 3, dtype: Type = None
) -> Any:
    return reductions.log_softmax(input, _implicit_dim(input, dim), dtype)
