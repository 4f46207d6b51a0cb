"""einops, for the tensors of any library."""

import math
from typing import Any

from frameworks.shared import products, shapes, statistics
from frameworks.shared.arrays import FLOATS, Array, copy, whole

_GRAD_FNS = {"sum": "SumBackward1", "mean": "MeanBackward1", "max": "Amax", "min": "Amin"}


class EinopsError(RuntimeError):
    pass


def _groups(side: str, sizes: dict[str, int]) -> list[Any]:
    """Each axis as the names that make it up, or as "..." alone. A number gets a name of its own."""
    groups: list[Any] = []
    is_open = False
    for word in side.replace("(", " ( ").replace(")", " ) ").replace("...", " ... ").split():
        if word in "()":
            if is_open == (word == "("):
                raise EinopsError(f"the brackets of {side.strip()!r} do not match")
            is_open = word == "("
            groups += [[]] * is_open
            continue
        if not (
            word.isdigit() or word == "..." or (word.isidentifier() and word.strip("_") == word)
        ):
            raise EinopsError(f"{word!r} is no name for an axis")
        names = [word]
        if word.isdigit():
            names = [] if word == "1" else [f"{word} #{len(sizes)}"]
            sizes.update({name: int(word) for name in names})
        groups[-1:] = (
            [groups[-1] + names] if is_open else [*groups[-1:], word if word == "..." else names]
        )
    if is_open:
        raise EinopsError(f"the brackets of {side.strip()!r} do not match")
    return groups


def _spread(groups: list[Any], batch: list[str]) -> list[list[str]]:
    """Puts the batch's axes in place of "..."."""
    spread: list[list[str]] = []
    for group in groups:
        spread += (
            [[name] for name in batch]
            if group == "..."
            else [[own for name in group for own in (batch if name == "..." else [name])]]
        )
    names = [name for group in spread for name in group]
    if len(set(names)) < len(names):
        raise EinopsError("an axis is named twice on one side of the pattern")
    return spread


def _measure(groups: list[list[str]], shape: tuple[int, ...], sizes: dict[str, int]) -> None:
    for group, length in zip(groups, shape, strict=False):
        open_names = [name for name in group if name not in sizes]
        known = math.prod([sizes[name] for name in group if name in sizes])
        if len(open_names) > 1:
            raise EinopsError(
                f"the sizes of {open_names[0]} and {open_names[1]} cannot both be worked out; give one, as in {open_names[0]}=2"
            )
        if (known < 1 or length % known) if open_names else length != known:
            raise EinopsError(
                f"an axis of {length} cells cannot be split as ({' '.join(group)}), whose known sizes make {known}"
            )
        sizes.update({name: length // known for name in open_names})


def _tensor(given: Any) -> Any:
    if isinstance(given, list) and given:
        return shapes.stack([_tensor(part) for part in given], 0)
    if not isinstance(given, Array):
        raise RuntimeError(f"einops takes a tensor, not {type(given).__name__}")
    return given


def _transform(tensor: Any, pattern: str, given: dict[str, Any], kind: Any) -> Any:
    x, sizes = _tensor(tensor), {name: whole(size) for name, size in given.items()}
    if pattern.count("->") != 1:
        raise EinopsError("a pattern has one ->")
    left, right = [_groups(side, sizes) for side in pattern.split("->")]
    count = x._rank - len(left) + ("..." in left)
    if count < 0 or (count and "..." not in left):
        raise EinopsError(
            f"the pattern has {len(left)} axes on its left, but the tensor's shape is {x._shape}"
        )
    if "..." in pattern.split("->")[1] and "..." not in left:
        raise EinopsError("... stands on the right of the pattern, but not alone on its left")
    batch = [f"... {i}" for i in range(count)]
    left, right = _spread(left, batch), _spread(right, batch)
    before, after = [[name for group in side for name in group] for side in (left, right)]
    _measure(left, x._shape, sizes)
    gone = [name for name in before if name not in after]
    new = [name for name in after if name not in before]
    for name in (gone if kind in ("rearrange", "repeat") else []) + [
        name for name in new if kind != "repeat" or name not in sizes
    ]:
        raise EinopsError(f"the axis {name.split()[0]} is on only one side of the pattern")
    for name in given:
        if name not in before + after:
            raise EinopsError(f"the pattern has no axis {name}")
    x = shapes.reshape(x, [sizes[name] for name in before])
    if gone:
        x = _reduced(x, kind, [before.index(name) for name in gone])
    kept = [name for name in before if name not in gone]
    x = shapes.permute(x, [kept.index(name) for name in after if name in kept])
    if new:
        x = shapes.broadcast(
            shapes.unsqueeze(x, [after.index(name) for name in new]),
            [sizes[name] for name in after],
        )
        x = copy(x) if x._library == "numpy" else x
    y = shapes.reshape(x, [math.prod([sizes[name] for name in group]) for group in right])
    if y._library != "pytorch":
        return y
    from frameworks.torch.core import named, named_as_reshape

    # Its grad_fn is that of the last call that einops needs.
    if any(len(group) != 1 for group in right):
        return named(y, "") if gone else named_as_reshape(y, x)
    if new or gone:
        return named(y, "Expand" if new else _GRAD_FNS.get(kind, ""))
    if before != after:
        return named(y, "Permute")
    return named_as_reshape(y, _tensor(tensor)) if any(len(group) > 1 for group in left) else y


def _reduced(x: Any, kind: Any, axes: list[int]) -> Any:
    if callable(kind):
        return kind(x, tuple(axes))
    if kind == "mean" and x._type not in FLOATS:
        raise NotImplementedError("einops takes no mean of integers")
    return statistics.reduce(kind, x, axes)


def rearrange(tensor: Any, pattern: str, **axes_lengths: int) -> Any:
    return _transform(tensor, pattern, axes_lengths, "rearrange")


def repeat(tensor: Any, pattern: str, **axes_lengths: int) -> Any:
    return _transform(tensor, pattern, axes_lengths, "repeat")


def reduce(tensor: Any, pattern: str, reduction: Any, **axes_lengths: int) -> Any:
    if not callable(reduction) and reduction not in (
        "min",
        "max",
        "sum",
        "mean",
        "prod",
        "any",
        "all",
    ):
        raise EinopsError(f"there is no reduction {reduction!r}")
    return _transform(tensor, pattern, axes_lengths, reduction)


def einsum(*tensors_and_pattern: Any) -> Any:
    *tensors, pattern = tensors_and_pattern
    if not isinstance(pattern, str) or "->" not in pattern or "(" in pattern:
        raise ValueError("the pattern comes last, has a -> and has no brackets")
    letters: dict[str, str] = {"...": "...", ",": ",", "->": "->"}
    words = pattern.replace(",", " , ").replace("->", " -> ").split()
    equation = "".join([letters.setdefault(word, chr(94 + len(letters))) for word in words])
    operands = [_tensor(tensor) for tensor in tensors]
    if (
        "..." in equation
        and "..." not in equation.partition("->")[2]
        and operands[0]._library in ("numpy", "tensorflow")
    ):
        raise ValueError("this library's einsum does not add up over ...")
    return products.einsum(equation, operands)


def _around_star(pattern: str) -> tuple[int, int]:
    """How many axes come before the * of a packing pattern, and how many come after it."""
    names = pattern.split()
    is_sound = all(
        name == "*" or (name.isidentifier() and name.strip("_") == name) for name in names
    )
    if "*" not in names or len(set(names)) < len(names) or not is_sound:
        raise EinopsError(f"{pattern!r} needs one *, and a name of its own for each other axis")
    return names.index("*"), len(names) - names.index("*") - 1


def pack(tensors: Any, pattern: str) -> Any:
    (before, after), parts, packed_shapes = _around_star(pattern), [], []
    for x in map(_tensor, tensors):
        if x._rank < before + after:
            raise EinopsError(f"a tensor of shape {x._shape} has too few axes for {pattern!r}")
        packed_shapes.append(x.shape[before : x._rank - after])
        parts.append(shapes.replace_axes(x, before, x._rank - after, [-1]))
    return shapes.concat(parts, before), packed_shapes


def unpack(tensor: Any, packed_shapes: Any, pattern: str) -> Any:
    x, (before, after) = _tensor(tensor), _around_star(pattern)
    if x._rank != before + 1 + after:
        raise EinopsError(f"a tensor of shape {x._shape} does not fit {pattern!r}")
    lengths = [-1 if -1 in shape else math.prod(shape) for shape in packed_shapes]
    rest = x._shape[before] - sum([length for length in lengths if length != -1])
    if lengths.count(-1) > 1 or rest < 0 or (rest and -1 not in lengths):
        raise EinopsError(f"an axis of {x._shape[before]} cannot be unpacked as {packed_shapes}")
    parts, start = [], 0
    for shape, length in zip(packed_shapes, lengths, strict=True):
        stop = start + (rest if length == -1 else length)
        part = x[(slice(None),) * before + (slice(start, stop),)]
        parts.append(shapes.replace_axes(part, before, before + 1, list(shape)))
        start = stop
    return parts
