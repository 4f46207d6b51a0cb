import jax.numpy as jnp

x = jnp.arange(6.0).reshape(2, 3)
print(x.at[0, 1].set(9), x.at[:, 1].divide(2), x.at[1].power(2), x.at[0].apply(jnp.negative))
print(x.at[5].get(), x.at[jnp.array([5])].get(mode="fill"), x.at[5].set(1, mode="drop"))
print(x.at[jnp.array([5]), 0].add(1, mode="clip"), x.at[0, 7].get(mode="fill", fill_value=-1))
print(jnp.r_[x[0], 7, x[1]], jnp.c_[x[0], x[1]])
print(jnp.iinfo(jnp.int8).min, jnp.finfo(jnp.float32).eps, jnp.finfo(jnp.float16).max)
print([jnp.issubdtype(x.dtype, kind) for kind in (jnp.number, jnp.integer, jnp.floating)])
jnp.set_printoptions(precision=2, suppress=True)
print(repr(x / 7))

try:
    x[0] = 1
except TypeError:
    print("arrays do not change")
