"""The kinds of numbers, for `isinstance`."""

from typing import Any

from python import machine


class _Kind:
    def __init__(self, *classes: type) -> None:
        self._classes = classes

    def __instancecheck__(self, value: Any) -> bool:
        # NumPy's scalars count, but for its truth values, and no array does.
        if machine.special(value, "_library") == "numpy" and type(value) is not value._plain:
            return type(value._number()) in self._classes
        return isinstance(value, self._classes)

    def __or__(self, other: Any) -> Any:
        machine.refuse("Tilescope has no model of a union with a kind of number; use a tuple")


Number = Complex = Real = _Kind(int, float)
Integral = Rational = _Kind(int)
