"""Enumerations."""

from typing import Any

from python import machine


class auto:
    pass


class _Members:
    def __get__(self, member: Any, cls: Any) -> dict[str, Any]:
        return {name: own for name, own in vars(cls).items() if isinstance(own, cls)}


class Enum:
    # The machine gives the length and the items of a class that has this.
    _member_list: list[Any]
    _name_: str
    _value_: Any

    __members__: Any = _Members()
    name = property(lambda self: self._name_)
    value = property(lambda self: self._value_)

    def __init_subclass__(cls: Any) -> None:
        cls._member_list = []
        for name in ("__new__", "_generate_next_value_", "_ignore_"):
            if name in vars(cls):
                machine.refuse(f"Tilescope has no model of an enum with its own {name}")
        initialise, numbers = cls.__init__, [0]
        for name, value in vars(cls).items():
            is_method = type(value) is machine.function or isinstance(
                value, (classmethod, staticmethod)
            )
            if name.startswith("_") or is_method or machine.special(value, "__get__") is not None:
                continue
            if isinstance(value, auto):
                value = name.lower() if issubclass(cls, StrEnum) else max(numbers) + 1
            numbers += [value] * isinstance(value, int)
            if all(member.value != value for member in cls._member_list):
                is_plain = not issubclass(cls, (int, float, str))
                member = object.__new__(cls) if is_plain else machine.wrap(cls, value)
                member._name_, member._value_ = name, value
                if initialise is not object.__init__:
                    initialise(member, *value if isinstance(value, tuple) else [value])
                cls._member_list.append(member)
            setattr(cls, name, Enum.__new__(cls, value))
        if cls._member_list:
            cls.__new__, cls.__init__ = Enum.__new__, object.__init__
        # A type that is mixed in comes before Enum, but does not say how a member prints.
        for name in ("__repr__", "__str__"):
            if getattr(cls, name) in (getattr(str, name), getattr(int, name)):
                setattr(cls, name, getattr(Enum, name))

    def __new__(cls, value: Any, *names: Any) -> Any:
        if names:
            machine.refuse("an enum is written as a class here")
        for member in cls._member_list:
            if member is value or member.value == value:
                return member
        found = cls._missing_(value)
        if found is None:
            raise ValueError(f"{value!r} is not a valid {cls.__qualname__}")
        return found

    @classmethod
    def _missing_(cls, value: Any) -> Any:
        return None

    def __class_getitem__(cls, name: str) -> Any:
        return cls.__members__[name]

    def __copy__(self, *memo: Any) -> Any:
        return self

    __deepcopy__ = __copy__

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self.name}: {self.value!r}>"


class IntEnum(int, Enum):
    __repr__ = Enum.__repr__

    def __str__(self) -> str:
        return str(self.value)

    def __format__(self, spec: str) -> str:
        return format(self.value, spec)


class StrEnum(str, Enum):
    __repr__ = Enum.__repr__

    def __str__(self) -> str:
        return self.value


def unique(enumeration: Any) -> Any:
    twins = [
        f"{name} -> {own.name}" for name, own in enumeration.__members__.items() if name != own.name
    ]
    if twins:
        raise ValueError(
            f"duplicate values found in <enum '{enumeration.__name__}'>: {', '.join(twins)}"
        )
    return enumeration
