"""`jax.random`, with Tilescope's own numbers."""

from collections.abc import Iterator
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Ints, Type
from frameworks.jax.arrays import array_of, ndarray, type_name, usual
from frameworks.shared import randomness
from frameworks.shared.arrays import Array, refuse, whole, wholes


class Key:
    """One key, or a list of them."""

    def __init__(self, seed: Any) -> None:
        self._seed = seed

    def __len__(self) -> int:
        return len(self._seed)

    def __getitem__(self, index: Any) -> Any:
        return Key(self._seed[index])

    def __iter__(self) -> Iterator[Any]:
        return (Key(seed) for seed in self._seed)

    def __getattr__(self, name: str) -> Any:
        refuse("a key here is not JAX's own, so it cannot be looked into")

    def __repr__(self) -> str:
        return self.bits


def _seed_of(key: Any) -> int:
    if not isinstance(key, Key) or isinstance(key._seed, list):
        raise TypeError("one key is needed here, such as jax.random.key(0)")
    return key._seed


def _drawing(key: Any) -> int:
    graph.next_seed()
    return graph.mix(_seed_of(key), 0)


def _shape(shape: Any) -> list[int]:
    return [] if shape is None else wholes(shape)


def key(seed: int) -> Any:
    return Key(seed)


PRNGKey = key


def split(key: Any, num: int = 2) -> Any:
    return Key([graph.mix(_seed_of(key), i) for i in range(num)])


def fold_in(key: Any, data: int) -> Any:
    return Key(graph.mix(~_seed_of(key), data))


def normal(key: Any, shape: Ints = (), dtype: Type = None) -> Any:
    return randomness.floats(
        ndarray, type_name(dtype, usual(float)), _shape(shape), _drawing(key), "normal"
    )


def uniform(
    key: Any, shape: Ints = (), dtype: Type = None, minval: float = 0.0, maxval: float = 1.0
) -> Any:
    return randomness.floats(
        ndarray,
        type_name(dtype, usual(float)),
        _shape(shape),
        _drawing(key),
        "uniform",
        minval,
        max(minval, maxval),
    )


def randint(key: Any, shape: Ints, minval: int, maxval: int, dtype: Type = None) -> Any:
    return randomness.integers(
        ndarray,
        type_name(dtype, usual(int)),
        _shape(shape),
        _drawing(key),
        minval,
        max(maxval, minval + 1),
    )


def bernoulli(key: Any, p: Data = 0.5, shape: Ints = None) -> Any:
    if isinstance(p, Array):
        return uniform(key, p._shape if shape is None else shape) < p
    return graph.drawn(ndarray, "bool", _shape(shape), _drawing(key), "below", (0, p))


def permutation(key: Any, x: Data) -> Any:
    own = array_of(x)
    order = randomness.permutation(
        ndarray, usual(int), len(own) if own._rank else whole(x), _drawing(key)
    )
    return own[order] if own._rank else order
