"""`torch.utils.checkpoint`."""

from typing import Any

from frameworks.hints import Flag
from frameworks.shared.arrays import refuse
from frameworks.torch.core import Tensor


def checkpoint(function: Any, *args: Any, use_reentrant: Flag = None, **kwargs: Any) -> Any:
    """It saves memory, and changes no number."""
    if use_reentrant is not False and not any(
        isinstance(x, Tensor) and x.requires_grad for x in args
    ):
        refuse("this checkpoint would cut off its function's gradients; pass use_reentrant=False")
    return function(*args, **kwargs)
