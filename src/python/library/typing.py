"""Annotations are ignored, so this has only what does something. Its other names can be imported all the same."""

import collections
from typing import Any as _Any

from python import machine

TYPE_CHECKING = False
List, Tuple, Dict, Set = list, tuple, dict, set


def cast(kind: _Any, value: _Any) -> _Any:
    return value


def final(decorated: _Any) -> _Any:
    return decorated


overload = override = final


def TypeVar(name: str, *constraints: _Any, **options: _Any) -> type:
    return object


class Generic:
    pass


class Protocol:
    pass


class TypedDict:
    def __new__(cls, *args: _Any, **kwargs: _Any) -> _Any:
        return dict(*args, **kwargs)


_named_tuple: _Any = collections.namedtuple
_Base = _named_tuple("_Base", "")


class NamedTuple(_Base):  # type: ignore[misc,valid-type]
    def __init_subclass__(cls) -> None:
        if NamedTuple is cls.__mro__[1]:
            fields = machine.own_attribute(cls, "__annotations__", {})
            cls._declare(fields, {name: vars(cls)[name] for name in fields if name in vars(cls)})
