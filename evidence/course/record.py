"""Prints what the real libraries make of the course's code and of the showpieces."""

import json
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

WWW = Path(__file__).parents[2] / "www"
MOST_CELLS = 64
MOST_POINTS = 100
randn, backward = torch.randn, torch.Tensor.backward
torch.set_num_threads(1)


def rounded(number):
    return float(f"{number:.6g}")


def summary(tensor):
    """A large tensor goes by its root mean square, and a few evenly spaced cells."""
    cells = np.asarray(tensor.detach() if torch.is_tensor(tensor) else tensor, float).ravel()
    chosen = cells[:: 1 if cells.size <= MOST_CELLS else cells.size // 7]
    numbers = [np.sqrt(np.mean(cells**2)), *chosen]
    return [rounded(number) for number in numbers] if np.isfinite(cells).all() else None


def summaries(names):
    kinds = torch.Tensor | np.ndarray | np.floating
    found = {name: summary(own) for name, own in names.items() if isinstance(own, kinds)}
    return {name: numbers for name, numbers in found.items() if numbers}


def given(spec, is_numpy):
    cells = np.array(spec["data"], spec["dtype"]).reshape(spec["shape"])
    return cells if is_numpy else torch.tensor(cells, requires_grad=True)


def globals_of(scene):
    specs = {"x": scene.get("input"), **scene.get("tensors", {})}
    names = {
        name: given(spec, scene.get("rules") == "numpy") for name, spec in specs.items() if spec
    }
    names |= {"np": np, "torch": torch, "nn": torch.nn, "F": torch.nn.functional}
    return names | {"print": lambda *_: None}


def run(scene):
    names = globals_of(scene)
    # The page has a gradient for every tensor, and not only for those that ask.
    with patch("torch.randn", lambda *shape: randn(*shape, requires_grad=True)):
        exec(scene["code"], names)  # noqa: S102
    if upstream := scene.get("upstream"):
        result = names.get("y", names.get("h"))
        result[tuple(upstream.get("index", []))].sum().backward()
        names["dx"] = names["x"].grad
    return summaries(names)


def count_parameters(scene):
    """Of a program that is too large to run with values."""
    names = globals_of(scene)
    with torch.device("meta"):
        exec(scene["code"], names)  # noqa: S102
    layers = [own for own in names.values() if isinstance(own, torch.nn.Module)]
    return {"parameters": sum(own.numel() for layer in layers for own in layer.parameters())}


def weights(names):
    """A layer's go by the names that a scene gives them."""
    layers = names["model"].named_parameters("model") if "model" in names else []
    return {path.replace(".", "_"): weight for path, weight in layers}


def train(scene):
    """The tensors as the scene's iteration has them, and the curves of the floats that change."""
    names, tensors, moments = globals_of(scene), {}, []

    def watched(loss):
        if len(moments) == scene.get("iteration", 0):
            tensors.update(summaries(names | weights(names)))
        floats = {
            name: own.item() if torch.is_tensor(own) else own
            for name, own in names.items()
            if isinstance(own, float) or (torch.is_tensor(own) and own.ndim == 0)
        }
        moments.append(floats)
        backward(loss)

    with patch("torch.Tensor.backward", watched):
        exec(scene["code"], names)  # noqa: S102
    count = len(moments)
    kept = sorted({*range(0, count, 1 if count <= MOST_POINTS else 10), count - 1})
    curves = {name: [rounded(moments[i][name]) for i in kept] for name in moments[0]}
    curves["iteration"] = kept
    return tensors, {name: values for name, values in curves.items() if len(set(values)) > 1}


def scenes():
    for file in sorted((WWW / "course/lessons").glob("*.json")):
        for number, page in enumerate(json.loads(file.read_text())["pages"], 1):
            if "code" in page["scene"] and "ask" not in page["scene"]["view"]:
                yield f"{file.stem} {number}", page["scene"]
    for file in sorted((WWW / "showpieces").glob("*.py")):
        tensors = file.with_suffix(".json")
        scene = json.loads(tensors.read_text()) if tensors.exists() else {}
        yield file.stem, {**scene, "code": file.read_text()}


def records():
    """Pages with the same code share the curves of the first."""
    trained = set()
    for name, scene in scenes():
        if scene.get("values") is False:
            yield name, count_parameters(scene)
            continue
        if ".backward()" not in scene["code"]:
            yield name, run(scene)
            continue
        tensors, curves = train(scene)
        yield name, tensors
        if scene["code"] not in trained:
            trained.add(scene["code"])
            yield f"curves of {name}", curves


rows = [f"{json.dumps(name)}: {json.dumps(record)}" for name, record in records()]
print("{\n" + ",\n".join(rows) + "\n}")
