"""Trees: lists, tuples and dicts, one within another, with anything else as their leaves."""

import functools
from typing import Any


def _children(tree: Any) -> list[Any] | None:
    if tree is None:
        return []
    if isinstance(tree, dict):
        return [tree[key] for key in (sorted(tree) if type(tree) is dict else tree)]
    return (
        list(tree)
        if type(tree) in (list, tuple) or (isinstance(tree, tuple) and hasattr(tree, "_fields"))
        else None
    )


def _rebuilt(model: Any, children: list[Any]) -> Any:
    if isinstance(model, dict):
        return type(model)(
            zip(sorted(model) if type(model) is dict else model, children, strict=False)
        )
    return (
        None
        if model is None
        else type(model)(children)
        if type(model) in (list, tuple)
        else type(model)(*children)
    )


def map(f: Any, tree: Any, *rest: Any, is_leaf: Any = None) -> Any:
    children = None if is_leaf is not None and is_leaf(tree) else _children(tree)
    if children is None:
        return f(tree, *rest)
    for other in rest:
        if (
            type(other) is not type(tree)
            or len(other or ()) != len(children)
            or (isinstance(tree, dict) and set(tree) != set(other))
        ):
            raise ValueError("these trees differ in their structure")
    rows = zip(children, *[_children(other) or () for other in rest], strict=False)
    return _rebuilt(tree, [map(f, *row, is_leaf=is_leaf) for row in rows])


def leaves(tree: Any, is_leaf: Any = None) -> list[Any]:
    found: list[Any] = []
    map(found.append, tree, is_leaf=is_leaf)
    return found


class _Structure:
    def __init__(self, tree: Any) -> None:
        self._tree = map(lambda _: 0, tree)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Structure) and self._tree == other._tree


def structure(tree: Any) -> Any:
    return _Structure(tree)


def flatten(tree: Any) -> Any:
    return leaves(tree), structure(tree)


def unflatten(treedef: Any, leaves: Any) -> Any:
    items = list(leaves)[::-1]
    if len(items) != len(flatten(treedef._tree)[0]):
        raise ValueError("there is not one leaf for each place in the tree")
    return map(lambda _: items.pop(), treedef._tree)


def reduce(function: Any, tree: Any, *initializer: Any) -> Any:
    return functools.reduce(function, leaves(tree), *initializer)
