"""`torch.cuda.amp`, the older spelling of mixed precision."""

from typing import Any

from frameworks.hints import Flag, Type
from frameworks.torch import amp, scaling


def autocast(enabled: Flag = True, dtype: Type = None, cache_enabled: Flag = True) -> Any:
    return amp.autocast("cuda", dtype, enabled)


def GradScaler(*args: Any, **kwargs: Any) -> Any:
    return scaling.GradScaler("cuda", *args, **kwargs)
