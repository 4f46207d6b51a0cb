"""Layers that become the ordinary ones when their first input says how wide that is."""

from typing import Any, NoReturn

from frameworks.hints import Flag, Type
from frameworks.shared.arrays import refuse
from frameworks.torch import convolutions, nn, norms
from frameworks.torch.core import Tensor
from frameworks.torch.layers import filled
from frameworks.torch.parameter import Parameter
from python import machine


class _Unsized(Parameter):
    def _fail(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ValueError("a lazy layer's parameters have no size until it has had an input")

    numel = nelement = uniform_ = normal_ = fill_ = zero_ = copy_ = _fail
    shape = property(_fail)

    def size(self, dim: int | None = None) -> Any:
        return self.data.size(dim)

    def __repr__(self) -> str:
        return "<UninitializedParameter>"


class _Lazy:
    """A subclass's `_sized` notes an input's width, and gives the shape of the weight and that of
    the other parameters."""

    _becomes: type

    def _check_plain_state(self, *methods: str) -> None:
        refuse("Tilescope has no model of a lazy layer's state before its first input")

    def _wait(self: Any) -> None:
        for own in self.parameters():
            machine.set_class(own, _Unsized)

    def forward(self: Any, input: Tensor) -> Any:
        weight, rest = self._sized(input)
        for name, own in self._own(Parameter):
            machine.set_class(own, Parameter)
            own.data = filled(name, weight if name == "weight" else rest, own.dtype)
        for name, own in self._own_buffers():
            if own._rank:
                setattr(self, name, filled(name, rest, own.dtype))
        machine.set_class(self, self._becomes)
        self.reset_parameters()
        return self.forward(input)


class LazyLinear(_Lazy, nn.Linear):
    _becomes = nn.Linear

    def __init__(
        self, out_features: int, bias: Flag = True, device: Any = None, dtype: Type = None
    ) -> None:
        nn.Linear.__init__(self, 0, 0, bias, device, dtype)
        self.out_features = out_features
        self._wait()

    def _sized(self, input: Tensor) -> Any:
        self.in_features = input._shape[-1]
        return [self.out_features, self.in_features], [self.out_features]


class _Convolution(_Lazy):
    def __init__(self: Any, out_channels: int, *args: Any, **kwargs: Any) -> None:
        self._becomes.__init__(self, 0, 0, *args, **kwargs)
        self.out_channels = out_channels
        self._wait()

    def _sized(self: Any, input: Tensor) -> Any:
        channels = input._shape[-1 - self._count], self.out_channels
        if channels[0] % self.groups or channels[1] % self.groups:
            raise ValueError(f"{self.groups} groups do not divide {channels} channels")
        self.in_channels = channels[0]
        outer, inner = channels if self.transposed else channels[::-1]
        return [outer, inner // self.groups, *self.kernel_size], [self.out_channels]


class _BatchNorm(_Lazy):
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        self._becomes.__init__(self, 0, *args, **kwargs)
        self._wait()

    def _sized(self: Any, input: Tensor) -> Any:
        self.num_features = input._shape[1]
        return [self.num_features], [self.num_features]


def _lazy(base: type, ordinary: type) -> Any:
    cls = machine.rename(machine.new_class(_lazy, [base, ordinary]), f"Lazy{ordinary.__name__}")
    cls._becomes = ordinary
    return cls


LazyConv1d = _lazy(_Convolution, convolutions.Conv1d)
LazyConv2d = _lazy(_Convolution, convolutions.Conv2d)
LazyConvTranspose2d = _lazy(_Convolution, convolutions.ConvTranspose2d)
LazyBatchNorm1d = _lazy(_BatchNorm, norms.BatchNorm1d)
LazyBatchNorm2d = _lazy(_BatchNorm, norms.BatchNorm2d)
