"""The built-in functions on numbers and on anything that has items."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from python import machine
from python.library.objects import _ABSENT, _extends, _iterate


def _has_stray_underscore(text: str) -> bool:
    """An underscore may stand only between two digits."""
    parts = text.split("_")
    return not all(a[-1:].isalnum() and b[:1].isalnum() for a, b in machine.zip((parts, parts[1:])))


def _int(value: Any = 0, /, base: int | None = None) -> int:
    if base is None and type(value) is float:
        return machine.truncated(value)
    if isinstance(value, str):
        return _read_int(value, 10 if base is None else base)
    if base is not None:
        raise TypeError("int() can't convert non-string with explicit base")
    if machine.special(value, "__int__") is not None:
        return value.__int__()
    if isinstance(value, float):
        return machine.truncated(value)
    if not isinstance(value, int) and machine.special(value, "__index__") is None:
        raise TypeError(
            f"int() argument must be a string, a bytes-like object or a real number, not '{type(value).__name__}'"
        )
    return machine.index(value)


def _read_int(text: str, base: int) -> int:
    if base != 0 and not 2 <= base <= 36:
        raise ValueError("int() base must be >= 2 and <= 36, or 0")
    digits = text.strip().lower()
    sign, digits = (digits[0], digits[1:]) if digits[:1] in ("+", "-") else ("", digits)
    named = {"0b": 2, "0o": 8, "0x": 16}.get(digits[:2])
    if named is not None and base in (0, named):
        digits = digits[2:].removeprefix("_")
    if digits.isnumeric() and not digits.isascii():
        machine.refuse("int reads only the digits of ASCII here")
    is_plain = digits[:1].isalnum() and not _has_stray_underscore(digits)
    whole = machine.read_int(sign + digits, base or named or 10) if is_plain else None
    if whole is None:
        raise ValueError(f"invalid literal for int() with base {base}: {text!r}")
    return whole


def _float(value: Any = 0.0, /) -> float:
    if type(value) is float:
        return value
    if value is None or type(value) in (list, tuple, dict, set):
        raise TypeError(
            f"float() argument must be a string or a real number, not '{type(value).__name__}'"
        )
    if not isinstance(value, str):
        return machine.real(value)
    number = None if "_" in value and _has_stray_underscore(value) else machine.read_float(value)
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


@_extends(int, float)
class _Real:
    real = property(lambda self: +self)
    imag = property(lambda self: 0 if isinstance(self, int) else 0.0)

    def conjugate(self: Any) -> Any:
        return +self

    def __getattr__(self, name: str) -> Any:
        operators = "add sub mul truediv floordiv mod divmod pow".split()
        others = (
            "abs bool ceil eq float floor format ge gt hash int le lt neg pos round trunc".split()
        )
        if name in ("hex", "to_bytes") or (
            name[:2] == "__" and (name[2:-2] in operators + others or name[3:-2] in operators)
        ):
            machine.refuse(f"Tilescope has no model of {type(self).__name__}.{name}")
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")


@_extends(int)
class _Int:
    numerator = property(lambda self: +self)
    denominator = property(lambda self: 1)

    def as_integer_ratio(self: Any) -> tuple[int, int]:
        return +self, 1

    def bit_length(self: Any) -> int:
        return len(f"{abs(self):b}") if self else 0

    def bit_count(self: Any) -> int:
        return f"{self:b}".count("1")


@_extends(float)
class _Float:
    def is_integer(self: Any) -> bool:
        return self % 1 == 0

    def as_integer_ratio(self: Any) -> tuple[int, int]:
        machine.truncated(self)
        denominator = 1
        while self * denominator % 1:
            denominator *= 2
        return int(self * denominator), denominator


@_extends(machine.iterator, machine.generator)
class _Iterator:
    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        return _yielded(machine.next(self, _ABSENT))

    def __repr__(self) -> str:
        machine.refuse("an iterator prints as its address; put list() around it to see its items")


@_extends(machine.generator)
class _Generator:
    def send(self, value: Any) -> Any:
        return _yielded(machine.send(self, value, _ABSENT))

    def throw(self, exception: Any) -> Any:
        return _yielded(machine.throw(self, exception, _ABSENT))

    def close(self) -> None:
        try:
            if machine.throw(self, GeneratorExit, _ABSENT) is not _ABSENT:
                raise RuntimeError("generator ignored GeneratorExit")
        except GeneratorExit:
            pass


def _yielded(item: Any) -> Any:
    if item is _ABSENT:
        raise StopIteration
    return item


def _until(function: Any, sentinel: Any) -> Iterator[Any]:
    while (item := function()) != sentinel:
        yield item


def iter(items: Any, sentinel: Any = _ABSENT, /) -> Any:
    if sentinel is not _ABSENT:
        return _until(items, sentinel)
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
            if default is _ABSENT:
                raise
    if default is _ABSENT:
        raise StopIteration
    return default


def zip(*sources: Iterable[Any], strict: bool = False) -> Iterator[Any]:
    return _in_step([iter(source) for source in sources]) if strict else machine.zip(sources)


def _in_step(iterators: list[Any]) -> Iterator[Any]:
    while iterators:
        row = [next(iterator, iterators) for iterator in iterators]
        ended = [item is iterators for item in row]
        if all(ended):
            return
        if any(ended):
            odd = ended.index(not ended[0])
            others = "argument 1" if odd == 1 else f"arguments 1-{odd}"
            raise ValueError(
                f"zip() argument {odd + 1} is {'longer' if ended[0] else 'shorter'} than {others}"
            )
        yield tuple(row)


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
    if type(items) is type:
        items = _iterate(items)
    if machine.special(items, "__getitem__") is None:
        raise TypeError(f"'{type(items).__name__}' object is not reversible")
    return (items[i] for i in range(len(items) - 1, -1, -1))


def sorted(iterable: Iterable[Any], /, *, key: Any = None, reverse: bool = False) -> list[Any]:
    items = list(iterable)
    keys = items if key is None else [key(item) for item in items]
    # Equal items keep their order either way.
    if reverse:
        return [items[-1 - i] for i in machine.order(keys[::-1])][::-1]
    return [items[i] for i in machine.order(keys)]


def sum(iterable: Iterable[Any], /, start: Any = 0) -> Any:
    if isinstance(start, str):
        raise TypeError("sum() can't sum strings [use ''.join(seq) instead]")
    if type(start) is int and not start and (total := machine.sum_of_numbers(iterable)) is not None:
        return total
    for item in iterable:
        start = start + item
    return start


def _extreme(name: str, args: tuple[Any, ...], key: Any, default: Any) -> Any:
    if not args or (len(args) > 1 and default is not _ABSENT):
        raise TypeError(f"{name}() takes several values, or one iterable and perhaps a default")
    items = args[0] if len(args) == 1 else args
    if key is None and (best := machine.extreme_number(items, name == "max")) is not None:
        return best
    best = best_key = _ABSENT
    for item in items:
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
    if not isinstance(x, (int, float)):
        raise TypeError(f"bad operand type for abs(): '{type(x).__name__}'")
    return -x if x < 0 else x + 0


def round(number: Any, ndigits: int | None = None) -> Any:
    if machine.special(number, "__round__") is not None:
        return number.__round__() if ndigits is None else number.__round__(ndigits)
    if not isinstance(number, (int, float)):
        raise TypeError(f"type {type(number).__name__} doesn't define __round__ method")
    if ndigits is not None and machine.index(ndigits) < 0 and number - number == 0:
        unit = 10**-ndigits
        units, rest = divmod(number, unit)
        return (units + (2 * rest > unit or (2 * rest == unit and units % 2 == 1))) * unit
    if isinstance(number, int):
        return +number
    # Formatting rounds the exact value, with ties to even.
    rounded = float(format(number, f".{min(max(ndigits or 0, 0), 400)}f"))
    return int(rounded) if ndigits is None else rounded


def divmod(a: Any, b: Any, /) -> tuple[Any, Any]:
    return a.__divmod__(b) if machine.special(a, "__divmod__") is not None else (a // b, a % b)


def pow(base: Any, exp: Any, mod: int | None = None) -> Any:
    if mod is None:
        return base**exp
    if exp < 0:
        machine.refuse("Tilescope has no model of modular inverses")
    result = 1 % mod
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
    if name is None and type(value) is not dict and not hasattr(value, "keys"):
        raise TypeError(f"argument after ** must be a mapping, not {type(value).__name__}")
    for key in (name,) if name is not None else value if type(value) is dict else value.keys():
        if key in keywords:
            raise TypeError(f"got multiple values for keyword argument '{key}'")
        keywords[key] = value[key] if name is None else value
    return keywords
