"""Has JAX and DTensor each place a tensor by its spelling, and records what each device gets.

No process group is real: DTensor runs as each rank in turn, on PyTorch's fake backend.
"""

import json
import os

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=12"

import jax
import numpy as np
import torch
import torch.distributed as dist
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import Partial, Replicate, Shard, distribute_tensor
from torch.distributed.tensor.placement_types import _StridedShard
from torch.testing._internal.distributed.fake_pg import FakeStore

MESH, SHAPE = {"X": 2, "Y": 3, "Z": 2}, (12, 6)
CELLS = np.arange(72, dtype=np.float32).reshape(SHAPE)
NAMES = {own.__name__: own for own in (Partial, Replicate, Shard, _StridedShard)}
NAMES["P"] = PartitionSpec

CASES = [
    ([None, None], "P(None, None)", "[Replicate(), Replicate(), Replicate()]"),
    (["X", None], "P('X', None)", "[Shard(0), Replicate(), Replicate()]"),
    (["Z", "Y"], "P('Z', 'Y')", "[Replicate(), Shard(1), Shard(0)]"),
    ([["X", "Y"], "Z"], "P(('X', 'Y'), 'Z')", "[Shard(0), Shard(0), Shard(1)]"),
    (
        [None, ["Y", "X"]],
        "P(None, ('Y', 'X'))",
        "[_StridedShard(1, split_factor=3), Shard(1), Replicate()]",
    ),
    (
        [["Y", "X", "Z"], None],
        "P(('Y', 'X', 'Z'), None)",
        "[_StridedShard(0, split_factor=3), Shard(0), Shard(0)]",
    ),
    (
        [["Z", "Y", "X"], None],
        "P(('Z', 'Y', 'X'), None)",
        "[_StridedShard(0, split_factor=6), _StridedShard(0, split_factor=2), Shard(0)]",
    ),
]


def by_jax(spelling: str) -> list[np.ndarray]:
    mesh = Mesh(np.reshape(jax.devices(), list(MESH.values())), tuple(MESH))
    placed = jax.device_put(CELLS, NamedSharding(mesh, eval(spelling, NAMES)))
    shards = sorted(placed.addressable_shards, key=lambda shard: shard.device.id)
    return [np.asarray(shard.data) for shard in shards]


def by_dtensor(spelling: str, rank: int) -> np.ndarray:
    dist.init_process_group("fake", store=FakeStore(), rank=rank, world_size=12)
    mesh = init_device_mesh("cpu", tuple(MESH.values()))
    placed = distribute_tensor(torch.tensor(CELLS), mesh, eval(spelling, NAMES), src_data_rank=None)
    dist.destroy_process_group()
    return placed.to_local().numpy()


cases = []
for shard, in_jax, in_dtensor in CASES:
    shards = by_jax(in_jax)
    for rank, cells in enumerate(shards):
        np.testing.assert_array_equal(by_dtensor(in_dtensor, rank), cells, in_dtensor)
    corners = [int(cells[0, 0]) for cells in shards]
    cases.append({"shard": shard, "jax": in_jax, "dtensor": in_dtensor, "corners": corners})

assert eval("P('X', None, unreduced={'Y'})", NAMES).unreduced == {"Y"}
assert eval("[Shard(0), Partial()]", NAMES)[1].reduce_op == "sum"
print(json.dumps({"mesh": MESH, "shape": SHAPE, "cases": cases}))
