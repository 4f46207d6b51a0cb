"""The built-in exceptions."""

from typing import Any

from python import machine
from python.library.objects import _lacks


class BaseException:
    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        made = object.__new__(cls)
        machine.set_own_attribute(made, "_.args", args)
        return made

    def __init__(self, *args: Any) -> None:
        self.args = args

    args: Any = property(
        lambda self: machine.own_attribute(self, "_.args", ()),
        lambda self, args: machine.set_own_attribute(self, "_.args", tuple(args)),
    )

    def with_traceback(self, traceback: Any) -> Any:
        return self

    def __str__(self) -> str:
        return str(self.args[0] if len(self.args) == 1 else self.args or "")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.args))})"


machine.set_own_attribute(BaseException, "_.module", "builtins")
_lacks(BaseException, "__cause__ __context__ __notes__ __suppress_context__ __traceback__ add_note")

_classes: dict[str, Any] = {}


def _derived(name: str, base: type) -> Any:
    _classes[name] = machine.rename(machine.new_class(_derived, [base]), name)
    machine.set_own_attribute(_classes[name], "_.module", "builtins")
    return _classes[name]


def _failure(name: str, reason: str) -> Any:
    """The exception for something that went wrong in Rust."""
    return _classes.get(name, RuntimeError)(reason)


GeneratorExit = _derived("GeneratorExit", BaseException)
KeyboardInterrupt = _derived("KeyboardInterrupt", BaseException)
SystemExit = _derived("SystemExit", BaseException)
Exception = _derived("Exception", BaseException)
ArithmeticError = _derived("ArithmeticError", Exception)
FloatingPointError = _derived("FloatingPointError", ArithmeticError)
OverflowError = _derived("OverflowError", ArithmeticError)
ZeroDivisionError = _derived("ZeroDivisionError", ArithmeticError)
AssertionError = _derived("AssertionError", Exception)
AttributeError = _derived("AttributeError", Exception)
ImportError = _derived("ImportError", Exception)
ModuleNotFoundError = _derived("ModuleNotFoundError", ImportError)
LookupError = _derived("LookupError", Exception)
IndexError = _derived("IndexError", LookupError)
KeyError = _derived("KeyError", LookupError)
MemoryError = _derived("MemoryError", Exception)
NameError = _derived("NameError", Exception)
UnboundLocalError = _derived("UnboundLocalError", NameError)
IOError = OSError = _derived("OSError", Exception)
FileNotFoundError = _derived("FileNotFoundError", OSError)
FileExistsError = _derived("FileExistsError", OSError)
PermissionError = _derived("PermissionError", OSError)
TimeoutError = _derived("TimeoutError", OSError)
ConnectionError = _derived("ConnectionError", OSError)
EOFError = _derived("EOFError", Exception)
RuntimeError = _derived("RuntimeError", Exception)
NotImplementedError = _derived("NotImplementedError", RuntimeError)
RecursionError = _derived("RecursionError", RuntimeError)
StopIteration = _derived("StopIteration", Exception)
SyntaxError = _derived("SyntaxError", Exception)
SystemError = _derived("SystemError", Exception)
TypeError = _derived("TypeError", Exception)
ValueError = _derived("ValueError", Exception)
UnicodeError = _derived("UnicodeError", ValueError)
UnicodeDecodeError = _derived("UnicodeDecodeError", UnicodeError)
Warning = _derived("Warning", Exception)
DeprecationWarning = _derived("DeprecationWarning", Warning)
FutureWarning = _derived("FutureWarning", Warning)
RuntimeWarning = _derived("RuntimeWarning", Warning)
UserWarning = _derived("UserWarning", Warning)

KeyError.__str__ = lambda self: repr(self.args[0]) if len(self.args) == 1 else str(self.args or "")


_lacks(OSError, "errno filename strerror")
StopIteration.value = property(
    lambda self: (
        self.args[0]
        if self.args
        else machine.refuse("Tilescope has no model of what a generator returns")
    )
)
