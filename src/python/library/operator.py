"""The operators as functions."""

import builtins
import functools
from typing import Any

from python import machine

add, sub, mul = (lambda a, b: a + b), (lambda a, b: a - b), (lambda a, b: a * b)
truediv, floordiv, mod = (lambda a, b: a / b), (lambda a, b: a // b), (lambda a, b: a % b)
pow, matmul, neg = (lambda a, b: a**b), (lambda a, b: a @ b), (lambda a: -a)
and_, or_, xor = (lambda a, b: a & b), (lambda a, b: a | b), (lambda a, b: a ^ b)
lt, le, eq = (lambda a, b: a < b), (lambda a, b: a <= b), (lambda a, b: a == b)
gt, ge, ne = (lambda a, b: a > b), (lambda a, b: a >= b), (lambda a, b: a != b)
lshift, rshift, invert = (lambda a, b: a << b), (lambda a, b: a >> b), (lambda a: ~a)
is_, is_not, not_ = (lambda a, b: a is b), (lambda a, b: a is not b), (lambda a: not a)
getitem, contains, pos = (lambda a, b: a[b]), (lambda a, b: b in a), (lambda a: +a)
abs, truth, index = builtins.abs, bool, machine.index


def methodcaller(name: str, /, *args: Any, **kwargs: Any) -> Any:
    return lambda owner: getattr(owner, name)(*args, **kwargs)


def itemgetter(first: Any, *others: Any) -> Any:
    return lambda owner: tuple([owner[key] for key in (first, *others)]) if others else owner[first]


def attrgetter(first: str, *others: str) -> Any:
    def get(owner: Any) -> Any:
        found = [functools.reduce(getattr, path.split("."), owner) for path in (first, *others)]
        return tuple(found) if others else found[0]

    return get
