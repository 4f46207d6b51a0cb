"""Enumerations."""

from typing import Any

from python import machine


class auto:
    pass


class Enum:
    name: str
    value: Any
    _members: list[Any]

    def __init_subclass__(cls) -> None:
        cls._members = []
        if "__init__" in vars(cls):
            machine.refuse("Tilescope has no model of an enum with its own __init__")
        for name, value in vars(cls).items():
            if name.startswith("_") or callable(value) or isinstance(value, property):
                continue
            if isinstance(value, auto):
                value = cls._members[-1].value + 1 if cls._members else 1
            if all(member.value != value for member in cls._members):
                member = (
                    machine.wrap(cls, value) if issubclass(cls, (int, str)) else object.__new__(cls)
                )
                member.name, member.value = name, value
                cls._members.append(member)
            setattr(cls, name, Enum.__new__(cls, value))
        own: Any = cls
        own.__new__ = Enum.__new__
        own.__repr__ = machine.own_attribute(cls, "__repr__", Enum.__repr__)

    def __new__(cls, value: Any) -> Any:
        for member in cls._members:
            if member is value or member.value == value:
                return member
        raise ValueError(f"{value!r} is not a valid {cls.__name__}")

    def __class_getitem__(cls, name: str) -> Any:
        return {member.name: member for member in cls._members}[name]

    def __deepcopy__(self, memo: Any) -> Any:
        return self

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self.name}: {self.value!r}>"


class IntEnum(int, Enum):
    def __str__(self) -> str:
        return str(self.value)
