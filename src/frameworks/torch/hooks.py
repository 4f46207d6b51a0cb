"""Functions that are called as a module runs, or as a gradient passes."""

from typing import Any

from frameworks import graph
from frameworks.shared.arrays import refuse
from frameworks.torch import core
from frameworks.torch.core import Tensor
from frameworks.torch.modes import no_grad
from python import machine

# A leaf that is given new data starts a new history, which needs its hooks again.
_leaves: list[Any] = []
# A backward pass from several tensors is one pass from each here, so a hook would see only shares.
_is_in_shares = [False]


class Hook:
    def __init__(self, hooks: list[Any], hook: Any, prepend: bool = False) -> None:
        self._hooks, self._call = hooks, hook
        hooks.insert(0 if prepend else len(hooks), self)

    def remove(self, *exception: object) -> None:
        self._hooks[:] = [hook for hook in self._hooks if hook is not self]

    def __enter__(self) -> Any:
        return self

    __exit__ = remove


def _attach(x: Any, hooks: list[Any]) -> None:
    def run(gradient: Any) -> list[Any]:
        if hooks and _is_in_shares[0]:
            refuse("Tilescope has no model of hooks in a backward pass from several tensors")
        for hook in list(hooks):
            with no_grad():
                changed = hook._call(gradient)
            if changed is not None:
                if not isinstance(changed, Tensor):
                    raise TypeError("a hook gives a tensor or None")
                if (changed._shape, changed._type) != (gradient._shape, gradient._type):
                    raise RuntimeError("a hook must keep the gradient's shape and type")
                gradient = changed
        return [gradient]

    graph.hook(x, run)


def before_passes(count: int) -> None:
    _is_in_shares[0] = count > 1
    for leaf in _leaves:
        _attach(leaf, leaf._hooks[1])


def _register_hook(self: Any, hook: Any) -> Any:
    history = graph.history(self)
    if history is None:
        raise RuntimeError("a hook needs a tensor that requires a gradient")
    place, hooks = machine.own_attribute(self, "_hooks", (None, []))
    # A change in place leaves the earlier hooks with the earlier cells.
    if place is None or (place != history[2] and not core.is_leaf(self)):
        hooks = []
        self._hooks = history[2], hooks
        _attach(self, hooks)
        _leaves.extend([self] * core.is_leaf(self))
    return Hook(hooks, hook)


core.method(machine.rename(_register_hook, "register_hook"))


def _marked(x: Any) -> Any:
    """The same cells with a history of their own, so that a hook sees only what passes here."""
    return core.named(x * 1, "BackwardHookFunctionBackward")


def with_backward_hooks(module: Any, hooks: list[Any], args: Any, kwargs: Any) -> Any:
    """Runs a module's `forward`. Its hooks are called when its input's gradient is known, or else its output's."""
    places = [i for i, x in enumerate(args) if isinstance(x, Tensor) and core.requires_grad(x)]
    inputs = [_marked(x) if i in places else x for i, x in enumerate(args)]
    output = module.forward(*inputs, **kwargs)
    if len(places) > 1 or not isinstance(output, Tensor):
        refuse("a backward hook is modelled only for one output, and one input with a gradient")
    if any(inputs[i]._version for i in places):
        raise RuntimeError("a module with a backward hook cannot change its input in place")
    if not core.requires_grad(output):
        return output
    output = _marked(output)
    upstream: list[Any] = []

    def call(gradient: Any) -> Any:
        gradients = tuple([gradient if i in places else None for i in range(len(args))])
        for hook in hooks:
            changed = hook._call(module, gradients, (upstream[-1],))
            gradients = gradients if changed is None else changed
        return gradients[places[0]] if places else None

    def arrive(gradient: Any) -> None:
        upstream.append(gradient)
        if not places:
            call(None)

    output.register_hook(arrive)
    # As in PyTorch, where it is a view that autograd cannot follow through a change.
    output._is_view = True
    for i in places:
        inputs[i].register_hook(call)
    return output
