"""The much-used parts of `collections`."""

from collections.abc import Iterable, Iterator
from typing import Any

from python import machine


class OrderedDict(dict):
    def move_to_end(self, key: Any, last: bool = True) -> None:
        moved = {key: self.pop(key)}
        entries = {**self, **moved} if last else {**moved, **self}
        self.clear()
        self.update(entries)

    def popitem(self, last: bool = True) -> tuple[Any, Any]:
        if last or not self:
            return super().popitem()
        key = next(iter(self))
        return key, self.pop(key)

    def copy(self) -> Any:
        return type(self)(self)

    def __eq__(self, other: object) -> bool:
        is_in_order = not isinstance(other, OrderedDict) or list(self) == list(other)
        return is_in_order and machine.unwrap(self) == machine.unwrap(other)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.items()) or ''})"


class defaultdict(dict):
    def __init__(self, default_factory: Any = None, other: Any = (), /, **more: Any) -> None:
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
        return f"defaultdict({self.default_factory!r}, {dict(self)})"


class Counter(dict):
    def __init__(self, iterable: Any = (), /, **more: Any) -> None:
        self.update(iterable, **more)

    def __missing__(self, key: Any) -> int:
        return 0

    def update(self, iterable: Any = (), /, **more: Any) -> None:
        counts = (
            iterable.items() if isinstance(iterable, dict) else ((item, 1) for item in iterable)
        )
        for key, count in counts:
            self[key] = self.get(key, 0) + count
        if more:
            self.update(more)

    def subtract(self, iterable: Any = (), /) -> None:
        self.update({key: -count for key, count in Counter(iterable).items()})

    def most_common(self, n: int | None = None) -> list[tuple[Any, Any]]:
        return sorted(self.items(), key=lambda entry: entry[1], reverse=True)[:n]

    def elements(self) -> Iterator[Any]:
        return (key for key, count in self.items() for _ in range(count))

    def total(self) -> Any:
        return sum(self.values())

    def copy(self) -> Any:
        return Counter(self)

    def _merged(self, other: Any, merge: Any) -> Any:
        counts = {key: merge(self[key], other[key]) for key in [*self, *other]}
        return Counter({key: count for key, count in counts.items() if count > 0})

    def __add__(self, other: Any) -> Any:
        return self._merged(other, lambda a, b: a + b)

    def __sub__(self, other: Any) -> Any:
        return self._merged(other, lambda a, b: a - b)

    def __and__(self, other: Any) -> Any:
        return self._merged(other, min)

    def __or__(self, other: Any) -> Any:
        return self._merged(other, max)

    __ior__ = __or__

    def __repr__(self) -> str:
        return f"Counter({dict(self.most_common()) or ''})"


class deque:
    def __init__(self, iterable: Iterable[Any] = (), maxlen: int | None = None) -> None:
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

    def pop(self) -> Any:
        return self._items.pop()

    def popleft(self) -> Any:
        return self._items.pop(0)

    def rotate(self, n: int = 1) -> None:
        cut = -n % max(len(self), 1)
        self._items = self._items[cut:] + self._items[:cut]

    def clear(self) -> None:
        self._items.clear()

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __getitem__(self, index: int) -> Any:
        return self._items[machine.index(index)]

    def __setitem__(self, index: int, item: Any) -> None:
        self._items[machine.index(index)] = item

    def __eq__(self, other: object) -> bool:
        return isinstance(other, deque) and self._items == other._items

    def __repr__(self) -> str:
        return f"deque({self._items}{'' if self.maxlen is None else f', maxlen={self.maxlen}'})"


class _Record(tuple):
    """A tuple whose items have names."""

    _fields: tuple[str, ...] = ()
    _field_defaults: Any = None

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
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
            setattr(cls, name, property(lambda self, i=i: self[i]))  # type: ignore[misc]

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=False))

    def _replace(self, **changes: Any) -> Any:
        return type(self)(**{**self._asdict(), **changes})

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"


def namedtuple(typename: str, field_names: Any, *, defaults: Any = None) -> Any:
    class Record(_Record):
        pass

    fields = (
        field_names.replace(",", " ").split() if isinstance(field_names, str) else list(field_names)
    )
    Record._declare(fields, dict(zip(fields[::-1], list(defaults or ())[::-1], strict=False)))
    return machine.rename(Record, typename)
