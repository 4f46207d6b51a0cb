"""NumPy's readers of text. A scene holds a file as a tensor of its characters, named after it."""

import math
from typing import Any

from frameworks import graph
from frameworks.hints import Flag, Type
from frameworks.numpy import arrays, creation
from frameworks.shared.arrays import FLOATS, refuse


def _lines(fname: Any, encoding: str | None) -> list[str]:
    if not isinstance(fname, str):
        return [line.rstrip("\r\n") for line in fname]
    name = fname.replace("\\", "/").split("/")[-1]
    stem = "".join([own if own.isalpha() or own in "0123456789" else "_" for own in name])
    found = graph.given(arrays.ndarray, "_" + stem if stem[:1].isdigit() else stem)
    if found is None:
        refuse(
            f"code opens no files by itself. Drop {name} on the page, and this call will read it"
        )
    text = "".join([chr(code) for code in graph.cells(found)])
    if encoding is not None and encoding.lower().replace("_", "-") == "utf-8-sig":
        text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")


def _uncommented(line: str, comments: Any) -> str:
    for mark in [comments] if isinstance(comments, str) else comments or []:
        line = line.split(mark)[0]
    return line


def _columns(usecols: Any, count: int) -> list[int]:
    if usecols is None:
        return list(range(count))
    return [usecols] if isinstance(usecols, int) else [int(column) for column in usecols]


def _converter(converters: Any, column: int, count: int) -> Any:
    if converters is None or callable(converters):
        return converters
    return converters.get(column % count, converters.get(column % count - count))


def _array(rows: list[list[Any]], dtype: Any, unpack: Any, ndmin: int) -> Any:
    if not rows:
        refuse("the file has no rows of data")
    if ndmin not in (0, 1, 2):
        raise ValueError(f"Illegal value of ndmin keyword: {ndmin}")
    cells: Any = rows
    if ndmin < 2 and 1 in (len(rows), len(rows[0])):
        cells = [cell for row in rows for cell in row]
        cells = cells[0] if len(cells) == 1 and ndmin == 0 else cells
    table = creation.array(cells, dtype)
    return table.T if unpack else table


def loadtxt(
    fname: Any,
    dtype: Type = float,
    comments: Any = "#",
    delimiter: str | None = None,
    converters: Any = None,
    skiprows: int = 0,
    usecols: Any = None,
    unpack: Flag = False,
    ndmin: int = 0,
    encoding: str | None = None,
    max_rows: int | None = None,
    *,
    quotechar: None = None,
) -> Any:
    name = arrays.type_name(dtype) or "float64"
    lines = [_uncommented(line, comments) for line in _lines(fname, encoding)[skiprows:]]
    split = [line.split(delimiter) for line in lines if (line if delimiter else line.strip())]
    rows = []
    for number, fields in enumerate(split[:max_rows]):
        if usecols is None and len(fields) != len(split[0]):
            raise ValueError(
                f"the number of columns changed from {len(split[0])} to {len(fields)} at row {number + 1}; use `usecols` to select a subset and avoid this error"
            )
        row = []
        for column in _columns(usecols, len(fields)):
            if not -len(fields) <= column < len(fields):
                raise ValueError(
                    f"invalid column index {column} at row {number + 1} with {len(fields)} columns"
                )
            convert, field = _converter(converters, column, len(fields)), fields[column]
            try:
                row.append((convert or (float if name in FLOATS else int))(field))
            except (ValueError, KeyError):
                raise ValueError(
                    f"could not convert string {field!r} to {name} at row {number}, column {column % len(fields) + 1}."
                ) from None
        rows.append(row)
    return _array(rows, name, unpack, ndmin)


def genfromtxt(
    fname: Any,
    dtype: Type = float,
    comments: str | None = "#",
    delimiter: str | None = None,
    skip_header: int = 0,
    skip_footer: int = 0,
    converters: None = None,
    missing_values: None = None,
    filling_values: float | None = None,
    usecols: Any = None,
    names: None = None,
    *,
    unpack: Any = None,
    max_rows: int | None = None,
    encoding: str | None = None,
    ndmin: int = 0,
) -> Any:
    if arrays.type_name(dtype) not in FLOATS:
        refuse("genfromtxt reads only floats here")
    lines = [_uncommented(line, comments).strip(" ") for line in _lines(fname, encoding)]
    split = [line.split(delimiter) for line in lines[skip_header:]]
    split = [fields for fields in split if fields not in ([], [""])]
    rows = []
    for fields in split[: len(split) - skip_footer][:max_rows]:
        columns = [
            own + len(split[0]) if own < 0 else own for own in _columns(usecols, len(split[0]))
        ]
        if len(fields) != len(columns) if usecols is None else len(fields) <= max(columns):
            raise ValueError(
                f"Some errors were detected: a line has {len(fields)} columns instead of {len(split[0])}"
            )
        rows.append([_float_or(fields[column], filling_values) for column in columns])
    return _array(rows, dtype, unpack, ndmin)


def _float_or(field: str, filling: float | None) -> float:
    try:
        return float(field)
    except ValueError:
        return math.nan if filling is None else filling
