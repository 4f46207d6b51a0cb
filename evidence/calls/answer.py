"""Runs the programs that it reads as lines of JSON, and answers each with what it printed."""

import contextlib
import importlib.metadata
import io
import json
import os
import sys
import tempfile
import traceback
import types
import warnings


def answer(program: str) -> dict[str, str]:
    # Dataclasses look their module up.
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()) as printed,
    ):
        try:
            exec(program, vars(module))  # noqa: S102 (running the programs is the point)
        except Exception:  # noqa: BLE001 (whatever escapes is a fault in the program)
            return {"fault": traceback.format_exc()}
    return {"printed": printed.getvalue()}


def is_installed(pin: str) -> bool:
    name, version = pin.split("==")
    try:
        return importlib.metadata.version(name).split("+")[0] == version
    except importlib.metadata.PackageNotFoundError:
        return False


def main(pins: list[str]) -> None:
    # The libraries' native code writes to the standard output too.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    lacking = [pin for pin in pins if not is_installed(pin)]
    fault = {"fault": f"Run npm run evidence to install {', '.join(lacking)}."}
    for line in sys.stdin:
        found = fault if lacking else answer(json.loads(line))
        print(json.dumps(found), file=answers, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
