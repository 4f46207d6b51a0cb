"""What Tilescope does not have. Importing or naming it is no error, and using it is refused."""

from typing import Any, NoReturn

from python import machine
from python.library.objects import _extends

# How the paths start of what reads a file or the network.
_READERS = tuple(
    """open. torch.load. torch.hub. numpy.load numpy.fromfile. pandas.read_ pickle.load.
    json.load. PIL.Image.open. urllib. requests. torchvision.datasets. torchtext. datasets. transformers.
    tiktoken. tensorflow_datasets. keras.datasets. tensorflow.keras.datasets. sklearn.datasets.load_
    sklearn.datasets.fetch_""".split()
)


class _Unknown:
    _is_unknown = True
    _path: str
    _remark: str

    def __init__(self, path: str, remark: str = " is not known here") -> None:
        vars(self).update(_path=path, _remark=remark)

    def __getattr__(self, name: str) -> Any:
        return _Unknown(f"{self._path}.{name}")

    def __getitem__(self, key: Any) -> Any:
        """It may be a type in an annotation."""
        return self

    __or__ = __ror__ = __getitem__

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        if f"{self._path}.".startswith(_READERS):
            machine.refuse(
                f"{self._path} needs a file or a download, and code here reaches neither. Add the data to the scene as a tensor and use it by its name, or make it in the code, as sklearn.datasets.make_moons does"
            )
        machine.refuse(self._path + self._remark)

    def __instancecheck__(self, value: Any) -> bool:
        """No value here can be bytes, a bytearray or a complex number."""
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


def _require(path: str) -> None:
    """For an import that has a fallback. A missing part of a known library is still no error."""
    root = path.split(".")[0]
    if machine.submodule(root) is None and machine.submodule(path) is None:
        raise ModuleNotFoundError(f"No module named '{root}'")


def _missing(path: str, name: str, owner: Any) -> Any:
    """An attribute that is not here. If the real thing lacks it too, that is the code's own slip."""
    is_real = None if name.startswith("_") else machine.really_has(path, name)
    near = machine.nearest(name, owner)
    if is_real is False:
        hint = f". Did you mean {near}?" if near else ""
        raise AttributeError(f"{path} has no attribute '{name}', here or in the real library{hint}")
    remark = (
        " is in the real library, but Tilescope has no model of it"
        if is_real
        else " is not known here"
    )
    hint = f". The nearest that is known is {path}.{near}" if near else ""
    return _Unknown(f"{path}.{name}", remark + hint)


@_extends(machine.module)
class _Module:
    def __getattr__(self: Any, name: str) -> Any:
        module = machine.submodule(f"{self.__name__}.{name}")
        if module is None:
            own = machine.own_attribute(self, "__getattr__", None)
            return _missing(self.__name__, name, self) if own is None else own(name)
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
