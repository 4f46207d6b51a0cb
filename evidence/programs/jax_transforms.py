import functools

import jax
import jax.numpy as jnp


def loss(params, x, scale=1.0):
    y = jnp.tanh(x @ params["w"] + params["b"])
    return scale * jnp.mean(y**2), y


params = {"w": jnp.array([[0.5, -1.0], [2.0, 0.25]]), "b": jnp.zeros(2)}
x = jax.device_put(jnp.arange(6.0).reshape(3, 2) / 4)
print(isinstance(x, jax.Array), isinstance(x, jnp.ndarray))
print(jax.grad(loss, has_aux=True)(params, x, scale=2.0))
(value, _), (by_params, by_x) = jax.value_and_grad(loss, (0, 1), has_aux=True)(params, x)
print(value, by_params["b"], by_x)
print(jax.block_until_ready(jax.jit(loss)(params, x)[0]))

y, backward = jax.vjp(lambda a, b: a * jnp.sin(b), x[0], x[1])
print(y, backward(jnp.array([1.0, -2.0])))
print(jax.jvp(lambda a, b: a * jnp.sin(b), (x[1], x[2]), (jnp.ones(2), x[0])))
print(jax.jacrev(jax.nn.softmax)(x[1]))
print(jax.jacfwd(lambda p: loss(p, x)[1][1])(params))
print(jax.jacobian(lambda a, b: {"sum": a + b, "dot": a @ b}, argnums=(0, 1))(x[1], x[2]))

print(jax.vmap(jnp.dot, in_axes=(0, None))(x, params["b"] + 1))
print(jax.vmap(lambda row: row * 2, 1, 1)(x))
print(jax.vmap(jax.grad(lambda t: t**3))(x[:, 0]))
print(jax.grad(jax.checkpoint(jnp.sin))(1.0), jax.grad(jax.remat(jnp.cos))(1.0))


@functools.partial(jax.jit, static_argnames="times")
def doubled(a, times):
    for _ in range(times):
        a = a * 2
    return a


print(doubled(x[1], 3), repr(doubled(1.5, times=1)))


@jax.custom_vjp
def clipped(limit, a):
    return a


clipped.defvjp(lambda limit, a: (a, limit), lambda limit, dy: (None, jnp.clip(dy, -limit, limit)))
print(clipped(1.0, x[1]), jax.grad(lambda a: jnp.sum(clipped(1.25, a) ** 2))(x[1]))

for attempt in (
    lambda: jax.grad(jnp.sin)(1),
    lambda: jax.grad(jnp.sin)(x),
    lambda: jax.vmap(jnp.add)(x, x.T),
):
    try:
        attempt()
    except (TypeError, ValueError) as error:
        print(type(error).__name__)

jax.config.update("jax_enable_x64", True)
print(repr(jnp.arange(2.0) / 3), jnp.arange(2).dtype)
