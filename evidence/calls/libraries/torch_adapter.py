"""What `check.py` needs to know of PyTorch."""

from typing import Any

import torch


def tensor(cells: list[Any], shape: tuple[int, ...], dtype: str) -> Any:
    return torch.tensor(cells, dtype=getattr(torch, dtype)).reshape(shape)


class Adapter:
    tensor = staticmethod(tensor)

    @staticmethod
    def is_tensor(value: Any) -> bool:
        return isinstance(value, torch.Tensor)

    @staticmethod
    def dtype(x: Any) -> str:
        return str(x.dtype).removeprefix("torch.")

    @staticmethod
    def described(x: Any) -> str:
        return f"{Adapter.dtype(x)} {tuple(x.shape)} {x.tolist()}"

    @staticmethod
    def overwrite(y: Any) -> None:
        y.detach().fill_(77)

    @staticmethod
    def gradients(call: Any, inputs: list[Any], weights: list[Any]) -> Any:
        leaves = [x.requires_grad_() for x in inputs if x.is_floating_point()]
        # A leaf could not be changed in place.
        results = call(*[x.clone() for x in inputs])
        print("grad_fn:", [type(y.grad_fn).__name__ for y in results])
        terms = [(y * w).sum() for y, w in zip(results, weights, strict=True) if y.requires_grad]
        if terms:
            sum(terms[1:], terms[0]).backward()
        return [x.grad for x in leaves]
