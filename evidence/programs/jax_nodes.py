import jax
import jax.numpy as jnp


@jax.tree_util.register_pytree_node_class
class Scaled:
    def __init__(self, weight, power):
        self.weight, self.power = weight, power

    def tree_flatten(self):
        return (self.weight,), self.power

    @classmethod
    def tree_unflatten(cls, power, children):
        return cls(*children, power)


class Box:
    def __init__(self, inside):
        self.inside = inside


jax.tree_util.register_pytree_node(Box, lambda box: ([box.inside], None), lambda _, own: Box(*own))
tree = Box({"layer": Scaled(jnp.arange(3.0), 2)})
gradient = jax.jit(jax.grad(lambda own: (own.inside["layer"].weight ** 2).sum()))(tree)
print(jax.tree.leaves(jax.tree.map(jnp.add, tree, gradient)), gradient.inside["layer"].power)
print(jax.vmap(lambda own: own.weight**own.power)(tree.inside["layer"]))
print([jax.tree.structure(Scaled(1, 2)) == jax.tree.structure(Scaled(5, n)) for n in (2, 3)])
try:
    jax.tree.map(jnp.add, Scaled(1, 2), Scaled(1, 3))
except ValueError:
    print("they differ")
print([jnp.isscalar(own) for own in (1, 2.0, jnp.ones(()), jnp.ones(1), [1], None, "a")])
