"""The methods of sets. Each adds and removes in CPython's order, since that decides the order of the items."""

from collections.abc import Iterable
from typing import Any

from python import machine
from python.library.objects import _extends


def _is_set(value: Any) -> bool:
    return isinstance(value, (set, frozenset))


def _has_table(value: Any) -> bool:
    return type(value) is dict or _is_set(value)


def _add_all(target: Any, items: Iterable[Any]) -> Any:
    if _has_table(items):
        machine.merge(target, items)
    else:
        for item in items:
            machine.add(target, item)
    return target


def _set(items: Iterable[Any] = (), /) -> set[Any]:
    return _add_all(machine.new_set(), items)


machine.set_own_attribute(set, "_make", _set)


def _constants(items: list[Any]) -> set[Any]:
    """CPython's compiler makes a frozenset of a display's constants, and then another of that one's items."""
    return _set(list(_set(items)))


def _constant_set(items: list[Any]) -> set[Any]:
    return _set(_constants(items))


class frozenset:
    def __new__(cls, items: Iterable[Any] = (), /) -> Any:
        return items if type(items) is cls else machine.wrap(cls, set(items))

    def __hash__(self: Any) -> int:
        return sum(hash(item) >> 8 for item in self)

    def copy(self) -> Any:
        return self


machine.set_own_attribute(frozenset, "_.module", "builtins")


def _like(model: Any, result: Any) -> Any:
    return machine.wrap(frozenset, result) if isinstance(model, frozenset) else result


def _as_set(items: Iterable[Any]) -> Any:
    return items if _is_set(items) else set(items)


def _shared_items(own: Any, other: Any) -> list[Any]:
    if _is_set(other) and len(other) > len(own):
        own, other = other, own
    return [item for item in other if item in own]


def _take_away(target: Any, others: Iterable[Any]) -> Any:
    for items in others:
        for item in list(items):
            if machine.holds(target, item):
                machine.remove_item(target, item)
        machine.tidy(target)
    return target


def _toggle(target: Any, items: Iterable[Any]) -> Any:
    for item in list(items if type(items) is dict else _as_set(items)):
        (machine.remove_item if machine.holds(target, item) else machine.add)(target, item)
    return target


def _between_sets(method: Any) -> Any:
    return lambda self, other: method(self, other) if _is_set(other) else NotImplemented


@_extends(set, frozenset)
class _AnySet:
    __len__ = machine.length
    __iter__ = machine.cursor
    __contains__ = machine.holds

    def __repr__(self: Any) -> str:
        if type(self) is set:
            return machine.repr(self)
        return f"{type(self).__name__}({machine.unwrap(self) or ''})"

    def union(self: Any, *others: Iterable[Any]) -> Any:
        result = set(self)
        result.update(*[other for other in others if other is not self])
        return _like(self, result)

    def intersection(self: Any, *others: Iterable[Any]) -> Any:
        result = self
        for other in others or [self]:
            result = set(result if result is other else _shared_items(result, other))
        return _like(self, result)

    def difference(self: Any, first: Any = (), /, *others: Iterable[Any]) -> Any:
        if _has_table(first) and len(self) // 4 <= len(first):
            return _like(self, _take_away({item for item in self if item not in first}, others))
        return _like(self, _take_away(set(self), (first, *others)))

    def symmetric_difference(self: Any, other: Iterable[Any], /) -> Any:
        return _like(self, _toggle(set(other), self))

    def issubset(self: Any, other: Iterable[Any], /) -> bool:
        return not self.difference(other)

    def issuperset(self: Any, other: Iterable[Any], /) -> bool:
        return all(item in self for item in other)

    def isdisjoint(self: Any, other: Iterable[Any], /) -> bool:
        return not any(item in self for item in other)

    __or__, __and__ = _between_sets(union), _between_sets(intersection)
    __sub__, __xor__ = _between_sets(difference), _between_sets(symmetric_difference)
    __le__, __ge__ = _between_sets(issubset), _between_sets(issuperset)
    __lt__ = _between_sets(lambda self, other: self != other and self <= other)
    __gt__ = _between_sets(lambda self, other: self != other and self >= other)


@_extends(set)
class _Set:
    add = machine.add
    remove = machine.remove_item
    clear = machine.clear

    def update(self, *others: Iterable[Any]) -> None:
        for items in others:
            _add_all(self, () if items is self else items)

    __init__ = update

    def discard(self: Any, item: Any, /) -> None:
        if item in self:
            machine.remove_item(self, item)

    def pop(self: Any) -> Any:
        if not self:
            raise KeyError("pop from an empty set")
        item = machine.due_item(self)
        machine.remove_item(self, item)
        return item

    def difference_update(self, *others: Iterable[Any]) -> None:
        _take_away(self, others)

    def intersection_update(self: Any, *others: Iterable[Any]) -> None:
        if others:
            common = _shared_items(
                self.intersection(*others[:-1]) if others[1:] else self, others[-1]
            )
            machine.clear(self)
            _add_all(self, common)

    def symmetric_difference_update(self, other: Iterable[Any], /) -> None:
        _toggle(self, other)

    __ior__ = _between_sets(lambda self, other: self.update(other) or self)
    __iand__ = _between_sets(lambda self, other: self.intersection_update(other) or self)
    __isub__ = _between_sets(lambda self, other: _take_away(self, [other]))
    __ixor__ = _between_sets(_toggle)
