"""Reads a line of JSON for each program, and prints the `y` that it gives."""

import ast
import base64
import contextlib
import inspect
import json
import sys
import tempfile
import warnings
from typing import Any

import numpy as np

MAX_PRINTED_CELLS = 200


def result(code: str) -> Any:
    """Stops short of the backward pass. JAX's program is compiled whole, so that its steps fuse."""
    names: dict = {}
    for statement in ast.parse(code).body:
        exec(compile(ast.Module([statement], []), "program", "exec"), names)  # noqa: S102 (running the programs is the point)
        if forward := names.get("forward"):
            given = [names[name] for name in inspect.signature(forward).parameters]
            return names["jax"].jit(forward)(*given)
        if "y" in names:
            break
    return names["y"]


def output(job: dict) -> dict:
    for name, (shape, cells) in job["files"].items():
        np.save(f"{name}.npy", np.frombuffer(base64.b64decode(cells)).reshape(shape))
    try:
        y = result(job["code"])
    except (SyntaxError, NameError, ImportError):
        raise  # A fault in the program must not pass for a refusal.
    except Exception as error:  # noqa: BLE001 (a library lacks kernels for some types)
        return {"error": str(error)[:120]}
    if type(y).__module__.startswith("torch"):
        dtype, cells = str(y.dtype).removeprefix("torch."), y.detach().double().numpy()
    else:
        array = np.asarray(y.numpy() if hasattr(y, "numpy") else y)
        dtype, cells = array.dtype.name, array.astype(np.float64)
    return {
        "dtype": dtype,
        "shape": cells.shape,
        "cells": base64.b64encode(cells.tobytes()).decode(),
        "print": repr(y) if cells.size <= MAX_PRINTED_CELLS and cells.ndim > 0 else None,
    }


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for line in sys.stdin:
            print(json.dumps(output(json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
