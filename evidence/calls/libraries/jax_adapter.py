"""What `check.py` needs to know of JAX."""

from typing import Any

import jax
import numpy


def tensor(cells: list[Any], shape: tuple[int, ...], dtype: str) -> Any:
    # By way of NumPy, JAX has nothing to compile.
    x = numpy.array(cells, "float32" if dtype == "bfloat16" else dtype).reshape(shape)
    return jax.numpy.asarray(x, dtype)


class Adapter:
    tensor = staticmethod(tensor)
    overwrite = None

    @staticmethod
    def is_tensor(value: Any) -> bool:
        return isinstance(value, jax.Array)

    @staticmethod
    def dtype(x: Any) -> str:
        return str(x.dtype)

    @staticmethod
    def described(x: Any) -> str:
        return f"{'weak ' * x.weak_type}{x.dtype} {x.shape} {x.tolist()}"

    @staticmethod
    def gradients(call: Any, inputs: list[Any], weights: list[Any]) -> Any:
        places = [i for i, x in enumerate(inputs) if "float" in str(x.dtype)]

        def of_floats(*floats: Any) -> Any:
            return call(
                *[floats[places.index(i)] if i in places else x for i, x in enumerate(inputs)]
            )

        return jax.vjp(of_floats, *[inputs[i] for i in places])[1](weights)
