"""`tf.nn`. Channels come last."""

from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints
from frameworks.shared import indexing, layers, statistics
from frameworks.shared.arrays import TYPES, apply, cells_to_check, cellwise, refuse, wholes
from frameworks.shared.layers import unless_ones
from frameworks.tensorflow import pointwise, reductions
from frameworks.tensorflow.core import (
    InvalidArgumentError,
    Tensor,
    alike,
    floats,
    plain,
    require,
    tensor_of,
    without_gradient,
)

sigmoid, tanh, top_k = pointwise.sigmoid, pointwise.tanh, reductions.top_k
softmax, log_softmax, l2_normalize = (
    reductions.softmax,
    reductions.log_softmax,
    reductions.l2_normalize,
)


def relu(features: Data, name: Any = None) -> Any:
    return apply("relu", require(TYPES[1:], "relu", tensor_of(features)))


def relu6(features: Data, name: Any = None) -> Any:
    return layers.relu6(relu(features))


def softplus(features: Data, name: Any = None) -> Any:
    return pointwise.softplus(features)


def leaky_relu(features: Data, alpha: float = 0.2, name: Any = None) -> Any:
    x = require(TYPES[1:], "leaky_relu", tensor_of(features))
    return layers.leaky_relu(
        x if x.dtype.is_floating else cellwise("cast", (x,), {"dtype": "float32"}), alpha
    )


def elu(features: Data, name: Any = None) -> Any:
    return layers.elu(floats("elu", features), 1)


def selu(features: Data, name: Any = None) -> Any:
    return layers.selu(floats("selu", features), "greater_equal")


def gelu(features: Data, approximate: Flag = False, name: Any = None) -> Any:
    return cellwise("gelu", (floats("gelu", features),), {"approximate": bool(approximate)})


def silu(features: Data, beta: float = 1.0) -> Any:
    x = floats("silu", features)
    return apply("silu", x) if beta == 1 else x * sigmoid(x * beta)


swish = silu


def l2_loss(t: Data, name: Any = None) -> Any:
    x = floats("l2_loss", t)
    return statistics.reduce("sum", x * x, None) / 2


def bias_add(value: Data, bias: Data, data_format: None = None, name: Any = None) -> Any:
    x = tensor_of(value)
    shift = tensor_of(bias, x._type)
    if x._rank < 2 or shift._shape != x._shape[-1:]:
        raise InvalidArgumentError(
            f"a bias of shape {shift._shape} does not fit the last axis of {x._shape}"
        )
    return x + shift


def dropout(
    x: Data, rate: float, noise_shape: Ints = None, seed: Any = None, name: Any = None
) -> Any:
    return layers.dropout(
        floats("dropout", x), rate, True, None if noise_shape is None else wholes(noise_shape)
    )


def embedding_lookup(params: Data, ids: Data, max_norm: None = None, name: Any = None) -> Any:
    return indexing.take(
        tensor_of(params), require(("int32", "int64"), "an index", tensor_of(ids)), 0, 0
    )


def moments(
    x: Data, axes: Ints, shift: Any = None, keepdims: Flag = False, name: Any = None
) -> Any:
    own = tensor_of(x)
    if not own.dtype.is_floating:
        refuse("moments takes floats here")
    return statistics.reduce("mean", own, axes, keepdims), statistics.variance(own, axes, keepdims)


def batch_normalization(
    x: Data,
    mean: Data,
    variance: Data,
    offset: Data,
    scale: Data,
    variance_epsilon: float,
    name: Any = None,
) -> Any:
    own = floats("batch_normalization", x)
    centre, spread, shift, factor = [
        None if part is None else tensor_of(part, own._type)
        for part in (mean, variance, offset, scale)
    ]
    slope = layers.scaled(pointwise.rsqrt(pointwise.add(spread, variance_epsilon)), factor, None)
    return own * slope + (-(slope * centre) if shift is None else shift - slope * centre)


def sparse_softmax_cross_entropy_with_logits(labels: Data, logits: Data, name: Any = None) -> Any:
    return layers.at_labels(
        log_softmax(logits), require(("int32", "int64"), "a label", tensor_of(labels))
    )


def softmax_cross_entropy_with_logits(
    labels: Data, logits: Data, axis: int = -1, name: Any = None
) -> Any:
    if axis < -1:
        raise InvalidArgumentError("this loss counts no axis but the last from the end")
    logs = log_softmax(logits, axis)
    shares = (
        cellwise("cast", (tensor_of(labels),), {"dtype": logs._type})
        if tensor_of(labels)._type != logs._type
        else tensor_of(labels)
    )
    losses = layers.against_shares(logs, shares, axis)
    totals = statistics.reduce("sum", shares, axis)
    if all(abs(total - 1) < 1e-5 for total in graph.cells(totals)):
        return losses
    # TensorFlow's gradient takes the labels to add up to 1, even where they do not.
    spread = statistics.reduce("logsumexp", tensor_of(logits), axis)
    return losses + (spread - graph.alias(spread, type(spread), "detached")) * (
        1 - graph.alias(totals, type(totals), "detached")
    )


def sigmoid_cross_entropy_with_logits(labels: Data, logits: Data, name: Any = None) -> Any:
    x, shares = [tensor_of(own) for own in alike(floats("this loss", logits), labels)]
    if x._shape != shares._shape:
        raise ValueError(f"the labels' shape {shares._shape} must be the logits', {x._shape}")
    return layers.binary_cross_entropy_of_logits(x, shares)


def _spatial(each: list[Any], count: int, unit: Any, what: str) -> list[Any]:
    """Leaves out the entries for the batch and the channels, if there are any."""
    if len(each) == count + 2:
        if each[0] != unit or each[-1] != unit:
            refuse(f"{what} must leave the batch and the channels alone here")
        return each[1:-1]
    if len(each) not in (1, count):
        raise ValueError(f"{what} takes 1, {count} or {count + 2} entries, not {len(each)}")
    return each if len(each) == count else each * count


def _steps(given: Any, count: int, what: str) -> list[int]:
    return _spatial(wholes(1 if given is None else given), count, 1, what)


def _pads(padding: Any, count: int) -> Any:
    if isinstance(padding, str):
        if padding not in ("VALID", "SAME"):
            raise ValueError('padding is "VALID" or "SAME"')
        return padding.lower()
    if count != 2 or len(padding) != 4:
        refuse("padding is a word here, or in two dimensions a pair for each of four axes")
    return layers.amounts(_spatial(plain(padding), count, [0, 0], "padding"))


def _image(data: Any, count: int | None, data_format: Any) -> tuple[Any, int]:
    x = tensor_of(data)
    if data_format not in (None, "NWC", "NHWC", "NDHWC"):
        refuse(f"on a CPU, TensorFlow wants channels last, and not {data_format!r}")
    if count is not None and x._rank > count + 2:
        refuse("Tilescope has no model of a batch with several axes here")
    if x._rank != (count or min(max(x._rank - 2, 1), 3)) + 2:
        raise ValueError(
            f"this layer takes an input with a batch and channels, and {count or '1 to 3'} axes between, but this has rank {x._rank}"
        )
    return x, x._rank - 2


def _convolved(
    count: int | None,
    data: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: Any,
    dilations: Any,
) -> Any:
    x, count = _image(data, count, data_format)
    kernel = tensor_of(filters, x._type)
    if kernel._rank != x._rank:
        raise InvalidArgumentError(
            f"the kernel needs as many axes as the input, which has {x._rank}, but it has {kernel._rank}"
        )
    options = {
        "strides": unless_ones(_steps(strides, count, "strides")),
        "dilations": unless_ones(_steps(dilations, count, "dilations")),
    }
    # It has as many groups as the kernel's channels go into the input's.
    groups = max(x._shape[-1] // max(kernel._shape[-2], 1), 1)
    return graph.step(
        "conv",
        (x, kernel),
        {**options, "pads": _pads(padding, count), "groups": groups, "channels": "last"},
    )


def _lacking_kernel() -> None:
    raise InvalidArgumentError(
        "on a CPU, this has no gradient with dilations; use tf.nn.convolution"
    )


def _by_one_kernel(count: int, data: Any, filters: Any, *options: Any) -> Any:
    y = _convolved(count, data, filters, *options)
    if unless_ones(_steps(options[-1], count, "dilations")) is None:
        return y
    return without_gradient(
        y, [own for own in (data, filters) if isinstance(own, Tensor)], _lacking_kernel
    )


def conv1d(
    input: Data,
    filters: Data,
    stride: Ints,
    padding: Any,
    data_format: str = "NWC",
    dilations: Ints = None,
    name: Any = None,
) -> Any:
    return _by_one_kernel(1, input, filters, stride, padding, data_format, dilations)


def conv2d(
    input: Data,
    filters: Data,
    strides: Ints,
    padding: Any,
    data_format: str = "NHWC",
    dilations: Ints = None,
    name: Any = None,
) -> Any:
    return _by_one_kernel(2, input, filters, strides, padding, data_format, dilations)


def conv3d(
    input: Data,
    filters: Data,
    strides: Ints,
    padding: Any,
    data_format: str = "NDHWC",
    dilations: Ints = None,
    name: Any = None,
) -> Any:
    if len(wholes(strides)) != 5 or (dilations is not None and len(wholes(dilations)) != 5):
        raise InvalidArgumentError("conv3d takes five strides, and five dilations")
    return _by_one_kernel(3, input, filters, strides, padding, data_format, dilations)


def convolution(
    input: Data,
    filters: Data,
    strides: Ints = None,
    padding: Any = "VALID",
    data_format: str | None = None,
    dilations: Ints = None,
    name: Any = None,
) -> Any:
    if max(wholes(strides or 1)) > 1 and max(wholes(dilations or 1)) > 1:
        raise ValueError("convolution takes strides or dilations, not both")
    return _convolved(None, input, filters, strides, padding, data_format, dilations)


def _transposing(count: int) -> Any:
    def call(
        input: Data,
        filters: Data,
        output_shape: Ints,
        strides: Ints,
        padding: str = "SAME",
        data_format: str | None = None,
        dilations: Ints = None,
        name: Any = None,
    ) -> Any:
        """The result's shape is given, and the crops and the output padding follow from it."""
        x, shape, steps = (
            _image(input, count, data_format)[0],
            wholes(output_shape),
            _steps(strides, count, "strides"),
        )
        kernel, is_same = tensor_of(filters, x._type), _pads(padding, count) == "same"
        if unless_ones(_steps(dilations, count, "dilations")):
            refuse("on a CPU, TensorFlow has no dilation for this convolution")
        if (
            len(shape) != x._rank
            or kernel._rank != x._rank
            or (shape[0], shape[-1]) != (x._shape[0], kernel._shape[-2])
        ):
            raise InvalidArgumentError(
                "output_shape must have the input's batch size, and the kernel's second last size as its channels"
            )
        surpluses = []
        for stops, length, taps, stride in zip(
            x._shape[1:], shape[1:], kernel._shape, steps, strict=False
        ):
            surpluses.append((stops - 1) * stride + taps - length)
            if not 0 <= (taps - 1) * is_same - surpluses[-1] < stride:
                raise InvalidArgumentError(
                    f"a convolution of {length} cells with these options would not give the input's {stops}"
                )
        extra, crops = (
            [max(-own, 0) for own in surpluses],
            [(max(own, 0) // 2, (max(own, 0) + 1) // 2) for own in surpluses],
        )
        options = {
            "strides": unless_ones(steps),
            "pads": layers.amounts(crops),
            "outputPadding": extra if any(extra) else None,
            "channels": "last",
        }
        return graph.step("conv_transpose", (x, kernel), options)

    return call


def _pooling(op: str, wanted: int | None) -> Any:
    def call(
        input: Data,
        ksize: Ints,
        strides: Ints,
        padding: Any,
        data_format: str | None = None,
        name: Any = None,
    ) -> Any:
        x, count = _image(input, wanted, data_format)
        if not isinstance(padding, str):
            refuse("a pool's padding is a word here")
        options = {
            "window": _steps(ksize, count, "ksize"),
            "strides": _steps(strides, count, "strides"),
            "pads": _pads(padding, count),
        }
        if (
            count == 3
            and padding == "SAME"
            and any(
                stride > taps
                for stride, taps in zip(options["strides"], options["window"], strict=False)
            )
        ):
            refuse('Tilescope has no model of TensorFlow\'s 3-D "SAME" with strides this long')
        y = graph.step(op, (x,), {**options, "axes": list(range(-count - 1, -1))})
        cells = cells_to_check(x) if (op, count) == ("max_pool", 3) else []
        if len(set(cells)) < len(cells):
            return without_gradient(
                y,
                [x],
                lambda: refuse("Tilescope has no model of this pool's gradient at equal cells"),
            )
        return y

    return call


conv1d_transpose, conv2d_transpose, conv3d_transpose = map(_transposing, (1, 2, 3))
max_pool, max_pool1d, max_pool2d, max_pool3d = [
    _pooling("max_pool", count) for count in (None, 1, 2, 3)
]
avg_pool, avg_pool1d, avg_pool2d, avg_pool3d = [
    _pooling("avg_pool", count) for count in (None, 1, 2, 3)
]
