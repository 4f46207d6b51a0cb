"""Prints what the real libraries make of the course's code and of the showpieces."""

import json
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

WWW = Path(__file__).parents[2] / "www"
MOST_CELLS = 64
randn = torch.randn


def summary(tensor):
    """A large tensor goes by its root mean square, and a few evenly spaced cells."""
    cells = np.asarray(tensor.detach() if torch.is_tensor(tensor) else tensor, float).ravel()
    chosen = cells[:: 1 if cells.size <= MOST_CELLS else cells.size // 7]
    numbers = [np.sqrt(np.mean(cells**2)), *chosen]
    return [float(f"{number:.6g}") for number in numbers] if np.isfinite(cells).all() else None


def given(spec, is_numpy):
    cells = np.array(spec["data"], spec["dtype"]).reshape(spec["shape"])
    return cells if is_numpy else torch.tensor(cells, requires_grad=True)


def run(scene):
    specs = {"x": scene.get("input"), **scene.get("tensors", {})}
    names = {
        name: given(spec, scene.get("rules") == "numpy") for name, spec in specs.items() if spec
    }
    names |= {"np": np, "torch": torch, "nn": torch.nn, "F": torch.nn.functional}
    names["print"] = lambda *_: None
    # The page has a gradient for every tensor, and not only for those that ask.
    with patch("torch.randn", lambda *shape: randn(*shape, requires_grad=True)):
        exec(scene["code"], names)  # noqa: S102
    if upstream := scene.get("upstream"):
        result = names.get("y", names.get("h"))
        result[tuple(upstream.get("index", []))].sum().backward()
        names["dx"] = names["x"].grad
    kinds = torch.Tensor | np.ndarray | np.floating
    found = {name: summary(own) for name, own in names.items() if isinstance(own, kinds)}
    return {name: numbers for name, numbers in found.items() if numbers}


def scenes():
    for file in sorted((WWW / "course/lessons").glob("*.json")):
        for number, page in enumerate(json.loads(file.read_text())["pages"], 1):
            if "code" in page["scene"] and "ask" not in page["scene"]["view"]:
                yield f"{file.stem} {number}", page["scene"]
    for file in sorted((WWW / "showpieces").glob("*.py")):
        tensors = file.with_suffix(".json")
        scene = json.loads(tensors.read_text()) if tensors.exists() else {}
        yield file.stem, {**scene, "code": file.read_text()}


rows = [f"{json.dumps(name)}: {json.dumps(run(scene))}" for name, scene in scenes()]
print("{\n" + ",\n".join(rows) + "\n}")
