"""The methods of lists, tuples, dicts, sets and ranges."""

from collections.abc import Iterable, Iterator
from typing import Any

from python import machine
from python.library.objects import _ABSENT, _extends


def _list(items: Iterable[Any] = (), /) -> list[Any]:
    # Only a loop in Python can be paused, which matters for a generator.
    if type(items) is machine.generator:
        return [item for item in items]
    return machine.extended([], items)


def _tuple(items: Iterable[Any] = (), /) -> tuple[Any, ...]:
    return machine.new_tuple(_list(items) if type(items) is machine.generator else items)


def _update(target: Any, other: Any = (), /, **more: Any) -> Any:
    if (
        machine.special(other, "keys") is not None
        or machine.special(other, "__getattr__") is not None
    ):
        other = [(key, other[key]) for key in other.keys()]  # noqa: SIM118 (any mapping)
    for key, value in other:
        machine.set_item(target, key, value)
    for key in more:
        machine.set_item(target, key, more[key])
    return target


def _set(items: Iterable[Any] = (), /) -> set[Any]:
    return {item for item in items}


def _delete_item(owner: Any, index: Any) -> None:
    (machine.special(owner, "__delitem__") or machine.remove_item)(owner, index)


machine.set_own_attribute(list, "_make", _list)
machine.set_own_attribute(tuple, "_make", _tuple)
machine.set_own_attribute(set, "_make", _set)
machine.set_own_attribute(dict, "_make", lambda other=(), /, **more: _update({}, other, **more))


@_extends(list, tuple, str, range, dict, set)
class _Collection:
    __len__ = machine.length
    __iter__ = machine.cursor
    __contains__ = machine.holds


@_extends(list, tuple, str, range, dict)
class _Subscriptable:
    __getitem__ = machine.item


@_extends(list, dict)
class _Assignable:
    __setitem__ = machine.set_item
    __delitem__ = machine.remove_item


@_extends(list, dict, set)
class _Mutable:
    def __new__(cls: Any, *args: Any, **kwargs: Any) -> Any:
        return machine.wrap(
            cls, [] if issubclass(cls, list) else {} if issubclass(cls, dict) else set()
        )

    def __repr__(self) -> str:
        return machine.repr(machine.unwrap(self))

    def copy(self) -> Any:
        plain = machine.unwrap(self)
        return type(plain)(plain)


@_extends(list, tuple, range)
class _Sequence:
    def index(self: Any, value: Any, start: int = 0, stop: int = 1 << 62, /) -> int:
        for i in range(len(self))[start:stop]:
            if self[i] is value or self[i] == value:
                return i
        raise ValueError(f"{value!r} is not in {type(self).__name__}")

    def count(self: Any, value: Any, /) -> int:
        return len([item for item in self if item is value or item == value])


@_extends(range)
class _Range:
    def __repr__(self: Any) -> str:
        return f"range({self.start}, {self.stop}{'' if self.step == 1 else f', {self.step}'})"


@_extends(range, slice)
class _Bounds:
    start = property(lambda self: machine.parts(self)[0])
    stop = property(lambda self: machine.parts(self)[1])
    step = property(lambda self: machine.parts(self)[2])


machine.set_own_attribute(slice, "__repr__", lambda self: f"slice{machine.parts(self)}")


@_extends(list)
class _List:
    def __init__(self, items: Iterable[Any] = (), /) -> None:
        machine.extended(self, items)

    def extend(self, items: Iterable[Any], /) -> None:
        machine.extended(self, items)

    def __iadd__(self, items: Iterable[Any]) -> Any:
        return machine.extended(self, items)

    def __imul__(self: Any, times: int) -> Any:
        self[:] = self * times
        return self

    def insert(self, index: int, item: Any, /) -> None:
        machine.set_item(self, slice(index, index), [item])

    def remove(self: Any, item: Any, /) -> None:
        if item not in self:
            raise ValueError("list.remove(x): x not in list")
        self.pop(self.index(item))

    def clear(self) -> None:
        machine.set_item(self, slice(None), [])

    def reverse(self) -> None:
        machine.set_item(self, slice(None), machine.unwrap(self)[::-1])

    def sort(self: Any, *, key: Any = None, reverse: bool = False) -> None:
        machine.set_item(self, slice(None), sorted(self, key=key, reverse=reverse))


@_extends(dict)
class _Dict:
    clear = machine.clear

    def __init__(self, other: Any = (), /, **more: Any) -> None:
        _update(self, other, **more)

    update = __init__

    def keys(self) -> Any:
        return _View(self, "keys", machine.cursor)

    def values(self) -> Any:
        return _View(self, "values", machine.values)

    def items(self) -> Any:
        return _View(self, "items", machine.items)

    def setdefault(self: Any, key: Any, default: Any = None, /) -> Any:
        if key not in self:
            machine.set_item(self, key, default)
        return self.get(key)

    def pop(self: Any, key: Any, default: Any = _ABSENT, /) -> Any:
        if default is not _ABSENT and key not in self:
            return default
        value = self.get(key)
        machine.remove_item(self, key)
        return value

    def popitem(self: Any) -> tuple[Any, Any]:
        if not self:
            raise KeyError("popitem(): dictionary is empty")
        key = machine.last_key(self)
        return key, self.pop(key)

    @classmethod
    def fromkeys(cls: Any, keys: Iterable[Any], value: Any = None, /) -> Any:
        return cls({key: value for key in keys})

    def __reversed__(self: Any) -> list[Any]:
        return list(self)[::-1]

    def __or__(self: Any, other: Any) -> Any:
        return _update(self.copy(), other) if isinstance(other, dict) else NotImplemented

    def __ior__(self, other: Any) -> Any:
        return _update(self, other)


class _View:
    """What a dict's `keys`, `values` and `items` give."""

    def __init__(self, owner: Any, part: str, cursor: Any) -> None:
        self.owner, self.part, self.cursor = owner, part, cursor

    def __iter__(self) -> Iterator[Any]:
        return self.cursor(self.owner)

    def __reversed__(self) -> list[Any]:
        return list(self)[::-1]

    def __len__(self) -> int:
        return machine.length(self.owner)

    def __contains__(self, item: Any) -> bool:
        return item in (self.owner if self.part == "keys" else list(self))

    def __repr__(self) -> str:
        return (
            f"{'odict' if hasattr(self.owner, 'move_to_end') else 'dict'}_{self.part}({list(self)})"
        )

    def __eq__(self, other: Any) -> bool:
        is_set = self.part != "values" and isinstance(other, (_View, set))
        return (
            len(self) == len(other) and all(item in other for item in self)
            if is_set
            else self is other
        )

    def __and__(self, other: Any) -> set[Any]:
        return set(self) & set(other)

    def __or__(self, other: Any) -> set[Any]:
        return set(self) | set(other)

    def __sub__(self, other: Any) -> set[Any]:
        return set(self) - set(other)

    def __rsub__(self, other: Any) -> set[Any]:
        return set(other) - set(self)

    __rand__, __ror__ = __and__, __or__


class frozenset:
    def __new__(cls, items: Iterable[Any] = (), /) -> Any:
        return machine.wrap(cls, set(items))

    def __hash__(self: Any) -> int:
        return sum(hash(item) >> 8 for item in self)

    def __repr__(self: Any) -> str:
        return f"frozenset({machine.unwrap(self) or ''})"


def _between_sets(method: Any) -> Any:
    return lambda self, other: (
        method(self, other) if isinstance(other, (set, frozenset)) else NotImplemented
    )


@_extends(set, frozenset)
class _AnySet:
    __len__ = machine.length
    __iter__ = machine.cursor

    def union(self: Any, *others: Iterable[Any]) -> Any:
        return type(self)(item for items in (self, *others) for item in items)

    def intersection(self: Any, *others: Iterable[Any]) -> Any:
        sets = [set(other) for other in others]
        return type(self)(item for item in self if all(item in other for other in sets))

    def difference(self: Any, *others: Iterable[Any]) -> Any:
        taken = set().union(*others)
        return type(self)(item for item in self if item not in taken)

    def symmetric_difference(self: Any, other: Iterable[Any]) -> Any:
        other = set(other)
        return (self | other) - (self & other)

    def issubset(self: Any, other: Iterable[Any]) -> bool:
        return not self.difference(other)

    def issuperset(self: Any, other: Iterable[Any]) -> bool:
        return all(item in self for item in other)

    def isdisjoint(self: Any, other: Iterable[Any]) -> bool:
        return not self.intersection(other)

    __or__, __and__ = _between_sets(union), _between_sets(intersection)
    __sub__, __xor__ = _between_sets(difference), _between_sets(symmetric_difference)
    __le__, __ge__ = _between_sets(issubset), _between_sets(issuperset)
    __lt__ = _between_sets(lambda self, other: self != other and self <= other)
    __gt__ = _between_sets(lambda self, other: self != other and self >= other)


def _replaced(target: Any, items: Any) -> Any:
    machine.clear(target)
    target.update(items)
    return target


@_extends(set)
class _Set:
    add = machine.add
    remove = machine.remove_item
    clear = machine.clear

    def update(self, *others: Iterable[Any]) -> None:
        for items in others:
            for item in items:
                machine.add(self, item)

    __init__ = update

    def discard(self: Any, item: Any, /) -> None:
        if item in self:
            self.remove(item)

    def pop(self: Any) -> Any:
        for item in self:
            self.remove(item)
            return item
        raise KeyError("pop from an empty set")

    def difference_update(self: Any, *others: Iterable[Any]) -> None:
        _replaced(self, self.difference(*others))

    def intersection_update(self: Any, *others: Iterable[Any]) -> None:
        _replaced(self, self.intersection(*others))

    __ior__ = _between_sets(lambda self, other: self.update(other) or self)
    __iand__ = _between_sets(lambda self, other: _replaced(self, self & other))
    __isub__ = _between_sets(lambda self, other: _replaced(self, self - other))
    __ixor__ = _between_sets(lambda self, other: _replaced(self, self ^ other))
