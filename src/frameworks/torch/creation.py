"""Calls that make a tensor."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Ints, Type
from frameworks.shared import layout, selection, shapes
from frameworks.shared.arrays import FLOATS, Array, apply, cast, copy, fits, is_number, refuse
from frameworks.torch import core, types
from frameworks.torch.core import Omitted, Tensor, method, sizes_of, type_name
from python import machine


def _finished(x: Any, requires_grad: bool) -> Any:
    return x.requires_grad_() if requires_grad else x


def tensor(
    data: Data,
    *,
    dtype: Type = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Any:
    return _finished(core.tensor_of(data, type_name(dtype)), requires_grad)


def as_tensor(data: Data, *, dtype: Type = None, device: Any = None) -> Any:
    if isinstance(data, Array) and data._library == "numpy" and type(data) is data._plain:
        data = core.shared(data)
    return (
        cast(data, type_name(dtype))
        if isinstance(data, Tensor)
        else core.tensor_of(data, type_name(dtype))
    )


def asarray(obj: Data, *, dtype: Type = None, device: Any = None) -> Any:
    return as_tensor(obj, dtype=dtype)


def from_numpy(ndarray: Any, /) -> Any:
    if not (
        isinstance(ndarray, Array)
        and ndarray._library == "numpy"
        and type(ndarray) is ndarray._plain
    ):
        raise TypeError(f"from_numpy takes a NumPy array, not {type(ndarray).__name__}")
    return core.shared(ndarray)


def _legacy(name: str) -> Any:
    def make(*data: Any) -> Any:
        if not data or isinstance(data[0], core.Size) or all(type(size) is int for size in data):
            return zeros(*data or [0], dtype=core.DTYPES[name])
        (cells,) = data
        if is_number(cells) or (isinstance(cells, Tensor) and cells._type != name):
            raise TypeError(f"this takes sizes, a list, or a tensor of {name}")
        return (
            shapes.same(cells)
            if isinstance(cells, Tensor)
            else as_tensor(cells, dtype=core.DTYPES[name])
        )

    vars(make)["_name"] = name
    return make


FloatTensor, DoubleTensor, HalfTensor = _legacy("float32"), _legacy("float64"), _legacy("float16")
LongTensor, IntTensor, ByteTensor, BoolTensor = (
    _legacy("int64"),
    _legacy("int32"),
    _legacy("uint8"),
    _legacy("bool"),
)
machine.set_own_attribute(
    Tensor,
    "_make",
    lambda *data: (
        shapes.same(*data)
        if data and isinstance(data[0], Tensor)
        else _legacy(core.USUAL[float])(*data)
    ),
)


def _filled(
    label: str, number: Any, sizes: Any, name: str, requires_grad: bool, cls: type = Tensor
) -> Any:
    return _finished(graph.made(cls, name, sizes, [core.held(number, name)], label), requires_grad)


def _like(y: Any, model: Any, requires_grad: bool) -> Any:
    return _finished(
        y if model._strides is None else layout.laid_out_like(y, [model]), requires_grad
    )


def _fillers(label: str, number: int) -> tuple[Any, Any]:
    def of_size(
        *sizes: Any,
        size: Any = None,
        dtype: Type = None,
        device: Any = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
    ) -> Any:
        return _filled(
            label, number, sizes_of(sizes, size), type_name(dtype, core.USUAL[float]), requires_grad
        )

    def like(
        input: Tensor,
        *,
        dtype: Type = None,
        device: Any = None,
        requires_grad: bool = False,
        memory_format: Any = None,
    ) -> Any:
        return _like(
            _filled(f"{label}_like", number, input._shape, type_name(dtype, input._type), False),
            input
            if memory_format in (None, types.preserve_format)
            else input.contiguous(memory_format=memory_format),
            requires_grad,
        )

    def new(
        self: Any,
        *sizes: Any,
        size: Any = None,
        dtype: Type = None,
        device: Any = None,
        requires_grad: bool = False,
    ) -> Any:
        return _filled(
            f"new_{label}",
            number,
            sizes_of(sizes, size),
            type_name(dtype, self._type),
            requires_grad,
            self._plain,
        )

    method(machine.rename(new, f"new_{label}"))
    return of_size, like


zeros, zeros_like = _fillers("zeros", 0)
ones, ones_like = _fillers("ones", 1)
empty, empty_like = _fillers("empty", 0)


def full(
    size: Ints,
    fill_value: float,
    *,
    dtype: Type = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Any:
    return _filled(
        "full",
        fill_value,
        sizes_of((), size),
        type_name(dtype, core.USUAL[type(fill_value)]),
        requires_grad,
    )


def full_like(
    input: Tensor,
    fill_value: float,
    *,
    dtype: Type = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Any:
    return _like(
        _filled("full_like", fill_value, input._shape, type_name(dtype, input._type), False),
        input,
        requires_grad,
    )


def fill(input: Tensor, value: Tensor | float) -> Any:
    return core.named(input.clone().fill_(value), f"FillBackward{int(isinstance(value, Tensor))}")


def _new(self: Any, *data: Any, device: Any = None) -> Any:
    return _legacy(self._type)(*data)


core.method(machine.rename(_new, "new"))


def _new_full(
    self: Any,
    size: Ints,
    fill_value: float,
    *,
    dtype: Type = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Any:
    return _filled(
        "new_full",
        fill_value,
        sizes_of((), size),
        type_name(dtype, self._type),
        requires_grad,
        self._plain,
    )


def _new_tensor(
    self: Any, data: Data, *, dtype: Type = None, device: Any = None, requires_grad: bool = False
) -> Any:
    return tensor(data, dtype=dtype or self.dtype, requires_grad=requires_grad)


def arange(
    start: float | Omitted = ...,
    end: float | Omitted = ...,
    step: float = 1,
    *,
    dtype: Type = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Any:
    first, last = (0, start) if end is ... else (0 if start is ... else start, end)
    if last is ... or (start is ... and step != 1):
        raise TypeError("arange needs its end, and with a step its start too")
    name = type_name(
        dtype, core.USUAL[float] if float in (type(first), type(last), type(step)) else "int64"
    )
    if step == 0 or not math.isfinite(last - first) or (last - first) * step < 0 or name == "bool":
        raise RuntimeError(f"there is no range of {name} from {first} to {last} in steps of {step}")
    count = math.ceil((last - first) / step)
    if name not in FLOATS:
        if name == "int64" and (first % 1 or last % 1 or step % 1):
            refuse("Tilescope has no model of a range of integers with fractional bounds")
        first, step = int(first), int(step)
    return _finished(
        graph.counted(Tensor, name, [count], (first, step, False), "arange"), requires_grad
    )


def range(
    start: float, end: float, step: float = 1, *, dtype: Type = None, device: Any = None
) -> Any:
    if step == 0 or (end - start) * step < 0 or type_name(dtype) == "bool":
        raise RuntimeError(f"there is no range from {start} to {end} in steps of {step}")
    if type_name(dtype, "float32") not in FLOATS and (start % 1 or step % 1):
        refuse("Tilescope has no model of a range of integers with fractional bounds")
    return graph.counted(
        Tensor,
        type_name(dtype, core.USUAL[float]),
        [int((float(end) - float(start)) / step + 1)],
        (start, step, False),
        "arange",
    )


def linspace(
    start: float,
    end: float,
    steps: int,
    *,
    dtype: Type = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Any:
    name = type_name(dtype, core.USUAL[float])
    if name not in FLOATS:
        start, end = int(start), int(end)
        if name == "bool" or not (fits(start, name) and fits(end, name)):
            refuse(f"Tilescope has no model of these bounds in {name}")
    return _finished(
        graph.counted(
            Tensor,
            name,
            [steps],
            (float(start), (end - start) / max(steps - 1, 1), steps > 1 and float(end)),
            "linspace",
        ),
        requires_grad,
    )


def logspace(
    start: float,
    end: float,
    steps: int,
    base: float = 10.0,
    *,
    dtype: Type = None,
    device: Any = None,
) -> Any:
    return cast(
        apply("pow", float(base), linspace(start, end, steps, dtype=float)),
        type_name(dtype, core.USUAL[float]),
    )


def eye(
    n: int,
    m: int | Omitted = ...,
    *,
    dtype: Type = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Any:
    return _finished(
        selection.eye(Tensor, type_name(dtype, core.USUAL[float]), n, n if m is ... else m),
        requires_grad,
    )


@method
def clone(input: Tensor, *, memory_format: Any = None) -> Any:
    y = core.named(copy(input), "Clone")
    return (
        y
        if memory_format in (None, types.preserve_format)
        else y.contiguous(memory_format=memory_format)
    )


@method
def detach(input: Tensor) -> Any:
    return core.apart(input, input._plain, "detached")


for _own in (_new_full, _new_tensor):
    method(machine.rename(_own, _own.__name__[1:]))
