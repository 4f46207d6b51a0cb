"""`einops.layers.torch`."""

from typing import Any

from torch.nn import Module

from frameworks.einops import patterns


class Rearrange(Module):
    def __init__(self, pattern: str, **axes_lengths: Any) -> None:
        super().__init__()
        self.pattern, self.axes_lengths = pattern, axes_lengths

    def forward(self, input: Any) -> Any:
        return patterns.rearrange(input, self.pattern, **self.axes_lengths)

    def extra_repr(self) -> str:
        return ", ".join([repr(self.pattern), *_listed(self.axes_lengths)])


class Reduce(Module):
    def __init__(self, pattern: str, reduction: str, **axes_lengths: Any) -> None:
        super().__init__()
        self.pattern, self.reduction, self.axes_lengths = pattern, reduction, axes_lengths

    def forward(self, input: Any) -> Any:
        return patterns.reduce(input, self.pattern, self.reduction, **self.axes_lengths)

    def extra_repr(self) -> str:
        return ", ".join([repr(self.pattern), repr(self.reduction), *_listed(self.axes_lengths)])


def _listed(lengths: dict[str, Any]) -> list[str]:
    return [f"{name}={length}" for name, length in lengths.items()]
