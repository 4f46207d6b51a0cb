"""Annotations are ignored, so this has only what does something. Its other names can be imported all the same."""

import collections
from typing import Any as _Any

from python import machine
from python.library.unknown import _Unknown

TYPE_CHECKING = False
List, Tuple, Dict, Set, FrozenSet, Type = list, tuple, dict, set, frozenset, type
OrderedDict, DefaultDict, Deque = (
    collections.OrderedDict,
    collections.defaultdict,
    collections.deque,
)
_abc = machine.submodule("collections.abc")
Callable, Iterable, Iterator, Sized = _abc.Callable, _abc.Iterable, _abc.Iterator, _abc.Sized
Sequence, Mapping, MutableMapping = _abc.Sequence, _abc.Mapping, _abc.MutableMapping


def cast(kind: _Any, value: _Any) -> _Any:
    return value


def final(decorated: _Any) -> _Any:
    return decorated


overload = override = no_type_check = final


def TypeVar(name: str, *constraints: _Any, **options: _Any) -> _Any:
    return _Unknown(name)


ParamSpec = TypeVar
# So that `import *` gives them.
Annotated, Any, ClassVar, Final, Generator, Literal, Optional, Self, Union = [
    _Unknown(f"typing.{name}")
    for name in "Annotated Any ClassVar Final Generator Literal Optional Self Union".split()
]


def NewType(name: str, base: _Any) -> _Any:
    return _NewType()


class _NewType:
    def __call__(self, value: _Any) -> _Any:
        return value

    def __or__(self, other: _Any) -> _Any:
        return self

    __ror__ = __or__


class Generic:
    pass


class Protocol:
    pass


class TypedDict:
    def __init_subclass__(cls, total: bool = True) -> None:
        pass

    def __new__(cls, *args: _Any, **kwargs: _Any) -> _Any:
        return dict(*args, **kwargs)


_named_tuple: _Any = collections.namedtuple
_Base = _named_tuple("_Base", "")


class NamedTuple(_Base):  # type: ignore[misc,valid-type]
    def __new__(cls, /, *args: _Any, **kwargs: _Any) -> _Any:
        if cls is NamedTuple:
            return _named_tuple(args[0], [name for name, _ in args[1]])
        return super().__new__(cls, *args, **kwargs)

    def __init_subclass__(cls) -> None:
        if NamedTuple is cls.__mro__[1]:
            fields = machine.own_attribute(cls, "__annotations__", {})
            cls._declare(fields, {name: vars(cls)[name] for name in fields if name in vars(cls)})
