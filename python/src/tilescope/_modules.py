"""Calls a PyTorch module without changing it, or what it is given."""

import contextlib
import copy
import inspect
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

from ._tensors import array_of


def is_module(thing: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(thing, torch.nn.Module)


def arguments(
    module: Any, inputs: Sequence[object], named: Mapping[str, object]
) -> inspect.BoundArguments:
    """Copies, since a `forward` may work in place. A tensor that is given twice is copied once."""
    import torch
    from torch.utils import _pytree as pytree

    given = (tuple(inputs), dict(named))
    copies: dict[int, object] = {id(part): part for part in module.modules()}
    copies |= {id(tensor): tensor.detach().clone() for _, tensor in tensors_in(given)}

    def copied(value: object) -> object:
        if hasattr(value, "__array__") and not isinstance(value, torch.Tensor):
            return copies.setdefault(id(value), torch.from_numpy(array_of(value, "an input")))
        # What cannot be copied, such as an open file, is handed on as it is.
        with contextlib.suppress(TypeError, RuntimeError):
            return copy.deepcopy(value, copies)
        return value

    positional, keywords = pytree.tree_map(copied, given)
    try:
        return inspect.signature(module.forward).bind(*positional, **keywords)
    except TypeError as error:
        raise TypeError(f"the inputs do not fit {type(module).__name__}: {error}") from error


def tensors_in(value: object, suffix: str = "") -> Iterator[tuple[str, Any]]:
    """Each with the keys that lead to it, such as `.0.mask`."""
    if is_dataclass(value) and not isinstance(value, Mapping | type):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, sys.modules["torch"].Tensor):
        yield suffix, value
    elif isinstance(value, Mapping | list | tuple):
        for key, part in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from tensors_in(part, f"{suffix}.{key}" if len(value) > 1 else suffix)


@contextlib.contextmanager
def evaluating(module: Any) -> Iterator[None]:
    """Afterwards each part is in the mode that it was in, and has the buffers that it had."""
    parts = [(part, part.training, dict(part._buffers)) for part in module.modules()]
    copies = {id(buffer): buffer.detach().clone() for buffer in module.buffers()}
    module.eval()
    try:
        for part, _, buffers in parts:
            part._buffers.update({name: copies.get(id(one)) for name, one in buffers.items()})
        yield
    finally:
        for part, is_training, buffers in parts:
            part.training = is_training
            part._buffers.update(buffers)
