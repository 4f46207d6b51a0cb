"""The built-in functions on numbers and on anything that has items."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from python import machine
from python.library.objects import _ABSENT, _extends, _iterate


def _int(value: Any = 0, /, base: int = 10) -> int:
    if isinstance(value, str):
        digits = value.strip().lower()
        whole = machine.read_int(
            digits.replace({2: "0b", 8: "0o", 16: "0x"}.get(base, "+"), "", 1), base
        )
        if whole is None:
            raise ValueError(f"invalid literal for int() with base {base}: {value!r}")
        return whole
    if machine.special(value, "__int__") is not None:
        return value.__int__()
    return machine.truncated(value) if isinstance(value, float) else machine.index(value)


def _float(value: Any = 0.0, /) -> float:
    number = machine.read_float(value) if isinstance(value, str) else machine.real(value)
    if number is None:
        raise ValueError(f"could not convert string to float: {value!r}")
    return number


machine.set_own_attribute(int, "_make", _int)
machine.set_own_attribute(float, "_make", _float)


@_extends(int, float, str, tuple)
class _Immutable:
    def __new__(cls: Any, *args: Any) -> Any:
        core: Any = next(own for own in cls.__mro__ if own in (int, float, str, tuple))
        return core(*args) if cls is core else machine.wrap(cls, core(*args))

    def __repr__(self) -> str:
        return machine.repr(machine.unwrap(self))


@_extends(int)
class _Int:
    def bit_length(self: Any) -> int:
        return len(f"{abs(self):b}") if self else 0

    def bit_count(self: Any) -> int:
        return f"{self:b}".count("1")


@_extends(float)
class _Float:
    def is_integer(self: Any) -> bool:
        return self % 1 == 0


@_extends(machine.iterator, machine.generator)
class _Iterator:
    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        item = machine.next(self, _ABSENT)
        if item is _ABSENT:
            raise StopIteration
        return item

    def __repr__(self) -> str:
        machine.refuse("an iterator prints as its address; put list() around it to see its items")


@_extends(machine.generator)
class _Generator:
    def send(self, value: Any) -> Any:
        item = machine.send(self, value, _ABSENT)
        if item is _ABSENT:
            raise StopIteration
        return item


def iter(items: Any, /) -> Any:
    has_own = not isinstance(items, type) and machine.special(items, "__iter__") is not None
    return items.__iter__() if has_own else machine.cursor(_iterate(items))


def next(iterator: Any, default: Any = _ABSENT, /) -> Any:
    if type(iterator) is machine.generator or type(iterator) is machine.iterator:
        for item in iterator:
            return item
    elif machine.special(iterator, "__next__") is None:
        raise TypeError(f"'{type(iterator).__name__}' object is not an iterator")
    else:
        try:
            return iterator.__next__()
        except StopIteration:
            pass
    if default is _ABSENT:
        raise StopIteration
    return default


def zip(*sources: Iterable[Any], strict: bool = False) -> Iterator[Any]:
    if strict:
        sources = tuple(list(source) for source in sources)
        if len({len(list(source)) for source in sources}) > 1:
            raise ValueError("zip() arguments differ in length")
    return machine.zip(sources)


def enumerate(iterable: Iterable[Any], start: int = 0) -> Iterator[Any]:
    return machine.zip((range(start, 1 << 62), iterable))


def map(
    function: Callable[..., Any], first: Iterable[Any], /, *others: Iterable[Any]
) -> Iterator[Any]:
    if others:
        return (function(*items) for items in machine.zip((first, *others)))
    return (function(item) for item in first)


def filter(function: Any, items: Iterable[Any], /) -> Iterator[Any]:
    return (item for item in items if (item if function is None else function(item)))


def reversed(items: Any, /) -> Iterator[Any]:
    if machine.special(items, "__reversed__") is not None:
        return iter(items.__reversed__())
    return (items[i] for i in range(len(items) - 1, -1, -1))


def sorted(iterable: Iterable[Any], /, *, key: Any = None, reverse: bool = False) -> list[Any]:
    items = list(iterable)
    keys = items if key is None else [key(item) for item in items]
    # Equal items keep their order either way.
    if reverse:
        return [items[-1 - i] for i in machine.order(keys[::-1])][::-1]
    return [items[i] for i in machine.order(keys)]


def sum(iterable: Iterable[Any], /, start: Any = 0) -> Any:
    for item in iterable:
        start = start + item
    return start


def _extreme(name: str, args: tuple[Any, ...], key: Any, default: Any) -> Any:
    best = best_key = _ABSENT
    for item in args[0] if len(args) == 1 else args:
        own = item if key is None else key(item)
        if best is _ABSENT or (own < best_key if name == "min" else own > best_key):
            best, best_key = item, own
    if best is _ABSENT and default is _ABSENT:
        raise ValueError(f"{name}() arg is an empty sequence")
    return default if best is _ABSENT else best


def min(*args: Any, key: Any = None, default: Any = _ABSENT) -> Any:
    if len(args) == 2 and key is None:
        return args[1] if args[1] < args[0] else args[0]
    return _extreme("min", args, key, default)


def max(*args: Any, key: Any = None, default: Any = _ABSENT) -> Any:
    if len(args) == 2 and key is None:
        return args[1] if args[1] > args[0] else args[0]
    return _extreme("max", args, key, default)


def any(items: Iterable[Any], /) -> bool:
    for item in items:  # noqa: SIM110 (this is any)
        if item:
            return True
    return False


def all(items: Iterable[Any], /) -> bool:
    for item in items:  # noqa: SIM110 (this is all)
        if not item:
            return False
    return True


def abs(x: Any, /) -> Any:
    if machine.special(x, "__abs__") is not None:
        return x.__abs__()
    return -x if x < 0 else x + 0


def round(number: Any, ndigits: int | None = None) -> Any:
    if machine.special(number, "__round__") is not None:
        return number.__round__() if ndigits is None else number.__round__(ndigits)
    if not isinstance(number, (int, float)):
        raise TypeError(f"type {type(number).__name__} doesn't define __round__ method")
    if ndigits is not None and ndigits < 0:
        unit = 10**-ndigits
        units, rest = divmod(number, unit)
        return (units + (2 * rest > unit or (2 * rest == unit and units % 2 == 1))) * unit
    if isinstance(number, int):
        return +number
    # Formatting rounds the exact value, with ties to even.
    rounded = float(format(number, f".{min(ndigits or 0, 400)}f"))
    return int(rounded) if ndigits is None else rounded


def divmod(a: Any, b: Any, /) -> tuple[Any, Any]:
    return a // b, a % b


def pow(base: Any, exp: Any, mod: int | None = None) -> Any:
    if mod is None:
        return base**exp
    if exp < 0:
        machine.refuse("Tilescope has no model of modular inverses")
    result = 1
    for bit in f"{exp:b}":
        result = result * result % mod * (base % mod if bit == "1" else 1) % mod
    return result


def _around_star(whole: Iterable[Any], before: int, after: int) -> list[Any]:
    items = list(whole)
    end = len(items) - after
    if end < before:
        raise ValueError(
            f"not enough values to unpack (expected at least {before + after}, got {len(items)})"
        )
    return [*items[:before], items[before:end], *items[end:]]


def _with_keywords(keywords: dict[str, Any], value: Any, name: str | None = None) -> dict[str, Any]:
    for key in value.keys() if name is None else (name,):
        if key in keywords:
            raise TypeError(f"got multiple values for keyword argument '{key}'")
        keywords[key] = value[key] if name is None else value
    return keywords
