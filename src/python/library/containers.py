"""The methods of lists, tuples, dicts and ranges, and those that sets share with them."""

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
    if machine.special(other, "keys") is not None:
        other = [(key, other[key]) for key in other.keys()]  # noqa: SIM118 (any mapping)
    for key, value in other:
        machine.set_item(target, key, value)
    for key in more:
        machine.set_item(target, key, more[key])
    return target


def _delete_item(owner: Any, index: Any) -> None:
    (machine.special(owner, "__delitem__") or machine.remove_item)(owner, index)


machine.set_own_attribute(list, "_make", _list)
machine.set_own_attribute(tuple, "_make", _tuple)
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
        items = machine.unwrap(self)
        for i in range(len(items))[start:stop]:
            if items[i] is value or items[i] == value:
                return i
        if type(items) is tuple:
            raise ValueError("tuple.index(x): x not in tuple")
        raise ValueError(f"{value!r} is not in {type(items).__name__}")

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
        machine.set_item(self, slice(None), items)

    def extend(self, items: Iterable[Any], /) -> None:
        machine.extended(self, items)

    def __iadd__(self, items: Iterable[Any]) -> Any:
        return machine.extended(self, items)

    def __imul__(self: Any, times: int) -> Any:
        self[:] = self * times
        return self

    def insert(self, index: int, item: Any, /) -> None:
        machine.set_item(self, slice(machine.index(index), index), [item])

    def remove(self: Any, item: Any, /) -> None:
        if item not in self:
            raise ValueError("list.remove(x): x not in list")
        list.pop(self, list.index(self, item))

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
        return _Keys(self)

    def values(self) -> Any:
        return _Values(self)

    def items(self) -> Any:
        return _Items(self)

    def setdefault(self: Any, key: Any, default: Any = None, /) -> Any:
        if not machine.holds(self, key):
            machine.set_item(self, key, default)
        return dict.get(self, key)

    def pop(self: Any, key: Any, default: Any = _ABSENT, /) -> Any:
        if default is not _ABSENT and not machine.holds(self, key):
            return default
        value = dict.get(self, key)
        machine.remove_item(self, key)
        return value

    def popitem(self: Any) -> tuple[Any, Any]:
        if not self:
            raise KeyError("popitem(): dictionary is empty")
        key = machine.last_key(self)
        return key, dict.pop(self, key)

    @classmethod
    def fromkeys(cls: Any, keys: Iterable[Any], value: Any = None, /) -> Any:
        made = cls()
        for key in keys:
            made[key] = value
        return made

    def __reversed__(self: Any) -> list[Any]:
        return list(self)[::-1]

    def __or__(self: Any, other: Any) -> Any:
        return _update(self.copy(), other) if isinstance(other, dict) else NotImplemented

    def __ior__(self, other: Any) -> Any:
        return _update(self, other)


class _View:
    """What a dict's `keys`, `values` and `items` give."""

    _cursor: Any

    def __init__(self, owner: Any) -> None:
        self._owner = owner

    def __iter__(self) -> Iterator[Any]:
        return type(self)._cursor(self._owner)

    def __reversed__(self) -> list[Any]:
        return list(self)[::-1]

    def __len__(self) -> int:
        return machine.length(self._owner)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self)})"


class _SetView(_View):
    def __eq__(self, other: Any) -> Any:
        return len(self) == len(other) and self <= other if _is_set(other) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return all(item in other for item in self) if _is_set(other) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return self <= other and len(self) < len(other)

    def __ge__(self, other: Any) -> Any:
        return all(item in self for item in other) if _is_set(other) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return self >= other and len(self) > len(other)

    def isdisjoint(self, other: Iterable[Any]) -> bool:
        return not any(item in self for item in other)

    def __and__(self, other: Any) -> set[Any]:
        """It goes through the shorter of the two."""
        if type(other) is set and len(self) <= len(other):
            return other.intersection(self)
        if isinstance(other, _SetView) and len(other) > len(self):
            return other & self
        return {item for item in other if item in self}

    __rand__ = __and__


def _is_set(value: Any) -> bool:
    return isinstance(value, (_SetView, set, frozenset))


def _by_a_new_set(method: str) -> tuple[Any, Any]:
    def operate(left: Any, right: Any) -> Any:
        result = set(left._owner if type(left) is _Keys else left)
        getattr(result, method)(right)
        return result

    return operate, lambda self, other: operate(other, self)


for _name, _method in (
    ("or", "update"),
    ("sub", "difference_update"),
    ("xor", "symmetric_difference_update"),
):
    for _prefix, _operator in machine.zip((("", "r"), _by_a_new_set(_method))):
        machine.set_own_attribute(_SetView, f"__{_prefix}{_name}__", _operator)


def _views(prefix: str) -> list[Any]:
    """The classes of a kind of dict's keys, values and items."""
    classes = []
    for part, cursor in (
        ("keys", machine.cursor),
        ("values", machine.values),
        ("items", machine.items),
    ):
        cls = machine.new_class(_views, [_View if part == "values" else _SetView])
        machine.set_own_attribute(cls, "_.module", "builtins")
        cls._cursor = cursor
        classes.append(machine.rename(cls, f"{prefix}_{part}"))
    classes[0].__contains__ = lambda self, key: machine.holds(self._owner, key)
    return classes


_Keys, _Values, _Items = _views("dict")
