"""Training with FSDP over one mesh axis and Megatron's split over the other."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P

jax.config.update("jax_num_cpu_devices", 8)
mesh = jax.make_mesh((2, 4), ("data", "model"), axis_types=(AxisType.Auto, AxisType.Auto))
specs = {"w1": P("data", "model"), "w2": P("model", "data")}
shardings = jax.tree.map(lambda spec: NamedSharding(mesh, spec), specs)
rows, everywhere = NamedSharding(mesh, P("data")), NamedSharding(mesh, P())


def initial(key):
    first, second = jax.random.split(key)
    return {
        "w1": jax.random.normal(first, (4, 8)) / jnp.sqrt(4),
        "w2": jax.random.normal(second, (8, 4)) / jnp.sqrt(8),
    }


def loss_of(params, x):
    h = jnp.tanh(x @ params["w1"])
    h = jax.lax.with_sharding_constraint(h, NamedSharding(mesh, P("data", "model")))
    return jnp.mean((h @ params["w2"] - x) ** 2)


@functools.partial(jax.jit, in_shardings=(shardings, rows), out_shardings=(shardings, everywhere))
def train_step(params, x):
    loss, gradients = jax.value_and_grad(loss_of)(params, x)
    return jax.tree.map(lambda p, g: p - 0.5 * g, params, gradients), loss


params = jax.jit(initial, out_shardings=shardings)(jax.random.key(0))
data = np.random.default_rng(0).normal(size=(32, 4))
for i in range(4):
    params, loss = train_step(params, data[8 * i : 8 * i + 8])
    print(f"{loss:.5f}", params["w1"].sharding.spec, loss.is_fully_replicated)
print(params["w2"].addressable_shards[5].index, params["w2"].addressable_data(5))
