"""The much-used parts of `types`."""

from typing import Any

from python import machine

NoneType = machine.NoneType


def MethodType(function: Any, owner: Any, /) -> Any:
    return lambda *args, **kwargs: function(owner, *args, **kwargs)


class SimpleNamespace:
    __module__ = "types"

    def __init__(self, **attributes: Any) -> None:
        vars(self).update(attributes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SimpleNamespace) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"namespace({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"
