"""The convolutions and pools of `jax.lax`."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints
from frameworks.jax import lax
from frameworks.jax.arrays import array_of, result
from frameworks.shared import layers, shapes
from frameworks.shared.arrays import apply, has_nan, number_of, refuse, wholes
from frameworks.shared.layers import unless_ones

_WORDS = {"VALID": "valid", "SAME": "same", "SAME_LOWER": "same_lower"}


def _pads(padding: Any, count: int) -> Any:
    if isinstance(padding, str):
        if padding.upper() not in _WORDS:
            raise RuntimeError(f"there is no padding {padding!r}")
        return _WORDS[padding.upper()]
    if len(padding) != count or any(
        not isinstance(pair, (list, tuple)) or len(pair) != 2 for pair in padding
    ):
        raise ValueError(f"padding is a word, or a pair of amounts for each of {count} axes")
    if any(amount < 0 for pair in padding for amount in pair):
        refuse("Tilescope has no model of negative padding here")
    return layers.amounts(padding)


def _each(given: Any, count: int, name: str) -> list[int]:
    each = [1] * count if given is None else lax._listed(given)
    if len(each) != count:
        raise ValueError(f"{name} takes a number for each of {count} axes, not {len(each)}")
    return each


def _in_layout(x: Any, kernel: Any, numbers: Any, work: Any) -> Any:
    """Calls `work` with the input and the kernel in one of a step's layouts, and that layout's
    name."""
    if x._rank != kernel._rank or x._rank < 3 or x._type != kernel._type:
        raise TypeError(
            "a convolution takes an input and a kernel of one type and rank, with a batch and channels"
        )
    if numbers is None:
        return work(x, kernel, "first")
    if len(numbers) != 3 or not all(isinstance(layout, str) for layout in numbers):
        refuse('dimension_numbers are three strings here, such as ("NHWC", "HWIO", "NHWC")')
    spatial = "".join([letter for letter in numbers[1] if letter not in "IO"])
    is_last = numbers[0][-1] == "C"
    wanted = (f"N{spatial}C", f"{spatial}IO") if is_last else (f"NC{spatial}", f"OI{spatial}")
    if [sorted(layout) for layout in numbers] != [
        sorted(layout) for layout in (*wanted, wanted[0])
    ] or len(numbers[0]) != x._rank:
        raise TypeError(
            f"dimension_numbers {tuple(numbers)} do not fit each other and tensors of rank {x._rank}"
        )
    x, kernel = [
        shapes.permute(own, [layout.index(letter) for letter in order])
        for own, layout, order in zip((x, kernel), numbers, wanted, strict=False)
    ]
    return shapes.permute(
        work(x, kernel, "last" if is_last else "first"),
        [wanted[0].index(letter) for letter in numbers[2]],
    )


def conv_general_dilated(
    lhs: Data,
    rhs: Data,
    window_strides: Ints,
    padding: Any,
    lhs_dilation: Ints = None,
    rhs_dilation: Ints = None,
    dimension_numbers: Any = None,
    feature_group_count: int = 1,
) -> Any:
    def convolved(x: Any, kernel: Any, channels: str) -> Any:
        count = x._rank - 2
        gaps = [gap - 1 for gap in _each(lhs_dilation, count, "lhs_dilation")]
        if any(gaps):
            if isinstance(padding, str):
                raise ValueError("with lhs_dilation, padding is a pair of amounts for each axis")
            x = lax.pad(
                x,
                array_of(0, x._type),
                [(0, 0, gap) for gap in ([0, 0, *gaps] if channels == "first" else [0, *gaps, 0])],
            )
        spacing = {
            "strides": unless_ones(_each(window_strides, count, "window_strides")),
            "dilations": unless_ones(_each(rhs_dilation, count, "rhs_dilation")),
        }
        return graph.step(
            "conv",
            (x, kernel),
            {
                **spacing,
                "pads": _pads(padding, count),
                "groups": feature_group_count,
                "channels": channels,
            },
        )

    x, kernel = array_of(lhs), array_of(rhs)
    return result(_in_layout(x, kernel, dimension_numbers, convolved), x, kernel)


def conv(lhs: Data, rhs: Data, window_strides: Ints, padding: Any) -> Any:
    return conv_general_dilated(lhs, rhs, window_strides, padding)


def _around(pads: Any, axis: int, reach: int, stride: int) -> list[int]:
    """The zeros that JAX puts around the spread input."""
    if pads == "VALID":
        return [reach, max(reach, stride - 1)]
    if pads == "SAME":
        total = reach + stride - 1
        before = reach if stride > reach else total - total // 2
        return [before, total - before]
    if isinstance(pads, str):
        raise ValueError('padding is "SAME", "VALID" or a pair for each axis')
    return wholes(pads[axis])


def conv_transpose(
    lhs: Data,
    rhs: Data,
    strides: Ints,
    padding: Any,
    rhs_dilation: Ints = None,
    dimension_numbers: Any = None,
    transpose_kernel: Flag = False,
) -> Any:
    def convolved(x: Any, kernel: Any, channels: str) -> Any:
        count = x._rank - 2
        steps, gaps, first = (
            _each(strides, count, "strides"),
            _each(rhs_dilation, count, "rhs_dilation"),
            2 if channels == "first" else 0,
        )
        spatial = range(first, first + count)
        # Unless told otherwise, JAX flips the kernel and swaps its channels, as no other library does.
        if not transpose_kernel:
            kernel = shapes.swap_axes(
                shapes.flip(kernel, spatial),
                *[axis for axis in range(x._rank) if axis not in spatial],
            )
        reaches = [
            gap * (kernel._shape[axis] - 1) for gap, axis in zip(gaps, spatial, strict=False)
        ]
        crops = [
            [reach - amount for amount in _around(padding, i, reach, steps[i])]
            for i, reach in enumerate(reaches)
        ]
        if any(before < 0 for before, _ in crops):
            refuse("Tilescope has no model of this much padding before a transposed convolution")
        extra = [max(-after, 0) for _, after in crops]
        options = {
            "strides": unless_ones(steps),
            "dilations": unless_ones(gaps),
            "outputPadding": extra if any(extra) else None,
            "channels": channels,
        }
        return graph.step(
            "conv_transpose",
            (x, kernel),
            {
                **options,
                "pads": layers.amounts([(before, max(after, 0)) for before, after in crops]),
            },
        )

    x = array_of(lhs)
    spatial = "HWD"[: x._rank - 2]
    numbers = dimension_numbers or (f"N{spatial}C", f"{spatial}IO", f"N{spatial}C")
    return result(_in_layout(x, array_of(rhs), numbers, convolved), x, array_of(rhs))


def reduce_window(
    operand: Data,
    init_value: Data,
    computation: Any,
    window_dimensions: Ints,
    window_strides: Ints = None,
    padding: Any = "VALID",
) -> Any:
    x = array_of(operand)
    window = _each(window_dimensions, x._rank, "window_dimensions")
    options = {
        "window": window,
        "strides": _each(window_strides, x._rank, "window_strides"),
        "pads": _pads(padding, x._rank),
    }
    if window_strides is None and isinstance(padding, str) and padding.upper() != "VALID":
        refuse("with this padding, reduce_window needs its window_strides")
    if computation is not lax.add and has_nan(x):
        refuse("Tilescope has no model of which cell JAX takes from a window with a NaN")
    start = number_of(init_value)
    if (computation, start) == (lax.max, -math.inf):
        return x._moved(graph.step("max_pool", (x,), options))
    if (computation, start) == (lax.min, math.inf):
        return x._moved(-graph.step("max_pool", (-x,), options))
    if (computation, start) != (lax.add, 0):
        refuse("a window is reduced here by lax.max from -inf, lax.min from inf, or lax.add from 0")
    means = graph.step("avg_pool", (x,), {**options, "countPads": True})
    return x._moved(apply("mul", means, math.prod(window)))
