"""NumPy's arrays and scalars. JAX has a file of the same name, for the calls that the two share."""

from typing import Any

from frameworks import graph
from frameworks.numpy import dtypes
from frameworks.numpy.common import AnyArray, keeps_kind
from frameworks.shared import indexing, layout, printing, shapes
from frameworks.shared.arrays import (
    FLOATS,
    TYPES,
    Array,
    cast,
    copy,
    flattened,
    highest,
    is_number,
    literal,
    methods_of,
    refuse,
    width,
)
from python import machine

IS_JAX = False


class _Numbers(AnyArray):
    _library = "numpy"
    __str__ = printing.text

    def __getitem__(self, key: Any) -> Any:
        parts = parts_of(key)
        y = indexing.select(self, parts)[0]
        return (
            y
            if ... in [part for part in parts if not isinstance(part, Array)]
            and not indexing.is_advanced(parts)
            else result(y)
        )


class ndarray(_Numbers):
    __module__ = "numpy"
    _has_views = True
    __repr__ = printing.numpy_repr

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @shape.setter
    def shape(self, sizes: Any) -> None:
        refuse("Tilescope has no model of setting an array's shape; write a = a.reshape(…)")

    @property
    def strides(self) -> tuple[int, ...]:
        if self._strides is layout.UNKNOWN:
            refuse(
                "this array's strides depend on how NumPy works it out, of which Tilescope has no model"
            )
        return tuple([stride * width(self._type) for stride in layout.strides_of(self)])

    def __setitem__(self, key: Any, value: Any) -> None:
        check_writable(self)
        parts, cells = parts_of(key), cell_value(value, self._type)
        is_one_cell = len(parts) == self._rank and all(type(part) is int for part in parts)
        if is_one_cell and isinstance(cells, Array) and cells._rank:
            raise ValueError(f"one cell takes a number, not an array of shape {cells._shape}")
        indexing.assign(self, parts, cells)


class generic(_Numbers):
    """A scalar, which never changes."""

    __module__ = "numpy"
    _numpy_name: str

    def __new__(cls, value: Any = 0, /) -> Any:
        x = array_of(float(value) if isinstance(value, str) else value, cls._numpy_name)
        return result(x if x is not value or x._rank else copy(x))

    def __repr__(self) -> str:
        return f"np.{self}_" if self._type == "bool" else f"np.{self._type}({self})"

    def __hash__(self) -> int:
        return hash(self._number())

    def _as_key(self) -> Any:
        return self._number()

    def _is_float(self) -> bool:
        return self._type == "float64"

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self._number()) if ndigits is None else self.round(ndigits)


def _subclass(name: str, base: type) -> Any:
    cls = machine.rename(machine.new_class(_subclass, [base]), name)
    cls.__module__ = "numpy"
    return cls


number = _subclass("number", generic)
integer, floating = _subclass("integer", number), _subclass("floating", number)
SCALARS = {
    name: _subclass(name, floating if name in FLOATS else generic if name == "bool" else integer)
    for name in TYPES
}
for _name, _cls in SCALARS.items():
    _cls._numpy_name = _name
    setattr(_Numbers, f"_scalar_{_name}", _cls)
_Numbers._plain = ndarray
method = methods_of(_Numbers)
Methods = _Numbers


def usual(kind: type) -> str:
    return dtypes.name_of(kind)


def type_name(given: Any, otherwise: Any = None) -> Any:
    return otherwise if given is None else dtypes.name_of(given)


def result(y: Any, *operands: Any) -> Any:
    """A result with no axes is a scalar."""
    return graph.alias(y, SCALARS[y._type], "copy") if type(y) is ndarray and y._rank == 0 else y


def as_indices(y: Any) -> Any:
    return y


def array_of(data: Any, name: str | None = None) -> Any:
    """The data as an array. An array is returned as it is."""
    if isinstance(data, Array):
        if data._library in ("pytorch", "default"):
            data = data.numpy()
        elif data._library != "numpy":
            data._check_value()
            data = graph.alias(graph.alias(data, type(data), "copy"), ndarray, "detached")
            data._is_read_only = data._library == "jax"
        return cast(data, name)
    shape, items = flattened(data)
    if all(is_number(item) for item in items):
        is_large = name is None and highest(items) is int and max(items) >= 1 << 63
        return literal(
            ndarray, name or ("uint64" if is_large else usual(highest(items))), shape, items
        )
    items = [array_of(item) for item in items]
    kinds = [graph.made(ndarray, kind, [1], [0], None) for kind in {item._type for item in items}]
    name = name or graph.common_type(ndarray, kinds)
    # A long list of scalars is data, and not hundreds of steps.
    if len(items) > 32 and all(item._rank == 0 for item in items):
        return literal(ndarray, name, shape, [item._number() for item in items])
    return shapes.stacked(shape, items, name, ndarray)


data_of = array_of


def check_not_pytorchs(*given: Any) -> None:
    """NumPy hands these calls over to a PyTorch tensor, which answers some and raises at others."""
    if any(isinstance(own, Array) and own._library == "pytorch" for own in given):
        refuse(
            "Tilescope has no model of this NumPy call on a PyTorch tensor; use PyTorch's own, or .numpy() first"
        )


def as_array(y: Any) -> Any:
    """Keeps a result an array even if it has no axes."""
    return y if type(y) is ndarray else graph.alias(y, ndarray, "copy")


def operands(*given: Any) -> list[Any]:
    """Arrays, and numbers, which take their type from the arrays beside them."""
    found = [own if is_number(own) else array_of(own) for own in given]
    if all(is_number(own) for own in found):
        found[0] = graph.label(
            literal(ndarray, usual(highest(found)), (), found[:1], None), "constant"
        )
    return found


def cell_value(value: Any, name: str) -> Any:
    """What is assigned to an array's cells."""
    if is_number(value):
        return graph.cells(literal(ndarray, name, (), [value], None))[0]
    return array_of(value, name)


def _part(part: Any) -> Any:
    if isinstance(part, (list, tuple, range, Array)):
        part = array_of(part, "int64" if isinstance(part, list) and not part else None)
        return part._number() if isinstance(part, generic) and part._type not in FLOATS else part
    return part


def parts_of(key: Any) -> tuple[Any, ...]:
    return tuple([_part(part) for part in key]) if isinstance(key, tuple) else (_part(key),)


def check_writable(target: Any) -> None:
    if not isinstance(target, ndarray):
        raise TypeError(f"only an array can be written to, not {type(target).__name__}")
    if target._is_read_only:
        raise ValueError("this array is read-only")


def replace(target: Any, value: Any) -> Any:
    """Puts a result in place of an array's cells, as `out` and `+=` do."""
    if target is None:
        return value
    check_writable(target)
    if not keeps_kind(value._type, target._type):
        raise TypeError(
            f"an array of {target._type} cannot take a result of {value._type} in place"
        )
    if value._rank > target._rank or shapes.common_shape([value._shape, target._shape]) != list(
        target._shape
    ):
        raise ValueError(
            f"an array of shape {target._shape} cannot take a result of shape {value._shape} in place"
        )
    return graph.write(
        target,
        shapes.broadcast(cast(value, target._type), target._shape)
        if value._shape != target._shape
        else cast(value, target._type),
    )


def floats_name(name: str) -> str:
    """The type of a mean of cells of this type."""
    return name if name in FLOATS else "float64"


def floats(data: Any) -> Any:
    x = array_of(data)
    return cast(x, floats_name(x._type))


def joined(parts: list[Any], axis: Any) -> Any:
    return shapes.concat(parts, axis)
