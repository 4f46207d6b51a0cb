"""Shows every cell and gradient of tensors, code and models, in a notebook or a browser."""

from ._recording import record
from ._showing import diff, show
from ._view import View

__all__ = ["View", "diff", "record", "show"]
