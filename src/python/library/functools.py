"""The much-used parts of `functools`."""

from collections.abc import Iterable
from typing import Any

from python import machine


def wraps(wrapped: Any) -> Any:
    def update(wrapper: Any) -> Any:
        if isinstance(wrapped, (machine.function, machine.method)):
            wrapper.__name__, wrapper.__doc__ = wrapped.__name__, wrapped.__doc__
        wrapper.__wrapped__ = wrapped
        return wrapper

    return update


class partial:
    def __init__(self, func: Any, /, *args: Any, **keywords: Any) -> None:
        self.func, self.args, self.keywords = func, args, keywords

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.func(*self.args, *args, **{**self.keywords, **keywords})


def reduce(function: Any, iterable: Iterable[Any], /, *initial: Any) -> Any:
    items = [*initial, *iterable]
    if not items:
        raise TypeError("reduce() of empty iterable with no initial value")
    result = items[0]
    for item in items[1:]:
        result = function(result, item)
    return result


def lru_cache(maxsize: Any = 128) -> Any:
    if callable(maxsize):
        return lru_cache()(maxsize)

    def decorate(function: Any) -> Any:
        kept: dict[Any, Any] = {}

        @wraps(function)
        def cached(*args: Any, **kwargs: Any) -> Any:
            key = (args, tuple(kwargs.items())) if kwargs else args
            if key in kept and maxsize is None:
                return kept[key]
            kept[key] = result = kept.pop(key) if key in kept else function(*args, **kwargs)
            if maxsize is not None and len(kept) > maxsize:
                del kept[next(iter(kept))]
            return result

        cached.cache_clear = kept.clear
        return cached

    return decorate


def cache(function: Any) -> Any:
    return lru_cache(None)(function)


class cached_property:
    def __init__(self, function: Any) -> None:
        self.function = function

    def __get__(self, owner: Any, cls: type) -> Any:
        if owner is None:
            return self
        vars(owner)[self.function.__name__] = value = self.function(owner)
        return value


def cmp_to_key(compare: Any) -> type:
    class Key:
        def __init__(self, item: Any) -> None:
            self.item = item

        def __lt__(self, other: Any) -> Any:
            return compare(self.item, other.item) < 0

    return Key
