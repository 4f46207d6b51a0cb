"""Attributes, and what `with` and `for` call."""

from collections.abc import Callable, Iterator
from typing import Any

from python import machine

_ABSENT: Any = []


def _extends(*classes: Any) -> Callable[[type], None]:
    """Gives classes that the machine has made the members of the class below."""

    def copy(members: type) -> None:
        for cls in classes:
            for name in machine.own_names(members):
                machine.set_own_attribute(cls, name, machine.own_attribute(members, name, None))

    return copy


@_extends(staticmethod, classmethod)
class _Wrapper:
    def __init__(self, function: Any) -> None:
        self.__func__ = function

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.__func__(*args, **kwargs)


@_extends(property)
class _Property:
    def __init__(
        self, fget: Any = None, fset: Any = None, fdel: Any = None, doc: Any = None
    ) -> None:
        self.fget, self.fset, self.fdel = fget, fset, fdel

    def __get__(self, owner: Any, cls: Any = None) -> Any:
        return self if owner is None else self.fget(owner)

    def __set__(self, owner: Any, value: Any) -> None:
        if self.fset is None:
            raise AttributeError(
                f"property '{self.fget.__name__}' of '{type(owner).__name__}' object has no setter"
            )
        self.fset(owner, value)

    def setter(self, fset: Any) -> property:
        return property(self.fget, fset, self.fdel)


@_extends(object)
class _Object:
    __class__: Any = property(type)
    __dict__: Any = property(lambda self: _Namespace(self))

    @classmethod
    def __init_subclass__(cls) -> None:
        pass

    def __repr__(self) -> str:
        return f"<{_full_name(type(self))} object at {id(self):#x}>"

    def __ne__(self, other: object) -> Any:
        equal = machine.special(self, "__eq__")
        result = NotImplemented if equal is None else equal(self, other)
        return result if result is NotImplemented else not result

    def __delattr__(self, name: str) -> None:
        if machine.own_attribute(self, name, _ABSENT) is _ABSENT:
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        machine.set_own_attribute(self, name)


@_extends(type, machine.function)
class _Named:
    __name__: Any = property(machine.name_of, machine.rename)
    __qualname__: Any = __name__


@_extends(type)
class _Type:
    __class__: Any = property(type)
    __dict__: Any = property(lambda self: _Namespace(self))
    __mro__ = property(machine.parts)

    def mro(self) -> list[type]:
        return list(self.__mro__)

    def __repr__(self: Any) -> str:
        return f"<class '{_full_name(self)}'>"

    def __getitem__(self: Any, key: Any) -> Any:
        """In an annotation such as `list[int]`, only the class matters."""
        return self.__class_getitem__(key) if hasattr(self, "__class_getitem__") else self

    def __or__(self, other: Any) -> Any:
        return _Union([self, other])

    __ror__ = __or__


class _Union:
    def __init__(self, members: list[Any]) -> None:
        self.members = tuple(type(None) if member is None else member for member in members)

    def __or__(self, other: Any) -> Any:
        return _Union([self, other])

    __ror__ = __or__

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self.members)


@_extends(machine.function)
class _Function:
    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        return machine.parts(self)[0]

    @__doc__.setter
    def __doc__(self, text: Any) -> None:
        machine.set_own_attribute(self, "__doc__", text)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<function {machine.name_of(self)} at {id(self):#x}>"


@_extends(machine.method)
class _Method:
    __func__ = property(lambda self: machine.parts(self)[0])
    __self__ = property(lambda self: machine.parts(self)[1])

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__func__, name)

    def __repr__(self: Any) -> str:
        return f"<bound method {type(self.__self__).__name__}.{self.__name__} of {self.__self__!r}>"


machine.NoneType.__repr__ = lambda self: "None"
machine.ellipsis.__repr__ = lambda self: "Ellipsis"
machine.NotImplementedType.__repr__ = lambda self: "NotImplemented"


def _full_name(cls: type) -> str:
    module = "__main__" if machine.is_users(cls) else machine.own_attribute(cls, "__module__", None)
    return cls.__name__ if module is None else f"{module}.{cls.__name__}"


class _Namespace:
    """An object's `__dict__`."""

    def __init__(self, owner: object) -> None:
        self.owner = owner

    def copy(self) -> dict[str, Any]:
        return {name: self[name] for name in machine.own_names(self.owner)}

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return machine.own_attribute(self.owner, name, None)

    def __setitem__(self, name: str, value: Any) -> None:
        machine.set_own_attribute(self.owner, name, value)

    def __delitem__(self, name: str) -> None:
        self[name]
        machine.set_own_attribute(self.owner, name)

    def __contains__(self, name: str) -> bool:
        return machine.own_attribute(self.owner, name, _ABSENT) is not _ABSENT

    def __iter__(self) -> Iterator[str]:
        return iter(machine.own_names(self.owner))

    def __len__(self) -> int:
        return len(machine.own_names(self.owner))

    def __eq__(self, other: Any) -> bool:
        return hasattr(other, "keys") and self.copy() == dict(other)

    def __repr__(self) -> str:
        return repr(self.copy())

    def update(self, other: Any = (), /, **more: Any) -> None:
        for name, value in dict(other, **more).items():
            self[name] = value

    def __getattr__(self, name: str) -> Any:
        if name not in ("keys", "values", "items", "get"):
            machine.refuse(f"__dict__ has no {name} here")
        return getattr(self.copy(), name)


def _enter(manager: Any) -> Any:
    if (
        machine.special(manager, "__enter__") is None
        or machine.special(manager, "__exit__") is None
    ):
        raise TypeError(
            f"'{type(manager).__name__}' object does not support the context manager protocol"
        )
    return manager.__enter__()


def _exit(manager: Any, exception: BaseException | None = None) -> Any:
    return manager.__exit__(None if exception is None else type(exception), exception, None)


def _iterate(items: Any) -> Any:
    """Something built in that gives what an object does."""
    if isinstance(items, type):
        return machine.own_attribute(items, "_members", items)
    if machine.special(items, "__iter__") is not None:
        iterator = items.__iter__()
        return (
            iterator
            if type(iterator) in (machine.iterator, machine.generator)
            else _by_next(iterator)
        )
    return items if machine.special(items, "__getitem__") is None else _by_index(items)


def _by_next(iterator: Any) -> Iterator[Any]:
    while True:
        try:
            item = iterator.__next__()
        except StopIteration:
            return
        yield item


def _by_index(items: Any) -> Iterator[Any]:
    for i in range(1 << 62):
        try:
            item = items[i]
        except IndexError:
            return
        yield item


_representatives: dict[int, list[Any]] = {}


def _equivalent(key: Any) -> Any:
    """What stands in a dict for every object that equals this one."""
    if machine.special(key, "_as_key") is not None:
        return key._as_key()
    for cls in type(key).__mro__:
        names = machine.own_names(cls)
        if "__hash__" in names and cls.__hash__ is not None:
            break
        if "__eq__" in names or "__hash__" in names:
            raise TypeError(f"unhashable type: '{type(key).__name__}'")
    else:
        return machine.unwrap(key)
    alike = _representatives.setdefault(key.__hash__(), [])
    if key not in alike:
        alike.append(key)
    return alike[alike.index(key)]


def getattr(owner: Any, name: str, default: Any = _ABSENT, /) -> Any:
    if default is _ABSENT:
        return machine.get_attribute(owner, name)
    try:
        found = machine.get_attribute(owner, name)
    except AttributeError:
        return default
    # The real library may or may not have it.
    return found() if machine.special(found, "_is_unknown") else found


def hasattr(owner: Any, name: str, /) -> bool:
    missing = _Namespace
    return getattr(owner, name, missing) is not missing


def setattr(owner: Any, name: str, value: Any, /) -> None:
    machine.special(owner, "__setattr__")(owner, name, value)


def delattr(owner: Any, name: str, /) -> None:
    machine.special(owner, "__delattr__")(owner, name)


def vars(owner: Any, /) -> Any:
    return owner.__dict__


def callable(value: object, /) -> bool:
    return isinstance(value, type) or machine.special(value, "__call__") is not None


def issubclass(cls: type, ancestors: Any, /) -> bool:
    if isinstance(ancestors, tuple):
        return any(issubclass(cls, ancestor) for ancestor in ancestors)
    return (
        ancestors in cls.__mro__
        if isinstance(ancestors, type)
        else ancestors.__subclasscheck__(cls)
    )
