"""What Tilescope does not have. Importing or naming it is no error, and using it is refused."""

from typing import Any, NoReturn

from python import machine
from python.library.objects import _extends


class _Unknown:
    _is_unknown = True
    _path: str
    _module: Any

    def __init__(self, path: str, module: Any = None) -> None:
        vars(self).update(_path=path, _module=module)

    def __getattr__(self, name: str) -> Any:
        return _Unknown(f"{self._path}.{name}")

    def __getitem__(self, key: Any) -> Any:
        """It may be a type in an annotation."""
        return self

    __or__ = __ror__ = __getitem__

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        module, _, name = self._path.rpartition(".")
        near = self._module and machine.nearest(name, self._module)
        hint = f". The nearest that is known is {module}.{near}" if near else ""
        machine.refuse(f"{self._path} is not known here{hint}")

    def __instancecheck__(self, value: Any) -> bool:
        """Nothing here can be of these."""
        return False if self._path in ("bytes", "bytearray", "complex") else self._refuse()

    def _as_base(self) -> type:
        """A class may extend it, as long as that class is never used."""

        class Base:
            def __new__(cls, *args: Any, **kwargs: Any) -> Any:
                self._refuse()

        return Base


for _name in (
    "call bool len iter contains index int float repr str format neg invert enter exit setattr setitem "
    "subclasscheck eq lt le gt ge add radd sub rsub mul rmul truediv rtruediv pow rpow "
    "matmul rmatmul"
).split():
    setattr(_Unknown, f"__{_name}__", _Unknown._refuse)
machine.set_own_attribute(_Unknown, "_number", _Unknown._refuse)


@_extends(machine.module)
class _Module:
    def __getattr__(self: Any, name: str) -> Any:
        module = machine.submodule(f"{self.__name__}.{name}")
        if module is None:
            own = machine.own_attribute(self, "__getattr__", None)
            return _Unknown(f"{self.__name__}.{name}", self) if own is None else own(name)
        setattr(self, name, module)
        return module

    def __repr__(self: Any) -> str:
        return f"<module '{self.__name__}'>"


(
    aiter, anext, breakpoint, bytearray, bytes, compile, complex, dir, eval, exec, exit, globals,
    help, input, locals, memoryview, open, quit, ExceptionGroup,
) = map(_Unknown, """
    aiter anext breakpoint bytearray bytes compile complex dir eval exec exit globals
    help input locals memoryview open quit ExceptionGroup
""".split())  # fmt: skip
