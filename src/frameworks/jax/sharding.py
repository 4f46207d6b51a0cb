"""`jax.sharding`: meshes, and the ways in which an array can lie on one."""

import collections
import enum
import math
from typing import Any

from frameworks.jax.devices import Device, Modelled
from frameworks.numpy import arrays as numpy
from frameworks.numpy.objects import ObjectArray
from frameworks.shared.arrays import literal, refuse, wholes

# The meshes of the `with mesh:` blocks that the code is in.
_entered: list[Any] = []


class AxisType(enum.Enum):
    Auto = 1
    Explicit = 2
    Manual = 3

    def __repr__(self) -> str:
        return self.name


class Mesh(Modelled):
    def __init__(self, devices: Any, axis_names: Any, axis_types: Any = None) -> None:
        self.devices = ObjectArray.of(devices)
        self.axis_names = (axis_names,) if isinstance(axis_names, str) else tuple(axis_names)
        self.axis_sizes, self.size = self.devices.shape, self.devices.size
        count = len(self.axis_names)
        types = (AxisType.Auto,) * count if axis_types is None else axis_types
        self.axis_types = types if isinstance(types, tuple) else (types,)
        if not count or not all(isinstance(own, Device) for own in self.devices.flat):
            refuse("a mesh is made of some of jax.devices() here")
        if self.devices.ndim != count:
            raise ValueError(f"devices of shape {self.axis_sizes} need a name for each axis")
        if not all(isinstance(own, AxisType) for own in self.axis_types):
            raise TypeError("axis_types is a tuple of jax.sharding.AxisType")
        if len(self.axis_types) != count:
            raise ValueError(f"a mesh of {count} axes needs {count} axis types")
        if not all(isinstance(own, str) for own in self.axis_names):
            refuse("a mesh's axes have texts as their names here")
        self._ids = tuple([own.id for own in self.devices.flat])
        self._key = (self.axis_names, self.axis_sizes, self.axis_types, self._ids)

    shape_tuple = property(lambda self: tuple(zip(self.axis_names, self.axis_sizes, strict=True)))
    shape = property(lambda self: collections.OrderedDict(self.shape_tuple))

    @property
    def device_ids(self) -> Any:
        return literal(numpy.ndarray, "int64", self.axis_sizes, list(self._ids))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mesh) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._ids)

    def __enter__(self) -> Any:
        _entered.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _entered.pop()

    def __repr__(self) -> str:
        return f"Mesh(axis_sizes={self.axis_sizes}, axis_names={self.axis_names}, axis_types={self.axis_types})"

    def __str__(self) -> str:
        axes = ", ".join([f"'{name}': {size}" for name, size in self.shape_tuple])
        return f"Mesh({axes}, axis_types={self.axis_types})"


def _entry(part: Any) -> Any:
    names = tuple(part) if isinstance(part, (list, tuple)) else () if part is None else (part,)
    if not all(isinstance(name, str) for name in names):
        refuse("a PartitionSpec takes None, names of mesh axes and tuples of them here")
    return names if len(names) > 1 else names[0] if names else None


class PartitionSpec(Modelled):
    UNCONSTRAINED = object()

    def __init__(self, *partitions: Any) -> None:
        self._parts = tuple([_entry(part) for part in partitions])

    def _names(self, rank: int) -> list[Any]:
        """For each axis of an array, the mesh axes that split it."""
        parts = self._parts + (None,) * (rank - len(self._parts))
        return [() if own is None else (own,) if isinstance(own, str) else own for own in parts]

    def __len__(self) -> int:
        return len(self._parts)

    def __iter__(self) -> Any:
        return iter(self._parts)

    def __getitem__(self, index: Any) -> Any:
        return self._parts[index]

    def __add__(self, other: Any) -> Any:
        return PartitionSpec(*self, *other)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, tuple):
            refuse("Tilescope has no model of comparing a PartitionSpec with a tuple")
        return isinstance(other, PartitionSpec) and self._parts == other._parts

    def __hash__(self) -> int:
        return hash(self._parts)

    def __repr__(self) -> str:
        return f"P{self._parts}"


class Sharding(Modelled):
    memory_kind = "device"
    _devices: list[Any]
    _key: Any

    device_set = property(lambda self: set(self._devices))
    addressable_devices = device_set
    num_devices = property(lambda self: len(self._devices))

    def _cuts(self, rank: int) -> list[Any]:
        """For each axis of an array, the size of each mesh axis that splits it and its stride among the devices."""
        return [[] for _ in range(rank)]

    def shard_shape(self, global_shape: Any) -> tuple[int, ...]:
        shape = tuple(wholes(global_shape))
        counts = [math.prod([size for size, _ in own]) for own in self._cuts(len(shape))]
        for axis, (length, count) in enumerate(zip(shape, counts, strict=True)):
            if length % count:
                raise ValueError(
                    f"axis {axis} of an array of shape {shape} has {length} cells, which do not divide evenly among {count} devices"
                )
        return tuple([length // count for length, count in zip(shape, counts, strict=True)])

    def devices_indices_map(self, global_shape: Any) -> dict[Any, Any]:
        lengths = self.shard_shape(global_shape)
        cuts = self._cuts(len(lengths))

        def block(place: int, length: int, cuts: Any) -> Any:
            part = 0
            for size, stride in cuts:
                part = part * size + place // stride % size
            return slice(part * length, (part + 1) * length) if cuts else slice(None)

        return {
            device: tuple([block(place, *axis) for axis in zip(lengths, cuts, strict=True)])
            for place, device in enumerate(self._devices)
        }

    def is_equivalent_to(self, other: Any, ndim: int) -> bool:
        if any(len(own) > 1 for own in self._cuts(ndim) + other._cuts(ndim)) and (
            self.mesh.axis_sizes != other.mesh.axis_sizes
        ):
            refuse("Tilescope has no model of comparing these shardings on different meshes")
        return self._devices == other._devices and self._cuts(ndim) == other._cuts(ndim)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sharding) and self._key == other._key

    def __hash__(self) -> int:
        return len(self._devices)


class SingleDeviceSharding(Sharding):
    is_fully_replicated = True

    def __init__(self, device: Device) -> None:
        self._devices = self._key = [device]

    def __repr__(self) -> str:
        return f"SingleDeviceSharding(device={self._devices[0]!r}, memory_kind=device)"


class NamedSharding(Sharding):
    def __init__(self, mesh: Any, spec: Any) -> None:
        if not isinstance(mesh, Mesh) or not isinstance(spec, PartitionSpec):
            refuse("a NamedSharding takes a Mesh and a PartitionSpec")
        used = [name for names in spec._names(0) for name in names]
        for name in used:
            if name not in mesh.axis_names:
                raise ValueError(f"there is no mesh axis {name}: the mesh has {mesh.axis_names}")
            if used.count(name) > 1:
                raise _DuplicateSpecError(
                    f"an array uses a mesh axis once, and {spec} has {name} twice"
                )
        self.mesh, self.spec = mesh, spec
        self._devices, self._key = mesh.devices._items, (mesh, spec)

    is_fully_replicated = property(lambda self: not any(self._cuts(len(self.spec))))

    def _cuts(self, rank: int) -> list[Any]:
        if len(self.spec) > rank:
            raise ValueError(
                f"{self.spec} is for at least {len(self.spec)} axes, and this array has {rank}"
            )
        sizes = self.mesh.axis_sizes
        places = [map(self.mesh.axis_names.index, names) for names in self.spec._names(rank)]
        return [
            [(sizes[i], math.prod(sizes[i + 1 :])) for i in own if sizes[i] > 1] for own in places
        ]

    def __repr__(self) -> str:
        return f"NamedSharding(mesh={self.mesh}, spec={self.spec}, memory_kind=device)"


class _DuplicateSpecError(Exception):
    pass


_DuplicateSpecError.__name__ = "DuplicateSpecError"
