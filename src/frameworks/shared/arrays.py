"""What the tensors of every library have in common: types, conversions and steps that go cell by cell."""

import math
from collections.abc import Sequence
from typing import Any

from frameworks import graph
from frameworks.shared import layout
from python import machine
from python.library.unknown import _missing

FLOATS = ("float16", "bfloat16", "float32", "float64")
HALVES = FLOATS[:2]
SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
TYPES = ("bool", *SIGNED, *UNSIGNED, *FLOATS)

# For each float type: its greatest number, the gap above 1, and its least normal number.
FLOAT_LIMITS = {
    "float16": (65504.0, 2.0**-10, 2.0**-14),
    "bfloat16": (3.3895313892515355e38, 2.0**-7, 2.0**-126),
    "float32": (3.4028234663852886e38, 2.0**-23, 2.0**-126),
    "float64": (1.7976931348623157e308, 2.0**-52, 2.0**-1022),
}

_CLASSES = {
    "numpy": "numpy.ndarray",
    "pytorch": "torch.Tensor",
    "default": "Tensor",
    "jax": "jax.Array",
    "tensorflow": "tensorflow.Tensor",
}

refuse, whole = machine.refuse, machine.index
_Dynamic: Any = object


class Array(_Dynamic):
    """Each library's subclass sets its `_library`, the `_plain` class of its results, and whether
    it `_has_views`."""

    _has_views = False
    # None while its cells lie in row-major order.
    _strides: Any = None
    _is_read_only = False
    _shape: Any = property(graph.shape)
    _rank: Any = property(graph.rank)
    _type: Any = property(graph.dtype)

    def __len__(self) -> int:
        if self._rank == 0:
            raise TypeError("a scalar has no len()")
        return self._shape[0]

    def __iter__(self) -> Any:
        return (self[i] for i in range(len(self)))

    def _check_concrete(self) -> None:
        """Fails where the library would not let Python see the cells."""

    def _moved(self, y: Any) -> Any:
        """Marks a result that holds this tensor's own cells in other places."""
        return y

    def _check_value(self) -> None:
        """Like `_check_concrete`, but also fails for a value that is being differentiated."""
        self._check_concrete()

    def _number(self) -> Any:
        return graph.cells(self)[0] if self._rank == 0 else None

    def _only_cell(self) -> Any:
        self._check_concrete()
        graph.check_values()
        if self._rank != 0:
            raise TypeError(
                f"only a scalar can be a Python number, and this has shape {self._shape}"
            )
        return graph.cells(self)[0]

    def __bool__(self) -> bool:
        self._check_concrete()
        graph.check_values()
        if size_of(self) != 1:
            raise ValueError(f"the truth of {size_of(self)} cells is ambiguous; use any() or all()")
        return bool(graph.cells(self)[0])

    def __int__(self) -> int:
        return int(self._only_cell())

    def __float__(self) -> float:
        return float(self._only_cell())

    def __index__(self) -> int:
        if self._type in FLOATS:
            raise TypeError(f"a whole number is needed here, but this is a tensor of {self._type}")
        return self.__int__()

    def __format__(self, spec: str) -> str:
        if spec and self._rank > 0:
            raise TypeError(f"unsupported format string passed to {type(self).__name__}.__format__")
        return format(self._number(), spec) if spec else str(self)

    def __copy__(self) -> Any:
        return copy(self)

    def __deepcopy__(self, memo: Any) -> Any:
        return copy(self)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        owner = _CLASSES[self._library]
        return _missing(owner, name, type(self))()


def methods_of(cls: type) -> Any:
    """A decorator that makes a function a method too, under its own name and any others."""

    def method(function: Any, *names: str) -> Any:
        for name in names or (function.__name__,):
            setattr(cls, name, function)
        return function

    return method


def give_operators(cls: type, calls: dict[str, Any]) -> None:
    """`calls` are by the operators' own names, such as `add`. Comparisons need no reflection."""
    for name, call in calls.items():
        setattr(cls, f"__{name}__", call)
        if name not in ("lt", "le", "gt", "ge", "eq", "ne"):
            setattr(cls, f"__r{name}__", lambda self, other, call=call: call(other, self))


OPERATORS = {
    "add": "add", "sub": "sub", "mul": "mul", "truediv": "div", "floordiv": "floor_div", "mod": "mod", "pow": "pow",
    "and": "and", "or": "or", "xor": "xor", "lshift": "shift_left", "rshift": "shift_right",
    "lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal", "eq": "equal", "ne": "not_equal",
}  # fmt: skip
COMPARISONS = ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal")


def size_of(x: Any) -> int:
    return math.prod(x._shape)


def is_number(value: object) -> bool:
    return type(value) in (int, float, bool)


def category(dtype: str) -> int:
    """Truth values, integers and floats, in rising order."""
    return 2 if dtype in FLOATS else 0 if dtype == "bool" else 1


def width(dtype: str) -> int:
    return 1 if dtype == "bool" else int(dtype.lstrip("abfilnotu")) // 8


def bounds_of(dtype: str) -> tuple[int, int]:
    bits = 8 * width(dtype) - (dtype in SIGNED)
    return -(1 << bits) * (dtype in SIGNED), (1 << bits) - 1


def fits(number: Any, dtype: str) -> bool:
    if category(dtype) != 1:
        return True
    least, most = bounds_of(dtype)
    return least - 1 < number < most + 1


def wrapped(number: Any, dtype: str) -> Any:
    """A whole number as an integer type holds it, without any bits that do not fit."""
    if type(number) is not int or category(dtype) != 1:
        return number
    least, most = bounds_of(dtype)
    return (number - least) % (most - least + 1) + least


def wholes(values: Any) -> list[int]:
    """A list of whole numbers. A single number stands for a list of one."""
    if isinstance(values, Array):
        values._check_concrete()
        return [whole(cell) for cell in graph.cells(values)]
    return (
        [whole(value) for value in values]
        if isinstance(values, (list, tuple, range))
        else [whole(values)]
    )


def number_of(value: Any) -> Any:
    number = value._number() if isinstance(value, Array) else value
    if not is_number(number):
        raise TypeError(f"one number is needed here, not {type(value).__name__}")
    return number


def nested(cells: list[Any], shape: Sequence[int]) -> Any:
    if len(shape) < 2:
        return cells if shape else cells[0]
    row = math.prod(shape[1:])
    return [nested(cells[i * row : (i + 1) * row], shape[1:]) for i in range(shape[0])]


def cells_to_check(x: Any) -> list[Any]:
    """The cells to validate. With shapes alone there are none."""
    return graph.cells(x) if graph.is_known(x) else []


def to_list(x: Any) -> Any:
    graph.check_values()
    return nested(graph.cells(x), x._shape) if isinstance(x, Array) else x


def flattened(data: Any) -> tuple[list[int], list[Any]]:
    """The shape of nested lists, and what they hold: numbers, or tensors of one shape and numbers."""
    shape: list[int] = []
    items = [data]
    while items and any(isinstance(item, (list, tuple, range)) for item in items):
        if len(shape) == 8:
            refuse("a tensor has at most 8 axes here, and this list is nested deeper")
        if not all(
            isinstance(item, (list, tuple, range, Array)) and len(item) == len(items[0])
            for item in items
        ):
            raise ValueError("the rows of this list differ in length, so it is no tensor")
        shape.append(len(items[0]))
        rows, items = items, []
        for row in rows:
            items.extend(row)
    for item in items:
        if not is_number(item) and not isinstance(item, Array):
            if hasattr(type(item), "_is_unknown"):
                item()
            refuse(f"a tensor holds numbers here, not {type(item).__name__}")
    return shape, items


def highest(numbers: list[Any]) -> type:
    """Which of bool, int and float holds them all."""
    kinds = {type(number) for number in numbers}
    return float if float in kinds or not kinds else int if int in kinds else bool


def literal(
    cls: type, dtype: str, shape: Sequence[int], numbers: list[Any], label: str | None = "constant"
) -> Any:
    if (
        category(dtype) == 1
        and numbers
        and not (fits(min(numbers), dtype) and fits(max(numbers), dtype))
    ):
        raise OverflowError(f"a number here is outside the range of {dtype}")
    return graph.made(cls, dtype, shape, numbers, label)


def helper(model: Any, cells: Any, dtype: str = "int32", shape: Any = None) -> Any:
    """An input that only serves a call."""
    cells = list(cells)
    return graph.made(model._plain, dtype, [len(cells)] if shape is None else shape, cells, None)


def constant(model: Any, number: Any, dtype: str, shape: Sequence[int] = ()) -> Any:
    return graph.label(helper(model, [number], dtype, shape), "constant")


def cellwise(op: str, operands: Sequence[Any], options: Any = None) -> Any:
    y = graph.step(op, operands, options)
    for x in operands:
        if isinstance(x, Array) and x._strides is not None:
            return layout.laid_out_like(y, [x for x in operands if isinstance(x, Array)])
    return y


def apply(op: str, *operands: Any) -> Any:
    return cellwise(op, operands)


def compare(op: str, a: Any, b: Any) -> Any:
    """A number that an integer type cannot hold is compared as it is."""
    for x, number in ((a, b), (b, a)):
        if type(number) is int and isinstance(x, Array) and not fits(number, x._type):
            return cellwise(op, [float(own) if own is number else own for own in (a, b)])
    return cellwise(op, (a, b))


def copy(x: Any, dtype: str | None = None) -> Any:
    return cellwise("cast", (x,), {"dtype": dtype or x._type})


def cast(x: Any, dtype: str | None) -> Any:
    return x if dtype is None or x._type == dtype else copy(x, dtype)


def widened(x: Any) -> Any:
    """Half precision is worked on in float32."""
    return cast(x, "float32") if x._type in HALVES else x


def truth(x: Any) -> Any:
    return cast(x, "bool") if isinstance(x, Array) else bool(x)


def has_nan(x: Any) -> bool:
    return x._type in FLOATS and any(map(math.isnan, graph.cells(x)))


def is_all_finite(x: Any) -> bool:
    return x._type not in FLOATS or all(map(math.isfinite, cells_to_check(x)))
