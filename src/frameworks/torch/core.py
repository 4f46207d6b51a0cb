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
    cells_to_check,
    cellwise,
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
from python import machine

# The type of `...`, which stands for an argument that is left out where None would mean something else.
Omitted: Any = machine.ellipsis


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
    _is_view = False
    # The name of its `grad_fn`, with its place on the tape and its storage's writes at that time.
    _node: Any = None

    def __hash__(self) -> int:
        return id(self)

    _is_own_key = True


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


def is_plain(x: Any) -> bool:
    """Whether it is a tensor of floats that lie in row-major order."""
    return isinstance(x, Tensor) and x._strides is None and x._type in FLOATS


def requires_grad(x: Any, of_root: bool = False) -> bool:
    history = graph.history(x, of_root)
    return history is not None and history[0]


def is_leaf(x: Any, of_root: bool = False) -> bool:
    history = graph.history(x, of_root)
    if history is None or not history[0]:
        return True
    # A view or a copy that changes nothing is no step, and so has its source's history.
    return history[1] == "leaf" and (of_root or x._node is None or x._node[1] != history[2])


# The steps whose `grad_fn` has the step's own name, when a call is no more than that step.
_NAMED_AS_STEPS = """abs acos acosh add asin asinh atan atan2 atanh ceil cos cosh cumprod cumsum div erf exp expm1 flip floor
    gelu log log10 log1p log2 log_softmax logaddexp logsumexp maximum minimum mul neg reciprocal relu round rsqrt sigmoid sign
    silu sin sinh softmax softplus sort sqrt sub tan tanh transpose trunc where slice""".split()
_GRAD_FNS = {op: op.title().replace("_", "") for op in _NAMED_AS_STEPS} | {
    "log1p": "Log1P",
    "cast": "ToCopy",
    "concat": "Cat",
    "scatter": "CopySlices",
}


def named(y: Any, name: str, is_copy: bool = False) -> Any:
    """Sets what a result's `grad_fn` is called. With no name, that is not known. A final Backward0
    may be left out."""
    history = graph.history(y)
    if history is not None and (history[1] != "leaf" or y._is_view or is_copy):
        y._node = (name, history[2], graph.storage(y)[1])
    return y


def named_as_reshape(y: Any, x: Any) -> Any:
    if x._strides is layout.UNKNOWN:
        return named(y, "")
    if graph.storage(y)[0] != graph.storage(x)[0]:
        return named(y, "UnsafeView")
    return named(y, "View" if layout.is_contiguous(x) else "ReshapeAlias")


def grad_fn_name(x: Any) -> str | None:
    """It is None for a leaf, and empty if it is not known."""
    history = graph.history(x)
    if history is None or is_leaf(x):
        return None
    _, op, place = history
    name, then, writes = x._node or ("" if x._is_view else _GRAD_FNS.get(op, ""), place, None)
    if x._is_view and writes not in (None, graph.storage(x)[1]):
        name = "AsStrided"
    elif place != then:
        name = "CopySlices"
    return (
        name
        if name in ("", "CopySlices", "NotImplemented") or "Backward" in name
        else f"{name}Backward0"
    )


def known_grad_fn_name(x: Any) -> str | None:
    name = grad_fn_name(x)
    if name == "":
        refuse(
            "Tilescope does not know what PyTorch calls this tensor's grad_fn; print its .detach()"
        )
    return name


def whole(y: Any) -> Any:
    """Makes a result a tensor of its own, as PyTorch's is, although the call's last step may be a
    view here."""
    y._is_view = False
    return y


def apart(x: Any, cls: type, sharing: Any) -> Any:
    """A tensor with the same cells, which autograd does not know to be a view."""
    return whole(layout.with_strides(graph.alias(x, cls, sharing), x, layout.strides_of(x)))


def method(function: Any, *names: str) -> Any:
    return _attach(function, *names)


_UNDERIVED_IN_PLACE = ("AsinhBackward0", "AcoshBackward0", "AtanhBackward0")


def before_change(x: Any) -> Any:
    """Autograd keeps the old cells of a tensor that a call changes, if it needs them."""
    return graph.alias(x, x._plain, "copy") if graph.mode("grad") and requires_grad(x) else x


def changing(function: Any, *names: str) -> Any:
    """Makes a function a method, and also one that ends in _ and changes its tensor."""

    def in_place(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        for source in args:
            check_apart(self, source)
        y = function(
            self if any(own is self for own in args) else before_change(self), *args, **kwargs
        )
        if y._type not in FLOATS and graph.mode("grad") and requires_grad(self):
            refuse(f"Tilescope has no model of the gradient of {function.__name__}_")
        name = grad_fn_name(y)
        if name is not None and name in _UNDERIVED_IN_PLACE:
            y = without_gradient(y, name[:-1] + "1", f"{function.__name__}_, which has none", self)
        return replace(self, y)

    in_place.__name__ = f"{function.__name__}_"
    vars(in_place)["__wrapped__"] = function
    _attach(in_place, *[f"{name}_" for name in names])
    return _attach(function, *names)


_PARTS = ("Split", "SplitWithSizes", "Unbind", "BackwardHookFunctionBackward")


def _span(x: Any) -> tuple[int, int] | None:
    """Where its cells lie, if that is one unbroken run."""
    offsets = graph.cells(graph.offsets(x))
    if not offsets or not max(offsets) - min(offsets) + 1 == len(set(offsets)) == len(offsets):
        return None
    return min(offsets), max(offsets) + 1


def check_apart(target: Any, source: Any) -> None:
    """PyTorch reads and writes cell by cell, so a source must not hold the target's cells in other
    places."""
    if not isinstance(source, Tensor) or graph.storage(source)[0] != graph.storage(target)[0]:
        return
    written, read = [cells_to_check(graph.offsets(x)) for x in (target, source)]
    if (written == read and target._shape == source._shape) or set(written).isdisjoint(read):
        return
    if _span(target) and _span(source):
        graph.objection(
            "the tensor that is written to and the one that is read share some cells; clone() one first"
        )
    elif graph.mode("strict"):
        refuse(
            "this reads cells that it also writes, and PyTorch's result then depends on its order of work; clone() first"
        )


def check_writable(target: Any, may_overlap: bool = False) -> None:
    if graph.mode("grad") and requires_grad(target, True) and is_leaf(target, True):
        graph.objection(
            "a leaf that requires a gradient, or a view of one, cannot be changed in place. Do it under torch.no_grad()"
        )
    if (
        graph.mode("grad")
        and target._is_view
        and target._node
        and target._node[0] in _PARTS
        and requires_grad(target)
    ):
        graph.objection(
            "this is one of several views that a call gave, and autograd cannot follow a change to it in place"
        )
    if layout.overlaps(target) and not may_overlap:
        raise RuntimeError(
            "several cells of this tensor lie in one place, so it cannot be written to; clone() it first"
        )


def replace(target: Any, value: Any, may_overlap: bool = False) -> Any:
    """Puts a result in place of a tensor's cells."""
    check_writable(target, may_overlap)
    if value._shape != target._shape:
        raise RuntimeError(
            f"a tensor of shape {target._shape} cannot take a result of shape {value._shape} in place"
        )
    if category(value._type) > category(target._type):
        raise RuntimeError(
            f"a tensor of {target._type} cannot take a result of {value._type} in place"
        )
    if value is target:
        return target
    name = grad_fn_name(value)
    graph.write(target, cast(value, target._type))
    return target if target._is_view or name is None else named(target, name)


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
        raise TypeError("this needs its sizes, given either by position or by keyword")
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
    wanted = graph.dtype(first)
    for x in others:
        if x is not None and graph.dtype(x) != wanted:
            raise RuntimeError(f"{name} takes tensors of one type, not {first._type} and {x._type}")


def forbid_truths(name: str, *operands: Any) -> None:
    if not is_plain(operands[0]) and graph.common_type(Tensor, operands) == "bool":
        raise RuntimeError(f"{name} takes no truth values")


class Size(tuple):
    __module__ = "torch"

    def __new__(cls, sizes: Any = (), /) -> Any:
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


def without_gradient(y: Any, name: str, what: str, *inputs: Any) -> Any:
    """Refuses a backward pass through y, for corner cases where PyTorch's formula differs from that
    of the steps here."""
    if not graph.mode("grad") or y._type not in FLOATS:
        return y
    tensors = [x for x in inputs if isinstance(x, Tensor)]
    return named(
        graph.customised(
            y, tensors, [], lambda dy: refuse(f"Tilescope has no model of the gradient of {what}")
        ),
        name,
    )


def check_untracked(name: str, x: Any) -> None:
    if graph.mode("grad") and requires_grad(x):
        refuse(f"{name} has no gradient, so it takes only a tensor that requires none here")


def common_type(*operands: Any) -> str:
    name = graph.common_type(Tensor, operands)
    return USUAL[float] if name == "float32" and not _has_floats(operands) else name


def _has_floats(operands: Any) -> bool:
    return any(isinstance(x, Array) and x._type in FLOATS for x in operands)


def apply(op: str, *operands: Any) -> Any:
    """Runs a step. Integers become PyTorch's default float type, where a plain step would make them
    float32."""
    y = cellwise(op, operands)
    if USUAL[float] == "float32" or y._type != "float32" or _has_floats(operands):
        return y
    first = int(op == "where")
    numbers = [
        cast(x, USUAL[float])
        if isinstance(x, Array)
        else graph.made(Tensor, USUAL[float], [], [x], "constant")
        for x in operands[first:]
    ]
    return cellwise(op, [*operands[:first], *numbers])


def checked(function: Any, check: Any) -> Any:
    """For a call whose overloads one signature cannot tell apart. `check` gets the arguments as they were passed."""

    def call(*args: Any, **kwargs: Any) -> Any:
        check(args, kwargs)
        return function(*args, **kwargs)

    vars(call)["__wrapped__"] = function
    return machine.rename(call, function.__name__)
