"""The much-used parts of `functools`."""

from collections.abc import Iterable
from typing import Any

from python import machine
from python.library.objects import _is_users


def update_wrapper(wrapper: Any, wrapped: Any) -> Any:
    if isinstance(wrapped, (machine.function, machine.method, type)):
        wrapper.__name__ = wrapped.__name__
    function = wrapped.__func__ if isinstance(wrapped, machine.method) else wrapped
    if isinstance(function, machine.function):
        if _is_users(function):
            wrapper.__doc__, wrapper.__qualname__ = function.__doc__, function.__qualname__
        for name in machine.own_names(function):
            machine.set_own_attribute(wrapper, name, machine.own_attribute(function, name, None))
    wrapper.__wrapped__ = wrapped
    return wrapper


def wraps(wrapped: Any) -> Any:
    return lambda wrapper: update_wrapper(wrapper, wrapped)


class partial:
    __module__ = "functools"
    func: Any
    args: Any
    keywords: Any

    def __init__(self, func: Any, /, *args: Any, **keywords: Any) -> None:
        if not callable(func):
            raise TypeError("the first argument must be callable")
        if type(func) is partial:
            func, args, keywords = func.func, func.args + args, func.keywords | keywords
        self.func, self.args, self.keywords = func, args, keywords

    def __repr__(self) -> str:
        parts = [
            *map(repr, (self.func, *self.args)),
            *[f"{name}={own!r}" for name, own in self.keywords.items()],
        ]
        return f"functools.partial({', '.join(parts)})"

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.func(*self.args, *args, **{**self.keywords, **keywords})


def reduce(function: Any, iterable: Iterable[Any], /, *initial: Any) -> Any:
    items = iter(iterable)
    result = initial[0] if initial else next(items, items)
    if result is items:
        raise TypeError("reduce() of empty iterable with no initial value")
    for item in items:
        result = function(result, item)
    return result


def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    if callable(maxsize):
        return lru_cache()(maxsize)

    def decorate(function: Any) -> Any:
        kept: dict[Any, Any] = {}
        counts = {"hits": 0, "misses": 0}

        @wraps(function)
        def cached(*args: Any, **kwargs: Any) -> Any:
            key: Any = (args, tuple(kwargs.items())) if kwargs else args
            # An int alone is its own key, and so is not that of an equal float.
            if typed or (len(args) == 1 and type(args[0]) is int):
                key = (key, *[type(own) for own in (*args, *kwargs.values())])
            counts["hits" if key in kept else "misses"] += 1
            if key in kept and maxsize is None:
                return kept[key]
            kept[key] = result = kept.pop(key) if key in kept else function(*args, **kwargs)
            if maxsize is not None and len(kept) > maxsize:
                del kept[next(iter(kept))]
            return result

        def cache_info() -> Any:
            import collections

            info = collections.namedtuple("info", "hits misses maxsize currsize")
            return machine.rename(info, "CacheInfo")(*counts.values(), maxsize, len(kept))

        def cache_clear() -> None:
            kept.clear()
            counts.update(hits=0, misses=0)

        cached.cache_info, cached.cache_clear = cache_info, cache_clear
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


def total_ordering(cls: Any) -> Any:
    names = ["__lt__", "__le__", "__gt__", "__ge__"]
    given = next((name for name in names if hasattr(cls, name)), None)
    if given is None:
        raise ValueError("must define at least one ordering operation: < > <= >=")

    def derived(name: str) -> Any:
        def compare(self: Any, other: Any) -> Any:
            holds = getattr(self, given)(other)
            if holds is NotImplemented:
                return holds
            return name[3] == "e" if self == other else bool(holds) == (name[2] == given[2])

        return compare

    for name in names:
        if not hasattr(cls, name):
            setattr(cls, name, derived(name))
    return cls
