"""A PyTorch module's activations."""

import contextlib
import os
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from ._modules import arguments, evaluating, is_module, tensors_in
from ._tensors import Array, archive_of, array_of


def record(
    module: Any,
    /,
    *inputs: object,
    path: str | os.PathLike[str] | None = None,
    **named: object,
) -> dict[str, Array]:
    """Runs a PyTorch module for inference, and returns what each of its parts gives.

    The arrays have the parts' names, and are in the order in which they were computed. With a
    `path`, such as "activations.npz", they are also saved for the page to compare a model with.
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
        for suffix, tensor in tensors_in(output):
            # A container hands on its last part's tensor, unless it has changed it in place.
            if not any(tensor is kept and tensor._version == version for kept, version in last):
                activations[label + suffix] = array_of(tensor, label + suffix)
        last[:] = [(tensor, tensor._version) for _, tensor in tensors_in(output)]

    # A tensor that is made in inference mode does not count its changes.
    with (
        contextlib.ExitStack() as hooks,
        torch.inference_mode(False),
        torch.no_grad(),
        evaluating(module),
    ):
        for name, part in module.named_modules():
            hooks.enter_context(part.register_forward_hook(partial(keep, name or "output")))
        bound = arguments(module, inputs, named)
        module(*bound.args, **bound.kwargs)
    if path is not None:
        Path(path).write_bytes(archive_of(activations))
    return activations
