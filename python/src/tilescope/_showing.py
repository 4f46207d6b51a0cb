"""One line from tensors, code or a model to a view."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._exporting import export
from ._files import ACTIVATIONS, INPUTS, checked, with_weights
from ._modules import is_module
from ._scenes import Scene, pack
from ._tensors import archive_of, spec_of
from ._view import View

# The page takes a step past the last for the last.
LAST_STEP = 2**31


def show(
    x: object = None,
    /,
    *inputs: object,
    code: str | None = None,
    steps: Sequence[Mapping[str, Any]] | None = None,
    **tensors: object,
) -> View:
    """Shows a tensor and what `code` or `steps` make of it, or a model on its inputs.

    >>> show(x, code="y = F.conv2d(x, w)", w=w)
    >>> show(module, x)
    >>> show("model.onnx", input_ids=ids)
    """
    if is_module(x) or isinstance(x, str | os.PathLike):
        if code is not None or steps is not None:
            raise TypeError("a model is shown with its inputs, and takes no code or steps")
        if isinstance(x, str | os.PathLike):
            return View(_files=_model_files(Path(x), inputs, tensors))
        return View(_files=export(x, inputs, tensors))
    if inputs:
        raise TypeError("further tensors need names, as in show(x, code='y = x @ w', w=w)")
    if code is not None and steps is not None:
        raise TypeError("give code or steps, and not both")
    if x is not None and "x" in tensors:
        raise TypeError("x is given twice, since the first tensor is named x")
    first = tensors.pop("x", x)
    if first is None and code is None:
        raise TypeError("show needs a tensor, code or a model")
    scene: Scene = {"view": {"step": LAST_STEP}}
    scene |= {"steps": steps or []} if code is None else {"code": code}
    if first is not None:
        scene["input"] = spec_of(first, "x")
    if tensors:
        scene["tensors"] = {name: spec_of(one, name) for name, one in tensors.items()}
    return View(scene)


def diff(got: object, wanted: object) -> View:
    """Shows where `got` differs from `wanted`, and what would explain it.

    `wanted` is a tensor, or a view that computes one. If it is a view of a model, `got` is a set of
    activations: what `record` returns, or the path of its file.
    """
    if isinstance(wanted, View) and isinstance(got, Mapping | str | os.PathLike):
        if not wanted._files:
            raise TypeError("activations are compared with a view of a model")
        saved = archive_of(got) if isinstance(got, Mapping) else checked(Path(got)).read_bytes()
        return View(_files=wanted._files | {ACTIVATIONS: saved})
    scene = wanted.scene if isinstance(wanted, View) else _giving(wanted)
    if scene is None:
        raise TypeError("a model is compared with activations, such as record(module, x) returns")
    comparing = {"step": LAST_STEP, "panel": "compare", "compare": "observed"}
    text, buffers = pack({"given": {"name": "got", "cells": spec_of(got, "got")}})
    view = {**scene.get("view", {}), **comparing}
    return View({**scene, "view": view}, _observed=text, _observed_buffers=buffers)


def _giving(wanted: object) -> Scene:
    """An output is compared with a step's, so this has one that changes nothing."""
    spec = spec_of(wanted, "wanted")
    step = {"op": "cast", "dtype": spec["dtype"], "name": "wanted"}
    hidden = ["operators", "chain", "options", "input", "upstream", "backward"]
    return {"input": spec, "steps": [step], "view": {"hide": hidden}}


def _model_files(
    path: Path, inputs: Sequence[object], named: Mapping[str, object]
) -> dict[str, bytes]:
    if path.suffix.lower() != ".onnx":
        raise ValueError(f"{path} is not an .onnx file; code is given as code=...")
    if inputs and named:
        raise TypeError("give a model's inputs all in order, or all by name")
    files = {name: one.read_bytes() for name, one in with_weights(path).items()}
    feeds = named or {f"input {i}": one for i, one in enumerate(inputs, 1)}
    return files | {INPUTS: archive_of(feeds)} if feeds else files
