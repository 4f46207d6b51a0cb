"""PyTorch's tensor and types, and what all its calls need."""

import math
from typing import Any

from frameworks import graph
from frameworks.shared import layout
from frameworks.shared.arrays import (
    FLOATS,
    TYPES,
    Array,
    bounds_of,
    cast,
    category,
    copy,
    fits,
    flattened,
    highest,
    is_number,
    literal,
    methods_of,
    number_of,
    refuse,
    width,
)
from frameworks.shared.shapes import stacked


class NumpyWords:
    """PyTorch's built-in functions also take NumPy's keywords."""

    axis, keepdims, x, a, x1, x2 = "dim", "keepdim", "input", "input", "input", "other"


class dtype:
    __module__ = "torch"

    def __init__(self, name: str) -> None:
        self._name, self.is_floating_point, self.itemsize = name, name in FLOATS, width(name)

    def __repr__(self) -> str:
        return f"torch.{self._name}"

    def __deepcopy__(self, memo: Any) -> Any:
        return self


DTYPES = {name: dtype(name) for name in TYPES}
# What Python's numbers become. `torch.set_default_dtype` changes the last.
USUAL = {bool: "bool", int: "int64", float: "float32"}


class Tensor(Array):
    __module__ = "torch"
    _library = "pytorch"
    _has_views = True
    _grad: Any = None

    def __hash__(self) -> int:
        return id(self)

    def _as_key(self) -> Any:
        return self


Tensor._plain = Tensor
_attach = methods_of(Tensor)


def type_name(given: Any, usual: Any = None) -> Any:
    if given is None:
        return usual
    if given in (bool, int, float):
        return "float64" if given is float else USUAL[given]
    if not isinstance(given, dtype):
        raise TypeError(f"a type such as torch.float32 is needed here, not {given!r}")
    return given._name


def requires_grad(x: Any, of_root: bool = False) -> bool:
    history = graph.history(x, of_root)
    return history is not None and history[0]


def is_leaf(x: Any, of_root: bool = False) -> bool:
    history = graph.history(x, of_root)
    return history is None or not history[0] or history[1] == "leaf"


# What PyTorch calls the gradient of a step, where that is not its name in capitals.
_GRAD_FNS = {
    "cast": "ToCopy",
    "reshape": "View",
    "concat": "Cat",
    "broadcast": "Expand",
    "gather": "Index",
    "matmul": "Mm",
    "scatter": "CopySlices",
}
_named: dict[int, str] = {}


def named(y: Any, name: str) -> Any:
    """Says what a result's `grad_fn` is called. A name that ends in no digit gets Backward0."""
    history = graph.history(y)
    if history is not None and history[1] != "leaf":
        _named[history[2]] = name
    return y


def grad_fn_name(x: Any) -> str | None:
    history = graph.history(x)
    if history is None or is_leaf(x):
        return None
    _, op, place = history
    name = _named.get(place) or _GRAD_FNS.get(op) or op.title().replace("_", "")
    return name if name == "CopySlices" or "Backward" in name else f"{name}Backward0"


def method(function: Any, *names: str) -> Any:
    return _attach(function, *names)


def changing(function: Any, *names: str) -> Any:
    """Makes a function a method, and also one that ends in _ and changes its tensor."""

    def in_place(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return replace(self, function(self, *args, **kwargs))

    in_place.__name__ = f"{function.__name__}_"
    vars(in_place)["__wrapped__"] = function
    _attach(in_place, *[f"{name}_" for name in names])
    return _attach(function, *names)


def check_writable(target: Any) -> None:
    if graph.mode("grad") and requires_grad(target, True) and is_leaf(target, True):
        graph.objection(
            "a leaf that requires a gradient, or a view of one, cannot be changed in place. Do it under torch.no_grad()"
        )
    if layout.overlaps(target):
        raise RuntimeError(
            "several cells of this tensor lie in one place, so it cannot be written to; clone() it first"
        )


def replace(target: Any, value: Any) -> Any:
    """Puts a result in place of a tensor's cells."""
    check_writable(target)
    if value._shape != target._shape:
        raise RuntimeError(
            f"a tensor of shape {target._shape} cannot take a result of shape {value._shape} in place"
        )
    if category(value._type) > category(target._type):
        raise RuntimeError(
            f"a tensor of {target._type} cannot take a result of {value._type} in place"
        )
    return target if value is target else graph.write(target, cast(value, target._type))


def held(number: Any, name: str) -> Any:
    """A number as a cell of that type, which must not overflow."""
    number = number_of(number)
    if name in FLOATS:
        overflows = math.isfinite(number) and math.isinf(graph.rounded(name, number))
    else:
        overflows = not fits(number, name) and not (
            name == "uint8" and type(number) is int and -256 < number < 0
        )
    if overflows:
        raise RuntimeError(f"{number} cannot be converted to {name} without overflow")
    return (
        number
        if name in FLOATS
        else bool(number)
        if name == "bool"
        else int(number) % (bounds_of(name)[1] + 1)
        if name == "uint8"
        else int(number)
    )


def shared(array: Any) -> Any:
    """A NumPy array as a tensor on the same storage."""
    if any(stride < 0 for stride in array._strides or ()):
        raise ValueError("PyTorch takes no array with a negative stride; make a .copy() first")
    x = graph.alias(array, Tensor, "view")
    x._strides = array._strides
    return x


def tensor_of(data: Any, name: str | None = None) -> Any:
    """A new tensor with no history."""
    if isinstance(data, Array):
        if data._library not in ("pytorch", "default", "numpy"):
            refuse("PyTorch takes another library's tensor here only by way of NumPy")
        own = graph.alias(data, Tensor, "detached") if isinstance(data, Tensor) else shared(data)
        return copy(own, name)
    shape, items = flattened(data)
    arrays = [item for item in items if not is_number(item)]
    if not arrays:
        name = name or USUAL[highest(items)]
        return literal(
            Tensor, name, shape, [held(item, name) for item in items] if name == "uint8" else items
        )
    if any(isinstance(item, Tensor) and math.prod(item._shape) != 1 for item in arrays):
        raise ValueError("only tensors of one cell can stand in a list here; use torch.stack")
    if name is None:
        kinds = {item._type if isinstance(item, Array) else USUAL[type(item)] for item in items}
        name = graph.common_type(
            Tensor, [graph.made(Tensor, kind, [1], [0], None) for kind in kinds]
        )
    if all(isinstance(item, Tensor) or item._rank == 0 for item in arrays):
        return literal(
            Tensor,
            name,
            shape,
            [item if is_number(item) else graph.cells(item)[0] for item in items],
        )
    return stacked(
        shape, [item if is_number(item) else shared(item) for item in items], name, Tensor
    )


def tensors_of(given: Any) -> list[Any]:
    if not isinstance(given, (list, tuple)) or not all(isinstance(item, Tensor) for item in given):
        raise TypeError("a list or a tuple of tensors is needed here")
    if not given:
        raise RuntimeError("at least one tensor is needed here")
    return list(given)


def sizes_of(args: tuple[Any, ...], by_keyword: Any = None) -> Any:
    """A tuple, or else the arguments themselves, as in `x.view(2, 3)`."""
    if (by_keyword is None) == (not args):
        raise TypeError("sizes are needed here, once")
    sizes = (
        by_keyword
        if by_keyword is not None
        else args[0]
        if len(args) == 1 and isinstance(args[0], (list, tuple))
        else args
    )
    if not isinstance(sizes, (list, tuple)):
        raise TypeError(f"a tuple of whole numbers is needed here, not {type(sizes).__name__}")
    return [range(size).stop for size in sizes]


def require_floats(name: str, *tensors: Any) -> None:
    for x in tensors:
        if x is not None and x._type not in FLOATS:
            raise RuntimeError(f"{name} takes floats, not {x._type}")


def require_one_type(name: str, first: Any, *others: Any) -> None:
    for x in others:
        if x is not None and x._type != first._type:
            raise RuntimeError(f"{name} takes tensors of one type, not {first._type} and {x._type}")


def forbid_truths(name: str, *operands: Any) -> None:
    if graph.common_type(Tensor, operands) == "bool":
        raise RuntimeError(f"{name} takes no truth values")


class Size(tuple):
    __module__ = "torch"

    def __new__(cls, sizes: Any = ()) -> Any:
        return super().__new__(cls, [range(size).stop for size in sizes])

    def __getitem__(self, key: Any) -> Any:
        part = tuple.__getitem__(self, key)
        return Size(part) if isinstance(key, slice) else part

    def __add__(self, other: Any) -> Any:
        return Size([*self, *other]) if isinstance(other, tuple) else NotImplemented

    def __radd__(self, other: Any) -> Any:
        return Size([*other, *self]) if isinstance(other, tuple) else NotImplemented

    def numel(self) -> int:
        return math.prod(self)

    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"


class Pair(tuple):
    """What `max`, `sort` and their kin give."""

    _maker: str
    values = property(lambda self: self[0])
    indices = property(lambda self: self[1])

    def __new__(cls, maker: str, values: Any, indices: Any) -> Any:
        pair = super().__new__(cls, (values, indices))
        pair._maker = maker
        return pair

    def __repr__(self) -> str:
        return f"torch.return_types.{self._maker}(\nvalues={self[0]!r},\nindices={self[1]!r})"
