"""Keras's layers. Each makes its weights when it first sees an input, from Tilescope's own draws."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints
from frameworks.shared import layers, products, randomness, shapes, statistics
from frameworks.shared.arrays import FLOATS, cast, refuse
from frameworks.shared.layers import for_each_axis
from frameworks.tensorflow import nn
from frameworks.tensorflow.core import Tensor, tensor_of
from frameworks.tensorflow.gradients import Variable
from python import machine

_ACTIVATIONS = (
    "relu",
    "relu6",
    "sigmoid",
    "tanh",
    "softmax",
    "log_softmax",
    "softplus",
    "gelu",
    "silu",
    "swish",
    "elu",
    "selu",
    "leaky_relu",
)


def _activated(y: Any, activation: Any) -> Any:
    if isinstance(activation, str) and activation not in (*_ACTIVATIONS, "linear"):
        refuse(f"the activation {activation!r} is not known here")
    return (
        y
        if activation is None or activation == "linear"
        else (getattr(nn, activation) if isinstance(activation, str) else activation)(y)
    )


class _Layer:
    _weight_names: tuple[str, ...] = ()
    built = False

    def _build(self, shape: tuple[int, ...]) -> None:
        pass

    def _filled(self, name: str, shape: Any, number: int, trainable: bool = True) -> None:
        setattr(
            self,
            name,
            Variable._of(graph.made(Tensor, "float32", shape, [number], name), trainable),
        )
        self._weight_names += (name,)

    def _give_kernel(self, shape: list[int]) -> None:
        """Makes the kernel, with Glorot's initialisation."""
        bound = math.sqrt(6 / ((shape[-2] + shape[-1]) * math.prod(shape[:-2])))
        self.kernel = Variable._of(
            graph.label(
                randomness.floats(Tensor, "float32", shape, self._seed, "symmetric", 0, bound),
                "kernel",
            )
        )
        self._weight_names += ("kernel",)
        if self.use_bias:
            self._filled("bias", shape[-1:], 0)

    def __call__(self, inputs: Data, *, training: Flag = None) -> Any:
        x = tensor_of(inputs)
        if not self.built:
            self._build(x._shape)
            self.built = True
        return self._apply(
            cast(x, "float32" if x._type in FLOATS or self._weight_names else None), training
        )

    @property
    def weights(self) -> list[Any]:
        return [getattr(self, name) for name in self._weight_names]

    @property
    def trainable_variables(self) -> list[Any]:
        return [weight for weight in self.weights if weight.trainable]

    trainable_weights = trainable_variables

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        refuse(f"{type(self).__name__}.{name} is not known here")


class Dense(_Layer):
    def __init__(
        self,
        units: int,
        activation: Any = None,
        use_bias: Flag = True,
        *,
        input_shape: Any = None,
        name: Any = None,
    ) -> None:
        self.units, self.activation, self.use_bias, self._seed = (
            units,
            activation,
            use_bias,
            graph.next_seed(),
        )

    def _build(self, shape: tuple[int, ...]) -> None:
        if len(shape) < 2:
            raise ValueError("Dense takes an input with a batch axis")
        self._give_kernel([shape[-1], self.units])

    def _apply(self, x: Any, training: Any) -> Any:
        y = products.matmul(x, self.kernel)
        return _activated(y + self.bias if self.use_bias else y, self.activation)


class _Conv(_Layer):
    def __init__(
        self,
        filters: int,
        kernel_size: Ints,
        strides: Ints = 1,
        padding: str = "valid",
        data_format: None = None,
        dilation_rate: Ints = 1,
        groups: int = 1,
        activation: Any = None,
        use_bias: Flag = True,
        *,
        input_shape: Any = None,
        name: Any = None,
    ) -> None:
        if padding.lower() not in ("valid", "same"):
            refuse('padding is "valid" or "same" here')
        self.filters, self.kernel_size, self.strides, self.padding = (
            filters,
            for_each_axis(kernel_size, self._count, "kernel_size"),
            strides,
            padding,
        )
        self.dilation_rate, self.groups, self.activation, self.use_bias, self._seed = (
            dilation_rate,
            groups,
            activation,
            use_bias,
            graph.next_seed(),
        )

    def _build(self, shape: tuple[int, ...]) -> None:
        if len(shape) != self._count + 2 or shape[-1] % self.groups:
            raise ValueError(f"{type(self).__name__} takes no input of shape {shape}")
        self._give_kernel([*self.kernel_size, shape[-1] // self.groups, self.filters])

    def _apply(self, x: Any, training: Any) -> Any:
        y = nn.convolution(
            x, self.kernel, self.strides, self.padding.upper(), None, self.dilation_rate
        )
        return _activated(y + self.bias if self.use_bias else y, self.activation)


class _Pool(_Layer):
    def __init__(
        self, pool_size: Ints = 2, strides: Ints = None, padding: str = "valid", *, name: Any = None
    ) -> None:
        self.pool_size, self.strides, self.padding = (
            pool_size,
            pool_size if strides is None else strides,
            padding,
        )

    def _apply(self, x: Any, training: Any) -> Any:
        return getattr(nn, f"{self._kind}_pool{self._count}d")(
            x, self.pool_size, self.strides, self.padding.upper()
        )


def _variant(base: type, name: str, count: int, kind: str = "") -> Any:
    cls = machine.rename(machine.new_class(_variant, [base]), f"{name}{count}D")
    cls._count, cls._kind = count, kind
    return cls


Conv1D, Conv2D, Conv3D = [_variant(_Conv, "Conv", count) for count in (1, 2, 3)]
MaxPool1D, MaxPool2D, MaxPool3D = MaxPooling1D, MaxPooling2D, MaxPooling3D = [
    _variant(_Pool, "MaxPooling", count, "max") for count in (1, 2, 3)
]
AvgPool1D, AvgPool2D, AvgPool3D = AveragePooling1D, AveragePooling2D, AveragePooling3D = [
    _variant(_Pool, "AveragePooling", count, "avg") for count in (1, 2, 3)
]


class Flatten(_Layer):
    def __init__(self, *, input_shape: Any = None, name: Any = None) -> None:
        pass

    def _apply(self, x: Any, training: Any) -> Any:
        return shapes.reshape(x, [len(x), math.prod(x._shape[1:])])


class Activation(_Layer):
    def __init__(self, activation: Any, *, name: Any = None) -> None:
        self.activation = activation

    def _apply(self, x: Any, training: Any) -> Any:
        return _activated(x, self.activation)


class Dropout(_Layer):
    def __init__(
        self, rate: float, noise_shape: Ints = None, seed: Any = None, *, name: Any = None
    ) -> None:
        if not 0 <= rate <= 1:
            raise ValueError(f"a rate lies between 0 and 1, and {rate} does not")
        self.rate, self.noise_shape = rate, noise_shape

    def _apply(self, x: Any, training: Any) -> Any:
        return nn.dropout(x, self.rate, self.noise_shape) if training else x


class LayerNormalization(_Layer):
    def __init__(
        self,
        axis: Ints = -1,
        epsilon: float = 0.001,
        center: Flag = True,
        scale: Flag = True,
        *,
        name: Any = None,
    ) -> None:
        self.axis, self.epsilon, self.center, self.scale = axis, epsilon, center, scale

    def _build(self, shape: tuple[int, ...]) -> None:
        self._axes = sorted(shapes.axes_in(len(shape), self.axis))
        for name, is_wanted, start in (("gamma", self.scale, 1), ("beta", self.center, 0)):
            if is_wanted:
                self._filled(name, [shape[axis] for axis in self._axes], start)

    def _spread(self, name: str, x: Any) -> Any:
        """Lines a weight up with its axes."""
        if name not in self._weight_names:
            return None
        return shapes.reshape(
            tensor_of(getattr(self, name)),
            [size if axis in self._axes else 1 for axis, size in enumerate(x._shape)][
                self._axes[0] :
            ],
        )

    def _apply(self, x: Any, training: Any) -> Any:
        return layers.scaled(
            layers.normalize(cast(x, "float32"), self.axis, self.epsilon),
            self._spread("gamma", x),
            self._spread("beta", x),
        )


class BatchNormalization(LayerNormalization):
    def __init__(
        self,
        axis: int = -1,
        momentum: float = 0.99,
        epsilon: float = 0.001,
        center: Flag = True,
        scale: Flag = True,
        *,
        name: Any = None,
    ) -> None:
        super().__init__(axis, epsilon, center, scale)
        self.momentum = momentum

    def _build(self, shape: tuple[int, ...]) -> None:
        super()._build(shape)
        for name, start in (("moving_mean", 0), ("moving_variance", 1)):
            self._filled(name, [shape[self.axis]], start, False)

    def _apply(self, x: Any, training: Any) -> Any:
        others = [axis for axis in range(x._rank) if axis not in self._axes]
        if training:
            y = layers.normalize(x, others, self.epsilon)
            for kept, seen in (
                (self.moving_mean, statistics.reduce("mean", x, others)),
                (self.moving_variance, statistics.variance(x, others, False)),
            ):
                kept.assign(kept * self.momentum + seen * (1 - self.momentum))
        else:
            y = layers.standardized(
                x, self._spread("moving_mean", x), self._spread("moving_variance", x), self.epsilon
            )
        return layers.scaled(y, self._spread("gamma", x), self._spread("beta", x))
