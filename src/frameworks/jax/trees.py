"""Trees: lists, tuples and dicts, one within another, with anything else as their leaves."""

import functools
from typing import Any

# For each class that code has registered, the functions that take one apart and put it together.
_NODES: dict[type, tuple[Any, Any]] = {}


def _children(tree: Any) -> list[Any] | None:
    if type(tree) in _NODES:
        return list(_NODES[type(tree)][0](tree)[0])
    if tree is None:
        return []
    if isinstance(tree, dict):
        return [tree[key] for key in (sorted(tree) if type(tree) is dict else tree)]
    return (
        list(tree)
        if type(tree) in (list, tuple) or (isinstance(tree, tuple) and hasattr(tree, "_fields"))
        else None
    )


def _extras(tree: Any) -> Any:
    """What a node has besides its children."""
    if type(tree) in _NODES:
        return _NODES[type(tree)][0](tree)[1]
    return set(tree) if isinstance(tree, dict) else None


def _outline(tree: Any) -> Any:
    children = _children(tree)
    if children is None:
        return None
    return type(tree), _extras(tree), [_outline(child) for child in children]


def _rebuilt(model: Any, children: list[Any]) -> Any:
    if type(model) in _NODES:
        return _NODES[type(model)][1](_extras(model), tuple(children))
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
            or len(_children(other) or ()) != len(children)
            or _extras(other) != _extras(tree)
        ):
            raise ValueError("these trees differ in their structure")
    rows = zip(children, *[_children(other) or () for other in rest], strict=False)
    return _rebuilt(tree, [map(f, *row, is_leaf=is_leaf) for row in rows])


def _by_prefix(work: Any, prefix: Any, tree: Any, *others: Any) -> Any:
    """`prefix` is a tree too, in which one leaf, or None, may stand for a whole branch."""
    return map(
        lambda own, *branches: map(lambda *leaves: work(own, *leaves), *branches),
        prefix,
        tree,
        *others,
        is_leaf=lambda own: own is None,
    )


def leaves(tree: Any, is_leaf: Any = None) -> list[Any]:
    found: list[Any] = []
    map(found.append, tree, is_leaf=is_leaf)
    return found


class _Structure:
    def __init__(self, tree: Any) -> None:
        self._tree = map(lambda _: 0, tree)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Structure) and _outline(self._tree) == _outline(other._tree)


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
