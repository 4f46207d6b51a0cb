"""CPython's own draws, from the Mersenne Twister. Without a seed they are those of seed 0."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from python import machine

_SIZE, _WORD = 624, 0xFFFFFFFF


def _mixed(word: int, factor: int) -> int:
    return (word ^ word >> 30) * factor


class Random:
    def __init__(self, x: Any = None) -> None:
        self.seed(x)

    def seed(self, a: Any = None) -> None:
        if not isinstance(a, (int, type(None))):
            machine.refuse("a seed is a whole number here")
        self._seed, self._place = abs(a or 0), _SIZE
        self._state: list[int] = []
        self._spare: float | None = None

    def _start(self) -> None:
        key = [
            self._seed >> shift & _WORD for shift in range(0, max(self._seed.bit_length(), 1), 32)
        ]
        self._state = state = [19650218]
        for i in range(1, _SIZE):
            state.append(_mixed(state[-1], 1812433253) + i & _WORD)
        for turn in range(2 * _SIZE - 1):
            i, j = turn % (_SIZE - 1) + 1, turn % len(key)
            factor, term = (1664525, key[j] + j) if turn < _SIZE else (1566083941, -i)
            state[i] = (state[i] ^ _mixed(state[i - 1], factor)) + term & _WORD
            if i == _SIZE - 1:
                state[0] = state[i]
        state[0] = 0x80000000

    def _word(self) -> int:
        if self._place == _SIZE:
            if not self._state:
                self._start()
            state, self._place = self._state, 0
            for i in range(_SIZE):
                joined = state[i] & 0x80000000 | state[(i + 1) % _SIZE] & 0x7FFFFFFF
                state[i] = (
                    state[(i + 397) % _SIZE] ^ joined >> 1 ^ (0x9908B0DF if joined & 1 else 0)
                )
        word = self._state[self._place]
        self._place += 1
        word ^= word >> 11
        word ^= word << 7 & 0x9D2C5680
        word ^= word << 15 & 0xEFC60000
        return word ^ word >> 18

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
