"""What the makers of random ONNX nodes share."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from onnx import defs

Array = np.ndarray
Shape = Sequence[int]

TYPE_NAMES = {"float": "float32", "double": "float64"}
# The usual types come up more often.
TYPES = ["float32"] * 4 + ["float16"] * 3 + ["int64"] * 2 + ["float64", "int32", "int8", "uint8"]
TYPES += ["uint32", "bool"]


@dataclass
class Node:
    inputs: list[Array | None]
    attributes: dict[str, Any] = field(default_factory=dict)
    outputs: int = 1


class Dice(random.Random):
    """Draws the parts of one node."""

    def __init__(self, op: str, number: int, opsets: list[int]) -> None:
        super().__init__(f"{op} {number}")
        self.op = op
        self.opset = opsets[number % len(opsets)] if number % 3 else opsets[-1]
        self.schema = defs.get_schema(op, self.opset)
        self.dtype = self.type_of(0)
        self.cells = self.choice(["plain"] * 5 + ["zeros", "infinite", "nan", "large", "large"])

    def type_of(self, position: int) -> str:
        """One that the operator takes there, at this opset."""
        names = [name[len("tensor(") : -1] for name in self.schema.inputs[position].types]
        allowed = {TYPE_NAMES.get(name, name) for name in names}
        return self.choice([dtype for dtype in TYPES if dtype in allowed])

    def chance(self, share: float = 0.5) -> bool:
        return self.random() < share

    def some(self, **choices: Sequence[Any]) -> dict[str, Any]:
        """Attributes that this opset has. Each is sometimes left to its default."""
        drawn = {name: self.choice(values) for name, values in choices.items() if self.chance(0.7)}
        return self.known(**drawn)

    def known(self, **attributes: Any) -> dict[str, Any]:
        return {name: one for name, one in attributes.items() if name in self.schema.attributes}

    def sizes(self, rank: int, least: int = 1, most: int = 3) -> list[int]:
        return [self.randint(least, most) for _ in range(rank)]

    def shape(self, least_rank: int = 0) -> list[int]:
        return self.sizes(self.randint(least_rank, max(3, least_rank)))

    def stretchable(self, shape: Shape) -> list[int]:
        kept = shape[0 if self.chance() else self.randint(0, len(shape)) :]
        return [1 if self.chance(0.25) else size for size in kept]

    def axis(self, rank: int) -> int:
        return self.randint(-rank if self.opset >= 11 else 0, rank - 1)

    def axes(self, rank: int) -> list[int]:
        chosen = self.sample(range(rank), self.randint(1, rank))
        return [axis - rank if self.opset >= 11 and self.chance() else axis for axis in chosen]

    def cell(self, dtype: str, kind: str) -> float:
        """Values are few, so that ties and zeros are common."""
        if dtype == "bool":
            return self.chance()
        if kind == "zeros" and self.chance(0.8):
            return 0
        if "int" in dtype:
            small = self.randint(0 if dtype.startswith("u") else -4, 6)
            return small * (np.iinfo(dtype).max // 64 | 1) + 1 if kind == "large" else small
        if kind in ("infinite", "nan") and self.chance(0.25):
            return np.nan if kind == "nan" else self.choice([np.inf, -np.inf])
        # The square of a large one does not fit in float16.
        return self.randint(-5, 6) / 2 * (150 if kind == "large" else 1)

    def tensor(self, shape: Shape, dtype: str | None = None, kind: str | None = None) -> Array:
        dtype = dtype or self.dtype
        cells = [self.cell(dtype, kind or self.cells) for _ in range(int(np.prod(shape)))]
        return np.array(cells, dtype).reshape(shape)

    def plain(self, shape: Shape, dtype: str | None = None) -> Array:
        return self.tensor(shape, dtype, "plain")

    def between(self, least: int, most: int, shape: Shape, dtype: str = "int64") -> Array:
        cells = [self.randint(least, most) for _ in range(int(np.prod(shape)))]
        return np.array(cells, dtype).reshape(shape)

    def maybe(self, tensor: Array) -> Array | None:
        return tensor if self.chance(0.6) else None

    def with_options(self, x: Array, attributes: dict[str, Any], **options: Any) -> Node:
        """Each option is an attribute or an input of int64, as this opset has it."""
        given = {name: option for name, option in options.items() if option is not None}
        names = [
            own.name for own in self.schema.inputs[1:] if own.name not in self.schema.attributes
        ]
        inputs = [np.array(given[name], "int64") if name in given else None for name in names]
        return Node([x, *inputs], attributes | self.known(**given))
