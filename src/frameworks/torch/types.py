"""Element types, devices and settings. Every tensor lies on the CPU."""

import builtins
from typing import Any

from frameworks import graph
from frameworks.hints import Type
from frameworks.shared.arrays import FLOAT_LIMITS, bounds_of, category, refuse, width
from frameworks.torch import core, printing

Tensor, Size, dtype = core.Tensor, core.Size, core.dtype
(
    bool,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
    float16,
    bfloat16,
    float32,
    float64,
) = core.DTYPES.values()
half, float, double, short, int, long = float16, float32, float64, int16, int32, int64
pi, e, inf, nan = 3.141592653589793, 2.718281828459045, builtins.float("inf"), builtins.float("nan")
newaxis = None
__version__ = "2.16.0"


class device:
    __module__ = "torch"

    def __init__(self, type: Any, index: Any = None) -> None:
        self.type, _, written = str(type).partition(":")
        self.index = builtins.int(written) if written else index

    def __str__(self) -> str:
        return self.type if self.index is None else f"{self.type}:{self.index}"

    def __repr__(self) -> str:
        return f"device(type='{self.type}'{'' if self.index is None else f', index={self.index}'})"

    def __eq__(self, other: object) -> Any:
        return isinstance(other, device) and str(self) == str(other)

    def __hash__(self) -> builtins.int:
        return hash(str(self))


class _Constant:
    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return f"torch.{self._name}"


strided, contiguous_format, preserve_format = map(
    _Constant, ("strided", "contiguous_format", "preserve_format")
)


class finfo:
    def __init__(self, type: Type = None) -> None:
        name = core.type_name(type or get_default_dtype())
        if name not in FLOAT_LIMITS:
            raise TypeError(f"finfo takes a float type, not {name}")
        self.max, self.eps, self.tiny = FLOAT_LIMITS[name]
        self.min, self.smallest_normal, self.bits = -self.max, self.tiny, 8 * width(name)


class iinfo:
    def __init__(self, type: Type) -> None:
        name = core.type_name(type)
        if category(name) != 1:
            raise TypeError(f"iinfo takes an integer type, not {name}")
        (self.min, self.max), self.bits = bounds_of(name), 8 * width(name)


def is_tensor(obj: Any, /) -> Any:
    return isinstance(obj, Tensor)


def get_default_dtype() -> Any:
    return core.DTYPES[core.USUAL[builtins.float]]


def set_default_dtype(d: Type, /) -> None:
    if not isinstance(d, dtype) or not d.is_floating_point:
        raise TypeError("only a float type can be the default")
    if d not in (float32, float64):
        refuse("the default type is float32 or float64 here")
    core.USUAL[builtins.float] = d._name


def result_type(tensor: Any, other: Any) -> Any:
    return core.DTYPES[core.common_type(tensor, other)]


def promote_types(type1: Type, type2: Type) -> Any:
    return result_type(
        *[graph.made(Tensor, core.type_name(own), [1], [0], None) for own in (type1, type2)]
    )


def set_printoptions(
    precision: Any = None,
    threshold: Any = None,
    edgeitems: Any = None,
    linewidth: Any = None,
    profile: str | None = None,
    sci_mode: Any = None,
) -> None:
    if profile is not None:
        printing.OPTIONS.update(printing.PROFILES.get(profile, {}))
    given = {
        "precision": precision,
        "threshold": threshold,
        "edgeitems": edgeitems,
        "linewidth": linewidth,
    }
    printing.OPTIONS.update(
        {name: value for name, value in given.items() if value is not None}, sci_mode=sci_mode
    )
