"""Searching a sorted list."""

from typing import Any


def _halved(a: Any, lo: int, hi: int | None, key: Any, lies_before: Any) -> int:
    if lo < 0:
        raise ValueError("lo must be non-negative")
    hi = len(a) if hi is None else hi
    while lo < hi:
        middle = (lo + hi) // 2
        lo, hi = (
            (middle + 1, hi)
            if lies_before(a[middle] if key is None else key(a[middle]))
            else (lo, middle)
        )
    return lo


def bisect_left(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> int:
    return _halved(a, lo, hi, key, lambda item: item < x)


def bisect_right(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> int:
    return _halved(a, lo, hi, key, lambda item: not x < item)


def insort_right(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> None:
    a.insert(bisect_right(a, x if key is None else key(x), lo, hi, key=key), x)


bisect, insort = bisect_right, insort_right
