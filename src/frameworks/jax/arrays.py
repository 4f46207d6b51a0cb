"""JAX's arrays, which never change. NumPy has a file of the same name, for the calls that the two share."""

from typing import Any

from frameworks import graph
from frameworks.numpy import arrays as numpy
from frameworks.numpy import dtypes
from frameworks.numpy.common import AnyArray
from frameworks.shared import indexing, printing, shapes, tracing
from frameworks.shared.arrays import (
    FLOATS,
    SIGNED,
    Array,
    apply,
    bounds_of,
    cast,
    category,
    flattened,
    highest,
    is_number,
    literal,
    methods_of,
    refuse,
    size_of,
)

IS_JAX = True
from python import machine


class ndarray(AnyArray):
    _library = "jax"
    # Whether it came from a plain number, and so takes the type of any array beside it.
    weak_type = False
    # Set where the code has said how it is sharded.
    _sharding: Any = None
    # Whether its cells were put on the mesh for another array, while it stayed behind.
    _has_stayed = False
    at = property(lambda self: _At(self))

    def _check_concrete(self) -> None:
        tracing.check_concrete(self)

    def _number(self) -> Any:
        """A whole number that a call reads is a size or an axis, which a tracer cannot be."""
        if category(self._type) < 2:
            self._check_concrete()
        return super()._number()

    def _moved(self, y: Any) -> Any:
        return result(y, self) if self.weak_type else y

    def _check_value(self) -> None:
        self._check_concrete()
        if tracing.differentiating and graph.history(self) is not None:
            refuse("inside grad this is a tracer, and Tilescope has no model of one as a value")

    def __str__(self) -> str:
        self._check_value()
        return printing.text(self)

    def __repr__(self) -> str:
        self._check_value()
        cells = printing.cells_text(self, ", ", "Array(", ",")
        cells += f", shape={self._shape}" * (size_of(self) == 0)
        extras = f"dtype={self._type}" + ", weak_type=True" * self.weak_type
        # Where NumPy would start a new line, JAX only indents.
        is_long = len(cells) - cells.rfind("\n") + len(extras) + 3 > printing.OPTIONS["linewidth"]
        return f"Array({cells},{' ' * (6 if is_long else 1)}{extras})"

    def __float__(self) -> float:
        self._check_value()
        return super().__float__()

    def __round__(self, ndigits: int | None = None) -> Any:
        return self.round(ndigits or 0).astype(int if ndigits is None else self.dtype)

    def __getitem__(self, key: Any) -> Any:
        return self.at[key].get()

    def __setitem__(self, key: Any, value: Any) -> None:
        raise TypeError("JAX's arrays cannot be changed in place; write x = x.at[i].set(value)")

    def block_until_ready(self) -> Any:
        self._check_value()
        return self


ndarray.__name__ = "Array"
ndarray._plain = Methods = ndarray
method = methods_of(ndarray)


def traced_whole(value: Any) -> int:
    """A whole number for a call that takes a tracer too."""
    is_cell = isinstance(value, Array) and value._rank == 0
    return machine.index(graph.cells(value)[0] if is_cell else value)


def narrowed(name: str) -> str:
    return name if graph.mode("x64") else name.replace("64", "32")


def usual(kind: type) -> str:
    return narrowed(dtypes.name_of(kind))


def type_name(given: Any, otherwise: Any = None) -> Any:
    return otherwise if given is None else narrowed(dtypes.name_of(given))


def _is_weak(operand: Any) -> bool:
    return type(operand) in (int, float) or (isinstance(operand, Array) and operand.weak_type)


def result(y: Any, *operands: Any) -> Any:
    """Marks y as weakly typed if all the operands of its category are."""
    levels = [
        (category(own._type if isinstance(own, Array) else usual(type(own))), not _is_weak(own))
        for own in operands
    ]
    if not levels or max(levels)[1] or y.weak_type:
        return y
    # A call that changes nothing may give back its operand.
    if any(own is y for own in operands):
        y = graph.alias(y, ndarray, "copy")
    y.weak_type = True
    return y


def as_indices(y: Any) -> Any:
    return cast(y, usual(int))


def data_of(data: Any, name: str | None = None) -> Any:
    """An array of the data. Only the calls that make an array take lists."""
    if isinstance(data, Array):
        if data._library != "jax":
            data = graph.alias(numpy.array_of(data), ndarray, "copy")
        return cast(data, name or narrowed(data._type))
    shape, items = flattened(data)
    if all(is_number(item) for item in items):
        y = literal(ndarray, name or usual(highest(items)), shape, items)
        return result(y, data) if name is None and is_number(data) else y
    items = operands(*items)
    return shapes.stacked(shape, items, name or graph.common_type(ndarray, items[:256]), ndarray)


def array_of(data: Any, name: str | None = None) -> Any:
    if isinstance(data, (list, tuple, range)):
        raise TypeError("JAX takes arrays here, not lists; put jnp.array() around it")
    return data_of(data, name)


def _yields(operand: Any) -> bool:
    """Whether it is an array that takes the type of its neighbours."""
    return isinstance(operand, Array) and operand.weak_type and operand._type != "bool"


def operands(*given: Any) -> list[Any]:
    found = [own if is_number(own) else array_of(own) for own in given]
    if all(is_number(own) for own in found):
        found[0] = result(
            graph.label(literal(ndarray, usual(highest(found)), (), found[:1], None), "constant"),
            *found,
        )
    elif any(_yields(own) for own in found):
        name = graph.common_type(
            ndarray,
            [(0.0 if own._type in FLOATS else 0) if _yields(own) else own for own in found[:256]],
        )
        found = [result(cast(own, name), own) if _yields(own) else own for own in found]
    return found


def replace(target: Any, value: Any) -> Any:
    if target is not None:
        raise TypeError("JAX's calls take no out")
    return value


def fill_value_of(name: str) -> Any:
    """The value that is read outside an array, where the index is not clamped."""
    return (
        float("nan")
        if name in FLOATS
        else True
        if name == "bool"
        else bounds_of(name)[name not in SIGNED]
    )


def _part(part: Any) -> Any:
    if isinstance(part, (list, tuple, range, Array)):
        part = data_of(part)
        if part._type == "bool":
            part._check_concrete()
    for bound in (part.start, part.stop, part.step) if isinstance(part, slice) else ():
        if isinstance(bound, Array):
            bound._check_concrete()
    return part


def _is_truth_value(part: Any) -> bool:
    return isinstance(part, bool) or (
        isinstance(part, Array) and not part._rank and part._type == "bool"
    )


def _is_window(part: Any) -> bool:
    """Whether JAX can read this part with a dynamic slice."""
    if isinstance(part, slice):
        return part.step in (None, 1, -1)
    return not _is_truth_value(part) and not (isinstance(part, Array) and part._rank)


def _is_static(part: Any) -> bool:
    return not isinstance(part, (Array, bool))


class _At:
    def __init__(self, x: Any, parts: Any = None) -> None:
        self._x, self._parts = x, parts

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, list):
            raise TypeError("JAX takes no list as a whole subscript; put jnp.array() around it")
        parts = tuple([_part(part) for part in key]) if isinstance(key, tuple) else (_part(key),)
        if len(parts) > 1 and any(_is_truth_value(part) for part in parts):
            refuse(
                "JAX places the axis of a True or False in its own way, of which Tilescope has no model"
            )
        return _At(self._x, parts)

    def get(self, *, mode: str | None = None, fill_value: Any = None) -> Any:
        if mode not in (None, "clip", "fill", "drop", "promise_in_bounds"):
            raise ValueError(f"there is no mode {mode!r}")
        y, is_inside = indexing.select(self._x, self._parts, True)
        if (
            is_inside is None
            or mode == "clip"
            or (mode is None and all(map(_is_window, self._parts)))
        ):
            return y
        # In a gather, an index outside reads the nearest cell, but passes it no gradient.
        outside = (
            detached(y)
            if mode in (None, "promise_in_bounds")
            else fill_value_of(y._type)
            if fill_value is None
            else fill_value
        )
        return self._x._moved(apply("where", is_inside, y, outside))

    def _updated(self, values: Any, combine: str, mode: str | None) -> Any:
        if mode not in (None, "clip", "fill", "drop", "promise_in_bounds"):
            raise ValueError(f"there is no mode {mode!r}")
        x, value = self._x, data_of(values)
        frame = graph.made(ndarray, "bool", x._shape, [0], None)
        offsets = indexing.offsets_at(frame, self._parts, True)
        if mode == "clip":
            offsets = graph.frozen(indexing.select(graph.offsets(frame), self._parts, True)[0])
        if not size_of(offsets):
            return x
        if value._rank > offsets._rank:
            raise ValueError(
                f"a value of shape {value._shape} does not fit cells of shape {offsets._shape}"
            )
        if graph.common_type(ndarray, operands(x, value)) != x._type and x._type not in FLOATS:
            refuse(f"Tilescope has no model of writing {value._type} into {x._type}; cast it first")
        written = (
            graph.cells(cast(value, x._type))[0]
            if is_number(values)
            else indexing.fitted(cast(value, x._type), offsets._shape)
        )
        # Without index arrays, JAX knows that no cell is written twice.
        if combine == "mul" and x._type in FLOATS and all(map(_is_static, self._parts)):
            combine, written = "set", apply("mul", self.get(), written)
        return x._moved(graph.step("scatter", (x, offsets, written), {"combine": combine}))

    def set(self, values: Any, *, mode: str | None = None) -> Any:
        return self._updated(values, "set", mode)

    def add(self, values: Any, *, mode: str | None = None) -> Any:
        return self._updated(values, "add", mode)

    def subtract(self, values: Any, *, mode: str | None = None) -> Any:
        if self._x._type == "bool":
            refuse("Tilescope has no model of subtracting from truth values")
        value = data_of(values)
        common = graph.common_type(ndarray, operands(self._x, value))
        return self._updated(-cast(value, common), "add", mode)

    def multiply(self, values: Any, *, mode: str | None = None) -> Any:
        return self._updated(values, "mul", mode)

    def min(self, values: Any, *, mode: str | None = None) -> Any:
        return self._updated(values, "min", mode)

    def max(self, values: Any, *, mode: str | None = None) -> Any:
        return self._updated(values, "max", mode)

    def _factors(self, values: Any) -> Any:
        ones = graph.made(ndarray, self._x._type, self._x._shape, [1], "ones")
        return _At(ones, self._parts).multiply(values)

    def divide(self, values: Any) -> Any:
        return self._x / self._factors(values)

    def power(self, values: Any) -> Any:
        return self._x ** self._factors(values)

    def apply(self, func: Any) -> Any:
        if not all(map(_is_window, self._parts)):
            refuse("apply is modelled only for a subscript of numbers and slices")
        return self.set(func(self.get()))

    def __getattr__(self, name: str) -> Any:
        refuse(f".at[].{name} is not known here")


def detached(x: Any) -> Any:
    return graph.alias(x, ndarray, "detached")


def as_array(y: Any) -> Any:
    return y


def floats_name(name: str) -> str:
    """The type of a mean of cells of this type."""
    return name if name in FLOATS else "float64" if "64" in name else "float32"


def floats(data: Any) -> Any:
    x = array_of(data)
    return x if x._type in FLOATS else cast(x, floats_name(x._type))


def joined(parts: list[Any], axis: Any) -> Any:
    parts = operands(*parts) if parts else parts
    return result(shapes.concat(parts, axis), *parts)
