"""Runs the programs on standard input, and gives each one's last weights."""

import contextlib
import io
import json
import sys

import numpy as np

record = {}
for case in json.load(sys.stdin):
    for name, dtype, shape, data in case["files"]:
        np.save(name, np.array(data, dtype).reshape(shape))
    variables: dict = {}
    with contextlib.redirect_stdout(io.StringIO()):
        exec(case["code"], variables)  # noqa: S102 (running the programs is the point)
    weights = {name: variables[name].flatten().tolist() for name in case["weights"]}
    record[case["name"]] = {"code": case["code"], "weights": weights}
print(json.dumps(record))
