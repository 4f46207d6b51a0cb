"""Tensors as PyTorch prints them."""

import math
from typing import Any

from frameworks.shared.arrays import FLOATS
from frameworks.shared.printing import shown
from frameworks.torch import core

_USUAL = {"precision": 4, "threshold": 1000, "edgeitems": 3, "linewidth": 80}
PROFILES: dict[str, Any] = {
    "default": _USUAL,
    "short": _USUAL | {"precision": 2, "edgeitems": 2},
    "full": {**_USUAL, "threshold": math.inf},
}
OPTIONS: dict[str, Any] = {**_USUAL, "sci_mode": None}
_OPENING = "tensor("


def _writer(cells: list[Any], is_float: bool) -> tuple[Any, int]:
    """How to write one cell, and the width of the widest."""
    if not is_float:
        return str, max([len(str(cell)) for cell in cells])
    counted = [cell for cell in cells if cell and math.isfinite(cell)]
    sizes = [abs(cell) for cell in counted] or [1.0]
    are_whole = all(cell % 1 == 0 for cell in counted)
    has_exponents = max(sizes) / min(sizes) > 1000 or max(sizes) > 1e8 or min(sizes) < 1e-4
    if counted and OPTIONS["sci_mode"] is not None:
        has_exponents = OPTIONS["sci_mode"]

    def write(cell: float) -> str:
        if are_whole and not has_exponents:
            return f"{cell:.0f}" + "." * math.isfinite(cell)
        return f"{cell:.{OPTIONS['precision']}{'e' if has_exponents else 'f'}}"

    return write, max([1] + [len(write(cell)) for cell in counted])


def _rows(rows: Any, rank: int, write: Any, width: int, indent: int) -> str:
    if rank == 0:
        return write(rows)
    gap = " " * (indent + 1)
    if rank > 1:
        parts = [
            "..." if row is ... else _rows(row, rank - 1, write, width, indent + 1) for row in rows
        ]
        return "[" + ("," + "\n" * (rank - 1) + gap).join(parts) + "]"
    words = [" ..." if cell is ... else write(cell).rjust(width) for cell in rows]
    count = max((OPTIONS["linewidth"] - indent) // (width + 2), 1)
    return (
        "["
        + (",\n" + gap).join([", ".join(words[i : i + count]) for i in range(0, len(words), count)])
        + "]"
    )


def text(x: Any) -> str:
    rows, cells = shown(x, OPTIONS)
    body = (
        _rows(rows, x._rank, *_writer(cells, x._type in FLOATS), len(_OPENING)) if cells else "[]"
    )
    suffixes = [f"size={x._shape}"] if not cells and x._rank != 1 else []
    if x._type not in (core.USUAL.values() if cells else [core.USUAL[float]]):
        suffixes.append(f"dtype=torch.{x._type}")
    if core.requires_grad(x):
        suffixes.append(
            "requires_grad=True" if core.is_leaf(x) else f"grad_fn=<{core.known_grad_fn_name(x)}>"
        )
    written = _OPENING + body
    # PyTorch counts the last line as two characters longer than it is.
    used = len(written.split("\n")[-1]) + 2
    for suffix in suffixes:
        if used + len(suffix) + 2 > OPTIONS["linewidth"]:
            written, used = (
                f"{written},\n{' ' * len(_OPENING)}{suffix}",
                len(_OPENING) + len(suffix),
            )
        else:
            written, used = f"{written}, {suffix}", used + len(suffix) + 2
    return written + ")"
