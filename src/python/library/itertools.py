"""The much-used parts of `itertools`."""

from collections.abc import Iterable, Iterator
from typing import Any


def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        yield start
        start = start + step


def repeat(object: Any, times: int = 1 << 62) -> Iterator[Any]:
    return (object for _ in range(times))


def cycle(iterable: Iterable[Any]) -> Iterator[Any]:
    seen = []
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        yield from seen


def chain(*iterables: Iterable[Any]) -> Iterator[Any]:
    return (item for items in iterables for item in items)


vars(chain)["from_iterable"] = lambda iterables: (item for items in iterables for item in items)


def islice(iterable: Iterable[Any], *bounds: int | None) -> Iterator[Any]:
    if any(bound is not None and bound < 0 for bound in bounds):
        raise ValueError("Indices for islice() must be None or an integer: 0 <= x <= sys.maxsize.")
    start, stop, step = slice(*bounds).indices(1 << 62)
    return (
        item
        for i, item in zip(range(stop), iterable, strict=False)
        if i >= start and (i - start) % step == 0
    )


def accumulate(iterable: Iterable[Any], func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    for i, item in enumerate(iterable if initial is None else chain([initial], iterable)):
        initial = item if i == 0 else initial + item if func is None else func(initial, item)
        yield initial


def pairwise(iterable: Iterable[Any]) -> Iterator[Any]:
    before = None
    for i, item in enumerate(iterable):
        if i > 0:
            yield before, item
        before = item


def zip_longest(*iterables: Iterable[Any], fillvalue: Any = None) -> Iterator[Any]:
    iterators, end = [iter(items) for items in iterables], object()
    while True:
        row = [next(iterator, end) for iterator in iterators]
        if all(item is end for item in row):
            return
        yield tuple([fillvalue if item is end else item for item in row])


def starmap(function: Any, iterable: Iterable[Any]) -> Iterator[Any]:
    return (function(*args) for args in iterable)


def takewhile(predicate: Any, iterable: Iterable[Any]) -> Iterator[Any]:
    for item in iterable:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate: Any, iterable: Iterable[Any]) -> Iterator[Any]:
    has_begun = False
    for item in iterable:
        has_begun = has_begun or not predicate(item)
        if has_begun:
            yield item


def compress(data: Iterable[Any], selectors: Iterable[Any]) -> Iterator[Any]:
    return (item for item, is_kept in zip(data, selectors, strict=False) if is_kept)


def groupby(iterable: Iterable[Any], key: Any = None) -> Iterator[Any]:
    own: Any = None
    group: list[Any] = []
    for item in iterable:
        new = item if key is None else key(item)
        if group and new != own:
            yield from _handed_over(own, group)
        own = own if group else new
        group.append(item)
    if group:
        yield from _handed_over(own, group)


def _handed_over(key: Any, group: list[Any]) -> Iterator[Any]:
    """A group can only be read until the next one is asked for."""
    items = group[:]
    yield key, iter(items)
    items.clear()
    group.clear()


def product(*iterables: Iterable[Any], repeat: int = 1) -> Iterator[Any]:
    def rows(pools: list[Any]) -> Iterator[Any]:
        return (
            ((*row, item) for row in rows(pools[:-1]) for item in pools[-1])
            if pools
            else iter([()])
        )

    return rows([list(items) for items in iterables] * repeat)


def _choices(pool: list[Any], count: int, remaining: Any) -> Iterator[Any]:
    if count == 0:
        yield ()
        return
    for i, item in enumerate(pool):
        for rest in _choices(remaining(pool, i), count - 1, remaining):
            yield (item, *rest)


def permutations(iterable: Iterable[Any], r: int | None = None) -> Iterator[Any]:
    pool = list(iterable)
    return _choices(pool, len(pool) if r is None else r, lambda pool, i: pool[:i] + pool[i + 1 :])


def combinations(iterable: Iterable[Any], r: int) -> Iterator[Any]:
    return _choices(list(iterable), r, lambda pool, i: pool[i + 1 :])


def combinations_with_replacement(iterable: Iterable[Any], r: int) -> Iterator[Any]:
    return _choices(list(iterable), r, lambda pool, i: pool[i:])


def filterfalse(function: Any, iterable: Iterable[Any], /) -> Iterator[Any]:
    return (item for item in iterable if not (item if function is None else function(item)))


def tee(iterable: Iterable[Any], n: int = 2, /) -> tuple[Iterator[Any], ...]:
    items = iter(iterable)
    seen: list[Any] = []

    def branch() -> Iterator[Any]:
        for i in count():
            if i == len(seen):
                seen.extend(islice(items, 1))
            if i == len(seen):
                return
            yield seen[i]

    return tuple([branch() for _ in range(n)])
