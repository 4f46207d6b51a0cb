"""Prints `sizes.json`: PyTorch's own figures for each layer of the networks beside this file."""

import json
import runpy
from pathlib import Path

import torch
from torch import nn

FLAT = {
    nn.ReLU: lambda y: y == 0,
    nn.Tanh: lambda y: y.abs() > 0.99,
    nn.Sigmoid: lambda y: (y < 0.01) | (y > 0.99),
}


def size_of(tensor: torch.Tensor) -> float:
    return float(f"{tensor.detach().double().square().mean().sqrt():.6g}")


def figures_of(file: Path) -> dict[str, object]:
    """A layer is a block, or else an activation. Idle cells and units are counted, with their totals."""
    blocks, activations, idle = [], [], []

    def note(module: nn.Module, inputs: object, y: torch.Tensor) -> None:
        y.retain_grad()
        if type(module).__name__ == "Block":
            blocks.append(y)
        elif type(module) in FLAT:
            activations.append(y)
            cells = FLAT[type(module)](y)
            units = cells.movedim(1 if y.ndim == 4 else -1, 0).flatten(1).all(1)
            idle.append([int(cells.sum()), cells.numel(), int(units.sum()), units.numel()])

    with nn.modules.module.register_module_forward_hook(note):
        ran = runpy.run_path(str(file))
    ran["y"].sum().backward()
    weights = [own for own in ran["model"].parameters() if own.ndim > 1]
    return {
        "layers": [[size_of(y), size_of(y.grad)] for y in blocks or activations],
        "weights": [[size_of(own), size_of(own.grad)] for own in weights],
        "idle": idle,
    }


files = [file for file in sorted(Path(__file__).parent.glob("*.py")) if file.stem != "measure"]
print(json.dumps({file.stem: figures_of(file) for file in files}))
