"""The calls of `jax` that find devices, make meshes and put trees of arrays on them."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Flag
from frameworks.jax import devices as machines
from frameworks.jax import mesh_utils, sharding, shards, trees
from frameworks.jax.arrays import array_of, ndarray
from frameworks.jax.keys import Key
from frameworks.jax.shards import state
from frameworks.numpy import arrays as numpy
from frameworks.shared import tracing
from frameworks.shared.arrays import refuse, wholes

Device, NamedSharding, P = machines.Device, sharding.NamedSharding, sharding.PartitionSpec


def devices(backend: str | None = None) -> list[Any]:
    if backend not in (None, "cpu"):
        raise RuntimeError(f"there is no backend {backend!r}: all the devices are CPUs")
    return list(machines.started())


def local_devices(process_index: int | None = None, backend: str | None = None) -> list[Any]:
    if process_index:
        raise ValueError(f"there is no process {process_index}")
    return devices(backend)


def device_count(backend: str | None = None) -> int:
    return len(devices(backend))


def local_device_count(backend: str | None = None) -> int:
    return len(devices(backend))


def process_count(backend: str | None = None) -> int:
    return len({own.process_index for own in devices(backend)})


def process_index(backend: str | None = None) -> int:
    return devices(backend)[0].process_index


def default_backend() -> str:
    return devices()[0].platform


def make_mesh(
    axis_shapes: Any, axis_names: Any, axis_types: Any = None, *, devices: Any = None
) -> Any:
    sizes, pool = (
        wholes(tuple(axis_shapes)),
        list(machines.started() if devices is None else devices),
    )
    if math.prod(sizes) > len(pool):
        raise ValueError(
            f'a mesh of shape {tuple(sizes)} needs {math.prod(sizes)} devices, and there are {len(pool)}. Ask for more first, with jax.config.update("jax_num_cpu_devices", {math.prod(sizes)})'
        )
    grid = mesh_utils.create_device_mesh(sizes, pool[: math.prod(sizes)])
    types = (sharding.AxisType.Explicit,) * len(sizes) if axis_types is None else axis_types
    return sharding.Mesh(grid, axis_names, types)


def _each(work: Any, shardings: Any, tree: Any, keeps_keys: bool = True) -> Any:
    """Calls `work` with each array that has a sharding, and that sharding. A key is not an array
    here, and can only be copied."""

    def leaf(target: Any, x: Any) -> Any:
        if target is None:
            return x
        if not isinstance(x, Key):
            return work(x, target)
        if not getattr(shards.named(target, state.current), "is_fully_replicated", True):
            refuse("Tilescope has no model of keys that are split over devices")
        if keeps_keys:
            state.keys_from = min(state.keys_from, shards.next_storage())
        return x

    return trees._by_prefix(leaf, shardings, tree)


def device_put(x: Any, device: Any = None, *, donate: Flag = False, may_alias: Any = None) -> Any:
    if donate:
        refuse("Tilescope has no model of donating an array")
    found = _each(shards.put, device, x)
    return trees.map(lambda leaf: leaf if isinstance(leaf, Key) else array_of(leaf), found)


def device_get(x: Any) -> Any:
    return trees.map(lambda leaf: numpy.array_of(leaf) if isinstance(leaf, ndarray) else leaf, x)


def _on_mesh(call: str, x: Any, target: Any, mesh: Any = None) -> Any:
    """The sharding that a compiled step is to give an array, which cannot take it to other devices."""
    target = shards.named(target, state.current or mesh)
    if not isinstance(target, NamedSharding):
        refuse(f"{call} takes a NamedSharding or a PartitionSpec here")
    if isinstance(x, ndarray) and isinstance(graph.lying(x), int):
        refuse(f"{call} does not move an array off its device; use jax.device_put")
    shards.use(target.mesh)
    return target


def reshard(xs: Any, out_shardings: Any) -> Any:
    def moved(x: Any, given: Any) -> Any:
        target = _on_mesh("reshard", x, given)
        if not shards.is_explicit():
            refuse("reshard is for Explicit axes; use jax.lax.with_sharding_constraint")
        rank = array_of(x)._rank
        target.shard_shape(array_of(x)._shape)
        return shards.placed(x, NamedSharding(target.mesh, P(*target.spec._names(rank))), False)

    return _each(moved, out_shardings, xs)


def _constrained(tree: Any, shardings: Any) -> Any:
    def constrained(x: Any, given: Any) -> Any:
        is_bare = isinstance(given, P) and state.current is not None and not tracing.under_way
        if is_bare and isinstance(x, ndarray) and shards.is_uncommitted(x):
            refuse("outside jit, a bare PartitionSpec constrains only an array that is on the mesh")
        entered = sharding._entered[-1] if sharding._entered else None
        target = _on_mesh("with_sharding_constraint", x, given, entered)
        shards.check_not_explicit("with_sharding_constraint, which JAX rejects,")
        if tracing.under_way and len(target.spec) <= array_of(x)._rank:
            try:
                target.shard_shape(array_of(x)._shape)
            except ValueError as error:
                refuse(f"{error}. XLA would pad it, of which Tilescope has no model")
        return shards.placed(x, target, True)

    if any(own is None for own in trees.leaves(shardings, lambda own: own is None)):
        refuse("with_sharding_constraint needs a sharding for each array, and not None")
    return _each(constrained, shardings, tree)


def _admitted(arguments: tuple[Any, ...], in_shardings: Any) -> Any:
    """`jit` moves only arrays that are not committed. The rest must already have the sharding that
    it asks for."""

    def admitted(x: Any, given: Any) -> Any:
        target = _on_mesh("in_shardings", x, given)
        if not tracing.under_way and not shards.is_uncommitted(x):
            own = shards.known_sharding(x)
            if own is None:
                refuse(
                    "jit rejects an argument that does not lie as in_shardings says, and only JAX knows how this one does. Set that with jax.device_put, or with out_shardings where it is made"
                )
            if not own.is_equivalent_to(target, x._rank):
                raise ValueError(f"in_shardings has {target.spec}, but the argument has {own.spec}")
        return shards.placed(x, target, True)

    prefix = tuple(in_shardings) if isinstance(in_shardings, list) else in_shardings
    return _each(admitted, prefix, arguments, keeps_keys=False)


def _returned(results: Any, out_shardings: Any, arguments: list[Any]) -> Any:
    """If any of a compiled function's arrays is on the mesh, all its results are."""

    def placed(y: Any, given: Any) -> Any:
        target = _on_mesh("out_shardings", y, given)
        shards.check_not_explicit("out_shardings")
        return shards.placed(y, target, True)

    def own(y: Any) -> Any:
        """An array that it only hands back is a new one too."""
        is_old = isinstance(y, ndarray) and y._sharding is not None
        return y._moved(graph.alias(y, ndarray, "copy")) if is_old else y

    if state.mesh is not None:
        results = trees.map(own, results)
    if out_shardings is not None:
        results = _each(placed, out_shardings, results)
    if state.mesh is not None:
        arrays = [y for y in trees.leaves(results) if isinstance(y, ndarray)]
        if any(shards.is_on_mesh(x) for x in arguments + arrays):
            for y in arrays:
                graph.spread(y)
    return results
