"""Runs sharded programs, as Copy as code writes them, in JAX on eight CPU devices.

It reads a JSON list of cases. It prints JAX's version, and then for each case every device's shards
and the collectives in XLA's compiled HLO.
"""

import collections
import contextlib
import inspect
import io
import json
import math
import re
import sys
from typing import Any
from unittest import mock

import jax
import numpy as np

COLLECTIVE = re.compile(
    r"= (.*?) (all-gather|all-reduce|all-to-all|reduce-scatter|collective-permute)(?:-start)?\((.*)"
)
constrain = jax.lax.with_sharding_constraint


def shards_of(array: Any) -> list[dict]:
    ordered = sorted(array.addressable_shards, key=lambda shard: shard.device.id)
    cells = [np.asarray(shard.data) for shard in ordered]
    return [{"shape": own.shape, "data": own.ravel().tolist()} for own in cells]


def placed_results(forward: Any, inputs: list[Any], dy: Any) -> tuple[Any, Any, Any]:
    """Each result that `forward` constrains, their gradients, and those of the inputs."""

    def watched(nudges: Any, *inputs: Any) -> Any:
        seen = []

        def note(h: Any, sharding: Any) -> Any:
            # The gradient of a zero that is added to a result is that result's own.
            nudged = h if nudges is None else h + nudges[len(seen)]
            seen.append(constrain(nudged, sharding))
            shardings.append(sharding)
            return seen[-1]

        shardings.clear()
        with mock.patch.object(jax.lax, "with_sharding_constraint", note):
            return forward(*inputs), seen

    def both_passes(zeros: Any, dy: Any, *inputs: Any) -> Any:
        _, backward, results = jax.vjp(watched, zeros, *inputs, has_aux=True)
        of_results, *of_inputs = backward(dy)
        return results, of_results, of_inputs

    shardings: list[Any] = []
    zeros = [np.zeros(own.shape) for own in jax.eval_shape(watched, None, *inputs)[1]]
    lying = (None, list(shardings), [x.sharding for x in inputs])
    return jax.jit(both_passes, out_shardings=lying)(zeros, dy, *inputs)


def first_group(attributes: str) -> list[int]:
    """The devices that take part with device 0, in each of HLO's ways to list them."""
    if found := re.search(r"replica_groups=\{\{([\d,]+)\}", attributes):
        return json.loads(f"[{found[1]}]")
    if found := re.search(r"replica_groups=(\[.*?\])<=(\[.*?\])(?:T\((.*?)\))?", attributes):
        devices = np.arange(8).reshape(json.loads(found[2]))
        devices = devices.transpose(json.loads(f"[{found[3]}]")) if found[3] else devices
        return devices.reshape(json.loads(found[1]))[0].tolist()
    if found := re.search(r"replica_groups=mesh\[([^\]]*)\] \{(.*?)\}", attributes):
        sizes = dict(re.findall(r"'(\w+)'=(\d+)", found[1]))
        devices = np.arange(8).reshape([int(size) for size in sizes.values()])
        along = tuple(slice(None) if f"'{name}'" in found[2] else 0 for name in sizes)
        return devices[along].ravel().tolist()
    raise ValueError(f"these groups cannot be read: {attributes}")


def collectives(function: Any, lying: Any, mesh: Any, *arguments: Any) -> collections.Counter:
    """Each with its mesh axes and the bytes that a device would send round a ring."""
    found: collections.Counter = collections.Counter()
    text = jax.jit(function, out_shardings=lying).lower(*arguments).compile().as_text()
    for result, op, attributes in COLLECTIVE.findall(text):
        shapes = re.findall(r"f64\[([\d,]*)\]", result)
        sizes = [8 * math.prod(json.loads(f"[{shape}]")) for shape in shapes]
        if op == "collective-permute":
            found["collective_permute", "", sizes[0]] += 1
            continue
        group = first_group(attributes)
        places = np.unravel_index(group, mesh.axis_sizes)
        over = "".join(name for name, own in zip(mesh.axis_names, places, strict=True) if own.any())
        n = len(group)
        share = {"all-reduce": 2, "reduce-scatter": n}.get(op, 1) * (n - 1) / n
        # XLA joins several collectives into one, but an all-to-all has a part for each device.
        for size in [sum(sizes)] if op == "all-to-all" else sizes:
            found[op.replace("-", "_"), over, round(size * share)] += 1
    return found


def answer(code: str, results: list[str], with_collectives: bool) -> dict:
    names: dict = {}
    with contextlib.redirect_stdout(io.StringIO()):
        exec(code, names)  # noqa: S102 (running the programs is the point)
    forward, y = names["forward"].__wrapped__, names["y"]
    given = list(inspect.signature(forward).parameters)
    inputs, dy = [names[name] for name in given], jax.device_put(names["dy"], y.sharding)
    values, of_results, of_inputs = placed_results(forward, inputs, dy)
    tensors = zip(given + results, inputs + values, of_inputs + of_results, strict=True)
    shards = {}
    for name, value, gradient in tensors:
        shards[name], shards[f"d {name}"] = shards_of(value), shards_of(gradient)
    if not with_collectives:
        return {"shards": shards}

    def both_passes(dy: Any, *inputs: Any) -> Any:
        y, backward = jax.vjp(forward, *inputs)
        return y, backward(dy)

    mesh, lying = names["mesh"], tuple(x.sharding for x in inputs)
    ahead = collectives(forward, y.sharding, mesh, *inputs)
    both = collectives(both_passes, (y.sharding, lying), mesh, dy, *inputs)
    if ahead - both:
        raise ValueError(f"the forward pass is another beside the backward one: {ahead}, {both}")
    passes = {"forward": ahead, "backward": both - ahead}
    listed = [[name, *own] for name, found in passes.items() for own in found.elements()]
    return {"shards": shards, "collectives": listed}


if __name__ == "__main__":
    print(json.dumps(jax.__version__))
    for case in json.load(sys.stdin):
        print(json.dumps(answer(case["code"], case["results"], case["withCollectives"])))
