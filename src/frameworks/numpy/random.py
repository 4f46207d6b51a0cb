"""`numpy.random`."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.numpy.arrays import array_of, ndarray, type_name
from frameworks.shared import randomness, shapes
from frameworks.shared.arrays import apply, cells_to_check, is_number, refuse, whole, wholes


def _sized(x: Any, size: Any) -> Any:
    """With no size, the result is a plain number."""
    return x._number() if size is None and x._rank == 0 else x


def _shape(size: Any) -> list[int]:
    return [] if size is None else wholes(size)


class _Draws(randomness.Stream):
    def _floats(
        self, kind: str, size: Any, first: Any = 0, second: Any = 1, name: str = "float64"
    ) -> Any:
        if name not in ("float32", "float64"):
            raise TypeError(f"NumPy draws float32 or float64, not {name}")
        if (
            kind == "normal"
            and min([second] if is_number(second) else [0, *cells_to_check(array_of(second))]) < 0
        ):
            raise ValueError("a standard deviation cannot be negative")
        if is_number(first) and is_number(second):
            if size is None:
                return graph.draws(name, 1, self._source(), kind, (first, second))[0]
            return randomness.floats(
                ndarray, name, _shape(size), self._source(), kind, first, second
            )
        first, second = array_of(first), array_of(second)
        shape = shapes.common_shape([first._shape, second._shape]) if size is None else wholes(size)
        spread = shapes.broadcast(second if kind == "normal" else second - first, shape)
        return _sized(self._floats(kind, shape) * spread + shapes.broadcast(first, shape), size)

    def _integers(self, low: int, high: int | None, size: Any, dtype: Any) -> Any:
        bounds = (0, low) if high is None else (low, high)
        return randomness.integers(
            ndarray, type_name(dtype, "int64"), _shape(size), self._source(), *bounds
        )

    def uniform(self, low: Data = 0.0, high: Data = 1.0, size: Ints = None) -> Any:
        return self._floats("uniform", size, low, high)

    def normal(self, loc: Data = 0.0, scale: Data = 1.0, size: Ints = None) -> Any:
        return self._floats("normal", size, loc, scale)

    def lognormal(self, mean: Data = 0.0, sigma: Data = 1.0, size: Ints = None) -> Any:
        return _sized(apply("exp", array_of(self.normal(mean, sigma, size))), size)

    def binomial(self, n: int, p: float, size: Ints = None) -> Any:
        """Each count is where a uniform number falls among the probabilities of the counts."""
        if n < 0 or not 0 <= p <= 1:
            raise ValueError("n cannot be negative, and p lies between 0 and 1")
        rare, count = min(p, 1 - p), math.prod(_shape(size))
        if n * rare > 30 or not n * p:
            refuse("Tilescope has no model of binomial draws with a mean of 0, or of more than 30")
        shares = [(1 - rare) ** n]
        for k in range(1, min(n, 120) + 1):
            shares.append(shares[-1] * (n - k + 1) * rare / (k * (1 - rare)))
        counts = graph.places_among(shares, randomness.units(self._source(), count), 1)
        cells = counts if p <= 0.5 else [n - own for own in counts]
        return _sized(graph.made(ndarray, "int64", _shape(size), cells, "random"), size)

    def permutation(self, x: Data) -> Any:
        own = array_of(x)
        order = randomness.permutation(
            ndarray, "int64", len(own) if own._rank else whole(x), self._source()
        )
        return own[order] if own._rank else order

    def shuffle(self, x: Any) -> None:
        if not isinstance(x, (ndarray, list)):
            refuse(f"shuffle takes an array or a list here, not {type(x).__name__}")
        order = self.permutation(len(x))
        x[:] = x[order] if isinstance(x, ndarray) else [x[i] for i in order.tolist()]

    def _distinct(self, count: int, wanted: int) -> list[int]:
        return graph.draws("int64", count, self._source(), "permutation", (0, 0))[:wanted]

    def _places(self, count: int, wanted: int, replaces: Any, weights: Any) -> list[int]:
        if self._state is None or (weights and replaces):
            return randomness.weighted(weights or [1.0] * count, wanted, self._source(), replaces)
        if replaces:
            return graph.draws("int64", wanted, self._source(), "integers", (0, count))
        if not weights:
            return self._distinct(count, wanted)
        # All that are missing are drawn at once, and those that came before are passed over.
        found: dict[int, None] = {}
        while len(found) < wanted:
            left = [0 if i in found else weight for i, weight in enumerate(weights)]
            found.update(
                dict.fromkeys(randomness.weighted(left, wanted - len(found), self._source(), True))
            )
        return list(found)

    def choice(self, a: Data, size: Ints = None, replace: Flag = True, p: Data = None) -> Any:
        is_words = isinstance(a, (list, tuple)) and any(isinstance(item, str) for item in a)
        if is_words and size is not None:
            refuse("Tilescope has no arrays of strings; choose indices, and look each one up")
        own = array_of(len(a) if is_words else a)
        count, wanted = len(own) if own._rank else whole(own), math.prod(_shape(size))
        weights = None if p is None else graph.cells(array_of(p))
        if weights is not None and (
            len(weights) != count
            or not abs(sum(weights) - 1) <= (1.5e-8 if array_of(p)._type == "float64" else 3.5e-4)
        ):
            raise ValueError("p needs a probability for each item, and they must add up to 1")
        if wanted:
            randomness.check_weights(
                weights or [1.0] * min(count, wanted), 1 if replace else wanted
            )
        places = graph.made(
            ndarray,
            "int64",
            _shape(size),
            self._places(count, wanted, replace, weights) if wanted else [0],
            "choices",
        )
        return (
            a[places._number()] if is_words else own[places] if own._rank else _sized(places, size)
        )


class Generator(_Draws):
    _maker = "default_rng"

    def __init__(self, bit_generator: Any) -> None:
        refuse("a Generator comes from default_rng here")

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

    def _distinct(self, count: int, wanted: int) -> list[int]:
        """By Floyd's method and then a shuffle, or for many by shuffling the end of the whole list."""

        def up_to(most: int) -> int:
            return graph.draws("int64", 1, self._source(), "integers", (0, most + 1))[0]

        chosen = dict.fromkeys(range(count) if count > 10000 and wanted > count // 50 else ())
        for most in () if chosen else range(count - wanted, count):
            drawn = up_to(most)
            chosen[most if drawn in chosen else drawn] = None
        order = list(chosen)
        for i in range(len(order) - 1, max(len(order) - wanted, 1) - 1, -1):
            j = up_to(i)
            order[i], order[j] = order[j], order[i]
        return order[-wanted:]

    def __getattr__(self, name: str) -> Any:
        refuse(f"Generator.{name} is not known here")


class RandomState(_Draws):
    _maker = "random_state"

    def __init__(self, seed: int | None = None) -> None:
        self.seed(seed)

    def seed(self, seed: int | None = None) -> None:
        if not 0 <= (seed or 0) < 1 << 32:
            raise ValueError("Seed must be between 0 and 2**32 - 1")
        self._seed_with(seed)

    def rand(self, *sizes: int) -> Any:
        return self._floats("uniform", [whole(size) for size in sizes] or None)

    def randn(self, *sizes: int) -> Any:
        return self._floats("normal", [whole(size) for size in sizes] or None)

    def random(self, size: Ints = None) -> Any:
        return self._floats("uniform", size)

    random_sample = random

    def standard_normal(self, size: Ints = None) -> Any:
        return self._floats("normal", size)

    def exponential(self, scale: float = 1.0, size: Ints = None) -> Any:
        if scale < 0:
            raise ValueError("a scale cannot be negative")
        return _sized(apply("log1p", -array_of(self.random(size))) * -scale, size)

    def randint(
        self, low: int, high: int | None = None, size: Ints = None, dtype: Type = None
    ) -> Any:
        drawn = self._integers(low, high, size, dtype)
        return _sized(drawn, size) if dtype in (None, int) else drawn[()]

    def __getattr__(self, name: str) -> Any:
        refuse(f"RandomState.{name} is not known here")


def default_rng(seed: Generator | int | None = None) -> Any:
    if isinstance(seed, Generator):
        return seed
    if (seed or 0) < 0:
        raise ValueError("a seed cannot be negative")
    generator = object.__new__(Generator)
    generator._seed_with(seed)
    return generator


def _state_of(given: Any) -> Any:
    """What scikit-learn makes of a `random_state`."""
    return (
        _shared
        if given is None
        else given
        if isinstance(given, RandomState)
        else RandomState(given)
    )


_shared = object.__new__(RandomState)
seed, rand, randn, randint = _shared.seed, _shared.rand, _shared.randn, _shared.randint
random = random_sample = _shared.random
uniform, normal, standard_normal = _shared.uniform, _shared.normal, _shared.standard_normal
lognormal, binomial, exponential = _shared.lognormal, _shared.binomial, _shared.exponential
permutation, shuffle, choice = _shared.permutation, _shared.shuffle, _shared.choice
