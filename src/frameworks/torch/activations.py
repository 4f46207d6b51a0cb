"""The activations of `torch.nn.functional`."""

from typing import Any

from frameworks.hints import Flag, Type
from frameworks.shared import layers
from frameworks.shared.arrays import apply, cellwise, refuse
from frameworks.torch import core, pointwise, reductions
from frameworks.torch.core import Tensor, named

sigmoid, tanh, relu_ = pointwise.sigmoid, pointwise.tanh, pointwise.relu_


def _result(input: Any, y: Any, name: str, inplace: Any = False) -> Any:
    return core.replace(input, named(y, name)) if inplace else named(y, name)


def _floats(x: Any) -> Any:
    core.require_floats("this activation", x)
    return x


def _source(x: Any, inplace: Any) -> Any:
    return core.before_change(_floats(x)) if inplace else _floats(x)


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
    low, high = (
        core.held(max(min_val, 0) if input._type == "uint8" else min_val, input._type),
        core.held(max_val, input._type),
    )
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


def celu(input: Tensor, alpha: float = 1.0, inplace: Flag = False) -> Any:
    if alpha == 0:
        raise RuntimeError("alpha cannot be 0")
    return _result(
        input,
        layers.elu(_floats(input), alpha, alpha),
        f"CeluBackward{int(bool(inplace))}",
        inplace,
    )


def prelu(input: Tensor, weight: Tensor) -> Any:
    core.require_one_type("prelu", _floats(input), weight)
    channels = input._shape[1] if input._rank > 1 else 1
    if weight._rank > 1 or weight.numel() not in (1, channels):
        raise RuntimeError(f"prelu takes one slope, or one for each of {channels} channels")
    slopes = weight.reshape([-1, *[1] * (input._rank - 2)] if input._rank else [])
    is_above = input > 0
    return named(
        apply("where", is_above, input, apply("where", is_above, 0, input) * slopes), "PreluKernel"
    )


def threshold(input: Tensor, threshold: float, value: float, inplace: Flag = False) -> Any:
    core.forbid_truths("threshold", input)
    y = apply(
        "where", input <= core.held(threshold, input._type), core.held(value, input._type), input
    )
    return _result(input, y, f"ThresholdBackward{int(bool(inplace))}", inplace)


def hardsigmoid(input: Tensor, inplace: Flag = False) -> Any:
    return _result(input, relu6(_floats(input) + 3) / 6, "Hardsigmoid", inplace)


def hardswish(input: Tensor, inplace: Flag = False) -> Any:
    x = _source(input, inplace)
    # Past the ramp the factor is a constant, and gets no gradient even from an infinity.
    ramp = apply("where", x >= 3, 0, x)
    return _result(
        input, apply("where", x >= 3, x, ramp * (relu6(ramp + 3) / 6)), "Hardswish", inplace
    )


def hardshrink(input: Tensor, lambd: float = 0.5) -> Any:
    return named(apply("where", _floats(input).abs() <= lambd, 0, input), "Hardshrink")


def softsign(input: Tensor) -> Any:
    return input / (input.abs() + 1)


def tanhshrink(input: Tensor) -> Any:
    return input - input.tanh()


def gelu(input: Tensor, *, approximate: str = "none") -> Any:
    if approximate not in ("none", "tanh"):
        raise RuntimeError('approximate is "none" or "tanh"')
    return cellwise("gelu", (_floats(input),), {"approximate": approximate == "tanh"})


def silu(input: Tensor, inplace: Flag = False) -> Any:
    return _result(input, apply("silu", _floats(input)), "Silu", inplace)


def mish(input: Tensor, inplace: Flag = False) -> Any:
    x = _source(input, inplace)
    return _result(input, x * apply("tanh", apply("softplus", x)), "Mish", inplace)


def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Any:
    if beta == 0:
        refuse("softplus divides by its beta, which cannot be 0 here")
    if (beta, threshold) == (1, 20):
        return apply("softplus", _floats(input))
    scaled = _floats(input) * beta
    return named(
        apply("where", scaled > threshold, input, apply("softplus", scaled) / beta), "Softplus"
    )


def logsigmoid(input: Tensor) -> Any:
    return named(layers.log_sigmoid(_floats(input)), "LogSigmoid")


def glu(input: Tensor, dim: int = -1) -> Any:
    return named(layers.glu(_floats(input), dim), "Glu")


def _implicit_dim(x: Any, dim: int | None) -> int:
    return int(x._rank not in (0, 1, 3)) if dim is None else dim


def softmax(input: Tensor, dim: int | None = None, _stacklevel: Any = 3, dtype: Type = None) -> Any:
    return reductions.softmax(input, _implicit_dim(input, dim), dtype)


def softmin(input: Tensor, dim: int | None = None, _stacklevel: Any = 3, dtype: Type = None) -> Any:
    return softmax(-input, dim, dtype=dtype)


def log_softmax(
    input: Tensor, dim: int | None = None, _stacklevel: Any = 3, dtype: Type = None
) -> Any:
    return reductions.log_softmax(input, _implicit_dim(input, dim), dtype)
