"""JAX's random keys. A key is no tensor here, so that it does not crowd the picture."""

from collections.abc import Iterator
from typing import Any

import jax.numpy as jnp

from frameworks import graph
from frameworks.shared.arrays import refuse

WORD = 0xFFFFFFFF


class Key:
    """One key as a 64-bit number, or a list of them. The keys that `PRNGKey` makes print as two
    words."""

    def __init__(self, seed: Any, is_typed: bool | None = None) -> None:
        self._seed, self._is_typed = seed, is_typed

    def _keys(self) -> list[Any]:
        if not isinstance(self._seed, list):
            refuse("one key cannot be taken apart here")
        return self._seed

    def __len__(self) -> int:
        return len(self._keys())

    def __getitem__(self, index: Any) -> Any:
        return Key(self._keys()[index], self._is_typed)

    def __iter__(self) -> Iterator[Any]:
        return (Key(seed, self._is_typed) for seed in self._keys())

    def _words(self) -> Any:
        if graph.mode("own") or self._is_typed is None:
            refuse("this key cannot be looked into here")
        seeds = self._seed if isinstance(self._seed, list) else [self._seed]
        words = jnp.array([[seed >> 32, seed & WORD] for seed in seeds], "uint32")
        return words if isinstance(self._seed, list) else words[0]

    @property
    def shape(self) -> tuple[int, ...]:
        return self._words().shape[: -1 if self._is_typed else None]

    def __getattr__(self, name: str) -> Any:
        refuse(f"Tilescope has no model of a key's {name}")

    def __repr__(self) -> str:
        if self._is_typed:
            return f"Array({self.shape}, dtype=key<fry>) overlaying:\n{self._words()}"
        return repr(self._words())

    def __str__(self) -> str:
        return repr(self) if self._is_typed else str(self._words())
