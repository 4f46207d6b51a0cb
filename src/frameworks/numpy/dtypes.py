"""NumPy's element types, which JAX and TensorFlow take too."""

from typing import Any

from frameworks.shared.arrays import (
    FLOAT_LIMITS,
    FLOATS,
    SIGNED,
    TYPES,
    bounds_of,
    category,
    refuse,
    width,
)
from python import machine

_WORDS = {
    "float": "float64",
    "double": "float64",
    "single": "float32",
    "half": "float16",
    "int": "int64",
    "long": "int64",
    "short": "int16",
    "uint": "uint64",
}
_CODES = {
    "?": "bool",
    "b1": "bool",
    "e": "float16",
    "f": "float32",
    "d": "float64",
    "i": "int32",
    "l": "int64",
    "b": "int8",
    "B": "uint8",
}
_CODES.update({f"{name[0]}{width(name)}": name for name in TYPES if name[0] != "b"})


def name_of(given: Any) -> str:
    """The name of a type, from any of the ways in which it can be written."""
    if isinstance(given, str):
        word = given.lstrip("<=|")
        name = word if word in TYPES else _WORDS.get(word) or _CODES.get(word)
        if name is None:
            refuse(f"Tilescope has no model of the type {given!r}")
        return name
    if given is bool or given is int or given is float:
        return name_of(given.__name__)
    if hasattr(type(given), "_is_unknown") or given is str or given is object:
        refuse(
            f"Tilescope has no model of the type {machine.own_attribute(given, '_path', None) or given.__name__}"
        )
    if machine.own_attribute(given, "_numpy_name", None) is None:
        raise TypeError(f"a type such as np.float32 is needed here, not {given!r}")
    return given._numpy_name


class dtype:
    __module__ = "numpy"

    def __new__(cls, dtype: Any) -> Any:
        name = name_of(dtype)
        if name not in _made:
            _made[name] = made = object.__new__(cls)
            made.name = made._numpy_name = name
            made.itemsize, made.kind = (
                width(name),
                "f" if name in FLOATS else "i" if name in SIGNED else name[0],
            )
        return _made[name]

    name: str
    _numpy_name: str
    itemsize: int
    kind: str

    def __eq__(self, other: object) -> bool:
        is_type = (
            isinstance(other, str) or other in (bool, int, float)
            if isinstance(other, (str, type))
            else False
        )
        return (
            is_type or machine.own_attribute(other, "_numpy_name", None) is not None
        ) and self.name == name_of(other)

    _is_own_key = True

    def __deepcopy__(self, memo: Any) -> Any:
        return self

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return "dtype(bfloat16)" if self.name == "bfloat16" else f"dtype('{self.name}')"


_made: dict[str, Any] = {}


class iinfo:
    def __init__(self, int_type: Any) -> None:
        name = name_of(int_type)
        if category(name) != 1:
            raise ValueError(f"iinfo takes an integer type, not {name}")
        (self.min, self.max), self.bits = bounds_of(name), 8 * width(name)


class FloatInfo:
    """`scalar` makes a number of that type."""

    def __init__(self, name: str, scalar: Any) -> None:
        if name not in FLOATS:
            raise ValueError(f"finfo takes a float type, not {name}")
        most, eps, tiny = FLOAT_LIMITS[name]
        self.min, self.max, self.eps, self.tiny, self.smallest_normal = [
            scalar(limit) for limit in (-most, most, eps, tiny, tiny)
        ]
        self.bits = 8 * width(name)
