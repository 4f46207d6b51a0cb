"""Products of matrices, and attention."""

from collections.abc import Sequence
from typing import Any

from frameworks import graph
from frameworks.shared import layout, selection, shapes
from frameworks.shared.arrays import apply, constant, refuse, whole, wholes


def matmul(a: Any, b: Any) -> Any:
    return graph.step("matmul", (a, b))


def einsum(equation: Any, operands: Sequence[Any]) -> Any:
    if not isinstance(equation, str):
        refuse("an einsum takes its equation first here, as text")
    inputs, arrow, output = equation.replace(" ", "").partition("->")
    terms = inputs.split(",")
    # A step takes three operands, so more are taken two at a time.
    while len(operands) > 3 and len(terms) == len(operands) and arrow and "..." not in inputs:
        rest = "".join(terms[2:]) + output
        kept = "".join({letter: None for letter in terms[0] + terms[1] if letter in rest})
        operands = [einsum(f"{terms[0]},{terms[1]}->{kept}", operands[:2]), *operands[2:]]
        terms[:2] = [kept]
        equation = f"{','.join(terms)}->{output}"
    if len(operands) > 3:
        refuse("an einsum of more than three operands needs its -> here, and no ...")
    # With one operand and nothing to add up, the result is a view.
    letters = inputs.replace("...", "")
    keeps_all = set(inputs) == set(output) if arrow else len(set(letters)) == len(letters)
    is_view = len(operands) == 1 and operands[0]._has_views and keeps_all
    return layout.unknown(
        (graph.view if is_view else graph.step)("einsum", operands, {"equation": equation})
    )


def contract(a: Any, b: Any, of_a: Any, of_b: Any) -> Any:
    """Sums over pairs of axes, one of each factor."""
    summed, partners = shapes.axes_in(a._rank, wholes(of_a)), shapes.axes_in(b._rank, wholes(of_b))
    if [a._shape[axis] for axis in summed] != [b._shape[axis] for axis in partners]:
        raise ValueError(
            f"axes {summed} of shape {a._shape} cannot be paired with axes {partners} of shape {b._shape}"
        )
    first = "abcdefgh"[: a._rank]
    second = "".join(
        [
            first[summed[partners.index(axis)]] if axis in partners else "ijklmnop"[axis]
            for axis in range(b._rank)
        ]
    )
    result = "".join(
        [letter for letter in first + second if (letter in first) != (letter in second)]
    )
    return graph.step("einsum", (a, b), {"equation": f"{first},{second}->{result}"})


def tensordot(a: Any, b: Any, axes: Any) -> Any:
    if isinstance(axes, (list, tuple)):
        of_a, of_b = axes
        return contract(a, b, of_a, of_b)
    if not 0 <= whole(axes) <= min(a._rank, b._rank):
        raise ValueError(f"tensors of rank {a._rank} and {b._rank} cannot share {whole(axes)} axes")
    return contract(a, b, range(-whole(axes), 0), range(whole(axes)))


def inner(a: Any, b: Any) -> Any:
    return apply("mul", a, b) if 0 in (a._rank, b._rank) else contract(a, b, -1, -1)


def outer(a: Any, b: Any) -> Any:
    if (a._rank, b._rank) != (1, 1):
        raise ValueError(f"an outer product takes two vectors, not ranks {a._rank} and {b._rank}")
    return graph.step("einsum", (a, b), {"equation": "i,j->ij"})


def matvec(a: Any, b: Any) -> Any:
    if a._rank < 2 or b._rank < 1 or a._shape[-1] != b._shape[-1]:
        raise ValueError(
            f"a matrix of shape {a._shape} cannot multiply a vector of shape {b._shape}"
        )
    return graph.step("einsum", (a, b), {"equation": "...ij,...j->...i"})


def kron(a: Any, b: Any) -> Any:
    a, b = shapes.at_least(a, b._rank), shapes.at_least(b, a._rank)
    blocks = apply(
        "mul",
        shapes.unsqueeze(a, range(1, 2 * a._rank, 2)),
        shapes.unsqueeze(b, range(0, 2 * b._rank, 2)),
    )
    return shapes.reshape(blocks, [m * n for m, n in zip(a._shape, b._shape, strict=False)])


def scores(query: Any, key: Any, scale: Any) -> Any:
    """Tokens lie on the second last axis of each."""
    return apply(
        "mul",
        matmul(query, shapes.swap_axes(key, -2, -1)),
        1 / query._shape[-1] ** 0.5 if scale is None else scale,
    )


def causal_mask(scores: Any) -> Any:
    return graph.label(
        selection.triangle(constant(scores, True, "bool", scores._shape[-2:]), False, 0), "causal"
    )
