"""The longer names of `jax.tree`'s calls, and classes of one's own as nodes."""

from typing import Any

from frameworks.jax import trees

tree_map, tree_leaves, tree_structure = trees.map, trees.leaves, trees.structure
tree_flatten, tree_unflatten, tree_reduce = trees.flatten, trees.unflatten, trees.reduce


def register_pytree_node(nodetype: Any, flatten_func: Any, unflatten_func: Any) -> None:
    if nodetype in trees._NODES or nodetype in (list, tuple, dict):
        raise ValueError(f"{nodetype.__name__} is registered already")
    trees._NODES[nodetype] = flatten_func, unflatten_func


def register_pytree_node_class(cls: Any) -> Any:
    register_pytree_node(cls, cls.tree_flatten, cls.tree_unflatten)
    return cls
