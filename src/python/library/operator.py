"""The operators as functions."""

import functools
from typing import Any

add, sub, mul = (lambda a, b: a + b), (lambda a, b: a - b), (lambda a, b: a * b)
truediv, floordiv, mod = (lambda a, b: a / b), (lambda a, b: a // b), (lambda a, b: a % b)
pow, matmul, neg = (lambda a, b: a**b), (lambda a, b: a @ b), (lambda a: -a)
and_, or_, xor = (lambda a, b: a & b), (lambda a, b: a | b), (lambda a, b: a ^ b)
lt, le, eq = (lambda a, b: a < b), (lambda a, b: a <= b), (lambda a, b: a == b)
gt, ge, ne = (lambda a, b: a > b), (lambda a, b: a >= b), (lambda a, b: a != b)


def itemgetter(first: Any, *others: Any) -> Any:
    return lambda owner: tuple([owner[key] for key in (first, *others)]) if others else owner[first]


def attrgetter(first: str, *others: str) -> Any:
    def get(owner: Any) -> Any:
        found = [functools.reduce(getattr, path.split("."), owner) for path in (first, *others)]
        return tuple(found) if others else found[0]

    return get
