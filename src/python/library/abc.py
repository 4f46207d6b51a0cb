"""Abstract base classes."""

from typing import Any

from python import machine


def abstractmethod(function: Any) -> Any:
    function.__isabstractmethod__ = True
    return function


def _is_abstract(member: Any) -> bool:
    for holder in ("fget", "__func__"):
        member = machine.own_attribute(member, holder, member)
    return machine.own_attribute(member, "__isabstractmethod__", False)


class ABC:
    __module__ = "abc"
    __slots__ = ()

    def __new__(cls: Any, *args: Any, **kwargs: Any) -> Any:
        names = machine.own_attribute(cls, "_.abstract", None)
        if names is None:
            members = {
                name: machine.own_attribute(base, name, None)
                for base in cls.__mro__[::-1]
                for name in machine.own_names(base)
            }
            names = sorted([name for name in members if _is_abstract(members[name])])
            machine.set_own_attribute(cls, "_.abstract", names)
        if names:
            raise TypeError(
                f"Can't instantiate abstract class {cls.__name__} with abstract method{'s' * (len(names) > 1)} {', '.join(names)}"
            )
        make = super().__new__
        return make(cls) if make is object.__new__ else make(cls, *args, **kwargs)


class ABCMeta:
    @staticmethod
    def _as_base() -> type:
        return ABC
