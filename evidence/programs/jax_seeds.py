import jax
import jax.numpy as jnp
from jax import random
from jax.nn import initializers


def show(x):
    cells = x.flatten().tolist()
    print(x.shape, x.dtype, cells[:5], cells[-5:])


for key in (random.PRNGKey(0), random.key(42), random.PRNGKey(-3)):
    first, second, *others = keys = random.split(key, 4)
    print(key, repr(first), keys.shape, random.key_data(random.fold_in(second, 7)))
    show(random.uniform(first, (2, 3), minval=-1, maxval=4))
    show(random.normal(first, (2000,)))
    show(random.normal(second))
    show(random.truncated_normal(second, -1, 2, (6,)))
    show(random.exponential(first, (3,)))
    show(random.gumbel(first, (3,)))
    for high in (2, 100, 2**20 + 3, 2**31 - 1):
        show(random.randint(second, (4,), -1, high))
    show(random.bernoulli(first, 0.3, (9,)))
    show(random.categorical(first, jnp.arange(12.0).reshape(3, 4) / 9))
    show(random.categorical(first, jnp.zeros((3, 2)), 0, (4, 2)))
    show(random.permutation(second, 10))
    show(random.permutation(second, jnp.arange(2000)))
    for replaces in (True, False):
        show(random.choice(first, 9, (4,), replaces))
        show(random.choice(first, jnp.arange(4.0), (3,), replaces, jnp.array([0.4, 0.3, 0.2, 0.1])))
    show(jax.vmap(lambda own: random.normal(own, (2,)))(keys))
for dtype in (jnp.float16, jnp.bfloat16):
    show(random.uniform(key, (5,), dtype))

for make in (
    initializers.zeros,
    initializers.ones,
    initializers.constant(2),
    initializers.uniform(),
    initializers.normal(0.5),
    initializers.variance_scaling(2, "fan_out", "normal"),
    initializers.glorot_normal(),
    initializers.glorot_uniform(),
    initializers.xavier_normal(),
    initializers.xavier_uniform(),
    initializers.he_normal(),
    initializers.he_uniform(),
    initializers.kaiming_normal(),
    initializers.kaiming_uniform(),
    initializers.lecun_normal(),
    initializers.lecun_uniform(),
):
    show(make(key, (2, 3, 4)))

jax.config.update("jax_enable_x64", True)
key = random.key(2**40 + 1)
for x in (random.uniform(key, (3,)), random.normal(key, (3,)), random.randint(key, (3,), 0, 1000)):
    show(x)
jax.config.update("jax_enable_x64", False)
