"""The scene's own tensors, in code that calls no library. They are PyTorch's, with some of NumPy's methods too."""

from typing import Any

import torch

from frameworks import graph
from frameworks.shared import shapes, statistics
from frameworks.shared.arrays import cast, copy, wholes
from frameworks.torch import core


class Tensor(core.Tensor):
    _library = "default"

    def astype(self, dtype: Any) -> Any:
        return copy(self, dtype if isinstance(dtype, str) else core.type_name(dtype))

    def copy(self) -> Any:
        return copy(self)

    def transpose(self, *axes: Any) -> Any:
        if len(axes) == 2:
            return torch.transpose(self, *axes)
        return shapes.permute(self, (wholes(axes[0]) if len(axes) == 1 else axes) or None)

    def view(self, *sizes: Any) -> Any:
        return self.reshape(*sizes)

    def mean(self, *args: Any, **kwargs: Any) -> Any:
        return torch.mean(
            cast(self, None if self.is_floating_point() else "float32"), *args, **kwargs
        )

    def dot(self, other: Any) -> Any:
        return self @ other

    def softmax(self, dim: int = -1, axis: int | None = None) -> Any:
        return statistics.softmax("softmax", self, dim if axis is None else axis)

    def __matmul__(self, other: Any) -> Any:
        return graph.step("matmul", (self, other))


Tensor._plain = Tensor
