"""Prints `counts.json`: PyTorch's own counts for each module of the networks beside this file."""

import json
import runpy
from pathlib import Path

import torch
from torch.utils.flop_counter import FlopCounterMode


def counts_of(file: Path) -> dict[str, list[object]]:
    """By module: its parameters, their bytes, its multiply-adds and the shape of its result."""
    shapes: dict[torch.nn.Module, list[int]] = {}

    def note(module: torch.nn.Module, inputs: object, y: object) -> None:
        shapes[module] = list(y.shape) if isinstance(y, torch.Tensor) else []

    hook = torch.nn.modules.module.register_module_forward_hook(note)
    with hook, torch.device("meta"), FlopCounterMode(display=False) as counter:
        model = runpy.run_path(str(file))["model"]
    flops = counter.get_flop_counts()
    return {
        path: [
            sum(p.numel() for p in module.parameters()),
            sum(p.nbytes for p in module.parameters()),
            sum(flops.get(path.replace("model", type(model).__name__, 1), {}).values()) // 2,
            shapes[module],
        ]
        for path, module in model.named_modules(prefix="model")
        if module in shapes
    }


files = [file for file in sorted(Path(__file__).parent.glob("*.py")) if file.stem != "count"]
print(json.dumps({file.stem: counts_of(file) for file in files}))
