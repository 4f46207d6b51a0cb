"""Backward passes, and functions with a backward pass of their own."""

from typing import Any

from frameworks import graph
from frameworks.hints import Flag
from frameworks.shared import statistics
from frameworks.shared.arrays import FLOATS, cast, constant, refuse, size_of
from frameworks.torch import core, hooks
from frameworks.torch.core import Tensor
from frameworks.torch.modes import no_grad
from python import machine

_ACCUMULATED = graph.formula("g = earlier + g", "accumulated gradient")


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, Tensor) else list(given)


def _passes(
    outputs: Any, gradients: Any, sources: Any, keeps_graph: Any, is_tracked: Any
) -> list[Any]:
    """What the backward pass of each output gives."""
    ys = core.tensors_of(_listed(outputs))
    dys = [None] * len(ys) if gradients is None else _listed(gradients)
    if len(dys) != len(ys):
        raise RuntimeError(f"there are {len(dys)} gradients for {len(ys)} tensors")
    for y, dy in zip(ys, dys, strict=False):
        if graph.history(y) is None:
            graph.objection(
                "this tensor does not require a gradient, and has no grad_fn. Make a leaf that it comes from with requires_grad=True"
            )
        elif dy is None and size_of(y) != 1:
            graph.objection(
                "a backward pass can start without a gradient only from a scalar. Use .sum().backward(), or pass a gradient"
            )
    hooks.before_passes(len(ys))
    keeps = is_tracked if keeps_graph is None else keeps_graph
    return [
        graph.backward(y, dy, sources, keeps or y is not ys[-1], is_tracked, None)
        for y, dy in zip(ys, dys, strict=False)
    ]


def backward(
    tensors: Any, grad_tensors: Any = None, retain_graph: Flag = None, create_graph: Flag = False
) -> None:
    for found in _passes(tensors, grad_tensors, None, retain_graph, create_graph):
        for x, gradient in found:
            if x._grad is None:
                x._grad = gradient
            else:
                with no_grad():
                    graph.update(x._grad, _ACCUMULATED, (x._grad, gradient))


def _backward(
    self: Any, gradient: Tensor | None = None, retain_graph: Flag = None, create_graph: Flag = False
) -> None:
    backward(self, gradient, retain_graph, create_graph)


core.method(machine.rename(_backward, "backward"))


def grad(
    outputs: Any,
    inputs: Any,
    grad_outputs: Any = None,
    retain_graph: Flag = None,
    create_graph: Flag = False,
    only_inputs: Flag = True,
    allow_unused: Flag = None,
) -> Any:
    sources = core.tensors_of(_listed(inputs))
    if any(graph.history(x) is None for x in sources):
        graph.objection("one of these tensors does not require a gradient")
    totals = []
    for shares in zip(
        *_passes(outputs, grad_outputs, sources, retain_graph, create_graph), strict=False
    ):
        found = [share for share in shares if share is not None]
        if not found and not allow_unused:
            graph.objection(
                "one of these tensors was not used in the graph. Pass allow_unused=True to get None for it"
            )
        totals.append(sum(found[1:], found[0]) if found else None)
    return tuple(totals)


def Variable(data: Tensor, requires_grad: bool = False) -> Any:
    return data.detach().requires_grad_(requires_grad)


class _Context:
    def __init__(self, args: tuple[Any, ...]) -> None:
        self.needs_input_grad = tuple(
            [isinstance(arg, Tensor) and graph.history(arg) is not None for arg in args]
        )
        self.saved_tensors: tuple[Any, ...] = ()

    def save_for_backward(self, *tensors: Any) -> None:
        self.saved_tensors = tensors

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("mark_", "set_", "save_")):
            refuse(f"Tilescope has no model of ctx.{name}")
        raise AttributeError(f"the context has no attribute '{name}'")


def _fitted(gradient: Any, x: Any) -> Any:
    """A gradient that was broadcast is added up to its tensor's shape."""
    if gradient is None:
        return None
    extra = gradient._rank - x._rank
    if extra < 0 or any(
        size not in (1, own) for size, own in zip(x._shape, gradient._shape[extra:], strict=False)
    ):
        raise RuntimeError(
            f"backward gave a gradient of shape {gradient._shape} for a tensor of shape {x._shape}"
        )
    axes = [axis for axis, size in enumerate((1,) * extra + x._shape) if size == 1]
    return cast(statistics.reduce("sum", gradient, axes).reshape(x._shape), x._type)


class Function:
    @classmethod
    def apply(cls: Any, *args: Any) -> Any:
        context = _Context(args)
        with no_grad():
            if hasattr(cls, "setup_context"):
                result = cls.forward(*args)
                cls.setup_context(context, args, result)
            else:
                result = cls.forward(context, *args)
        if not graph.mode("grad"):
            return result
        outputs = list(result) if isinstance(result, tuple) else [result]
        inputs = [arg for arg in args if isinstance(arg, Tensor)]
        saved = [x for x in context.saved_tensors if x is not None]

        def with_backward(place: int) -> Any:
            def shares(dy: Any) -> list[Any]:
                dys = [
                    dy
                    if i == place
                    else constant(y, 0, y._type, y._shape)
                    if isinstance(y, Tensor)
                    else None
                    for i, y in enumerate(outputs)
                ]
                with no_grad():
                    given = cls.backward(context, *dys)
                    found = given if isinstance(given, tuple) else (given,)
                    if len(found) < len(args) or any(
                        extra is not None for extra in found[len(args) :]
                    ):
                        raise RuntimeError(
                            f"backward gave {len(found)} gradients, for {len(args)} arguments"
                        )
                    return [
                        _fitted(own, arg)
                        for own, arg in zip(found, args, strict=False)
                        if isinstance(arg, Tensor)
                    ]

            return core.named(
                graph.customised(outputs[place], inputs, saved, shares), f"{cls.__name__}Backward"
            )

        tracked = [
            with_backward(i) if isinstance(y, Tensor) and y._type in FLOATS else y
            for i, y in enumerate(outputs)
        ]
        return tuple(tracked) if isinstance(result, tuple) else tracked[0]
