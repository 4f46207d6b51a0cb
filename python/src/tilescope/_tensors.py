"""Turns any library's tensor into one that a scene can hold."""

import io
import math
import sys
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

MAX_RANK = 8
MAX_CELLS = 1 << 26
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
DTYPES = ["bool", *INTEGERS, "float16", "bfloat16", "float32", "float64"]
# The page takes the cells of these types as float32, which holds them exactly.
HALVES = ["float16", "bfloat16"]


def spec_of(tensor: object, name: str) -> dict[str, Any]:
    """A tensor as a scene has it, with a copy of its cells as a flat array."""
    _check_shape(getattr(tensor, "shape", ()), name)
    dtype, array = _as_array(tensor, name)
    _check_shape(array.shape, name)
    if dtype not in DTYPES:
        raise TypeError(f"{name} holds {dtype}; Tilescope shows {', '.join(DTYPES)}")
    held = "float32" if dtype in HALVES else dtype
    return {"dtype": dtype, "shape": list(array.shape), "data": array.astype(held).reshape(-1)}


def array_of(tensor: object, name: str) -> Array:
    """A copy in a type that NumPy can save."""
    spec = spec_of(tensor, name)
    array: Array = spec["data"].reshape(spec["shape"])
    return array.astype("float16") if spec["dtype"] == "float16" else array


def archive_of(tensors: Mapping[str, object]) -> bytes:
    """An .npz file. Unlike `np.savez`, this takes any name, even "file"."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, tensor in tensors.items():
            with archive.open(f"{name}.npy", "w") as entry:
                np.save(entry, array_of(tensor, name))
    return buffer.getvalue()


def _check_shape(shape: Any, name: str) -> None:
    sizes = [size for size in shape if isinstance(size, int)]
    if len(sizes) > MAX_RANK:
        raise ValueError(f"{name} has {len(sizes)} axes, past the limit of {MAX_RANK}")
    if (cells := math.prod(sizes)) > MAX_CELLS:
        raise ValueError(
            f"{name} has {cells:,} cells, past the limit of {MAX_CELLS:,}; show a slice of it"
        )


def _as_array(tensor: Any, name: str) -> tuple[str, Array]:
    if isinstance(tensor, np.ma.MaskedArray):
        raise TypeError(f"{name} is a masked array; say what its gaps hold with .filled(...)")
    # Whoever has a PyTorch tensor has imported PyTorch, so nobody else waits for that.
    torch = sys.modules.get("torch")
    try:
        if torch and isinstance(tensor, torch.Tensor):
            dtype = str(tensor.dtype).removeprefix("torch.")
            return dtype, (tensor.float() if dtype == "bfloat16" else tensor).numpy(force=True)
        array = np.asarray(tensor)
    except Exception as error:
        # Each library has its own errors for sparse, traced, ragged and unallocated tensors.
        raise TypeError(f"the cells of {name} cannot be read: {error}") from error
    if array.dtype == object and array.ndim == 0:
        raise TypeError(f"{name} is a {type(tensor).__name__}, and not a dense tensor")
    return "text" if array.dtype.kind in "SU" else array.dtype.name, array
