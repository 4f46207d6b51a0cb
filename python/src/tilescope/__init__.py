"""Shows every cell and gradient of tensors, code and models, in a notebook or a browser."""

from ._showing import diff, show
from ._torch import record
from ._view import View

__all__ = ["View", "diff", "record", "show"]
