"""What to say of the calls for devices that Tilescope lacks: above all, programs for each device by itself."""

from typing import Any

from python import machine
from python.library.unknown import _missing, _Unknown

_BY_HAND = " is for code that each device runs by itself, of which Tilescope has no model. Write it for whole arrays, and shard them with jax.device_put; the scene then shows the collectives that it needs"
_PATHS = """jax.pmap jax.shard_map jax.smap jax.lax.psum jax.lax.pmean jax.lax.pmax jax.lax.pmin
jax.lax.all_gather jax.lax.all_to_all jax.lax.psum_scatter jax.lax.ppermute jax.lax.pshuffle
jax.lax.axis_index jax.lax.axis_size""".split()


class _Debug:
    def __getattr__(self, name: str) -> Any:
        if name not in ("visualize_array_sharding", "visualize_sharding"):
            return _Unknown(f"jax.debug.{name}")
        remark = (
            " draws in a terminal. Leave it out: the Devices panel shows what each device holds"
        )
        return _Unknown(f"jax.debug.{name}", remark)


def missing(module: str, name: str) -> Any:
    path = f"{module}.{name}"
    if path == "jax.debug":
        return _Debug()
    if path in _PATHS:
        return _Unknown(path, _BY_HAND)
    return _missing(module, name, machine.submodule(module))
