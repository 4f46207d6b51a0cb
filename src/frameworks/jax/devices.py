"""JAX's devices, which are CPUs. There is one, unless the program asks for more before JAX starts."""

import os
from typing import Any

from frameworks import graph
from frameworks.shared.arrays import refuse
from python.library.os import _watchers

_MOST = 1 << 14
_FLAG = "--xla_force_host_platform_device_count="

_devices: list[Any] = []
# What the code has set jax_num_cpu_devices to. It comes before the flag.
_asked = [-1]


class Modelled:
    """The real class has more attributes, so a missing one is refused as not modelled."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        refuse(f"Tilescope has no model of {type(self).__name__}.{name}")


class Device(Modelled):
    _is_array_item = True
    platform = device_kind = "cpu"
    process_index = 0

    def __init__(self, id: int) -> None:
        self.id = id

    def __repr__(self) -> str:
        return f"CpuDevice(id={self.id})"

    def __str__(self) -> str:
        return f"cpu:{self.id}"


def started() -> list[Any]:
    """All the devices. From now on their number is fixed."""
    if not _devices:
        flags = [own for own in os.environ.get("XLA_FLAGS", "").split() if own.startswith(_FLAG)]
        written = flags[-1][len(_FLAG) :] if flags else "1"
        count = _asked[0] if _asked[0] >= 0 else int(written) if written.isdigit() else 0
        if not 1 <= count <= _MOST:
            refuse(f"code has 1 to {_MOST} devices here")
        _devices.extend([Device(i) for i in range(count)])
    return _devices


def _catch_up() -> None:
    """The real JAX starts with its first array."""
    if not _devices and graph.has_jax_begun():
        started()


_watchers.append(_catch_up)


def ask_for(count: Any) -> None:
    if type(count) is not int:
        raise ValueError("jax_num_cpu_devices is a whole number")
    _catch_up()
    if _devices and count != _asked[0]:
        raise RuntimeError("jax_num_cpu_devices must be set before any JAX operation is run")
    _asked[0] = count
