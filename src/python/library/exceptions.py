"""The built-in exceptions."""

from typing import Any

from python import machine


class BaseException:
    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        made = object.__new__(cls)
        made.args = args
        return made

    def __init__(self, *args: Any) -> None:
        self.args = args

    def __str__(self) -> str:
        return str(self.args[0] if len(self.args) == 1 else self.args or "")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.args))})"


_classes: dict[str, Any] = {}


def _derived(name: str, base: type) -> Any:
    _classes[name] = machine.rename(machine.new_class(_derived, [base]), name)
    return _classes[name]


def _failure(name: str, reason: str) -> Any:
    """The exception for something that went wrong in Rust."""
    return _classes.get(name, RuntimeError)(reason)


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
OSError = _derived("OSError", Exception)
FileNotFoundError = _derived("FileNotFoundError", OSError)
RuntimeError = _derived("RuntimeError", Exception)
NotImplementedError = _derived("NotImplementedError", RuntimeError)
RecursionError = _derived("RecursionError", RuntimeError)
StopIteration = _derived("StopIteration", Exception)
TypeError = _derived("TypeError", Exception)
ValueError = _derived("ValueError", Exception)
Warning = _derived("Warning", Exception)
DeprecationWarning = _derived("DeprecationWarning", Warning)
FutureWarning = _derived("FutureWarning", Warning)
RuntimeWarning = _derived("RuntimeWarning", Warning)
UserWarning = _derived("UserWarning", Warning)

KeyError.__str__ = lambda self: repr(self.args[0]) if len(self.args) == 1 else str(self.args or "")
