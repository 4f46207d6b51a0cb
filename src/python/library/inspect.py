"""The few questions that model files ask about a function."""

from typing import Any

from python import machine


def isclass(object: Any) -> bool:
    return isinstance(object, type)


def ismethod(object: Any) -> bool:
    return isinstance(object, machine.method)


def isfunction(object: Any) -> bool:
    if not isinstance(object, machine.function):
        return False
    if not machine.parts(object)[2]:
        machine.refuse("Tilescope does not know whether the real library writes this in Python")
    return True


class _Partial:
    def __init__(self, what: str, **known: Any) -> None:
        vars(self).update(known, _what=what)

    def __getattr__(self, name: str) -> Any:
        machine.refuse(f"Tilescope knows only the names in a signature, and no {name}")

    def __repr__(self) -> str:
        machine.refuse(f"Tilescope cannot print {self._what}")


def _names(callee: Any) -> list[str]:
    """A library's parameters here need not be the real ones, so its class has to list those."""
    if isclass(callee):
        listed = machine.own_attribute(callee, "_real_parameters", None)
        return listed.split() if listed else _names(callee.__init__)[1:]
    if ismethod(callee):
        return _names(callee.__func__)[1:]
    if not isinstance(callee, machine.function) or not machine.parts(callee)[2]:
        machine.refuse("Tilescope does not know this signature")
    inner = machine.own_attribute(callee, "__wrapped__", None)
    return machine.parameters(callee) if inner is None else _names(inner)


def signature(obj: Any) -> Any:
    if not callable(obj):
        raise TypeError(f"{obj!r} is not a callable object")
    parameters = {name: _Partial("a parameter", name=name) for name in _names(obj)}
    return _Partial("a signature", parameters=parameters)
