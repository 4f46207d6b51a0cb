"""Arrays of objects that are no numbers, such as JAX's devices. They are not tensors, and only change shape."""

import math
from typing import Any

from frameworks.numpy.arrays import ndarray
from frameworks.shared import printing
from frameworks.shared.arrays import nested, refuse, wholes


def holds_objects(data: Any) -> bool:
    """A class says with `_is_array_item` that NumPy may hold its objects."""
    while isinstance(data, (list, tuple)) and data:
        data = data[0]
    return isinstance(data, ObjectArray) or hasattr(type(data), "_is_array_item")


class ObjectArray:
    _poses_as = ndarray

    def __init__(self, items: list[Any], shape: Any) -> None:
        self._items, self.shape = items, tuple(shape)
        self.ndim, self.size = len(self.shape), len(items)

    @staticmethod
    def of(data: Any) -> Any:
        if isinstance(data, ObjectArray):
            return data
        if not isinstance(data, (list, tuple)):
            return ObjectArray([data], ())
        rows = [ObjectArray.of(row) for row in data]
        if len({row.shape for row in rows}) != 1:
            raise ValueError("the rows of this list differ in length, so it is no array")
        items = [item for row in rows for item in row._items]
        return ObjectArray(items, (len(rows), *rows[0].shape))

    flat = property(lambda self: iter(self._items))
    T = property(lambda self: self.transpose())

    def reshape(self, first: Any, *others: int) -> Any:
        sizes = wholes((first, *others) if others else first)
        known = math.prod([size for size in sizes if size != -1])
        shape = [self.size // known if size == -1 and known else size for size in sizes]
        if math.prod(shape) != self.size or min([0, *shape]) < 0 or sizes.count(-1) > 1:
            raise ValueError(f"an array of {self.size} cannot have the shape {tuple(sizes)}")
        return ObjectArray(self._items, shape)

    def flatten(self) -> Any:
        return self.reshape(-1)

    ravel = flatten

    def transpose(self) -> Any:
        offsets = [0]
        for axis in range(self.ndim)[::-1]:
            stride = math.prod(self.shape[axis + 1 :])
            offsets = [first + i * stride for first in offsets for i in range(self.shape[axis])]
        return ObjectArray([self._items[offset] for offset in offsets], self.shape[::-1])

    def tolist(self) -> Any:
        return nested(list(self._items), self.shape)

    def __len__(self) -> int:
        return len(self.tolist())

    def __iter__(self) -> Any:
        return (self[i] for i in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        parts = key if isinstance(key, tuple) else (key,)
        if not all(part is None or type(part) in (int, slice) for part in parts):
            refuse("an array of objects takes whole numbers, slices and None here")
        if len(parts) - parts.count(None) > self.ndim:
            raise IndexError(f"{len(parts)} indices are too many for {self.ndim} axes")

        def picked(rows: Any, parts: Any) -> Any:
            if not parts:
                return rows
            if parts[0] is None:
                return [picked(rows, parts[1:])]
            if isinstance(parts[0], int):
                return picked(rows[parts[0]], parts[1:])
            if not rows[parts[0]]:
                refuse("Tilescope has no model of an empty array of objects")
            return [picked(row, parts[1:]) for row in rows[parts[0]]]

        found = picked(self.tolist(), parts)
        return ObjectArray.of(found) if isinstance(found, list) else found

    def __getattr__(self, name: str) -> Any:
        refuse(f"Tilescope has no model of {name} for an array of objects")

    def __eq__(self, other: object) -> Any:
        refuse("Tilescope has no model of comparing arrays of objects")

    def _text(self, separator: str, indent: int, width: int) -> str:
        if not self.ndim or self.size > printing.OPTIONS["threshold"]:
            refuse("Tilescope has no model of how NumPy prints this array of objects")
        return printing.rows_text(self.tolist(), self.ndim, repr, separator, indent, width)

    def __str__(self) -> str:
        return self._text(" ", 1, printing.OPTIONS["linewidth"])

    def __repr__(self) -> str:
        width = printing.OPTIONS["linewidth"]
        start, rest = f"array({self._text(', ', 7, width - 1)}", "dtype=object)"
        has_room = len(start.split("\n")[-1]) + len(rest) + 2 <= width
        return start + (", " if has_room else ",\n      ") + rest
