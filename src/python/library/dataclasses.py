"""Dataclasses."""

import copy
from typing import Any

from python import machine
from python.library.classes import _set_slot

MISSING: Any = object()


class FrozenInstanceError(AttributeError):
    pass


class Field:
    name = ""
    type: Any = None
    # An InitVar only passes through `__init__` to `__post_init__`.
    _is_kept = True

    def __init__(
        self,
        *,
        default: Any = MISSING,
        default_factory: Any = MISSING,
        init: bool = True,
        repr: bool = True,
        compare: bool = True,
        metadata: Any = None,
        kw_only: bool | None = None,
    ) -> None:
        if default is not MISSING and default_factory is not MISSING:
            raise ValueError("cannot specify both default and default_factory")
        self.default, self.default_factory, self.metadata = default, default_factory, metadata or {}
        self.init, self.repr, self.compare, self.kw_only = init, repr, compare, kw_only

    def _is_needed(self) -> bool:
        return self.init and self.default is MISSING and self.default_factory is MISSING


field = Field


def _declared(cls: Any, kw_only: bool) -> dict[str, Field]:
    found: dict[str, Field] = {}
    for base in cls.__mro__[:0:-1]:
        found.update(getattr(base, "__dataclass_fields__", {}))
    for name, annotation in machine.own_attribute(cls, "__annotations__", {}).items():
        kind = annotation.text.strip("'\"").partition("[")[0].rpartition(".")[2]
        kw_only = kw_only or kind == "KW_ONLY"
        if kind in ("ClassVar", "KW_ONLY"):
            continue
        given = getattr(cls, name, MISSING)
        found[name] = own = given if isinstance(given, Field) else Field(default=given)
        own.name, own.type, own._is_kept = name, annotation, kind != "InitVar"
        own.kw_only = kw_only if own.kw_only is None else own.kw_only
        if own._is_kept and _is_mutable(own.default):
            raise ValueError(
                f"mutable default {type(own.default)} for field {name} is not allowed: use default_factory"
            )
        machine.set_own_attribute(cls, name, *[own.default] * (own.default is not MISSING))
    has_default = False
    for own in found.values():
        if own.init and not own.kw_only:
            if has_default and own._is_needed():
                raise TypeError(f"non-default argument '{own.name}' follows default argument")
            has_default = not own._is_needed()
    return found


def _is_mutable(value: Any) -> bool:
    if isinstance(value, tuple):
        return False
    try:
        hash(value)
    except TypeError:
        return True
    return False


def _listed(names: list[str]) -> str:
    *others, last = map(repr, names)
    return f"{', '.join(others)}{',' * (len(others) > 1)} and {last}" if others else last


def _initialise(self: Any, cls: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    title, declared = f"{cls.__qualname__}.__init__()", cls.__dataclass_fields__
    names = [name for name, own in declared.items() if own.init and not own.kw_only]
    if len(args) > len(names):
        least = 1 + len([name for name in names if declared[name]._is_needed()])
        wanted = f"from {least} to {len(names) + 1}" if least <= len(names) else least
        raise TypeError(
            f"{title} takes {wanted} positional argument{'s' * bool(names)} but {len(args) + 1} were given"
        )
    for name in kwargs:
        if name not in declared or not declared[name].init:
            raise TypeError(f"{title} got an unexpected keyword argument '{name}'")
        if name in names[: len(args)]:
            raise TypeError(f"{title} got multiple values for argument '{name}'")
    given = {**dict(zip(names, args, strict=False)), **kwargs}
    missing = [name for name, own in declared.items() if name not in given and own._is_needed()]
    if missing:
        by_position = [name for name in missing if name in names]
        kind, missing = ("positional", by_position) if by_position else ("keyword-only", missing)
        raise TypeError(
            f"{title} missing {len(missing)} required {kind} argument{'s' * (len(missing) > 1)}: {_listed(missing)}"
        )
    passed, is_frozen = [], machine.own_attribute(cls, "__setattr__", None) is _forbid
    for name, own in declared.items():
        value = given.get(name, own.default if own.init else MISSING)
        if value is MISSING and own.default_factory is not MISSING:
            value = own.default_factory()
        if not own._is_kept:
            passed.append(value)
        elif value is not MISSING:
            (object.__setattr__ if is_frozen else setattr)(self, name, value)
    if hasattr(cls, "__post_init__"):
        self.__post_init__(*passed)


def _forbid(self: Any, name: str, *value: Any) -> None:
    raise FrozenInstanceError(f"cannot {'assign to' if value else 'delete'} field '{name}'")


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
        cls.__dataclass_fields__ = _declared(cls, kw_only)
        declared = {own.name: own for own in fields(cls)}

        def key(self: Any) -> tuple[Any, ...]:
            return tuple([getattr(self, name) for name, own in declared.items() if own.compare])

        def comparing(compare: Any) -> Any:
            return lambda a, b: compare(key(a), key(b)) if type(a) is type(b) else NotImplemented

        def shown(self: Any) -> str:
            parts = [
                f"{name}={getattr(self, name)!r}" for name, own in declared.items() if own.repr
            ]
            return f"{type(self).__qualname__}({', '.join(parts)})"

        for is_wanted, name, method in [
            (
                init,
                "__init__",
                lambda self, /, *args, **kwargs: _initialise(self, cls, args, kwargs),
            ),
            (repr, "__repr__", shown),
            (eq, "__eq__", comparing(lambda a, b: a == b)),
            (order, "__lt__", comparing(lambda a, b: a < b)),
            (order, "__le__", comparing(lambda a, b: a <= b)),
            (unsafe_hash or (eq and frozen), "__hash__", lambda self: hash(key(self))),
            (frozen, "__setattr__", _forbid),
            (frozen, "__delattr__", _forbid),
            (slots, "__slots__", tuple(declared)),
            (slots, "__setattr__", _set_slot),
        ]:
            if is_wanted and name not in vars(cls):
                setattr(cls, name, method)
        return cls

    return decorate if cls is None else decorate(cls)


def fields(instance: Any) -> tuple[Field, ...]:
    if not is_dataclass(instance):
        raise TypeError("must be called with a dataclass type or instance")
    return tuple([own for own in instance.__dataclass_fields__.values() if own._is_kept])


def is_dataclass(value: Any) -> bool:
    return any(
        "__dataclass_fields__" in vars(base)
        for base in (value if isinstance(value, type) else type(value)).__mro__
    )


def _plain(value: Any, gather: Any) -> Any:
    if is_dataclass(value):
        return gather({own.name: _plain(getattr(value, own.name), gather) for own in fields(value)})
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value)(*[_plain(item, gather) for item in value])
    if type(value) in (list, tuple):
        return type(value)(_plain(item, gather) for item in value)
    return (
        {key: _plain(item, gather) for key, item in value.items()}
        if type(value) is dict
        else copy.deepcopy(value)
    )


def asdict(instance: Any) -> Any:
    fields(instance)
    return _plain(instance, dict)


def astuple(instance: Any) -> Any:
    fields(instance)
    return _plain(instance, lambda values: tuple(values.values()))


def replace(instance: Any, /, **changes: Any) -> Any:
    return type(instance)(
        **{
            **{own.name: getattr(instance, own.name) for own in fields(instance) if own.init},
            **changes,
        }
    )
