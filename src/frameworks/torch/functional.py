"""The linear layers, norms, dropouts and attention of `torch.nn.functional`."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Flag, Ints
from frameworks.shared import indexing, layers, layout, products, selection, shapes, statistics
from frameworks.shared.arrays import (
    apply,
    cast,
    cells_to_check,
    is_all_finite,
    refuse,
    size_of,
    wholes,
    widened,
)
from frameworks.torch import core, random
from frameworks.torch.core import Tensor, named
from frameworks.torch.modes import no_grad

_SWAPPED = {"axes": (1, 0)}


def _is_plain_bias(bias: Any, weight: Any) -> bool:
    return bias is None or (bias._strides is None and bias._shape == (weight._shape[0],))


def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Any:
    core.require_one_type("linear", input, weight, bias)
    rank = input._rank
    if rank > 1 and weight._rank == 2 and core.is_plain(input) and _is_plain_bias(bias, weight):
        # Nothing sees the transpose or the product, so they need no strides and no grad_fn.
        y = graph.step("matmul", (input, graph.view("transpose", (weight,), _SWAPPED)))
        if bias is None:
            return named(y, "Mm" if rank == 2 else "UnsafeView")
        return named(graph.step("add", (y, bias)), "Addmm" if rank == 2 else "UnsafeView")
    if weight._rank not in (1, 2):
        raise RuntimeError(f"a weight is a matrix or a vector, not of rank {weight._rank}")
    y = input @ (shapes.swap_axes(weight, 0, 1) if weight._rank == 2 else weight)
    if bias is None:
        return y
    # Other ranks are flattened to a matrix, if the way in which their cells lie allows it.
    name = "UnsafeView" if layout.is_contiguous(input) else "Add"
    if input._rank == 2:
        name = "Addmm"
    elif input._strides is layout.UNKNOWN or (weight._rank, bias._rank) != (2, 1):
        name = ""
    return named(y + indexing.fitted(bias, y._shape), name)


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Any:
    if scale_grad_by_freq or sparse:
        refuse("Tilescope has no model of an embedding's sparse or scaled gradients")
    if input._type not in ("int64", "int32") or weight._rank != 2:
        raise RuntimeError(
            f"an embedding takes int64 or int32 indices and a matrix, not {input._type} and rank {weight._rank}"
        )
    y = indexing.take(weight, input, 0, 0)
    if padding_idx is not None:
        is_padding = shapes.unsqueeze(input == shapes.axis_in(weight._shape[0], padding_idx), -1)
        y = apply("where", is_padding, y.detach(), y)
    return named(y, "Embedding")


def one_hot(input: Tensor, num_classes: int = -1) -> Any:
    if input._type != "int64" or (num_classes == -1 and not size_of(input)):
        raise RuntimeError("one_hot takes int64 indices, and needs num_classes if there are none")
    depth = max(graph.cells(input)) + 1 if num_classes == -1 else num_classes
    if not all(0 <= index < depth for index in cells_to_check(input)):
        raise RuntimeError(f"one_hot takes indices from 0 up to the number of classes, {depth}")
    return graph.step("one_hot", (input,), {"depth": depth, "dtype": "int64"})


def _dropped(x: Any, p: float, training: Any, inplace: Any, shape: Any = None) -> Any:
    if not 0 <= p <= 1:
        raise ValueError(f"a probability lies between 0 and 1, and {p} does not")
    if not training or p == 0:
        # Nothing is dropped, but the step still shows.
        if inplace or not x.is_floating_point() or (core.requires_grad(x) and core.is_leaf(x)):
            return x
        # It is the very tensor in PyTorch, so a write to it is seen through both.
        y = graph.view("dropout", (x,), layers.dropout_options(p, training, shape))
        y._strides = x._strides
        return named(y, core.grad_fn_name(x) or "")
    core.require_floats("dropout", x)
    if random._is_seeded():
        # As PyTorch does it on a CPU.
        y = x * random._dropout_mask(x, p, shape)
    else:
        y = layers.dropout(x, p, True, shape)
    return core.replace(x, named(y, "Mul")) if inplace else named(y, "Mul")


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: Flag = False) -> Any:
    return _dropped(input, p, training, inplace)


def _channel_dropout(count: int) -> Any:
    def call(input: Tensor, p: float = 0.5, training: bool = True, inplace: Flag = False) -> Any:
        if count == 1 and input._rank not in (2, 3):
            raise RuntimeError(f"this dropout takes no input of rank {input._rank}")
        if input._rank < (2 if count == 2 else 1):
            refuse(f"this dropout takes no input of rank {input._rank} here")
        # dropout2d alone takes any input to have a batch axis.
        own = 2 if count == 2 or input._rank == count + 2 else 1
        y = _dropped(input, p, training, inplace, [*input._shape[:own], *[1] * (input._rank - own)])
        return y if own == 2 else named(y, "" if inplace else "SqueezeBackward1")

    return call


dropout1d, dropout2d, dropout3d = _channel_dropout(1), _channel_dropout(2), _channel_dropout(3)


def _check_affine(x: Any, shape: Any, *parameters: Any) -> None:
    core.require_floats("a norm", x)
    for own in parameters:
        if own is not None and (
            own._shape != tuple(shape) or own._type not in (x._type, widened(x)._type)
        ):
            raise RuntimeError(
                f"this norm takes weights and statistics of shape {tuple(shape)} and type {x._type}, not {own._shape} and {own._type}"
            )


def _last_axes(x: Any, normalized_shape: Any) -> range:
    sizes = tuple(core.sizes_of((), normalized_shape))
    if not sizes or x._shape[-len(sizes) :] != sizes:
        raise RuntimeError(
            f"normalized_shape is {sizes}, but the input's shape {x._shape} does not end in that"
        )
    return range(-len(sizes), 0)


def layer_norm(
    input: Tensor,
    normalized_shape: Ints,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-05,
) -> Any:
    axes = _last_axes(input, normalized_shape)
    _check_affine(input, normalized_shape, weight, bias)
    return named(
        cast(layers.scaled(layers.normalize(input, axes, eps), weight, bias), input._type),
        "NativeLayerNorm",
    )


def rms_norm(
    input: Tensor, normalized_shape: Ints, weight: Tensor | None = None, eps: float | None = None
) -> Any:
    axes, x = _last_axes(input, normalized_shape), widened(input)
    _check_affine(input, normalized_shape, weight)
    least = 2.0 ** (-52 if x._type == "float64" else -23) if eps is None else eps
    return cast(
        layers.scaled(
            x * apply("rsqrt", statistics.reduce("mean", x * x, axes, True) + least), weight, None
        ),
        input._type,
    )


def _by_channels(
    x: Any,
    axes: list[int],
    running: tuple[Any, Any],
    affine: tuple[Any, Any],
    uses_own: Any,
    momentum: float,
    eps: float,
) -> Any:
    """A batch norm, or without axis 0 an instance norm."""
    after, (mean, variance) = x._rank - 2, running
    _check_affine(x, [x._shape[shapes.axis_in(x._rank, 1)]], *running, *affine)
    if (mean is None) != (variance is None):
        raise ValueError("this norm takes both a running mean and a running variance, or neither")
    if not uses_own:
        if mean is None or variance is None:
            raise RuntimeError("this norm needs a running mean and variance, or else training=True")
        y = layers.standardized(
            x, layers.by_channel(mean, after), layers.by_channel(variance, after), eps
        )
    elif statistics.count(x, axes) == 1:
        raise ValueError(
            f"in training this norm needs more than one value for each channel, but the input's shape is {x._shape}"
        )
    else:
        y = layers.normalize(x, axes, eps)
        with no_grad():
            for kept, work in ((mean, x.mean), (variance, x.var)):
                if kept is not None:
                    seen = work(axes) if 0 in axes else work(axes).mean(0)
                    blend = cast(kept * (1 - momentum) + seen * momentum, kept._type)
                    # It is kept for later, and its steps would only crowd the picture.
                    graph.write(kept, graph.frozen(blend, "running"))
    return cast(layers.scaled(y, *affine, after), x._type)


def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-05,
) -> Any:
    return named(
        _by_channels(
            input,
            [0, *range(2, input._rank)],
            (running_mean, running_var),
            (weight, bias),
            training,
            momentum,
            eps,
        ),
        "NativeBatchNorm",
    )


def instance_norm(
    input: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-05,
) -> Any:
    return named(
        _by_channels(
            input,
            list(range(2, input._rank)),
            (running_mean, running_var),
            (weight, bias),
            use_input_stats,
            momentum,
            eps,
        ),
        "View",
    )


def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-05,
) -> Any:
    channels = input._shape[shapes.axis_in(input._rank, 1)]
    _check_affine(input, [channels], weight, bias)
    if num_groups < 1 or channels % num_groups:
        raise RuntimeError(f"{num_groups} groups do not divide the input's {channels} channels")
    y = layers.normalize(shapes.reshape(input, [input._shape[0], num_groups, -1]), -1, eps)
    return named(
        cast(
            layers.scaled(shapes.reshape(y, input._shape), weight, bias, input._rank - 2),
            input._type,
        ),
        "NativeGroupNorm",
    )


def normalize(input: Tensor, p: float = 2.0, dim: Ints = 1, eps: float = 1e-12) -> Any:
    return input / input.norm(p, wholes(dim), True).clamp_min(eps)


def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-08) -> Any:
    shape, name = shapes.common_shape([x1._shape, x2._shape]), graph.common_type(Tensor, (x1, x2))
    a, b = [shapes.broadcast(cast(x, name), shape) for x in (x1, x2)]
    first, second = [x.norm(2, dim, True) for x in (a, b)]
    if min([eps, *cells_to_check(first), *cells_to_check(second)]) < eps:
        # The least length is put in without the gradient's knowing.
        first, second = [
            graph.step("stop_gradient", (length.clamp_min(eps), length))
            for length in (first, second)
        ]
    return (a / first * (b / second)).sum(dim)


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    core.require_floats("attention", query)
    core.require_one_type("attention", query, key, value)
    if attn_mask is not None and attn_mask._type not in ("bool", "float32", query._type):
        raise RuntimeError(f"a mask holds truth values or the queries' type, not {attn_mask._type}")
    if (
        attn_mask is not None
        and attn_mask._type == "bool"
        and not all(map(is_all_finite, (query, key)))
    ):
        refuse("Tilescope has no model of masked attention over NaN and the infinities")
    if attn_mask is not None and is_causal:
        refuse(
            "PyTorch takes a mask beside is_causal only in some of its kernels; put both in the mask"
        )
    if enable_gqa:
        key, value = [
            selection.repeat(x, query._shape[-3] // x._shape[-3], -3) for x in (key, value)
        ]
    scores = graph.title(products.scores(widened(query), widened(key), scale), "scores")
    mask = products.causal_mask(scores) if is_causal else attn_mask
    if mask is not None:
        indexing.fitted(mask, scores._shape)
        scores = apply("where", mask, scores, -math.inf) if mask._type == "bool" else scores + mask
        graph.title(scores, "masked")
    # A row that is wholly masked gives zeros, and not NaN.
    if attn_mask is not None and any(
        cells_to_check(
            (~attn_mask if attn_mask._type == "bool" else attn_mask.eq(-math.inf)).all(-1)
        )
    ):
        is_masked = scores.amax(-1, True) == -math.inf
        weights = apply("where", is_masked, 0, apply("where", is_masked, 0, scores).softmax(-1))
    else:
        weights = scores.softmax(-1)
    graph.title(weights, "weights")
    y = cast((dropout(weights, dropout_p) if dropout_p else weights) @ widened(value), query._type)
    is_fused = not dropout_p and value._shape[-1] == query._shape[-1]
    if y._rank == 3 and is_fused:
        return named(y, "SqueezeBackward1")
    if y._rank != 4 or not is_fused:
        return y
    return named(layout.laid_out_like(y, [query]), "ScaledDotProductFlashAttentionForCpu")


def bilinear(input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Any:
    core.require_one_type("bilinear", input1, input2, weight, bias)
    core.forbid_truths("bilinear", input1)
    if input1._shape[:-1] != input2._shape[:-1]:
        raise RuntimeError("the two inputs of bilinear differ in more than their last axes")
    y = graph.step("einsum", (input1, weight, input2), {"equation": "...i,oij,...j->...o"})
    return named(y, "View") if bias is None else y + bias


def gumbel_softmax(
    logits: Tensor, tau: float = 1, hard: bool = False, eps: float = 1e-10, dim: int = -1
) -> Any:
    noise = graph.frozen(-logits.new_empty(logits._shape).exponential_().log(), "gumbel")
    soft = ((logits + noise) / tau).softmax(dim)
    if not hard:
        return soft
    chosen = logits.new_zeros(logits._shape).scatter_(dim, soft.argmax(dim, True), 1.0)
    return chosen - soft.detach() + soft
