# Weights that are made anew in each iteration, and losses that are kept in a list.
import jax
import jax.numpy as jnp

x, w, losses = jnp.linspace(-1, 1, 12).reshape(4, 3), jnp.ones(3), []
for i in range(400):
    loss, slope = jax.value_and_grad(lambda w: jnp.mean((jnp.tanh(x @ w) - 0.5) ** 2))(w)
    if i % 133 == 0:
        print("value", i, "w", f"{float(w[0]):.5f}")
        print("gradient", i, "w", f"{float(slope[0]):.5f}")
    w = w - 0.05 * slope
    losses.append(loss)
print("iterations", len(losses))
