"""`jax.experimental.mesh_utils`. CPUs have no links to suit, so they stay in their order."""

import math
from typing import Any

from frameworks.hints import Flag
from frameworks.jax.devices import started
from frameworks.numpy.objects import ObjectArray
from frameworks.shared.arrays import wholes


def create_device_mesh(
    mesh_shape: Any,
    devices: Any = None,
    *,
    contiguous_submeshes: Flag = False,
    allow_split_physical_axes: Flag = False,
) -> Any:
    shape, pool = tuple(wholes(tuple(mesh_shape))), list(started() if devices is None else devices)
    if math.prod(shape) != len(pool):
        raise ValueError(f"a mesh of shape {shape} does not have all of {len(pool)} devices")
    return ObjectArray.of(pool).reshape(shape)
