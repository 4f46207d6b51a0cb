"""What `check.py` needs to know of TensorFlow."""

from typing import Any

import tensorflow


def tensor(cells: list[Any], shape: tuple[int, ...], dtype: str) -> Any:
    return tensorflow.constant(cells, getattr(tensorflow, dtype), shape)


class Adapter:
    tensor = staticmethod(tensor)
    overwrite = None

    @staticmethod
    def is_tensor(value: Any) -> bool:
        return isinstance(value, (tensorflow.Tensor, tensorflow.Variable))

    @staticmethod
    def dtype(x: Any) -> str:
        return x.dtype.name

    @staticmethod
    def described(x: Any) -> str:
        wide = tensorflow.cast(x, tensorflow.float32) if x.dtype.name == "bfloat16" else x
        return f"{x.dtype.name} {tuple(x.shape)} {wide.numpy().tolist()}"

    @staticmethod
    def gradients(call: Any, inputs: list[Any], weights: list[Any]) -> Any:
        floats = [x for x in inputs if "float" in x.dtype.name]
        with tensorflow.GradientTape() as tape:
            for x in floats:
                tape.watch(x)
            terms = [y * w for y, w in zip(call(*inputs), weights, strict=True)]
        # The gradient of a gather is sparse.
        return [
            None if dx is None else tensorflow.convert_to_tensor(dx)
            for dx in tape.gradient(terms, floats)
        ]
