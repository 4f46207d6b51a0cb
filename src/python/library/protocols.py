"""`collections.abc`: tests for `isinstance`, and bases that add methods."""

import collections
from collections.abc import Iterator as _Iterator
from typing import Any

from python import machine


class _Protocol:
    """A class is of it by extending one of `classes`, or else by having all of `methods`."""

    def __init__(self, methods: str, base: Any = object, *classes: type) -> None:
        self._methods, self._base = methods.split(), base
        self._classes = classes if base is object else (base, *classes)

    def __subclasscheck__(self, cls: Any) -> bool:
        has = lambda name: any(name in vars(base) for base in cls.__mro__)
        return issubclass(cls, self._classes) or (
            bool(self._methods) and all(map(has, self._methods))
        )

    def __instancecheck__(self, value: Any) -> bool:
        return self.__subclasscheck__(type(value))

    def __getitem__(self, key: Any) -> Any:
        return self

    __or__ = __ror__ = __getitem__

    def _as_base(self) -> type:
        return self._base


class _IteratorBase:
    def __iter__(self) -> Any:
        return self


class _SequenceBase:
    def index(self: Any, value: Any) -> int:
        return list(self).index(value)

    def count(self: Any, value: Any) -> int:
        return list(self).count(value)

    def __iter__(self: Any) -> _Iterator[Any]:
        return (self[i] for i in range(len(self)))


class _MappingBase:
    def get(self: Any, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key: Any) -> bool:
        return self.get(key, _MappingBase) is not _MappingBase

    def keys(self: Any) -> Any:
        return _View(lambda: iter(self), self)

    def values(self: Any) -> Any:
        return _View(lambda: (self[key] for key in self), self)

    def items(self: Any) -> Any:
        return _View(lambda: ((key, self[key]) for key in self), self)

    def __eq__(self, other: Any) -> Any:
        return (
            dict(self.items()) == dict(other.items())
            if isinstance(other, (dict, _MappingBase))
            else NotImplemented
        )


class _View:
    def __init__(self, start: Any, owner: Any) -> None:
        self._start, self._owner = start, owner

    def __iter__(self) -> Any:
        return self._start()

    def __len__(self) -> int:
        return len(self._owner)


class _Unmodelled:
    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        machine.refuse(
            f"Tilescope has no model of what {cls.__name__} inherits from collections.abc"
        )


class _MutableSequenceBase(_Unmodelled, _SequenceBase):
    pass


class _MutableMappingBase(_Unmodelled, _MappingBase):
    pass


class _SetBase(_Unmodelled):
    pass


Callable: Any = _Protocol("__call__", object, type)
Container: Any = _Protocol("__contains__")
Sized: Any = _Protocol("__len__")
Iterable: Any = _Protocol("__iter__")
Iterator: Any = _Protocol("__iter__ __next__", _IteratorBase)
Collection: Any = _Protocol("__len__ __iter__ __contains__", object, collections.deque)
Sequence: Any = _Protocol("", _SequenceBase, list, tuple, str, range, collections.deque)
MutableSequence: Any = _Protocol("", _MutableSequenceBase, list, collections.deque)
Mapping: Any = _Protocol("", _MappingBase, dict)
MutableMapping: Any = _Protocol("", _MutableMappingBase, dict)
Set: Any = _Protocol("", _SetBase, set, frozenset, type({}.keys()), type({}.items()))
