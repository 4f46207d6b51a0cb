"""What the layers of `torch.nn` are made of."""

import math
from typing import Any

from frameworks import graph
from frameworks.torch import core, init
from frameworks.torch.core import Tensor
from frameworks.torch.module import Module
from frameworks.torch.parameter import Parameter
from python import machine


def filled(label: str, shape: Any, dtype: Any, number: float = 0) -> Any:
    return graph.made(Tensor, core.type_name(dtype, core.USUAL[float]), shape, [number], label)


def new_parameter(shape: Any, dtype: Any, is_wanted: Any = True, number: float = 0) -> Any:
    return Parameter(filled("weight", shape, dtype, number)) if is_wanted else None


def listed(layer: Any, *names: str) -> str:
    return ", ".join([f"{name}={getattr(layer, name)}" for name in names])


class Weighted(Module):
    def reset_parameters(self) -> None:
        """The weights are uniform within ±1/√(the number of cells that one result reads)."""
        reads = math.prod(self.weight._shape[1:])
        bound = 1 / math.sqrt(reads) if reads else 0
        for own in (self.weight, self.bias):
            if own is not None:
                init.uniform_(own, -bound, bound)


class Function(Module):
    """A layer that passes its options to a function by their names."""

    _function: Any
    # The options that it prints. `inplace` is printed whenever it is on.
    _shown: tuple[str, ...] = ()

    def _keep(self, **options: Any) -> None:
        Module.__init__(self)
        self._names = list(options)
        vars(self).update(options)

    def __init__(self) -> None:
        self._keep()

    def forward(self, *inputs: Any) -> Any:
        options = {name: getattr(self, name) for name in self._names} if self._names else {}
        return type(self)._function(*inputs, **options)

    def extra_repr(self) -> str:
        return listed(
            self,
            *self._shown,
            *["inplace"] * ("inplace" not in self._shown and bool(getattr(self, "inplace", False))),
        )


def calling(base: type, name: str, function: Any) -> Any:
    cls = machine.rename(machine.new_class(calling, [base]), name)
    cls._function = function
    return cls


def for_each_count(base: type, name: str) -> list[Any]:
    """A class for each of 1, 2 and 3 axes."""
    classes = [
        machine.rename(machine.new_class(for_each_count, [base]), f"{name}{count}d")
        for count in (1, 2, 3)
    ]
    for count, cls in enumerate(classes, 1):
        cls._count = count
    return classes
