"""`torch.testing`."""

from typing import Any

from frameworks.shared.arrays import refuse
from frameworks.torch import core
from frameworks.torch.core import Tensor

_TOLERANCES = {
    "float16": (1e-3, 1e-5),
    "bfloat16": (1.6e-2, 1e-5),
    "float32": (1.3e-6, 1e-5),
    "float64": (1e-7, 1e-7),
}


def assert_close(
    actual: Any,
    expected: Any,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    msg: str | None = None,
) -> None:
    if (
        isinstance(actual, (list, tuple))
        and isinstance(expected, (list, tuple))
        and len(actual) == len(expected)
    ):
        for a, b in zip(actual, expected, strict=False):
            assert_close(a, b, rtol=rtol, atol=atol, equal_nan=equal_nan, msg=msg)
        return
    if not isinstance(actual, Tensor) or not isinstance(expected, Tensor):
        refuse("assert_close compares tensors here, or lists of them")
    if (rtol is None) != (atol is None):
        raise ValueError("give both rtol and atol, or neither")
    for name in ("shape", "dtype"):
        if getattr(actual, name) != getattr(expected, name):
            raise AssertionError(
                msg
                or f"The values for attribute '{name}' do not match: {getattr(actual, name)} != {getattr(expected, name)}."
            )
    tolerances = _TOLERANCES.get(actual._type, (0, 0)) if rtol is None else (rtol, atol)
    a, b = [core.apart(x, Tensor, "detached") for x in (actual, expected)]
    if not (
        a.equal(b)
        if tolerances == (0, 0) and not equal_nan
        else a.allclose(b, *tolerances, equal_nan)
    ):
        raise AssertionError(msg or "Tensor-likes are not close!")
