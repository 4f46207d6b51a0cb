"""Scenes on their way between Python and the page: JSON, with long arrays beside it as bytes."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ._tensors import DTYPES, HALVES, Array, spec_of

Scene = dict[str, Any]
Buffers = dict[str, bytes]

VERSION = 2
# Up to this many cells travel as JSON, and can be edited one by one on the page.
MAX_WRITTEN_CELLS = 1 << 14


def with_specs(scene: Mapping[str, Any]) -> Scene:
    """A copy in which any library's tensors are written as scenes write them."""
    if not isinstance(scene, Mapping):
        raise TypeError(f"a scene is a dict, and not a {type(scene).__name__}")
    if scene.get("input") is None and scene.get("code") is None:
        raise ValueError('a scene needs an "input" or "code"')
    if not isinstance(scene.get("code", ""), str):
        raise TypeError(f"code is text, and not a {type(scene['code']).__name__}")

    def written(tensor: object, name: str) -> object:
        return tensor if isinstance(tensor, Mapping) else spec_of(tensor, name)

    copy: Scene = {"version": VERSION, **scene}
    for key, name in [("input", "x"), ("upstream", "upstream")]:
        if copy.get(key) is not None:
            copy[key] = written(copy[key], name)
    if copy.get("tensors"):
        copy["tensors"] = {name: written(one, name) for name, one in copy["tensors"].items()}
    return copy


def carried_over(outputs: Mapping[str, Any], before: Scene, after: Scene) -> dict[str, Any]:
    """What a scene that takes another's place is still compared with, as after an edit on the page."""

    def inputs(scene: Scene) -> object:
        text, buffers = pack([scene.get("input"), scene.get("tensors") or {}])
        return json.loads(text), buffers

    def operators(scene: Scene) -> object:
        return scene.get("code"), [step.get("op") for step in scene.get("steps", [])]

    kept = dict(outputs)
    has_same_inputs = bool(kept) and inputs(before) == inputs(after)
    if "given" in kept and not has_same_inputs:
        kept["given"] = kept["given"] | {"isSetAside": True}
    if "model" in kept and not (has_same_inputs and operators(before) == operators(after)):
        del kept["model"]
    return kept


def as_text(value: object) -> str:
    """As JSON, with every cell written out."""
    return _dump(value, lambda array: _plain(array.tolist(), _refuse))


def pack(value: object) -> tuple[str, Buffers]:
    """As JSON in which each long array is replaced by a reference to its bytes."""
    buffers: Buffers = {}

    def refer(array: Array) -> object:
        if array.size <= MAX_WRITTEN_CELLS:
            return _plain(array.tolist(), _refuse)
        if array.dtype.name not in DTYPES:
            return _refuse(array)
        held = "float32" if array.dtype.name in HALVES else array.dtype.name
        key = str(len(buffers))
        buffers[key] = array.astype(np.dtype(held).newbyteorder("<")).tobytes()
        return {"buffer": key, "held": held}

    return _dump(value, refer), buffers


def unpack(text: str, buffers: Buffers) -> Any:
    def resolve(fields: dict[str, Any]) -> object:
        if fields.keys() != {"buffer", "held"} or not isinstance(fields["held"], str):
            return fields
        return np.frombuffer(buffers[fields["buffer"]], np.dtype(fields["held"]).newbyteorder("<"))

    return json.loads(text, object_hook=resolve)


def _dump(value: object, of_array: Callable[[Array], object]) -> str:
    return json.dumps(_plain(value, of_array), separators=(",", ":"), default=_refuse)


def _plain(value: Any, of_array: Callable[[Array], object]) -> object:
    """Scenes spell as text the numbers that JSON lacks, or that a browser would round."""
    match value:
        case np.ndarray():
            return of_array(value)
        case np.generic():
            return _plain(value.item(), of_array)
        case float() if value == 0 and math.copysign(1, value) < 0:
            return "-0"
        case float() if not math.isfinite(value):
            return str(value)
        case int() if abs(value) >= 1 << 53:
            return str(value)
        case Mapping():
            return {key: _plain(part, of_array) for key, part in value.items()}
        case list() | tuple() | range():
            return [_plain(part, of_array) for part in value]
        case _:
            return value


def _refuse(value: object) -> object:
    raise TypeError(f"a scene cannot hold a {getattr(value, 'dtype', type(value).__name__)}")
