"""The much-used parts of `collections`."""

import operator
from collections.abc import Iterable, Iterator
from typing import Any

from python import machine
from python.library.containers import _views

_Keys, _Values, _Items = _views("odict")


class OrderedDict(dict):
    __module__ = "collections"

    def update(self, other: Any = (), /, **more: Any) -> None:  # type: ignore[override]
        """Unlike a dict's, it goes through a subclass's `__setitem__`."""
        for key, value in dict(other, **more).items():
            self[key] = value

    __init__ = update

    def keys(self) -> Any:
        return _Keys(self)

    def values(self) -> Any:
        return _Values(self)

    def items(self) -> Any:
        return _Items(self)

    def move_to_end(self, key: Any, last: bool = True) -> None:
        entries = {key: dict.pop(self, key)}
        if not last:
            entries.update(machine.items(self))
            machine.clear(self)
        dict.update(self, entries)

    def popitem(self, last: bool = True) -> tuple[Any, Any]:
        if not self:
            raise KeyError("dictionary is empty")
        key = machine.last_key(self) if last else next(iter(self))
        return key, dict.pop(self, key)

    def copy(self) -> Any:
        return type(self)(self)

    def __eq__(self, other: object) -> bool:
        is_in_order = not isinstance(other, OrderedDict) or list(self) == list(other)
        return is_in_order and machine.unwrap(self) == machine.unwrap(other)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.items()) or ''})"


class defaultdict(dict):
    __module__ = "collections"

    def __init__(self, default_factory: Any = None, other: Any = (), /, **more: Any) -> None:
        if default_factory is not None and not callable(default_factory):
            raise TypeError("first argument must be callable or None")
        super().__init__(other, **more)
        self.default_factory = default_factory

    def __missing__(self, key: Any) -> Any:
        if self.default_factory is None:
            raise KeyError(key)
        self[key] = value = self.default_factory()
        return value

    def copy(self) -> Any:
        return type(self)(self.default_factory, self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.default_factory!r}, {dict(self)})"


def _merging(merge: Any) -> tuple[Any, Any]:
    """An operator of counters, which keeps what is above zero, and its form in place."""

    def merged(self: Any, other: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        counts = {key: merge(self[key], other[key]) for key in [*self, *other]}
        return Counter({key: count for key, count in counts.items() if count > 0})

    def in_place(self: Any, other: Any) -> Any:
        counts = merged(self, Counter(other))
        self.clear()
        self.update(counts)
        return self

    return merged, in_place


def _comparing(compare: Any) -> Any:
    return lambda self, other: (
        all(compare(self[key], other[key]) for key in [*self, *other])
        if isinstance(other, Counter)
        else NotImplemented
    )


class Counter(dict):
    __module__ = "collections"

    def __init__(self, iterable: Any = None, /, **more: Any) -> None:
        self.update(iterable, **more)

    def __missing__(self, key: Any) -> int:
        return 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def update(self, iterable: Any = None, /, **more: Any) -> None:  # type: ignore[override]
        if isinstance(iterable, dict):
            for key, count in iterable.items():
                self[key] = self.get(key, 0) + count
        elif iterable is not None:
            for key in iterable:
                self[key] = self.get(key, 0) + 1
        if more:
            self.update(more)

    def subtract(self, iterable: Any = None, /, **more: Any) -> None:
        self.update({key: -count for key, count in Counter(iterable, **more).items()})

    def most_common(self, n: int | None = None) -> list[tuple[Any, Any]]:
        return sorted(self.items(), key=lambda entry: entry[1], reverse=True)[: n and max(n, 0)]

    def elements(self) -> Iterator[Any]:
        return (key for key, count in self.items() for _ in range(count))

    def total(self) -> Any:
        return sum(self.values())

    def copy(self) -> Any:
        return type(self)(self)

    __add__, __iadd__ = _merging(operator.add)
    __sub__, __isub__ = _merging(operator.sub)
    __and__, __iand__ = _merging(min)
    __or__, __ior__ = _merging(max)
    __eq__, __le__, __ge__ = map(_comparing, (operator.eq, operator.le, operator.ge))

    def __lt__(self, other: Any) -> bool:
        return self <= other and self != other

    def __gt__(self, other: Any) -> bool:
        return self >= other and self != other

    def __pos__(self) -> Any:
        return self + Counter()

    def __neg__(self) -> Any:
        return Counter() - self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({dict(self.most_common()) or ''})"


class deque:
    __module__ = "collections"

    def __init__(self, iterable: Iterable[Any] = (), maxlen: int | None = None) -> None:
        if maxlen is not None and maxlen < 0:
            raise ValueError("maxlen must be non-negative")
        self._items: list[Any] = []
        self.maxlen = maxlen
        self.extend(iterable)

    def append(self, item: Any) -> None:
        self._items.append(item)
        if self.maxlen is not None and len(self._items) > self.maxlen:
            self._items.pop(0)

    def appendleft(self, item: Any) -> None:
        self._items.insert(0, item)
        if self.maxlen is not None and len(self._items) > self.maxlen:
            self._items.pop()

    def extend(self, items: Iterable[Any]) -> None:
        for item in list(items):
            self.append(item)

    def extendleft(self, items: Iterable[Any]) -> None:
        for item in list(items):
            self.appendleft(item)

    def insert(self, index: int, item: Any) -> None:
        if len(self._items) == self.maxlen:
            raise IndexError("deque already at its maximum size")
        self._items.insert(index, item)

    def _taken(self, index: int) -> Any:
        if not self._items:
            raise IndexError("pop from an empty deque")
        return self._items.pop(index)

    def pop(self) -> Any:
        return self._taken(-1)

    def popleft(self) -> Any:
        return self._taken(0)

    def index(self, item: Any, *bounds: int) -> int:
        if item not in self._items:
            raise ValueError(f"{item!r} is not in deque")
        return self._items.index(item, *bounds)

    def remove(self, item: Any) -> None:
        self._items.pop(self.index(item))

    def count(self, item: Any) -> int:
        return self._items.count(item)

    def rotate(self, n: int = 1) -> None:
        cut = -n % max(len(self), 1)
        self._items = self._items[cut:] + self._items[:cut]

    def reverse(self) -> None:
        self._items.reverse()

    def clear(self) -> None:
        self._items.clear()

    def copy(self) -> Any:
        return type(self)(self._items, self.maxlen)

    __copy__ = copy

    def __iadd__(self, items: Any) -> Any:
        self.extend(items)
        return self

    def __add__(self, other: Any) -> Any:
        return self.copy().__iadd__(other) if isinstance(other, deque) else NotImplemented

    def __mul__(self, times: int) -> Any:
        return type(self)(self._items * times, self.maxlen)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        length = len(self._items)
        for item in self._items:
            yield item
            if len(self._items) != length:
                raise RuntimeError("deque mutated during iteration")

    def _place(self, index: Any) -> int:
        if isinstance(index, slice):
            raise TypeError("sequence index must be integer, not 'slice'")
        if not -len(self._items) <= index < len(self._items):
            raise IndexError("deque index out of range")
        return index

    def __getitem__(self, index: int) -> Any:
        return self._items[self._place(index)]

    def __setitem__(self, index: int, item: Any) -> None:
        self._items[self._place(index)] = item

    def __delitem__(self, index: int) -> None:
        del self._items[self._place(index)]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, deque) and self._items == other._items

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._items}{'' if self.maxlen is None else f', maxlen={self.maxlen}'})"


def _forbid(self: Any, value: Any) -> None:
    raise AttributeError("can't set attribute")


class _Record(tuple):
    """A tuple whose items have names."""

    _fields: tuple[str, ...] = ()
    _field_defaults: Any = None

    def __new__(cls, /, *args: Any, **kwargs: Any) -> Any:
        later = cls._fields[len(args) :]
        values = {**cls._field_defaults, **kwargs}
        if (
            len(args) > len(cls._fields)
            or any(name not in later for name in kwargs)
            or any(name not in values for name in later)
        ):
            raise TypeError(f"{cls.__name__} takes {', '.join(cls._fields)}")
        return super().__new__(cls, [*args, *[values[name] for name in later]])

    @classmethod
    def _declare(cls, fields: Iterable[str], defaults: dict[str, Any]) -> None:
        cls._fields, cls._field_defaults = tuple(fields), defaults
        for i, name in enumerate(cls._fields):
            setattr(cls, name, property(lambda self, i=i: self[i], _forbid))  # type: ignore[misc]

    @classmethod
    def _make(cls, iterable: Iterable[Any]) -> Any:
        return cls(*iterable)

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=False))

    def _replace(self, /, **changes: Any) -> Any:
        if unknown := [name for name in changes if name not in self._fields]:
            raise ValueError(f"Got unexpected field names: {unknown}")
        return machine.wrap(type(self), tuple({**self._asdict(), **changes}.values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"


def namedtuple(typename: str, field_names: Any, *, defaults: Any = None) -> Any:
    class Record(_Record):
        __module__ = "__main__"

    fields = (
        field_names.replace(",", " ").split() if isinstance(field_names, str) else list(field_names)
    )
    if len(set(fields)) < len(fields) or not all(
        name.isidentifier() and name[0] != "_" for name in fields
    ):
        raise ValueError(
            f"fields must have distinct names that start with a letter, unlike {fields}"
        )
    last = list(defaults or ())
    Record._declare(fields, dict(zip(fields[len(fields) - len(last) :], last, strict=True)))
    return machine.rename(Record, typename)
