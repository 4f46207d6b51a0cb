"""What `class` calls, and what calling a class does."""

from typing import Any

from python import machine
from python.library.objects import _slots


def _build_class(body: Any, /, *bases: Any, metaclass: Any = None, **keywords: Any) -> type:
    if metaclass is not None:
        if isinstance(metaclass, type) and not hasattr(metaclass, "_as_base"):
            machine.refuse("Tilescope has no model of metaclasses")
        bases = (*bases, metaclass._as_base())
    known = [base if isinstance(base, type) else _as_base(base) for base in bases]
    cls = machine.new_class(
        body, [base for i, base in enumerate(known) if base not in known[i + 1 :]]
    )
    if machine.is_users(cls):
        machine.set_own_attribute(cls, "_.name", body.__qualname__)
    body(cls)
    return _finished(cls, known, keywords)


def _as_base(base: Any) -> type:
    if machine.special(base, "_as_base") is None:
        raise TypeError(f"a class extends classes, not an object of type '{type(base).__name__}'")
    return base._as_base()


def _new_type(name: str, bases: Any, members: Any) -> type:
    cls = machine.new_users_class(name, bases)
    vars(cls).update(members)
    return _finished(cls, bases, {})


def _finished(cls: Any, bases: Any, keywords: dict[str, Any]) -> type:
    for name in machine.own_names(cls):
        member = machine.own_attribute(cls, name, None)
        if name in ("__init_subclass__", "__class_getitem__") and type(member) is machine.function:
            machine.set_own_attribute(cls, name, classmethod(member))
        elif name in ("__getattribute__", "__del__"):
            machine.refuse(f"Tilescope has no model of {name}")
        elif name == "__setattr__" and member is dict.__setitem__:
            # The machine takes any built-in function here to be the usual one.
            cls.__setattr__ = lambda self, key, value: machine.set_item(self, key, value)
        elif name == "__slots__" and cls.__setattr__ is object.__setattr__:
            cls.__setattr__ = _set_slot
        elif machine.special(member, "__set_name__") is not None:
            member.__set_name__(cls, name)
    if machine.is_users(cls):
        machine.set_own_attribute(cls, "_.bases", tuple(bases))
    super(cls, cls).__init_subclass__(**keywords)
    return cls


def _set_slot(self: Any, name: str, value: Any) -> None:
    names = _slots(type(self))
    is_described = machine.special(machine.special(self, name), "__set__") is not None
    if names is not None and name not in names and not is_described:
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
    object.__setattr__(self, name, value)


def _construct(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
    is_plain = cls.__new__ is object.__new__
    made = cls.__new__(cls) if is_plain else cls.__new__(cls, *args, **kwargs)
    initialise = machine.special(made, "__init__")
    if isinstance(made, cls) and (is_plain or initialise is not object.__init__):
        initialise(made, *args, **kwargs)
    return made


class _Annotation:
    """An annotation, which is known only by its text."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self, *args: Any) -> Any:
        machine.refuse("annotations are not worked out here")

    __call__ = __eq__ = __getattr__ = __instancecheck__ = __repr__


def _annotate(cls: type, name: str, annotation: str) -> None:
    if machine.own_attribute(cls, "__annotations__", None) is None:
        machine.set_own_attribute(cls, "__annotations__", {})
    cls.__annotations__[name] = _Annotation(annotation)
