"""Mixed precision, which does nothing where there is no accelerator."""

import contextlib
from typing import Any

from frameworks.hints import Flag, Type
from frameworks.shared.arrays import refuse


class autocast(contextlib.ContextDecorator):
    def __init__(self, device_type: str, dtype: Type = None, enabled: Flag = True) -> None:
        self._is_on = enabled and device_type != "cuda"

    def __enter__(self) -> None:
        if self._is_on:
            refuse("Tilescope has no model of autocast on a CPU")

    def __exit__(self, *exception: object) -> None:
        pass


def set_float32_matmul_precision(precision: str) -> None:
    """A CPU keeps to float32."""


def set_num_threads(count: int, /) -> None:
    pass


def use_deterministic_algorithms(mode: Any, *, warn_only: Flag = False) -> None:
    pass
