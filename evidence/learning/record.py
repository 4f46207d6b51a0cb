"""Records what the real libraries give on each picture's grid: python evidence/learning/record.py"""

import json
from pathlib import Path
from typing import Any

import jax
import numpy as np
import torch

HERE = Path(__file__).parent
STEPS = 20
# Every picture's grid has these among its points, and so has every unit's.
SIDE = 3
MARGIN = 0.1


def rows(cells: Any, count: int) -> list[list[float]]:
    """A list for each output."""
    table = np.asarray(cells, dtype=float).reshape(count, -1)
    return [[float(f"{cell:.6g}") for cell in column] for column in table.T]


def recorded(code: str, truth: str) -> dict[str, Any]:
    names: dict[str, Any] = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional}
    names |= {"np": np, "jax": jax, "jnp": jax.numpy, "STEPS": STEPS}
    exec(code, names)  # noqa: S102 (running the programs is the point)
    with torch.no_grad():
        exec(truth, names)  # noqa: S102 (running the programs is the point)
        data = np.asarray(names["data"], dtype=float)
        room = MARGIN * np.ptp(data, axis=0)
        ranges = np.stack([data.min(0) - room, data.max(0) + room], 1)
        axes = np.meshgrid(*[np.linspace(*ends, SIDE) for ends in ranges])
        grid = torch.tensor(np.stack([axis.ravel() for axis in axes], 1), dtype=torch.float32)
        found = {
            key: rows(names[key](grid), len(grid)) for key in ("answer", "hidden") if key in names
        }
    return {"points": len(data), "ranges": rows(ranges.T, 2), **found}


lines = []
for section in (HERE / "programs.txt").read_text().split("\n=== ")[1:]:
    name, program = section.split("\n", 1)
    lines.append(json.dumps({"name": name, **recorded(*program.split("--- truth\n"))}) + "\n")
(HERE / "grids.jsonl").write_text("".join(lines))
