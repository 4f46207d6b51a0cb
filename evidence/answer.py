"""Reads a JSON list of snippets, and prints a package's version and then an answer to each."""

import contextlib
import importlib.metadata
import io
import json
import math
import sys
import warnings
from typing import Any


def cell(value: float | bool) -> float | int | bool | str:
    """As scenes write a number."""
    is_unsafe = isinstance(value, int) and abs(value) >= 2**53
    return str(value) if is_unsafe or not math.isfinite(value) else value


def tensor(array: Any) -> dict:
    if type(array).__module__.startswith("tensorflow"):
        array = sys.modules["numpy"].asarray(
            sys.modules["tensorflow"].convert_to_tensor(array).numpy()
        )
    return {
        "dtype": str(array.dtype).removeprefix("torch."),
        "shape": list(array.shape),
        "data": [cell(value) for value in array.reshape(-1).tolist()],
    }


def answer(snippet: str) -> dict:
    names: dict = {}
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            exec(snippet, names)  # noqa: S102 (running the programs is the point)
    except (SyntaxError, NameError, ImportError):
        raise  # A fault in the snippet must not pass for a refusal.
    except Exception as error:  # noqa: BLE001 (any error is the answer)
        reason = f"{type(error).__name__}: {error}".splitlines()[0][:120]
        if "y" not in names:
            return {"error": reason}
        return {"y": tensor(names["y"]), "backwardError": reason}
    return {
        name: tensor(names[name]) for name in ("y", "dx", "dw", "dv") if names.get(name) is not None
    }


def main(package: str) -> None:
    warnings.simplefilter("ignore")
    print(json.dumps(importlib.metadata.version(package)), flush=True)
    for snippet in json.load(sys.stdin):
        print(json.dumps(answer(snippet)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
