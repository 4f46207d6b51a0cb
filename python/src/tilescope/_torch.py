"""PyTorch modules: their ONNX export, and their activations."""

import contextlib
import importlib.util
import inspect
import io
import os
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ._files import check_size
from ._tensors import Array, archive_of, array_of


def is_module(thing: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(thing, torch.nn.Module)


def record(
    module: Any,
    /,
    *inputs: object,
    path: str | os.PathLike[str] | None = "activations.npz",
    **named: object,
) -> dict[str, Array]:
    """Runs a PyTorch module for inference, and saves what each of its parts gives.

    The page compares a model with this file. The arrays have the parts' names, and are in the order
    in which they were computed. They are also returned, and with `path=None` only returned.
    """
    if not is_module(module):
        raise TypeError(f"record takes a PyTorch module, and not a {type(module).__name__}")
    import torch

    activations: dict[str, Array] = {}
    calls: Counter[str] = Counter()
    last: list[tuple[Any, int]] = []

    def keep(name: str, _part: object, _inputs: object, output: object) -> None:
        # PyTorch's exporter numbers a part's later calls in the same way.
        label = f"{name}_{calls[name]}" if calls[name] else name
        calls[name] += 1
        for suffix, tensor in _tensors_in(output):
            # A container hands on its last part's tensor, unless it has changed it in place.
            if not any(tensor is kept and tensor._version == version for kept, version in last):
                activations[label + suffix] = array_of(tensor, label + suffix)
        last[:] = [(tensor, tensor._version) for _, tensor in _tensors_in(output)]

    with contextlib.ExitStack() as hooks, _evaluating(module), torch.no_grad():
        for name, part in module.named_modules():
            hooks.enter_context(part.register_forward_hook(partial(keep, name or "output")))
        bound = _bind(module, inputs, named)
        module(*bound.args, **bound.kwargs)
    if path is not None:
        Path(path).write_bytes(archive_of(activations))
    return activations


def export(module: Any, inputs: Sequence[object], named: Mapping[str, object]) -> dict[str, bytes]:
    """The files that the page needs to run a module: the model, and its inputs."""
    import torch

    title = type(module).__name__
    if not importlib.util.find_spec("onnx"):
        raise ModuleNotFoundError("PyTorch needs onnx to export a module: pip install onnx")
    check_size(sum(weight.nbytes for weight in module.parameters()), title)
    bound = _bind(module, inputs, named)
    feeds = {
        name + suffix: tensor
        for name, argument in bound.arguments.items()
        for suffix, tensor in _tensors_in(argument)
    }
    model = io.BytesIO()
    with _evaluating(module), warnings.catch_warnings():
        # They are about other inputs than these, and about which exporter is used.
        warnings.simplefilter("ignore")
        try:
            # Unlike the newer exporter, this one keeps each layer as the nodes that it was.
            torch.onnx.export(
                module,
                bound.args,
                model,
                kwargs=bound.kwargs,
                input_names=list(feeds),
                dynamo=False,
                do_constant_folding=False,
            )
        except Exception as error:
            raise ValueError(f"PyTorch cannot export {title} to ONNX: {error}") from error
    return {f"{title}.onnx": model.getvalue(), "inputs.npz": archive_of(feeds)}


def _bind(
    module: Any, inputs: Sequence[object], named: Mapping[str, object]
) -> inspect.BoundArguments:
    import torch

    def as_torch(value: object) -> object:
        is_foreign = hasattr(value, "__array__") and not isinstance(value, torch.Tensor)
        return torch.from_numpy(array_of(value, "an input")) if is_foreign else value

    try:
        return inspect.signature(module.forward).bind(
            *map(as_torch, inputs), **{name: as_torch(value) for name, value in named.items()}
        )
    except TypeError as error:
        raise TypeError(f"the inputs do not fit {type(module).__name__}: {error}") from error


def _tensors_in(value: object, suffix: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, sys.modules["torch"].Tensor):
        yield suffix, value
    elif isinstance(value, Mapping | list | tuple):
        for key, part in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _tensors_in(part, f"{suffix}.{key}" if len(value) > 1 else suffix)


@contextlib.contextmanager
def _evaluating(module: Any) -> Iterator[None]:
    """Afterwards each part is in the mode that it was in."""
    modes = [(part, part.training) for part in module.modules()]
    module.eval()
    try:
        yield
    finally:
        for part, is_training in modes:
            part.training = is_training
