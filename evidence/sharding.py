"""Prints, for many even splits, the device on which JAX's NamedSharding puts each cell."""

import itertools
import json
import math

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

DEVICES = 16
SHAPES = [(12,), (4, 6), (8, 4), (2, 4, 3), (4, 2, 2, 2)]


def devices_of(shape: tuple[int, ...], split: tuple[int, ...]) -> str:
    """A hexadecimal digit for each cell, read from the shards of a real array."""
    names = tuple(f"axis{axis}" for axis in range(len(shape)))
    mesh = Mesh(np.array(jax.devices()[: math.prod(split)]).reshape(split), names)
    offsets = np.arange(math.prod(shape)).reshape(shape)
    devices = np.empty(offsets.size, int)
    for shard in jax.device_put(
        offsets, NamedSharding(mesh, PartitionSpec(*names))
    ).addressable_shards:
        devices[np.asarray(shard.data).reshape(-1)] = shard.device.id
    return "".join(f"{device:x}" for device in devices)


def main() -> None:
    jax.config.update("jax_num_cpu_devices", DEVICES)
    lines = []
    for shape in SHAPES:
        divisors = [[parts for parts in range(1, size + 1) if size % parts == 0] for size in shape]
        for split in itertools.product(*divisors):
            if math.prod(split) <= DEVICES:
                lines.append(
                    json.dumps(
                        {"shape": shape, "split": split, "devices": devices_of(shape, split)}
                    )
                )
    print(f'{{"jax": "{jax.__version__}", "cases": [\n' + ",\n".join(lines) + "\n]}")


if __name__ == "__main__":
    main()
