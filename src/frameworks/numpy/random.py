"""`numpy.random`, with Tilescope's own numbers."""

from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.numpy.arrays import array_of, ndarray, replace, type_name
from frameworks.shared import randomness, shapes
from frameworks.shared.arrays import is_number, whole, wholes


def _sized(x: Any, size: Any) -> Any:
    """With no size, it is a plain number."""
    return x._number() if size is None and x._rank == 0 else x


class _Draws(randomness.Stream):
    def _seed(self) -> int:
        return randomness.next_seed(self)

    def _floats(
        self, kind: str, size: Any, first: Any = 0, second: Any = 1, name: str = "float64"
    ) -> Any:
        if is_number(first) and is_number(second):
            return _sized(
                randomness.floats(
                    ndarray,
                    name,
                    () if size is None else wholes(size),
                    self._seed(),
                    kind,
                    first,
                    second,
                ),
                size,
            )
        first, second = array_of(first), array_of(second)
        shape = shapes.common_shape([first._shape, second._shape]) if size is None else wholes(size)
        if kind == "normal" and (second < 0).any():
            raise ValueError("a standard deviation cannot be negative")
        y = self._floats(kind, shape)
        return _sized(
            replace(y, y * (second if kind == "normal" else second - first) + first), size
        )

    def _integers(self, low: int, high: int | None, size: Any, dtype: Any) -> Any:
        bounds = (0, low) if high is None else (low, high)
        return randomness.integers(
            ndarray,
            type_name(dtype, "int64"),
            () if size is None else wholes(size),
            self._seed(),
            *bounds,
        )

    def uniform(self, low: Data = 0.0, high: Data = 1.0, size: Ints = None) -> Any:
        return self._floats("uniform", size, low, high)

    def normal(self, loc: Data = 0.0, scale: Data = 1.0, size: Ints = None) -> Any:
        return self._floats("normal", size, loc, scale)

    def permutation(self, x: Data) -> Any:
        own = array_of(x)
        order = randomness.permutation(
            ndarray, "int64", len(own) if own._rank else whole(x), self._seed()
        )
        return own[order] if own._rank else order

    def shuffle(self, x: Any) -> None:
        order = self.permutation(len(x))
        x[:] = x[order] if isinstance(x, ndarray) else [x[i] for i in order.tolist()]

    def choice(self, a: Data, size: Ints = None, replace: Flag = True, p: Data = None) -> Any:
        own, shape = array_of(a), () if size is None else wholes(size)
        count = len(own) if own._rank else whole(a)
        weights = [1.0] * count if p is None else graph.cells(array_of(p))
        if len(weights) != count or (p is not None and abs(sum(weights) - 1) > 1e-4):
            raise ValueError("p has a probability for each item, and they add up to 1")
        places = graph.made(ndarray, "int64", shape, [0], None)
        places = graph.made(
            ndarray,
            "int64",
            shape,
            randomness.weighted(ndarray, weights, places.size, self._seed(), replace) or [0],
            "choices",
        )
        return own[places] if own._rank else _sized(places, size)


class Generator(_Draws):
    def random(self, size: Ints = None, dtype: Type = None) -> Any:
        return self._floats("uniform", size, name=type_name(dtype, "float64"))

    def standard_normal(self, size: Ints = None, dtype: Type = None) -> Any:
        return self._floats("normal", size, name=type_name(dtype, "float64"))

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Ints = None,
        dtype: Type = None,
        endpoint: bool = False,
    ) -> Any:
        return self._integers(
            0 if high is None else low, (low if high is None else high) + endpoint, size, dtype
        )[()]


class RandomState(_Draws):
    def seed(self, seed: int | None = None) -> None:
        self._reseed(seed or 0)

    def rand(self, *sizes: int) -> Any:
        return self._floats("uniform", [whole(size) for size in sizes] or None)

    def randn(self, *sizes: int) -> Any:
        return self._floats("normal", [whole(size) for size in sizes] or None)

    def random(self, size: Ints = None) -> Any:
        return self._floats("uniform", size)

    def standard_normal(self, size: Ints = None) -> Any:
        return self._floats("normal", size)

    def randint(
        self, low: int, high: int | None = None, size: Ints = None, dtype: Type = None
    ) -> Any:
        return _sized(self._integers(low, high, size, dtype), size)


class _Shared(RandomState):
    def __init__(self) -> None:
        pass

    def _seed(self) -> int:
        return graph.next_seed()

    def _reseed(self, seed: int) -> None:
        graph.stream(seed, 0)


def default_rng(seed: int | None = None) -> Any:
    return Generator(seed)


_shared = _Shared()
seed, rand, randn, random, randint = (
    _shared.seed,
    _shared.rand,
    _shared.randn,
    _shared.random,
    _shared.randint,
)
uniform, normal, standard_normal = _shared.uniform, _shared.normal, _shared.standard_normal
permutation, shuffle, choice = _shared.permutation, _shared.shuffle, _shared.choice
