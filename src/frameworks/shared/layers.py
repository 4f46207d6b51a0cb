"""The parts of layers that libraries have in common."""

from typing import Any

from frameworks import graph
from frameworks.shared import indexing, shapes, statistics
from frameworks.shared.arrays import apply, cellwise, number_of, wholes


def for_each_axis(value: Any, count: int, name: str) -> list[int]:
    """One number for each of `count` axes, where one alone stands for all."""
    each = wholes(value)
    if len(each) not in (1, count):
        raise ValueError(f"{name} takes 1 number or {count}, not {len(each)}")
    return each if len(each) == count else each * count


def unless_ones(each: list[int]) -> list[int] | None:
    """None if all are 1. Options that have their usual values are left out, as a form would leave
    them."""
    return None if set(each) <= {1} else each


def amounts(pairs: Any) -> Any:
    pairs = [wholes(pair) for pair in pairs]
    return pairs if any(any(pair) for pair in pairs) else "valid"


def pad(x: Any, pairs: Any, mode: str, value: Any = 0) -> Any:
    return graph.step(
        "pad",
        (x,),
        {"pads": [wholes(pair) for pair in pairs], "mode": mode, "value": number_of(value)},
    )


def dropout_options(ratio: float, is_training: Any, shape: Any) -> dict[str, Any]:
    is_drawing = (is_training and ratio) or graph.mode("own")
    return {
        "ratio": float(ratio),
        "training": bool(is_training),
        "shape": shape,
        "seed": graph.next_seed() >> 32 if is_drawing else 0,
    }


def dropout(x: Any, ratio: float, is_training: Any = True, shape: Any = None) -> Any:
    return cellwise("dropout", (x,), dropout_options(ratio, is_training, shape))


def normalize(x: Any, axes: Any, epsilon: float) -> Any:
    return graph.step("normalize", (x,), {"axes": wholes(axes), "epsilon": epsilon})


def standardized(x: Any, mean: Any, variance: Any, epsilon: float) -> Any:
    return apply("div", apply("sub", x, mean), apply("sqrt", apply("add", variance, epsilon)))


def by_channel(vector: Any, after: int) -> Any:
    """Lines a vector up with the channels, which `after` axes follow."""
    return shapes.reshape(vector, [*vector._shape, *[1] * after]) if after else vector


def scaled(x: Any, scale: Any, shift: Any, after: int = 0) -> Any:
    x = x if scale is None else apply("mul", x, by_channel(scale, after))
    return x if shift is None else apply("add", x, by_channel(shift, after))


def at_labels(logs: Any, labels: Any) -> Any:
    """Each row's loss, from the logarithms of its probabilities, with the classes last."""
    if labels._shape != logs._shape[:-1]:
        raise ValueError(
            f"labels of shape {labels._shape} do not fit rows of shape {logs._shape[:-1]}"
        )
    return apply(
        "neg", shapes.squeeze(indexing.take_along(logs, shapes.unsqueeze(labels, -1), -1, 0), -1)
    )


def against_shares(logs: Any, shares: Any, axis: int = -1) -> Any:
    return apply("neg", statistics.reduce("sum", apply("mul", logs, shares), axis))


def binary_cross_entropy_of_logits(logits: Any, shares: Any) -> Any:
    return apply("sub", apply("softplus", logits), apply("mul", logits, shares))


def elu(x: Any, alpha: float, inner: float = 1.0, test: str = "greater") -> Any:
    is_above = apply(test, x, 0)
    below = apply("where", is_above, 0, x)
    below = apply("expm1", below if inner == 1 else apply("div", below, inner))
    return apply("where", is_above, x, below if alpha == 1 else apply("mul", below, alpha))


def selu(x: Any, test: str = "greater") -> Any:
    return apply("mul", elu(x, 1.6732632423543772, 1, test), 1.0507009873554805)


def log_sigmoid(x: Any) -> Any:
    return apply("neg", apply("softplus", apply("neg", x)))


def leaky_relu(x: Any, slope: float, test: str = "greater") -> Any:
    return apply("where", apply(test, x, 0), x, apply("mul", x, slope))


def relu6(x: Any) -> Any:
    return apply("where", apply("greater_equal", x, 6), 6, apply("relu", x))


def glu(x: Any, axis: int) -> Any:
    value, gate = shapes.split_evenly(x, axis, 2, True)
    return apply("mul", value, apply("sigmoid", gate))
