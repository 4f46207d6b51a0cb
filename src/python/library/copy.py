"""Shallow and deep copies."""

from typing import Any

from python import machine

_UNCHANGING = (
    int,
    float,
    str,
    type,
    range,
    slice,
    frozenset,
    property,
    machine.NoneType,
    machine.ellipsis,
    machine.function,
    machine.module,
)


def _rebuilt(x: Any, inner: Any, memo: dict[int, Any]) -> Any:
    """A new object like `x`, with `inner` of each thing that it holds."""
    if type(x) is machine.method:
        own = inner(x.__self__)
        return lambda *args, **kwargs: x.__func__(own, *args, **kwargs)
    if type(x) in (machine.generator, machine.iterator):
        raise TypeError("an iterator cannot be copied")
    for name in ("__getstate__", "__setstate__", "__reduce__", "__reduce_ex__"):
        if machine.special(x, name) is not None:
            machine.refuse(f"Tilescope has no model of a copy by way of {name}")
    plain = machine.unwrap(x)
    core = type(plain)
    if core is tuple:
        made: Any = tuple([inner(item) for item in plain])
        if plain is x and all(own is item for own, item in zip(made, x, strict=False)):
            return x
    else:
        made = core() if core in (list, dict, set) else object.__new__(core)
    memo[id(x)] = whole = made if plain is x else machine.wrap(type(x), made)
    if core is dict:
        made.update({inner(key): inner(value) for key, value in plain.items()})
    elif core in (list, set):
        (made.extend if core is list else made.update)([inner(item) for item in plain])
    for name in machine.own_names(x):
        machine.set_own_attribute(whole, name, inner(machine.own_attribute(x, name, None)))
    return whole


def copy(x: Any) -> Any:
    if isinstance(x, _UNCHANGING):
        return x
    return x.__copy__() if machine.special(x, "__copy__") else _rebuilt(x, lambda part: part, {})


def deepcopy(x: Any, memo: dict[int, Any] | None = None) -> Any:
    seen = {} if memo is None else memo
    if machine.special(x, "__deepcopy__") is None and isinstance(x, _UNCHANGING):
        return x
    if id(x) not in seen:
        # Its id must not pass to another object meanwhile.
        seen.setdefault(id(seen), []).append(x)
        has_own = machine.special(x, "__deepcopy__") is not None
        seen[id(x)] = (
            x.__deepcopy__(seen)
            if has_own
            else _rebuilt(x, lambda part: deepcopy(part, seen), seen)
        )
    return seen[id(x)]
