"""Triangles and diagonals."""

from typing import Any

from frameworks import graph
from frameworks.hints import Type
from frameworks.shared import selection, shapes
from frameworks.shared.arrays import refuse
from frameworks.torch import core
from frameworks.torch.core import Tensor, changing, method, named
from python import machine

_synonyms = core.NumpyWords


@changing
def tril(input: Tensor, diagonal: int = 0) -> Any:
    return named(selection.triangle(input, False, diagonal), "Tril")


@changing
def triu(input: Tensor, diagonal: int = 0) -> Any:
    return named(selection.triangle(input, True, diagonal), "Triu")


@method
def diagonal(input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Any:
    return named(selection.diagonal(input, offset, dim1, dim2), "Diagonal")


@method
def diag(input: Tensor, diagonal: int = 0) -> Any:
    y = selection.diag(input, diagonal)
    return (
        named(y, "DiagEmbed")
        if input._rank == 1
        else named(graph.alias(y, y._plain, "copy"), "DiagonalBackward0_copy", True)
    )


@method
def diag_embed(input: Tensor, offset: int = 0) -> Any:
    shapes.axis_in(input._rank, -1)
    return named(selection.on_diagonal(input, offset), "DiagEmbed")


@method
def trace(input: Tensor) -> Any:
    core.forbid_truths("trace", input)
    if input._rank != 2:
        raise RuntimeError(f"trace takes a matrix, not rank {input._rank}")
    return named(diagonal(input).sum(), "Trace")


@method
def diagflat(input: Tensor, offset: int = 0) -> Any:
    return diag(shapes.flat(input), offset)


def _fill_diagonal_(self: Any, fill_value: float) -> Any:
    if self._rank != 2:
        refuse("fill_diagonal_ takes a matrix here")
    diagonal(self).fill_(fill_value)
    return self


method(machine.rename(_fill_diagonal_, "fill_diagonal_"))


def _indices_of(is_upper: bool) -> Any:
    def call(row: int, col: int, offset: int = 0, *, dtype: Type = None, device: Any = None) -> Any:
        name = core.type_name(dtype, "int64")
        if name not in ("int32", "int64"):
            refuse("these indices are int32 or int64 here")
        kept = selection.triangle(
            graph.made(Tensor, "bool", (row, col), [True], None), is_upper, offset
        )
        rows, columns = map(graph.cells, kept.nonzero(as_tuple=True))
        return graph.made(Tensor, name, (2, len(rows)), rows + columns, "indices")

    return call


tril_indices, triu_indices = _indices_of(False), _indices_of(True)


@method
def inverse(input: Tensor) -> Any:
    from torch.linalg import inv

    return inv(input)
