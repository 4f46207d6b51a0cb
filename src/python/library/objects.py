"""Attributes, and what `with` and `for` call."""

from collections.abc import Callable, Iterator
from typing import Any

from python import machine

_ABSENT: Any = []


def _extends(*classes: Any) -> Callable[[type], None]:
    """Copies the members of the decorated class to classes that the machine has made."""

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

    def __delete__(self, owner: Any) -> None:
        if self.fdel is None:
            raise AttributeError(
                f"property '{self.fget.__name__}' of '{type(owner).__name__}' object has no deleter"
            )
        self.fdel(owner)

    def getter(self, fget: Any) -> property:
        return property(fget, self.fset, self.fdel)

    def setter(self, fset: Any) -> property:
        return property(self.fget, fset, self.fdel)

    def deleter(self, fdel: Any) -> property:
        return property(self.fget, self.fset, fdel)


def _lacks(cls: Any, names: str) -> None:
    """CPython has these attributes, so to say that they are missing would be wrong."""
    for name in machine.split(names, None, -1):
        refuse = lambda *_, name=name: machine.refuse(f"Tilescope has no model of {name} here")
        machine.set_own_attribute(cls, name, property(refuse, refuse))


def _refuse_setting(self: Any, value: Any) -> None:
    machine.refuse("Tilescope has no model of a new __class__ or __dict__")


@_extends(object)
class _Object:
    __class__: Any = property(type, _refuse_setting)
    __dict__: Any = property(lambda self: _Namespace(self), _refuse_setting)

    @classmethod
    def __init_subclass__(cls) -> None:
        pass

    def __repr__(self) -> str:
        return f"<{_full_name(type(self))} object at {id(self):#x}>"

    def __str__(self) -> str:
        return repr(self)

    def __ne__(self, other: object) -> Any:
        equal = machine.special(self, "__eq__")
        result = NotImplemented if equal is None else equal(self, other)
        return result if result is NotImplemented else not result

    def __delattr__(self, name: str) -> None:
        member = machine.special(self, name)
        if machine.special(member, "__delete__") is not None:
            member.__delete__(self)
        elif machine.own_attribute(self, name, _ABSENT) is _ABSENT:
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        else:
            machine.set_own_attribute(self, name)


@_extends(type, machine.function)
class _Named:
    __name__: Any = property(machine.name_of, machine.rename)


@_extends(type)
class _Type:
    __class__: Any = property(type)
    __dict__: Any = property(lambda self: _Namespace(self))
    __mro__ = property(machine.parts)
    __module__: Any = property(
        lambda self: _module_of(self), lambda self, name: vars(self).update(__module__=name)
    )
    __qualname__: Any = property(lambda self: machine.own_attribute(self, "_.name", self.__name__))

    @property
    def __bases__(self: Any) -> Any:
        if not machine.is_users(self):
            machine.refuse("only a class of your own shows its __bases__ here")
        return machine.own_attribute(self, "_.bases", ()) or (object,)

    def mro(self) -> list[type]:
        return list(self.__mro__)

    def __repr__(self: Any) -> str:
        return f"<class '{_full_name(self)}'>"

    def __getitem__(self: Any, key: Any) -> Any:
        if hasattr(self, "__class_getitem__"):
            return self.__class_getitem__(key)
        if self in (int, float, str) or all(machine.is_users(own) for own in self.__mro__[:-1]):
            raise TypeError(f"type '{self.__name__}' is not subscriptable")
        return _Alias(self)

    def __or__(self, other: Any) -> Any:
        return _Union([self, other])

    __ror__ = __or__


class _Alias:
    """Such as `list[int]`, of which only the class matters."""

    def __init__(self, cls: type) -> None:
        self.cls = cls

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.cls(*args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return self

    __or__ = __ror__ = __getitem__

    def _as_base(self) -> type:
        return self.cls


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
        return _own_parts(self)[0]

    @__doc__.setter
    def __doc__(self, text: Any) -> None:
        machine.set_own_attribute(self, "__doc__", text)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self(*args, **kwargs)

    __qualname__: Any = property(
        lambda self: _own_parts(self)[1],
        lambda self, name: machine.set_own_attribute(self, "__qualname__", name),
    )

    def __repr__(self: Any) -> str:
        return f"<function {self.__qualname__} at {id(self):#x}>"


def _is_users(function: Any) -> bool:
    try:
        return machine.parts(function)[2]
    except TypeError:
        return False


def _own_parts(function: Any) -> Any:
    """Its docstring and its qualified name, which for a library's function are not the real ones."""
    if not _is_users(function):
        machine.refuse(
            f"{function.__name__} is a library's function, which is only called here. Does it lack its ()?"
        )
    return machine.parts(function)


@_extends(machine.method)
class _Method:
    __func__ = property(lambda self: machine.parts(self)[0])
    __self__ = property(lambda self: machine.parts(self)[1])

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__func__, name)

    def __repr__(self: Any) -> str:
        # A module's methods are written in Python, as they are here.
        is_known = machine.special(self.__self__, "named_parameters") is not None
        name = machine.parts(self.__func__)[1] if is_known else self.__qualname__
        return f"<bound method {name} of {self.__self__!r}>"


machine.NoneType.__repr__ = lambda self: "None"
machine.ellipsis.__repr__ = lambda self: "Ellipsis"
machine.NotImplementedType.__repr__ = lambda self: "NotImplemented"


_lacks(type, "__base__ __subclasses__")
_lacks(
    machine.function,
    "__annotations__ __closure__ __code__ __defaults__ __globals__ __kwdefaults__ __module__",
)
_lacks(machine.generator, "gi_code gi_frame gi_running")

for _class in (
    object, type, int, bool, float, str, list, tuple, dict, set, range, slice, property, staticmethod, classmethod,
    machine.NoneType, machine.ellipsis, machine.NotImplementedType, machine.function, machine.method, machine.module, machine.generator,
):  # fmt: skip
    machine.set_own_attribute(_class, "_.module", "builtins")


def _module_of(cls: type) -> str:
    stated = machine.own_attribute(cls, "__module__", "__main__" if machine.is_users(cls) else None)
    module = machine.own_attribute(cls, "_.module", stated)
    if module is None:
        machine.refuse(f"Tilescope does not know how a {cls.__name__} or its class prints")
    return module


def _full_name(cls: type) -> str:
    return f"{_module_of(cls)}.{cls.__qualname__}".removeprefix("builtins.")


def _slots(cls: type) -> list[str] | None:
    """The only attributes that its instances can have, if every class along the way lists some."""
    names: list[str] = []
    for base in cls.__mro__[:-1]:
        own = machine.own_attribute(base, "__slots__", None)
        if own is None:
            return None
        names += [own] if isinstance(own, str) else own
    return None if "__dict__" in names else names


class _Namespace:
    """An object's `__dict__`."""

    def __init__(self, owner: object) -> None:
        if machine.is_users(type(owner)) and _slots(type(owner)) is not None:
            raise AttributeError(f"'{type(owner).__name__}' object has no attribute '__dict__'")
        self.owner = owner

    def _place(self, name: str) -> str:
        """A descriptor with `__set__` takes precedence over an attribute of its name, so that
        attribute is stored under another."""
        is_hidden = machine.special(machine.special(self.owner, name), "__set__") is not None
        return f"={name}" if is_hidden and machine.is_users(type(self.owner)) else name

    def copy(self) -> dict[str, Any]:
        return {name: self[name] for name in self}

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return machine.own_attribute(self.owner, self._place(name), None)

    def __setitem__(self, name: str, value: Any) -> None:
        machine.set_own_attribute(self.owner, self._place(name), value)

    def __delitem__(self, name: str) -> None:
        self[name]
        machine.set_own_attribute(self.owner, self._place(name))

    def __contains__(self, name: str) -> bool:
        return machine.own_attribute(self.owner, self._place(name), _ABSENT) is not _ABSENT

    def __iter__(self) -> Iterator[str]:
        # A name that starts with _. is the interpreter's own.
        return iter(
            [name.lstrip("=") for name in machine.own_names(self.owner) if name[:2] != "_."]
        )

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __eq__(self, other: Any) -> bool:
        return hasattr(other, "keys") and self.copy() == dict(other)

    def __repr__(self) -> str:
        return repr(self.copy())

    def update(self, other: Any = (), /, **more: Any) -> None:
        for name, value in dict(other, **more).items():
            self[name] = value

    def keys(self) -> Any:
        return self.copy().keys()

    def get(self, name: str, default: Any = None, /) -> Any:
        return machine.own_attribute(self.owner, self._place(name), default)

    def setdefault(self, name: str, default: Any = None, /) -> Any:
        self[name] = value = self.get(name, default)
        return value

    def pop(self, name: str, /, *default: Any) -> Any:
        if default and name not in self:
            return default[0]
        value = self[name]
        del self[name]
        return value

    def __getattr__(self, name: str) -> Any:
        if name not in ("values", "items"):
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
    """A built-in iterator over an object's items."""
    if isinstance(items, type):
        return machine.own_attribute(items, "_member_list", items)
    if machine.special(items, "__iter__") is not None:
        iterator = items.__iter__()
        return (
            iterator
            if type(iterator) in (machine.iterator, machine.generator)
            else _by_next(iterator)
        )
    return items if machine.special(items, "__getitem__") is None else _by_index(items)


def _by_next(iterator: Any) -> Iterator[Any]:
    if machine.special(iterator, "__next__") is None:
        raise TypeError(f"iter() returned non-iterator of type '{type(iterator).__name__}'")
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
    if type(owner) in (int, float, bool, str, list, tuple, dict, set):
        raise TypeError("vars() argument must have __dict__ attribute")
    return owner.__dict__


def callable(value: object, /) -> bool:
    return isinstance(value, type) or machine.special(value, "__call__") is not None


def issubclass(cls: type, ancestors: Any, /) -> bool:
    if not isinstance(cls, type):
        raise TypeError("issubclass() arg 1 must be a class")
    if isinstance(ancestors, tuple):
        return any(issubclass(cls, ancestor) for ancestor in ancestors)
    return (
        ancestors in cls.__mro__
        if isinstance(ancestors, type)
        else ancestors.__subclasscheck__(cls)
    )
