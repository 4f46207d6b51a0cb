"""The losses of `torch.nn.functional`."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Flag
from frameworks.shared import indexing, layers, shapes
from frameworks.shared.arrays import FLOATS, apply, cast, cells_to_check
from frameworks.torch import core
from frameworks.torch.core import Tensor, named


def _reduced(losses: Any, reduction: str, name: str) -> Any:
    if reduction not in ("none", "mean", "sum"):
        raise ValueError(f"a reduction is mean, sum or none, not {reduction!r}")
    return named(
        losses if reduction == "none" else losses.mean() if reduction == "mean" else losses.sum(),
        name,
    )


def _errors(name: str, input: Any, target: Any) -> Any:
    common = core.common_type(input, target)
    errors = cast(input, common) - cast(target, common)
    core.require_floats(name, errors)
    return errors


def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: None = None,
    reduce: None = None,
    reduction: str = "mean",
) -> Any:
    errors = _errors("mse_loss", input, target)
    return _reduced(errors * errors, reduction, "MseLoss")


def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: None = None,
    reduce: None = None,
    reduction: str = "mean",
) -> Any:
    return _reduced(
        (input - target).abs(), reduction, {"none": "Abs"}.get(reduction, reduction.title())
    )


def _smoothed(name: str, input: Any, target: Any, width: float) -> Any:
    errors = _errors(name, input, target)
    # NaN counts as near, and so passes on to the gradient.
    is_near = ~(errors.abs() >= width)
    near = apply("where", is_near, errors, 0)
    return apply("where", is_near, near * near * (0.5 / width), errors.abs() - 0.5 * width)


def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: None = None,
    reduce: None = None,
    reduction: str = "mean",
    beta: float = 1.0,
) -> Any:
    if beta < 0:
        raise RuntimeError("beta cannot be negative")
    return (
        _reduced(_smoothed("smooth_l1_loss", input, target, beta), reduction, "SmoothL1Loss")
        if beta
        else l1_loss(input, target, reduction=reduction)
    )


def huber_loss(input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0) -> Any:
    if delta <= 0:
        raise RuntimeError("delta must be above 0")
    return _reduced(_smoothed("huber_loss", input, target, delta) * delta, reduction, "HuberLoss")


def _classes_last(x: Any) -> Any:
    return shapes.move_axes(x, 1, -1) if x._rank > 2 else x


def _check_weight(weight: Any, x: Any) -> None:
    if weight is not None and (weight._shape, weight._type) != (x._shape[-1:], x._type):
        raise RuntimeError(f"weight has one {x._type} for each of the {x._shape[-1]} classes")


def _holds(labels: Any, label: int) -> bool:
    ends = graph.extremes(labels)
    return bool(ends) and ends[0] <= label <= ends[1] and label in graph.cells(labels)


def _of_labels(
    logs: Any, target: Any, weight: Any, ignored: int, reduction: str, smoothing: float
) -> Any:
    """From logarithms with the classes last."""
    if target._type not in ("int64", "uint8"):
        raise RuntimeError(f"labels are int64, not {target._type}")
    _check_weight(weight, logs)
    labels = cast(target, "int64")
    is_kept = labels != ignored if _holds(labels, ignored) else None
    labels = labels if is_kept is None else apply("where", is_kept, labels, 0)
    losses, shares = (
        layers.at_labels(logs, labels),
        None if weight is None else indexing.take(weight, labels, 0, 0),
    )
    losses = layers.scaled(losses, shares, None)
    if smoothing:
        losses = losses * (1 - smoothing) - layers.scaled(logs, weight, None).mean(-1) * smoothing
    if is_kept is not None:
        losses, shares = (
            apply("where", is_kept, losses, 0),
            cast(is_kept, logs._type) if shares is None else shares * is_kept,
        )
    name = (
        "Add"
        if smoothing
        else "NllLoss"
        if logs._rank < 3
        else "View"
        if reduction == "none" and logs._rank != 4
        else "NllLoss2D"
    )
    if reduction == "mean" and shares is not None:
        if graph.is_known(shares) and not any(graph.cells(shares)):
            # No label counts, so the loss is NaN and yet its gradient is zeros.
            return named(losses.sum() + math.nan, name)
        return named(losses.sum() / shares.sum(), name)
    return _reduced(losses, reduction, name)


def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: None = None,
    ignore_index: int = -100,
    reduce: None = None,
    reduction: str = "mean",
) -> Any:
    core.require_floats("nll_loss", input)
    shapes.axis_in(input._rank, -1)
    return _of_labels(_classes_last(input), target, weight, ignore_index, reduction, 0)


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: None = None,
    ignore_index: int = -100,
    reduce: None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Any:
    core.require_floats("cross_entropy", input)
    x = _classes_last(input)
    if label_smoothing > 1:
        raise RuntimeError("label_smoothing lies between 0 and 1")
    if target._shape == input._shape:
        core.require_floats("a target of probabilities", target)
        _check_weight(weight, x)
        shares = _classes_last(
            target * (1 - label_smoothing) + label_smoothing / x._shape[-1]
            if label_smoothing > 0
            else target
        )
        losses = layers.against_shares(x.log_softmax(-1), layers.scaled(shares, weight, None))
        return _reduced(losses, reduction, "DivBackward1" if reduction == "mean" else "Neg")
    is_plain = weight is None and reduction == "mean" and label_smoothing == 0
    if is_plain and target._type == "int64" and not _holds(target, ignore_index):
        indexing.check_indices(target, x._shape[-1], 0)
        return named(
            graph.step("cross_entropy", (x, target)), "NllLoss" if x._rank < 3 else "NllLoss2D"
        )
    return _of_labels(
        x.log_softmax(-1), target, weight, ignore_index, reduction, max(label_smoothing, 0)
    )


def _check_pair(input: Any, target: Any) -> None:
    if input._shape != target._shape:
        raise ValueError(f"the target's shape {target._shape} must be the input's, {input._shape}")
    core.require_floats("this loss", input, target)


def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: None = None,
    reduce: None = None,
    reduction: str = "mean",
) -> Any:
    _check_pair(input, target)
    core.require_one_type("binary_cross_entropy", input, target, weight)
    cells = cells_to_check(input)
    if not all(0 <= cell <= 1 for cell in cells + cells_to_check(target)):
        raise RuntimeError("all cells of the input and the target must lie between 0 and 1")
    if all(cell * (1 - cell) > 1e-12 for cell in cells):
        losses = -(target * input.log() + (1 - target) * (-input).log1p())
    else:
        # PyTorch bounds the logarithms, and apart from that the gradient's denominator.
        p = input.detach()
        slope = ((p - target) / (p * (1 - p)).clamp_min(1e-12)).detach()
        losses = (input - p) * slope - (
            target * p.log().clamp_min(-100) + (1 - target) * (-p).log1p().clamp_min(-100)
        )
    return _reduced(
        layers.scaled(losses, indexing.fitted(weight, input._shape), None),
        reduction,
        "BinaryCrossEntropy",
    )


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: None = None,
    reduce: None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Any:
    _check_pair(input, target)
    surprise = apply("softplus", -input)
    losses = (1 - target) * input + (
        surprise
        if pos_weight is None
        else surprise * ((indexing.fitted(pos_weight, input._shape) - 1) * target + 1)
    )
    return _reduced(
        cast(layers.scaled(losses, indexing.fitted(weight, input._shape), None), target._type),
        reduction,
        "BinaryCrossEntropyWithLogits",
    )


def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: None = None,
    reduce: None = None,
    reduction: str = "mean",
    log_target: Flag = False,
) -> Any:
    if input._type not in FLOATS or target._type not in FLOATS:
        raise RuntimeError("kl_div takes floats")
    losses = (
        target.exp() * (target - input)
        if log_target
        else apply("where", target == 0, 0, target * target.log()) - target * input
    )
    if reduction == "batchmean":
        return losses.sum() / input._shape[0] if input._rank else losses.sum()
    return _reduced(
        losses,
        reduction,
        {"none": "Mul" if log_target else "Sub"}.get(reduction, reduction.title()),
    )
