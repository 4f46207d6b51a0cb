"""Dataclasses."""

import copy
from typing import Any

from python import machine

MISSING: Any = object()


class FrozenInstanceError(AttributeError):
    pass


class field:
    name = ""

    def __init__(
        self,
        *,
        default: Any = MISSING,
        default_factory: Any = MISSING,
        init: bool = True,
        repr: bool = True,
        compare: bool = True,
        metadata: Any = None,
        kw_only: bool = False,
    ) -> None:
        self.default, self.default_factory, self.metadata = default, default_factory, metadata or {}
        self.init, self.repr, self.compare, self.kw_only = init, repr, compare, kw_only


def _declared(cls: Any, kw_only: bool) -> dict[str, field]:
    found = dict(getattr(cls, "__dataclass_fields__", {}))
    for name, annotation in machine.own_attribute(cls, "__annotations__", {}).items():
        if "InitVar" in annotation or "KW_ONLY" in annotation:
            machine.refuse(f"Tilescope has no model of a field of type {annotation}")
        if "ClassVar" in annotation:
            continue
        given = getattr(cls, name, MISSING)
        found[name] = own = given if isinstance(given, field) else field(default=given)
        own.name, own.kw_only = name, own.kw_only or kw_only
        if isinstance(own.default, (list, dict, set)):
            raise ValueError(
                f"mutable default {type(own.default)} for field {name} is not allowed: use default_factory"
            )
        machine.set_own_attribute(cls, name, *[own.default] * (own.default is not MISSING))
    return found


def _initialise(
    self: Any, declared: dict[str, field], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> None:
    title = f"{type(self).__name__}.__init__()"
    names = [name for name, own in declared.items() if own.init and not own.kw_only]
    if len(args) > len(names):
        raise TypeError(
            f"{title} takes {len(names) + 1} positional arguments but {len(args) + 1} were given"
        )
    for name in kwargs:
        if name not in declared or not declared[name].init or name in names[: len(args)]:
            raise TypeError(f"{title} got an unexpected keyword argument '{name}'")
    given = {**dict(zip(names, args, strict=False)), **kwargs}
    for name, own in declared.items():
        value = given.get(name, own.default)
        if value is MISSING and own.default_factory is not MISSING:
            value = own.default_factory()
        if value is not MISSING:
            (object.__setattr__ if self._is_frozen else setattr)(self, name, value)
        elif own.init:
            raise TypeError(f"{title} missing 1 required positional argument: '{name}'")
    if machine.special(self, "__post_init__") is not None:
        self.__post_init__()


def _forbid(self: Any, name: str, value: Any) -> None:
    raise FrozenInstanceError(f"cannot assign to field '{name}'")


def dataclass(
    cls: Any = None,
    /,
    *,
    init: bool = True,
    repr: bool = True,
    eq: bool = True,
    order: bool = False,
    unsafe_hash: bool = False,
    frozen: bool = False,
    kw_only: bool = False,
    slots: bool = False,
) -> Any:
    def decorate(cls: Any) -> Any:
        cls.__dataclass_fields__ = declared = _declared(cls, kw_only)
        cls._is_frozen = frozen

        def key(self: Any) -> tuple[Any, ...]:
            return tuple([getattr(self, name) for name, own in declared.items() if own.compare])

        def comparing(compare: Any) -> Any:
            return lambda a, b: compare(key(a), key(b)) if type(a) is type(b) else NotImplemented

        def shown(self: Any) -> str:
            parts = [
                f"{name}={getattr(self, name)!r}" for name, own in declared.items() if own.repr
            ]
            return f"{type(self).__name__}({', '.join(parts)})"

        for is_wanted, name, method in [
            (
                init,
                "__init__",
                lambda self, /, *args, **kwargs: _initialise(self, declared, args, kwargs),
            ),
            (repr, "__repr__", shown),
            (eq, "__eq__", comparing(lambda a, b: a == b)),
            (order, "__lt__", comparing(lambda a, b: a < b)),
            (order, "__le__", comparing(lambda a, b: a <= b)),
            (unsafe_hash or (eq and frozen), "__hash__", lambda self: hash(key(self))),
            (frozen, "__setattr__", _forbid),
        ]:
            if is_wanted and name not in vars(cls):
                setattr(cls, name, method)
        return cls

    return decorate if cls is None else decorate(cls)


def fields(instance: Any) -> tuple[field, ...]:
    return tuple(instance.__dataclass_fields__.values())


def is_dataclass(value: Any) -> bool:
    return any(
        "__dataclass_fields__" in vars(base)
        for base in (value if isinstance(value, type) else type(value)).__mro__
    )


def _plain(value: Any, gather: Any) -> Any:
    if is_dataclass(value):
        return gather({own.name: _plain(getattr(value, own.name), gather) for own in fields(value)})
    if type(value) in (list, tuple):
        return type(value)(_plain(item, gather) for item in value)
    return (
        {key: _plain(item, gather) for key, item in value.items()}
        if type(value) is dict
        else copy.deepcopy(value)
    )


def asdict(instance: Any) -> Any:
    return _plain(instance, dict)


def astuple(instance: Any) -> Any:
    return _plain(instance, lambda values: tuple(values.values()))


def replace(instance: Any, /, **changes: Any) -> Any:
    return type(instance)(
        **{
            **{own.name: getattr(instance, own.name) for own in fields(instance) if own.init},
            **changes,
        }
    )
