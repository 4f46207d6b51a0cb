"""What `class` calls, and what calling a class does."""

from typing import Any

from python import machine


def _build_class(body: Any, /, *bases: Any, metaclass: Any = None, **keywords: Any) -> type:
    if metaclass is not None:
        bases = (*bases, metaclass._as_base())
    known = [base if isinstance(base, type) else base._as_base() for base in bases]
    cls = machine.new_class(
        body, [base for i, base in enumerate(known) if base not in known[i + 1 :]]
    )
    body(cls)
    for name in machine.own_names(cls):
        member = machine.own_attribute(cls, name, None)
        if name in ("__init_subclass__", "__class_getitem__") and type(member) is machine.function:
            machine.set_own_attribute(cls, name, classmethod(member))
        elif name in ("__getattribute__", "__del__"):
            machine.refuse(f"Tilescope has no model of {name}")
        elif machine.special(member, "__set_name__") is not None:
            member.__set_name__(cls, name)
    super(cls, cls).__init_subclass__(**keywords)
    return cls


def _construct(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
    is_plain = cls.__new__ is object.__new__
    made = cls.__new__(cls) if is_plain else cls.__new__(cls, *args, **kwargs)
    initialise = machine.special(made, "__init__")
    if isinstance(made, cls) and (is_plain or initialise is not object.__init__):
        initialise(made, *args, **kwargs)
    return made


def _annotate(cls: type, name: str, annotation: str) -> None:
    if machine.own_attribute(cls, "__annotations__", None) is None:
        machine.set_own_attribute(cls, "__annotations__", {})
    cls.__annotations__[name] = annotation
