import jax
import jax.numpy as jnp
from jax import lax

xs = jnp.array([1.0, -2.0, 0.5, 3.0])


def step(carry, x):
    return 0.5 * carry + x, {"before": carry}


print(lax.scan(step, 0.0, xs))
print(lax.scan(step, 0.0, xs, reverse=True))
print(lax.scan(lambda carry, _: (carry * 2, carry), 1, None, length=3))
print(jax.grad(lambda xs: lax.scan(step, 1.0, xs)[0])(xs))
print(lax.fori_loop(1, 4, lambda i, total: total + xs[i] * i, 0.0))
print(lax.while_loop(lambda pair: pair[0] < 20, lambda pair: (pair[0] * 3, pair[1] + 1), (1, 0)))
print(lax.cond(xs[1] > 0, jnp.sin, jnp.abs, xs))
print(jax.grad(lambda x: lax.cond(x > 0, jnp.sqrt, jnp.negative, x))(-4.0))
print([lax.switch(i, [jnp.negative, jnp.square, jnp.sign], xs[1]) for i in (-1, 1, 7)])
print(lax.map(lambda x: x * xs[:2], xs))

try:
    lax.scan(lambda carry, x: (carry + xs, x), 0.0, xs)
except TypeError:
    print("the carry keeps its shape")
