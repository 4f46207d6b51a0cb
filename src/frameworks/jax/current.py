"""`set_mesh`, which both `jax` and `jax.sharding` have."""

import math
from typing import Any

from frameworks.jax import sharding, shards
from frameworks.jax.shards import state
from frameworks.shared import tracing
from frameworks.shared.arrays import refuse


class set_mesh:
    """It takes effect at once, and lasts to the end of a `with` if it stands in one."""

    def __init__(self, mesh: Any) -> None:
        if mesh is not None and not isinstance(mesh, sharding.Mesh):
            raise ValueError(f"set_mesh takes a Mesh, not {type(mesh).__name__}")
        if tracing.under_way or tracing.differentiating:
            refuse("set_mesh is for use outside jit and the other transforms")
        self._before = state.current
        _make_current(mesh)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        _make_current(self._before)


def _make_current(mesh: Any) -> None:
    if state.current is not None:
        state.stretches[-1][1] = shards.next_storage()
    state.current = mesh
    if mesh is not None:
        state.stretches.append([shards.next_storage(), math.inf])
    if (mesh or state.mesh) is not None:
        shards.use(mesh or state.mesh)
