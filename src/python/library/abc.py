"""Abstract base classes."""

from typing import Any

from python import machine


def abstractmethod(function: Any) -> Any:
    function.__isabstractmethod__ = True
    return function


class ABC:
    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        members = {
            name: machine.own_attribute(base, name, None)
            for base in cls.__mro__[::-1]
            for name in vars(base)
        }
        for name in sorted(members):
            if machine.own_attribute(
                machine.own_attribute(members[name], "fget", members[name]),
                "__isabstractmethod__",
                False,
            ):
                raise TypeError(
                    f"Can't instantiate abstract class {cls.__name__} with abstract method {name}"
                )
        return object.__new__(cls)


class ABCMeta:
    @staticmethod
    def _as_base() -> type:
        return ABC
