"""What only a tensor has: its attributes, conversions and subscripts."""

from typing import Any

from frameworks import graph
from frameworks.hints import Flag, Type
from frameworks.shared import indexing, layout, shapes
from frameworks.shared.arrays import (
    FLOATS,
    Array,
    cast,
    constant,
    copy,
    is_number,
    refuse,
    size_of,
    to_list,
    width,
)
from frameworks.torch import core, printing, types
from frameworks.torch.core import Size, Tensor, named
from python import machine
from python.library.objects import _extends

_synonyms = core.NumpyWords


def _part(part: Any) -> Any:
    if isinstance(part, (list, tuple, range)) or (
        isinstance(part, Array) and not isinstance(part, Tensor)
    ):
        part = core.tensor_of(part, "int64" if isinstance(part, list) and not part else None)
    if not isinstance(part, Array):
        return part
    if part._type not in ("bool", "uint8", "int32", "int64") and (
        part._rank or part._type in FLOATS
    ):
        raise IndexError(
            f"a tensor of indices holds int64, int32 or truth values, not {part._type}"
        )
    part = cast(part, "bool") if part._type == "uint8" else part
    return part._number() if part._rank == 0 else part


def _parts(x: Any, key: Any) -> tuple[Any, ...]:
    # A short list that holds lists or slices is read as a tuple.
    is_spread = isinstance(key, tuple) or (
        isinstance(key, list)
        and len(key) < 32
        and not all(
            is_number(part)
            or (isinstance(part, Array) and part._library == "numpy" and part._rank == 0)
            for part in key
        )
    )
    parts = tuple([_part(part) for part in key]) if is_spread else (_part(key),)
    if x._library == "pytorch" and any(
        isinstance(part, slice) and part.step is not None and part.step < 0 for part in parts
    ):
        raise ValueError("PyTorch slices only forwards; torch.flip reverses an axis")
    return parts


def _strides(x: Any) -> list[int]:
    if x._strides is layout.UNKNOWN:
        refuse(
            "this tensor's strides depend on how PyTorch works it out, of which Tilescope has no model"
        )
    return layout.strides_of(x)


def _lies_as_counted(x: Any) -> bool:
    offsets, axes = (
        graph.cells(graph.offsets(x)),
        zip(x._shape, _strides(x), layout.packed(x._shape), strict=True),
    )
    return all(size == 1 or offsets[step] - offsets[0] == stride for size, stride, step in axes)


@_extends(Tensor)
class _Attributes:
    shape = property(lambda self: machine.wrap(Size, self._shape))
    ndim = property(graph.rank)
    dtype = property(lambda self: core.DTYPES[self._type])
    device = property(lambda self: types.device("cpu"))
    is_cuda = is_sparse = is_meta = False
    is_cpu, layout = True, types.strided
    itemsize = property(lambda self: width(self._type))
    nbytes = property(lambda self: width(self._type) * size_of(self))
    is_leaf = property(core.is_leaf)
    T = property(lambda self: named(shapes.permute(self, None), "Permute"))
    mT = property(
        lambda self: (
            self.transpose(-2, -1)
            if self._rank > 1
            else shapes.swap_axes(self, -2, -1)
            if self._rank
            else self
        )
    )
    _version = property(lambda self: graph.storage(self)[1])
    __repr__ = printing.text

    @property
    def requires_grad(self) -> bool:
        return core.requires_grad(self)

    @requires_grad.setter
    def requires_grad(self: Any, is_on: bool) -> None:
        self.requires_grad_(is_on)

    @property
    def grad(self: Any) -> Any:
        return self._grad

    @grad.setter
    def grad(self: Any, gradient: Any) -> None:
        if gradient is not None and (gradient._shape, gradient._type) != (self._shape, self._type):
            raise RuntimeError("a gradient must have the shape and the type of its tensor")
        self._grad = gradient

    @property
    def grad_fn(self) -> Any:
        name = core.known_grad_fn_name(self)
        return name and machine.rename(machine.new_class(_strides, [_Node]), name)()

    @property
    def data(self: Any) -> Any:
        return core.apart(self, self._plain, "unnoticed")

    @data.setter
    def data(self: Any, value: Any) -> None:
        if not isinstance(value, Tensor):
            raise TypeError(f"data must be a tensor, not {type(value).__name__}")
        if graph.storage(value)[0] == graph.storage(self)[0] and (value._shape, value._strides) == (
            self._shape,
            self._strides,
        ):
            return
        if not core.is_leaf(self):
            refuse("Tilescope has no model of new data for a tensor that is no leaf")
        is_wanted = core.requires_grad(self)
        graph.rebind(self, value.data)
        self._strides = value._strides
        self.requires_grad_(is_wanted)

    def size(self: Any, dim: int | None = None) -> Any:
        return self.shape if dim is None else self._shape[shapes.axis_in(self._rank, dim)]

    def dim(self) -> int:
        return graph.rank(self)

    ndimension = dim

    def nelement(self) -> int:
        return size_of(self)

    def element_size(self: Any) -> int:
        return width(self._type)

    def stride(self: Any, dim: int | None = None) -> Any:
        return (
            tuple(_strides(self))
            if dim is None
            else _strides(self)[shapes.axis_in(self._rank, dim)]
        )

    def storage_offset(self) -> int:
        if not size_of(self):
            refuse("Tilescope has no model of where an empty tensor lies")
        # Offsets count a storage's cells in row-major order, however PyTorch has laid them out.
        first = graph.cells(graph.offsets(self))[0]
        if first and not _lies_as_counted(self):
            refuse("Tilescope has no model of this view's place in its storage")
        return first

    def data_ptr(self: Any) -> int:
        """A made-up address, which tells whether two tensors start at the same cell."""
        start = 0x5000_0000_0000 + (graph.storage(self)[0] << 30)
        return start + self.storage_offset() * width(self._type) if size_of(self) else 0

    def is_contiguous(self) -> bool:
        _strides(self)
        return layout.is_contiguous(self)


class _Node:
    def name(self) -> str:
        return type(self).__name__

    def __getattr__(self, name: str) -> Any:
        refuse(f"Tilescope has no model of a grad_fn's {name}")


@_extends(Tensor)
class _Conversions:
    def _only_cell(self) -> Any:
        if size_of(self) != 1:
            raise RuntimeError(f"a tensor of {size_of(self)} cells cannot be one Python number")
        graph.check_values()
        return graph.cells(self)[0]

    def item(self) -> Any:
        return self._only_cell()

    def __bool__(self) -> bool:
        return bool(self._only_cell())

    def __format__(self: Any, spec: str) -> str:
        return (
            format(self.item(), spec)
            if self._rank == 0 and type(self) is self._plain
            else Array.__format__(self, spec)
        )

    def __contains__(self: Any, element: Any) -> bool:
        return bool((self == element).any())

    def __iter__(self: Any) -> Any:
        return (named(self[i], "Unbind") for i in range(len(self)))

    def __reversed__(self: Any) -> Any:
        return self.flip(0)

    def __deepcopy__(self: Any, memo: Any) -> Any:
        if not core.is_leaf(self):
            raise RuntimeError("only a leaf can be deep-copied")
        twin = graph.alias(copy(self.detach()), type(self), "copy").requires_grad_(
            self.requires_grad
        )
        twin._grad = None if self._grad is None or type(self) is not Tensor else copy(self._grad)
        return twin

    def tolist(self) -> Any:
        return to_list(self)

    def numpy(self: Any, *, force: bool = False) -> Any:
        from numpy import ndarray

        if core.requires_grad(self) and graph.mode("grad") and not force:
            graph.objection(
                "a tensor that requires a gradient cannot become an array; use .detach().numpy()"
            )
        if self._type == "bfloat16":
            raise TypeError("NumPy has no bfloat16")
        return layout.with_strides(
            graph.alias(self, ndarray, "unnoticed"), self, layout.strides_of(self)
        )

    def to(
        self: Any,
        *args: Any,
        dtype: Type = None,
        device: Any = None,
        non_blocking: bool = False,
        copy: bool = False,
    ) -> Any:
        if dtype is not None and any(isinstance(given, (Tensor, core.dtype)) for given in args):
            raise TypeError("to() is given two types")
        for given in args:
            if isinstance(given, Tensor):
                dtype = given.dtype
            elif isinstance(given, bool):
                refuse("to() takes its flags by keyword here")
            elif not isinstance(given, (str, types.device)) or (
                self._library == "default" and given in core.DTYPES
            ):
                dtype = core.DTYPES[given] if isinstance(given, str) else given
        y = cast(self, core.type_name(dtype))
        return y.clone() if copy and y is self else y

    def type(self: Any, dtype: Any = None) -> Any:
        if dtype is None:
            return f"torch.{_LEGACY_NAMES[self._type].title()}Tensor".replace("Bf", "BF")
        return cast(self, machine.own_attribute(dtype, "_name", None) or core.type_name(dtype))

    def type_as(self: Any, other: Tensor) -> Any:
        return cast(self, other._type)

    def cpu(self) -> Any:
        return self

    def cuda(self, device: Any = None, non_blocking: bool = False) -> Any:
        return self

    def contiguous(self: Any, *, memory_format: Any = None) -> Any:
        if memory_format is not None and memory_format is not types.contiguous_format:
            refuse("a tensor's cells are put only in row-major order here")
        if self._strides is not layout.UNKNOWN and layout.is_contiguous(self):
            return self
        # The cells are the same, so there is no step to draw.
        return named(graph.alias(self, self._plain, "copy"), "Clone", True)

    def requires_grad_(self: Any, requires_grad: Flag = True) -> Any:
        if requires_grad and self._type not in FLOATS:
            raise RuntimeError(f"only floats can require a gradient, not {self._type}")
        if not core.is_leaf(self) and not requires_grad:
            raise RuntimeError("only a leaf's requires_grad can be changed; use .detach()")
        if bool(requires_grad) == core.requires_grad(self):
            return self
        self._is_view = False
        return graph.require_gradient(self, bool(requires_grad))

    def detach_(self: Any) -> Any:
        if self._is_view:
            graph.objection("a view cannot be detached in place; use .detach()")
        return graph.rebind(self, self.detach())

    def retain_grad(self) -> None:
        if graph.history(self) is None:
            graph.objection("retain_grad needs a tensor that requires a gradient")
        graph.retain_gradient(self)


_LEGACY_NAMES = {
    "bool": "bool",
    "uint8": "byte",
    "int8": "char",
    "int16": "short",
    "int32": "int",
    "int64": "long",
    "float16": "half",
    "bfloat16": "bfloat16",
    "float32": "float",
    "float64": "double",
}


def _converter(name: str) -> Any:
    def convert(self: Any) -> Any:
        return cast(self, name)

    return machine.rename(convert, _LEGACY_NAMES[name])


for _name in _LEGACY_NAMES:
    core.method(_converter(_name))


def _last_view(x: Any, parts: tuple[Any, ...]) -> str:
    """PyTorch takes one view for each part of a subscript that changes something."""
    name, axis = "Alias", 0
    for part in parts:
        if part is ...:
            axis += x._rank - len([own for own in parts if own is not None and own is not ...])
        elif part is None:
            name = "Unsqueeze"
        else:
            if not isinstance(part, slice):
                name = "Select"
            elif (
                (part.start or 0) != 0
                or (part.step or 1) != 1
                or (part.stop is not None and part.stop < x._shape[axis])
            ):
                name = "Slice"
            axis += 1
    return name


def _assignment_name(x: Any, parts: tuple[Any, ...], value: Any) -> str:
    if any(isinstance(part, bool) for part in parts):
        return ""
    plain = [
        own
        for part in parts
        for own in (
            [slice(None)] * indexing._axes_taken(part) if isinstance(part, Array) else [part]
        )
    ]
    if _last_view(x, tuple(plain)) != "Alias":
        return "CopySlices"
    if indexing.is_advanced(parts):
        # PyTorch has other ways to write one number.
        if is_number(value) and len(parts) == 1 and parts[0]._type == "bool":
            return "MaskedFill"
        return "" if is_number(value) or size_of(value) == 1 else "IndexPut"
    return (
        "FillBackward2"
        if is_number(value)
        else "CopyBackwards"
        if value._rank or not x._rank
        else "FillBackward3"
    )


def _in_place_of(target: Any, source: Any, name: str) -> Any:
    """The cells that are written over get a gradient of zeros."""
    y = copy(shapes.broadcast(source, target._shape), target._type)
    if graph.mode("grad") and core.requires_grad(target):
        y = graph.step("where", (constant(target, True, "bool"), y, target))
    return named(y, name)


@_extends(Tensor)
class _Cells:
    def __getitem__(self: Any, key: Any) -> Any:
        parts = _parts(self, key)
        y = indexing.select(self, parts)[0]
        if indexing.is_advanced(parts):
            return named(y, "Index")
        return named(y, "Slice" if isinstance(key, slice) else _last_view(self, parts))

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        parts = _parts(self, key)
        value = (
            value._number() if isinstance(value, Array) and not isinstance(value, Tensor) else value
        )
        if not isinstance(value, Tensor) and not is_number(value):
            raise TypeError("only a number or a tensor can be assigned to a tensor's cells")
        if (
            isinstance(value, Tensor)
            and indexing.is_advanced(parts)
            and (
                size_of(value) != 1 or len([part for part in parts if isinstance(part, Array)]) > 1
            )
        ):
            core.require_one_type("an assignment by indices", self, value)
        if graph.mode("grad") and core.requires_grad(self, True) and core.is_leaf(self, True):
            core.check_writable(self)
        if isinstance(value, Tensor) and graph.storage(value)[0] == graph.storage(self)[0]:
            if indexing.is_advanced(parts):
                core.check_apart(self, value)
            else:
                part = indexing.select(self, parts)[0]
                core.check_apart(
                    part, shapes.broadcast(indexing.fitted(value, part._shape), part._shape)
                )
        indexing.assign(
            self,
            parts,
            cast(value, self._type) if isinstance(value, Tensor) else core.held(value, self._type),
        )
        if graph.mode("grad") and not self._is_view:
            named(self, _assignment_name(self, parts, value))

    def copy_(self: Any, other: Tensor | float, non_blocking: bool = False) -> Any:
        if not isinstance(other, Tensor):
            return self.fill_(other)
        core.check_apart(self, other)
        return core.replace(self, _in_place_of(self, other, "CopyBackwards"))

    def fill_(self: Any, value: Tensor | float) -> Any:
        if isinstance(value, Tensor):
            if value._rank:
                raise RuntimeError("fill_ takes a number, or a tensor of rank 0")
            return core.replace(self, _in_place_of(self, value, "FillBackward3"), True)
        number = core.held(value, self._type)
        if graph.mode("grad") and graph.history(self) is not None:
            return core.replace(
                self,
                named(
                    graph.step("where", (constant(self, True, "bool"), number, self)),
                    "FillBackward2",
                ),
                True,
            )
        return core.replace(
            self, graph.made(self._plain, self._type, self._shape, [number], "full"), True
        )

    def zero_(self: Any) -> Any:
        self.fill_(0)
        return named(self, "Zero") if graph.mode("grad") and not self._is_view else self
