"""Puts one array on devices, and tells where one is.

The sharding of a computed array is XLA's choice, which the scene's rule need not share. So the code
may look only at those that it has set itself.
"""

import math
from typing import Any

from frameworks import graph
from frameworks.jax import devices
from frameworks.jax.arrays import array_of, method, ndarray
from frameworks.jax.devices import Device, Modelled
from frameworks.jax.sharding import (
    AxisType,
    NamedSharding,
    PartitionSpec,
    Sharding,
    SingleDeviceSharding,
)
from frameworks.shared import tracing
from frameworks.shared.arrays import copy, refuse
from python import machine


class _State:
    # The scene's mesh, and the one of `jax.set_mesh`.
    mesh: Any = None
    current: Any = None
    # Once a key has been put on devices, any array from this storage on may have been drawn there.
    keys_from: float = math.inf

    def __init__(self) -> None:
        # The first storage and the end of each stretch in which new arrays were made on the mesh.
        self.stretches: list[list[float]] = []


state = _State()


def use(mesh: Any) -> None:
    """Makes it the scene's mesh."""
    if state.mesh is not None and mesh != state.mesh:
        refuse(f"a scene has one mesh, and this code has used {state.mesh} already")
    if mesh._ids != tuple(range(mesh.size)):
        refuse(
            "a scene's mesh has the first devices in their own order, as jax.make_mesh lays them"
        )
    if AxisType.Manual in mesh.axis_types or len(set(mesh.axis_types)) > 1:
        refuse("a mesh's axes are all Auto or all Explicit here")
    state.mesh = mesh
    graph.use_mesh(mesh.shape_tuple, is_explicit(), state.current is not None)


def is_explicit() -> bool:
    return state.mesh is not None and AxisType.Explicit in state.mesh.axis_types


def check_not_explicit(what: str) -> None:
    if is_explicit():
        refuse(
            f"Tilescope has no model of {what} on a mesh with Explicit axes, which jax.make_mesh gives by default. Pass axis_types=(jax.sharding.AxisType.Auto,) * {len(state.mesh.axis_names)} to the mesh"
        )


def next_storage() -> int:
    return graph.storage(graph.made(ndarray, "bool", [0], [], None))[0]


def is_on_mesh(x: Any) -> bool:
    """Whether it comes from an array that the code has put there."""
    return isinstance(x, ndarray) and not x._has_stayed and graph.lying(x) == "mesh"


def is_uncommitted(x: Any) -> bool:
    """Whether JAX would take it to any device."""
    if not isinstance(x, ndarray):
        return True
    stretches = [*state.stretches, [state.keys_from, math.inf]]
    is_made_there = any(first <= graph.storage(x)[0] < end for first, end in stretches)
    return (x._has_stayed or graph.lying(x) is None) and not is_made_there


def known_sharding(x: Any) -> Any:
    """None where only XLA knows."""
    if x._sharding is not None:
        return x._sharding
    device = 0 if is_uncommitted(x) else graph.lying(x)
    return SingleDeviceSharding(devices.started()[device]) if isinstance(device, int) else None


def named(given: Any, mesh: Any) -> Any:
    """A NamedSharding. A bare PartitionSpec refers to this mesh, if there is one."""
    if not isinstance(given, PartitionSpec):
        return given
    if mesh is None:
        refuse("a bare PartitionSpec needs a mesh from jax.set_mesh; or pass a NamedSharding")
    return NamedSharding(mesh, given)


def placed(value: Any, sharding: Any, is_constraint: bool) -> Any:
    """Places a value on the mesh. An array that comes from outside the mesh is an input of the
    scene, unless it is being traced."""
    x = array_of(value)
    sharding.shard_shape(x._shape)
    use(sharding.mesh)
    is_traced = bool(tracing.under_way or tracing.differentiating or graph.history(x))
    has_come = not is_on_mesh(value)
    how: Any = (
        "arrival" if has_come and not is_traced else "constraint" if is_constraint else "move"
    )
    names, y = sharding.spec._names(x._rank), graph.alias(x, ndarray, "copy")
    if not graph.place(y, names, how):
        y = graph.label(graph.frozen(x, "sharded") if how == "arrival" else copy(x), "sharded")
        graph.place(y, names, how)
    elif has_come:
        x._has_stayed = True
    # What leaves a compiled function lies as XLA likes, whatever it was inside.
    y._sharding, y.weak_type = None if tracing.under_way else sharding, x.weak_type
    return graph.keep(y) if how == "arrival" else y


def put(value: Any, target: Any) -> Any:
    """As `jax.device_put` does."""
    if tracing.under_way:
        refuse(
            f"inside {tracing.under_way[-1]} JAX may ignore where an array is put; use jax.lax.with_sharding_constraint"
        )
    target = SingleDeviceSharding(target) if isinstance(target, Device) else target
    target = named(target, state.current)
    if isinstance(target, NamedSharding):
        return placed(value, target, False)
    if not isinstance(target, Sharding):
        raise ValueError(f"an array is put on a device or a sharding, not {type(target).__name__}")
    x = array_of(value)
    if len(devices.started()) == 1 and state.mesh is None:
        return x
    if tracing.differentiating:
        refuse("Tilescope has no model of a gradient that goes from one device to another")
    return _held_by(target._devices[0], graph.frozen(x, "moved"), x)


def _held_by(device: Any, y: Any, x: Any) -> Any:
    y.weak_type = x.weak_type
    return graph.pin(y, device.id)


class Shard(Modelled):
    def __init__(self, x: Any, device: Any, index: Any, replica_id: int) -> None:
        self._x, self.device, self.index, self.replica_id = x, device, index, replica_id

    @property
    def data(self) -> Any:
        """An input of its own, since looking at a shard sends nothing."""
        cells = graph.frozen(self._x, "shard")[self.index]
        return _held_by(self.device, graph.frozen(cells, "shard"), self._x)

    def __repr__(self) -> str:
        return f"Shard(device={self.device!r}, index={self.index}, replica_id={self.replica_id}, data={self.data})"


def _sharding(self: Any) -> Any:
    self._check_value()
    found = known_sharding(self)
    if found is None:
        refuse(
            "JAX works out this array's sharding by rules of its own, of which Tilescope has no model. Set it with jax.device_put or out_shardings, or see the scene's in the Devices panel"
        )
    return found


def _shards(self: Any) -> list[Any]:
    shards = []
    copies: dict[Any, int] = {}
    for device, index in self.sharding.devices_indices_map(self._shape).items():
        corner = tuple([part.start for part in index])
        copies[corner] = copies.get(corner, -1) + 1
        shards.append(Shard(self, device, index, copies[corner]))
    return shards


@method
def addressable_data(self: Any, index: int) -> Any:
    return self.addressable_shards[index].data


def _device(self: Any) -> Any:
    """Its device, or its sharding if it is on several."""
    return self.sharding if self.sharding.num_devices > 1 else self.sharding._devices[0]


method(machine.rename(lambda self: self.sharding.device_set, "devices"))
ndarray.sharding = property(_sharding)
ndarray.device = property(_device)
ndarray.addressable_shards = property(_shards)
ndarray.is_fully_replicated = property(lambda self: self.sharding.is_fully_replicated)
