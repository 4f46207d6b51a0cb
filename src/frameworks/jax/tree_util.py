"""The longer names of `jax.tree`'s calls."""

from frameworks.jax import trees

tree_map, tree_leaves, tree_structure = trees.map, trees.leaves, trees.structure
tree_flatten, tree_unflatten, tree_reduce = trees.flatten, trees.unflatten, trees.reduce
