"""A mesh with Explicit axes, as `jax.make_mesh` gives by default."""

import os

import jax
import jax.numpy as jnp

jax.config.update("jax_num_cpu_devices", 4)
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=8"
print(jax.device_count())
mesh = jax.make_mesh((2, 2), ("X", "Y"))
x = jax.device_put(jnp.arange(16.0).reshape(4, 4) / 8, jax.NamedSharding(mesh, jax.P("X")))
w = jax.device_put(jnp.arange(8.0).reshape(4, 2) - 3, jax.NamedSharding(mesh, jax.P(None, "Y")))
y = jax.nn.relu(x @ w)
print(x.sharding, y, y.T.sum(1), jax.nn.softmax(x).mean(), jnp.where(x > 1, x, 0)[:, None].shape)
moved = jax.reshard(y, jax.NamedSharding(mesh, jax.P("Y")))
print(moved.sharding.spec, moved.addressable_shards[1])

jax.set_mesh(mesh)
w = jax.reshard(w, jax.P("X", None))
print(jax.grad(lambda w: jnp.tanh(jnp.einsum("bi,io->bo", x, w)).mean())(w))
