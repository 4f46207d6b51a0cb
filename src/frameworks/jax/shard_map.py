"""`jax.experimental.shard_map`, the older home of a call that is only refused."""

from typing import Any

from frameworks.jax import manual


def __getattr__(name: str) -> Any:
    return manual.missing("jax", name)
