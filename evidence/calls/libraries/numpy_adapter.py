"""What `check.py` needs to know of NumPy."""

from typing import Any

import numpy


def tensor(cells: list[Any], shape: tuple[int, ...], dtype: str) -> Any:
    return numpy.array(cells, dtype).reshape(shape)


class Adapter:
    tensor = staticmethod(tensor)
    gradients = None

    @staticmethod
    def is_tensor(value: Any) -> bool:
        return isinstance(value, (numpy.ndarray, numpy.generic))

    @staticmethod
    def dtype(x: Any) -> str:
        return str(x.dtype)

    @staticmethod
    def described(x: Any) -> str:
        kind = "array" if isinstance(x, numpy.ndarray) else "scalar"
        return f"{x.dtype} {kind} {x.shape} {x.tolist()}"

    @staticmethod
    def overwrite(y: Any) -> None:
        if isinstance(y, numpy.ndarray):
            y[...] = 77
