"""Tensors as NumPy prints them, which JAX and TensorFlow do too."""

import math
from typing import Any

from frameworks import graph
from frameworks.shared.arrays import FLOATS, nested

OPTIONS: dict[str, Any] = {
    "precision": 8,
    "threshold": 1000,
    "edgeitems": 3,
    "linewidth": 75,
    "suppress": False,
}
# Past these a float is written with an exponent, since its last digits would mean nothing.
_LARGE = {"float16": 1e3, "bfloat16": 1e8, "float32": 1e6, "float64": 1e8}


def shown(x: Any, options: dict[str, Any]) -> tuple[Any, list[Any]]:
    """Nested lists of the cells that are printed, with ... for those left out; and those cells alone."""
    graph.check_values()
    edge, cells = options["edgeitems"], graph.cells(x)
    if len(cells) <= options["threshold"]:
        return nested(cells, x._shape), cells
    kept: list[Any] = []

    def part(start: int, shape: tuple[int, ...]) -> Any:
        if not shape:
            kept.append(cells[start])
            return cells[start]
        places = (
            [*range(edge), None, *range(shape[0] - edge, shape[0])]
            if shape[0] > 2 * edge
            else range(shape[0])
        )
        return [
            ... if i is None else part(start + i * math.prod(shape[1:]), shape[1:]) for i in places
        ]

    return part(0, x._shape), kept


def shortest(number: float, dtype: str) -> float:
    """The number with the fewest digits that this type rounds to the same."""
    for digits in range(9 if dtype != "float64" and math.isfinite(number) else 0):
        candidate = float(f"{number:.{digits}e}")
        if graph.rounded(dtype, candidate) == number:
            return candidate
    return number


def _digits(number: float, dtype: str, most: int, kind: str) -> str:
    """A number with at most `most` digits after the point, and no more than tell it from its
    neighbours."""
    short = shortest(number, dtype)
    for count in range(most + 1):
        text = f"{short:.{count}{kind}}"
        if float(text) == short:
            break
    else:
        text = f"{number:.{most}{kind}}"
    mantissa, sign, exponent = text.partition("e")
    return (mantissa.rstrip("0") if "." in mantissa else mantissa + ".") + sign + exponent


def _float_writer(cells: list[float], dtype: str) -> Any:
    finite = [cell for cell in cells if math.isfinite(cell)]
    sizes = [abs(cell) for cell in finite if cell] or [1.0]
    is_spread = (
        min(sizes) < graph.rounded(dtype, 1e-4)
        or graph.rounded(dtype, max(sizes) / min(sizes)) > 1000
    )
    kind = "e" if max(sizes) >= _LARGE[dtype] or (is_spread and not OPTIONS["suppress"]) else "f"

    def parts(number: float) -> tuple[str, str, str]:
        mantissa, _, exponent = _digits(number, dtype, OPTIONS["precision"], kind).partition("e")
        whole, fraction = mantissa.split(".")
        return whole, fraction, exponent

    left, right, power = [
        max([0] + [len(own[i]) for own in written])
        for written in [[parts(cell) for cell in finite]]
        for i in range(3)
    ]
    after = 1 + right + (power and power + 1)
    if len(finite) < len(cells):
        left = max(left, 3 + (-math.inf in cells) - after)

    def write(number: float) -> str:
        if not math.isfinite(number):
            return repr(number).rjust(left + after)
        if kind == "f":
            whole, fraction, _ = parts(number)
            return f"{whole.rjust(left)}.{fraction.ljust(right)}"
        mantissa, _, exponent = f"{number:.{right}e}".partition("e")
        return f"{(mantissa + '.' * (right == 0)).rjust(left + 1 + right)}e{exponent[0]}{exponent[1:].zfill(power - 1)}"

    return write


def _writer(cells: list[Any], dtype: str, rank: int) -> Any:
    if dtype == "bfloat16":
        return lambda cell: f"{cell:g}"
    if dtype in FLOATS:
        return _float_writer(cells, dtype)
    width = 5 if dtype == "bool" and rank else max([len(str(cell)) for cell in cells])
    return lambda cell: str(cell).rjust(width)


def rows_text(
    rows: list[Any], rank: int, write: Any, separator: str, indent: int, width: int
) -> str:
    """`indent` is the column of its first item."""
    if rank > 1:
        parts = [
            "..."
            if row is ...
            else rows_text(row, rank - 1, write, separator, indent + 1, width - 1)
            for row in rows
        ]
        return "[" + (separator.rstrip() + "\n" * (rank - 1) + " " * indent).join(parts) + "]"
    lines = [""]
    for i, cell in enumerate(rows):
        word = "..." if cell is ... else write(cell)
        if lines[-1] and indent + len(lines[-1]) + len(word) > width - 1:
            lines[-1:] = [lines[-1].rstrip(), ""]
        lines[-1] += word + separator * (i + 1 < len(rows))
    return "[" + ("\n" + " " * indent).join(lines) + "]"


def cells_text(x: Any, separator: str = " ", prefix: str = "", suffix: str = "") -> str:
    rows, cells = shown(x, OPTIONS)
    if not cells:
        return "[]"
    write = _writer(cells, x._type, x._rank)
    return (
        rows_text(
            rows, x._rank, write, separator, len(prefix) + 1, OPTIONS["linewidth"] - len(suffix)
        )
        if x._rank
        else write(rows)
    )


def scalar_text(number: Any, dtype: str) -> str:
    if dtype not in FLOATS or dtype == "float64" or not math.isfinite(number):
        return str(number)
    if dtype == "bfloat16":
        return f"{number:g}"
    if number == 0 or 1e-4 <= abs(number) < _LARGE[dtype]:
        return str(shortest(number, dtype))
    return _digits(number, dtype, 9, "e").replace(".e", "e")


def text(x: Any) -> str:
    return cells_text(x) if x._rank else scalar_text(graph.cells(x)[0], x._type)


def call_text(x: Any, name: str, extras: list[str], closing: str = ")") -> str:
    """Such as `array([1., 2.], dtype=float32)`."""
    start = f"{name}({cells_text(x, ', ', name + '(', closing)}"
    if not extras:
        return start + ")"
    rest = ", ".join(extras) + ")"
    has_room = len(start.split("\n")[-1]) + len(rest) + 2 <= OPTIONS["linewidth"]
    return start + (", " if has_room else ",\n " + " " * len(name)) + rest


def shape_extras(x: Any) -> list[str]:
    """The shape is given where the cells do not show it."""
    size = math.prod(x._shape)
    return (
        [f"shape={x._shape}"]
        if size > OPTIONS["threshold"] or (size == 0 and x._shape != (0,))
        else []
    )


def numpy_repr(x: Any) -> str:
    is_implied = x._type in ("float64", "int64", "bool") and 0 not in x._shape
    name = "dtype(bfloat16)" if x._type == "bfloat16" else x._type
    return call_text(x, "array", shape_extras(x) + [f"dtype={name}"] * (not is_implied))
