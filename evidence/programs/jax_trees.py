import jax
import jax.numpy as jnp
from jax import tree_util

params = {"w": jnp.ones((2, 2)), "b": [jnp.arange(2.0), (3, None)]}
print(jax.tree.map(lambda leaf: leaf * 2, params))
print(tree_util.tree_map(lambda a, b: a - b, params, params))
print(jax.tree.leaves(params), tree_util.tree_leaves([1, {"z": 2, "a": 3}]))
leaves, structure = jax.tree.flatten(params)
print(jax.tree.unflatten(structure, range(3)), structure == jax.tree.structure(params))
leaves, structure = tree_util.tree_flatten((1, [2, 3]))
print(tree_util.tree_unflatten(structure, leaves[::-1]), structure == tree_util.tree_structure(0))
print(jax.tree.reduce(lambda total, leaf: total + jnp.sum(leaf), params, 0))
print(tree_util.tree_reduce(max, [1, (7, 3)]))
