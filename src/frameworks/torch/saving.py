"""Checkpoints. No file is written: what a program saves is kept in memory while it runs."""

import copy
from typing import Any

from frameworks import graph
from frameworks.hints import Flag
from frameworks.shared.arrays import Array, cells_to_check, refuse
from frameworks.torch.core import Tensor

_saved: dict[str, Any] = {}


def _twin(x: Any, windows: dict[int, Any]) -> Any:
    """A copy that is a leaf with no gradient. Tied weights stay tied."""
    storage, window = graph.storage(x)[0], (x._shape, x._strides, x.requires_grad, type(x))
    if storage not in windows:
        twin = copy.deepcopy(x if x.is_leaf else x.detach()).requires_grad_(x.requires_grad)
        twin.grad = None
        windows[storage] = x, window, twin
    first, known, twin = windows[storage]
    if first is not x:
        offsets = [cells_to_check(graph.offsets(own)) for own in (first, x)]
        if known != window or offsets[0] != offsets[1]:
            refuse("torch.save takes no two views of one storage here; clone() one of them")
    return twin


def _leaves(value: Any, twins: dict[int, Any], windows: dict[int, Any]) -> bool:
    """Notes a twin for each tensor. Says whether there are only tensors and plain values."""
    if isinstance(value, Tensor):
        twins[id(value)] = _twin(value, windows)
        return True
    if isinstance(value, (dict, list, tuple, set)):
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        are_plain = [_leaves(part, twins, windows) for part in parts]
        return all(are_plain) and not hasattr(value, "_fields")
    return value is None or (isinstance(value, (int, float, str)) and not isinstance(value, Array))


def save(obj: Any, f: Any) -> None:
    if not isinstance(f, str):
        refuse("torch.save takes a file's name as text here")
    twins: dict[int, Any] = {}
    is_plain = _leaves(obj, twins, {})
    _saved[f] = copy.deepcopy(obj, twins), is_plain
    graph.warn(f"No file is written here. {f} is kept only while the code runs.")


def load(f: Any, map_location: Any = None, *, weights_only: Flag = None) -> Any:
    if not isinstance(f, str) or f not in _saved:
        refuse(
            "torch.load needs a file or a download, and code here reaches neither. Add the data to the scene as a tensor and use it by its name, or torch.save it earlier in the code"
        )
    value, is_plain = _saved[f]
    if not is_plain and weights_only is not False:
        refuse("this holds more than tensors and plain values, so it needs weights_only=False")
    return copy.deepcopy(value)
