"""TensorFlow's tensors, types and shapes. It promotes no types."""

import math
from typing import Any

from frameworks import graph
from frameworks.numpy import arrays as numpy
from frameworks.numpy import dtypes
from frameworks.shared import indexing, printing, shapes, tracing
from frameworks.shared.arrays import (
    FLOATS,
    TYPES,
    Array,
    cast,
    category,
    flattened,
    highest,
    is_number,
    literal,
    refuse,
    to_list,
    width,
    wrapped,
)


class InvalidArgumentError(Exception):
    pass


class DType:
    def __init__(self, name: str) -> None:
        self.name, self.size, self.is_floating, self.is_integer = (
            name,
            width(name),
            name in FLOATS,
            category(name) == 1,
        )

    def __eq__(self, other: object) -> bool:
        return other is self or (
            other is not None and not isinstance(other, DType) and dtypes.dtype(self.name) == other
        )

    _is_own_key = True

    def __str__(self) -> str:
        return f"<dtype: '{self.name}'>"

    def __repr__(self) -> str:
        return f"tf.{self.name}"


DTYPES = {name: DType(name) for name in TYPES}
USUAL = {bool: "bool", int: "int32", float: "float32"}


def type_name(given: Any, otherwise: Any = None) -> Any:
    if given is None:
        return otherwise
    return (
        given.name
        if isinstance(given, DType)
        else "float32"
        if given is float or given == "float"
        else dtypes.name_of(given)
    )


class TensorShape(tuple):
    rank = ndims = property(len)

    def __getitem__(self, key: Any) -> Any:
        part = tuple.__getitem__(self, key)
        return TensorShape(part) if isinstance(key, slice) else part

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (list, tuple)) and list(self) == list(other)

    def __add__(self, other: Any) -> Any:
        return TensorShape([*self, *other])

    def __radd__(self, other: Any) -> Any:
        return TensorShape([*other, *self])

    def num_elements(self) -> int:
        return math.prod(self)

    def as_list(self) -> list[int]:
        return list(self)

    def __str__(self) -> str:
        return str(tuple(self))

    def __repr__(self) -> str:
        return f"TensorShape({list(self)})"


class Tensor(Array):
    _library = "tensorflow"
    shape = property(lambda self: TensorShape(self._shape))
    ndim = property(graph.rank)
    dtype = property(lambda self: DTYPES[self._type])

    def cpu(self) -> Any:
        return tensor_of(self)

    def get_shape(self) -> Any:
        return self.shape

    def _check_value(self) -> None:
        if "tf.function" in tracing.under_way and graph.mode("strict"):
            refuse("inside tf.function a tensor is only a symbol, and cannot become an array")

    def numpy(self) -> Any:
        return numpy.result(numpy.array_of(self))

    def _cells_text(self, write: Any) -> str:
        text = write(self)
        return "\n" + text if "\n" in text else text

    def _numpy_text(self) -> str:
        return self._cells_text(
            printing.numpy_repr
            if self._rank
            else lambda x: printing.scalar_text(x._number(), "float64")
        )

    def __str__(self) -> str:
        return (
            f"tf.Tensor({self._cells_text(printing.text)}, shape={self._shape}, dtype={self._type})"
        )

    def __repr__(self) -> str:
        return f"<tf.Tensor: shape={self._shape}, dtype={self._type}, numpy={self._numpy_text()}>"

    def __format__(self, spec: str) -> str:
        return format(self.numpy(), spec)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, Array) and key._type == "bool" and key._rank:
            return indexing.select(tensor_of(self), (tensor_of(key),))[0]
        parts = [
            part._number() if isinstance(part, Array) and part._rank == 0 else part
            for part in (key if isinstance(key, (list, tuple)) else [key])
        ]
        if any(type(part) is bool for part in parts):
            refuse("Tilescope has no model of True or False in TensorFlow's subscripts")
        if not all(part is None or part is ... or type(part) in (int, slice) for part in parts):
            raise TypeError(
                "TensorFlow's subscripts take whole numbers, slices, None and ...; use tf.gather for more"
            )
        return indexing.select(tensor_of(self), tuple(parts))[0]

    def __setitem__(self, key: Any, value: Any) -> None:
        raise TypeError("TensorFlow's tensors cannot be changed in place")


Tensor._plain = Tensor


def tensor_of(data: Any, name: str | None = None, hint: str | None = None) -> Any:
    """`name` is the type that it must have, and `hint` the one that plain numbers take if they can."""
    if isinstance(data, Tensor):
        if name not in (None, data._type):
            raise ValueError(f"a tensor of {name} is needed here, not {data._type}; use tf.cast")
        # A variable may change later.
        return data if type(data) is Tensor else graph.alias(data, Tensor, "copy")
    if isinstance(data, Array):
        x = graph.alias(numpy.array_of(data), Tensor, "copy")
        return cast(x, name or (hint if hint and category(hint) >= category(x._type) else None))
    shape, items = flattened(data)
    tensors = [item for item in items if isinstance(item, Tensor)]
    if tensors:
        return shapes.stacked(
            shape,
            [tensor_of(item, name or tensors[0]._type) for item in items],
            tensors[0]._type,
            Tensor,
        )
    if not all(is_number(item) for item in items):
        return tensor_of(numpy.array_of(data), name, hint)
    own, truths = USUAL[highest(items)], len([item for item in items if type(item) is bool])
    if own == "int32" and not all(-1 << 31 <= item < 1 << 31 for item in items):
        own = "int64"
    name = name or (hint if hint and (category(hint) >= category(own) > 0 or not items) else own)
    if 0 < truths < len(items) or (
        items and (category(name) < category(own) or (own == "bool") != (name == "bool"))
    ):
        if name == "bool" or truths == len(items):
            refuse(
                "Tilescope has no model of how TensorFlow converts between truth values and numbers; use tf.cast"
            )
        raise TypeError(f"these numbers cannot become {name}")
    return literal(Tensor, name, shape, [wrapped(item, name) for item in items])


def alike(*given: Any) -> list[Any]:
    """Tensors of one type. A plain number stays one, if that type can hold it."""
    first = next((own for own in given if isinstance(own, Tensor)), None)
    first = tensor_of(given[0]) if first is None else first
    name = first._type

    def converted(own: Any) -> Any:
        if (
            is_number(own)
            and (type(own) is bool) == (name == "bool")
            and (type(own) is not float or name in FLOATS)
        ):
            return wrapped(own, name)
        if isinstance(own, Tensor) and own._type != name:
            raise InvalidArgumentError(
                f"TensorFlow promotes no types, so {name} and {own._type} need a tf.cast"
            )
        return tensor_of(own, name)

    found = [converted(own) for own in given]
    return found if any(isinstance(own, Tensor) for own in found) else [first, *found[1:]]


def require(types: Any, what: str, x: Any) -> Any:
    if x._type not in types:
        raise InvalidArgumentError(f"{what} takes no {x._type}")
    return x


def floats(what: str, data: Any) -> Any:
    return require(FLOATS, what, tensor_of(data))


def plain(value: Any) -> Any:
    """Options may be tensors, or lists of them."""
    return [plain(item) for item in value] if isinstance(value, (list, tuple)) else to_list(value)


def untaped(op: str, *operands: Any) -> Any:
    """A step that TensorFlow has no gradient for, so that a tape gives None and not zeros."""
    was_on = graph.mode("tape", False)
    try:
        return graph.step(op, operands)
    finally:
        graph.mode("tape", was_on)


def without_gradient(y: Any, inputs: list[Any], fail: Any) -> Any:
    """`fail` is called if a tape's gradient reaches y."""
    return y if graph.history(y) is None else graph.customised(y, inputs, [], lambda dy: fail())


def index_type(
    what: str, given: Any, usual: str, allowed: tuple[str, ...] = ("int32", "int64")
) -> str:
    name = type_name(given, usual)
    if name not in allowed:
        raise InvalidArgumentError(f"{what} gives {' or '.join(allowed)}, not {name}")
    return name
