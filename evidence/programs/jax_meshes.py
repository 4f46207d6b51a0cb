"""Devices, meshes and shardings, and what a program can see of them."""

import os

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=8"

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import mesh_utils
from jax.sharding import (
    AxisType,
    Mesh,
    NamedSharding,
    PartitionSpec,
    Sharding,
    SingleDeviceSharding,
)

P = PartitionSpec


def attempt(work):
    try:
        work()
        print("it runs")
    except (ValueError, TypeError, RuntimeError) as error:
        print([isinstance(error, kind) for kind in (ValueError, TypeError, RuntimeError)])


devices = jax.devices()
print(devices, devices[3], devices[3].id, devices[3].platform, isinstance(devices[0], jax.Device))
print(jax.device_count(), jax.local_device_count(), jax.local_devices() == devices)
print(jax.process_count(), jax.process_index(), jax.default_backend())
attempt(lambda: jax.devices("tpu"))
attempt(lambda: jax.config.update("jax_num_cpu_devices", 4))

grid = np.array(devices).reshape(2, -1)
print(grid, grid.shape, grid.ndim, grid.size, grid[1, 2], grid[:, 0], grid.T.tolist()[1], len(grid))
print(repr(grid), repr(np.reshape(devices, (2, 2, 2))), repr(np.asarray(devices[:2])))
print(mesh_utils.create_device_mesh((4, 2)), [own.id for own in grid.flat])
attempt(lambda: mesh_utils.create_device_mesh((2, 2)))
attempt(lambda: grid.reshape(3, -1))

mesh = Mesh(grid, ("X", "Y"))
print(mesh, repr(mesh), dict(mesh.shape), mesh.axis_names, mesh.size, mesh.device_ids.tolist())
print(jax.make_mesh((2, 4), ("X", "Y")), Mesh(devices, "data"), AxisType.Auto)
print(
    mesh == jax.make_mesh((2, 4), ("X", "Y"), (AxisType.Auto,) * 2), mesh == Mesh(grid, ("a", "b"))
)
attempt(lambda: Mesh(devices, ("X", "Y")))
attempt(lambda: jax.make_mesh((4, 4), ("X", "Y")))
attempt(lambda: jax.make_mesh((2, 4), ("X", "Y"), AxisType.Auto))

print(P(), P("X"), P(("X", "Y"), None), P(["Y"], ()), P("X") + P("Y"), jax.P("X", None)[0])
print(P("X") == P("X", None), P("X") == P(("X",)), len(P(None, "Y")), tuple(P(None, "Y")))


def on(*axes):
    return NamedSharding(mesh, P(*axes))


print(on("X", None), on("X") == jax.NamedSharding(mesh, P("X")), isinstance(on(), Sharding))
print(on("X").shard_shape((4, 8)), on("X").is_fully_replicated, on(None).is_fully_replicated)
print(on("X").is_equivalent_to(on("X", None), 2), on("X").is_equivalent_to(on("Y"), 2))
print(on(None, ("Y", "X")).devices_indices_map((2, 8))[devices[1]], on().num_devices)
attempt(lambda: on("Z"))

x = jnp.arange(32.0).reshape(4, 8)
print(x.sharding, x.devices(), x.sharding == SingleDeviceSharding(devices[0]))
for axes in [("X", "Y"), ("Y",), (None, ("X", "Y")), (None, ("Y", "X")), ()]:
    a = jax.device_put(x, on(*axes))
    print(a.sharding.spec, a.is_fully_replicated, len(a.devices()), a.shape)
    for shard in a.addressable_shards[1::3]:
        print(shard.device, shard.index, shard.replica_id, shard.data.tolist())
a = jax.device_put(x, on("X", "Y"))
print(a.addressable_shards[5], repr(a.addressable_data(1)), a.addressable_data(1).sharding)
print(x.sharding, repr(a), np.concatenate([own.data for own in a.addressable_shards[:4]], 1))
attempt(lambda: jax.device_put(jnp.ones((3, 8)), on("X")))
attempt(lambda: jax.device_put(jnp.ones(4), on("X", None)))
attempt(lambda: jax.device_put(x, mesh))
attempt(lambda: jax.device_put([x, x], (on(), on())))

third = jax.device_put(x, devices[3])
print(
    (third * 2).sharding, jax.device_put(third, on("Y")).sharding.spec, (jnp.ones(2) * 2).sharding
)
print(repr(jax.device_put(1.0, on())), jnp.zeros((4, 8), device=on(None, "Y")).sharding.spec)
print(
    jnp.ones(4, device=devices[1]).devices(), jnp.full(4, 2.0, device=on("Y")).addressable_data(1)
)

tree = jax.device_put({"w": x, "b": [np.ones(8), np.zeros(4)]}, {"w": on("Y"), "b": on("X")})
print(jax.tree.map(lambda leaf: str(leaf.sharding.spec), tree), jax.device_get(tree)["b"])

w = jax.device_put(jnp.arange(32.0).reshape(8, 4) / 8, on("Y", None))
y = jax.jit(jnp.matmul, out_shardings=on("X", "Y"))(a, w)
print(y.sharding.spec, y.addressable_shards[6].data, y)
print(jax.lax.with_sharding_constraint(y, on(None, "X")).addressable_shards[4].index)
double = jax.jit(
    lambda v, k: v * k, in_shardings=[on("X")], out_shardings=on("Y"), static_argnums=1
)
print(double(np.ones(4), 2).sharding.spec, double(jax.device_put(x, on("X", None)), 3).sum())
attempt(lambda: double(a, 2))
attempt(lambda: double(jnp.ones(3), 2))
attempt(lambda: double(jnp.ones(2), 2))
attempt(lambda: jax.jit(jnp.add, in_shardings=(on("X"),))(x, x))

with mesh:
    print(jax.jit(lambda v: jax.lax.with_sharding_constraint(v + 1, P("Y")).sum())(a))
with jax.set_mesh(mesh):
    b = jax.device_put(jnp.ones((8, 2)), P(("Y", "X")))
    c = jax.jit(lambda v: v * 2, in_shardings=P(("Y", "X")), out_shardings=P(None, "X"))(b)
    print(b.sharding, c.sharding.spec, c.addressable_data(7).shape)
with jax.sharding.set_mesh(mesh):
    print(jnp.array([1, 2], device=on("X")).device.spec, grid[None, 0].shape)
print(jnp.ones(2).sharding, jnp.ones(2).device)
