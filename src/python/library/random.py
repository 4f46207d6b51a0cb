"""CPython's own draws, from the Mersenne Twister. Without a seed they are those of seed 0."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from python import machine


class Random:
    # How many all of them have drawn.
    _words = 0

    def __init__(self, x: Any = None) -> None:
        self.seed(x)

    def seed(self, a: Any = None) -> None:
        self._twister = machine.twister(0 if a is None else a)
        self._spare: float | None = None

    def __deepcopy__(self, memo: Any = None) -> Any:
        twin = Random()
        twin._twister, twin._spare = machine.copied(self._twister), self._spare
        return twin

    __copy__ = __deepcopy__

    def _word(self) -> int:
        Random._words += 1
        return machine.word(self._twister)

    def getrandbits(self, k: int) -> int:
        return sum([self._word() >> max(32 - (k - shift), 0) << shift for shift in range(0, k, 32)])

    def random(self) -> float:
        return ((self._word() >> 5) * 67108864 + (self._word() >> 6)) / 9007199254740992.0

    def _below(self, n: int) -> int:
        while (drawn := self.getrandbits(n.bit_length())) >= n:
            pass
        return drawn

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        choices = range(start) if stop is None else range(start, stop, step)
        if not choices:
            raise ValueError("empty range for randrange()")
        return self.choice(choices)

    def randint(self, a: int, b: int) -> int:
        return self.randrange(a, b + 1)

    def choice(self, seq: Sequence[Any]) -> Any:
        if len(seq) == 0:
            raise IndexError("Cannot choose from an empty sequence")
        return seq[self._below(len(seq))]

    def shuffle(self, x: list[Any]) -> None:
        for i in range(len(x) - 1, 0, -1):
            j = self._below(i + 1)
            x[i], x[j] = x[j], x[i]

    def sample(self, population: Sequence[Any], k: int) -> list[Any]:
        if not isinstance(population, (list, tuple, str, range)):
            raise TypeError("Population must be a sequence")
        n, drawn = len(population), []
        if not 0 <= k <= n:
            raise ValueError("Sample larger than population or is negative")
        # From a large population CPython draws again until it finds a new item.
        if n > 21 + (4 ** math.ceil(math.log(3 * k, 4)) if k > 5 else 0):
            places: dict[int, None] = {}
            while len(places) < k:
                places[self._below(n)] = None
            return [population[i] for i in places]
        pool = list(population)
        for left in range(n, n - k, -1):
            i = self._below(left)
            drawn.append(pool[i])
            pool[i] = pool[left - 1]
        return drawn

    def choices(self, population: Sequence[Any], weights: Any = None, *, k: int = 1) -> list[Any]:
        if weights is None:
            return [population[int(self.random() * len(population))] for _ in range(k)]
        sums = list(itertools.accumulate(weights))
        if len(sums) != len(population) or not 0 < sums[-1] < math.inf:
            raise ValueError(
                "there must be a weight for each item, and their total must be above zero"
            )
        points = [self.random() * sums[-1] for _ in range(k)]
        return [
            population[len([total for total in sums[:-1] if total <= point])] for point in points
        ]

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * self.random()

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        drawn, self._spare = self._spare, None
        if drawn is None:
            angle, radius = (
                self.random() * math.tau,
                math.sqrt(-2.0 * math.log(1.0 - self.random())),
            )
            drawn, self._spare = math.cos(angle) * radius, math.sin(angle) * radius
        return mu + drawn * sigma

    def normalvariate(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """By Kinderman and Monahan's ratio of uniforms."""
        while True:
            above, below = self.random() - 0.5, 1.0 - self.random()
            drawn = 1.7155277699214135 * above / below
            if drawn * drawn / 4.0 <= -math.log(below):
                return mu + drawn * sigma


_shared = Random()
seed, random, uniform, getrandbits = (
    _shared.seed,
    _shared.random,
    _shared.uniform,
    _shared.getrandbits,
)
randrange, randint, gauss, normalvariate = (
    _shared.randrange,
    _shared.randint,
    _shared.gauss,
    _shared.normalvariate,
)
choice, choices, sample, shuffle = _shared.choice, _shared.choices, _shared.sample, _shared.shuffle
