"""Mixed precision, which does nothing where there is no accelerator."""

import contextlib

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
