"""`jax.random`."""

import math
from typing import Any

import jax.numpy as jnp

from frameworks import graph
from frameworks.hints import Data, Flag, Ints, Type
from frameworks.jax import devices
from frameworks.jax.arrays import array_of, ndarray, traced_whole, type_name, usual
from frameworks.jax.keys import WORD, Key
from frameworks.shared import randomness, shapes
from frameworks.shared.arrays import FLOAT_LIMITS, Array, refuse, whole, wholes


def _seed_of(key: Any) -> int:
    if not isinstance(key, Key) or isinstance(key._seed, list):
        raise TypeError("one key is needed here, such as jax.random.key(0)")
    return key._seed


def _source(key: Any) -> Any:
    if not graph.mode("own"):
        return graph.generator("jax", _seed_of(key))
    graph.next_seed()
    return graph.mix(_seed_of(key), 0)


def _shape(shape: Any) -> list[int]:
    return [] if shape is None else wholes(shape)


def _keyed(seed: int, is_typed: bool) -> Any:
    devices.started()
    return Key(
        seed if graph.mode("own") else seed % (1 << 64 if graph.mode("x64") else 1 << 32), is_typed
    )


def key(seed: Data) -> Any:
    return _keyed(traced_whole(seed), True)


def PRNGKey(seed: Data) -> Any:
    return _keyed(traced_whole(seed), False)


def key_data(keys: Key) -> Any:
    return keys._words()


def _children(key: Any, first: int, count: int) -> list[int]:
    words = graph.draws("uint32", 2 * count, _source(key), "keys", (first & WORD, 0))
    return [high << 32 | low for high, low in zip(words[::2], words[1::2], strict=True)]


def split(key: Any, num: int = 2) -> Any:
    seeds = (
        [graph.mix(_seed_of(key), i) for i in range(num)]
        if graph.mode("own")
        else _children(key, 0, num)
    )
    return Key(seeds, key._is_typed)


def fold_in(key: Any, data: Data) -> Any:
    data = traced_whole(data)
    return Key(
        graph.mix(~_seed_of(key), data) if graph.mode("own") else _children(key, data, 1)[0],
        key._is_typed,
    )


def _floats(key: Any, kind: str, shape: Any, dtype: Any, *pair: Any) -> Any:
    return randomness.floats(
        ndarray, type_name(dtype, usual(float)), _shape(shape), _source(key), kind, *pair
    )


def normal(key: Any, shape: Ints = (), dtype: Type = None) -> Any:
    return _floats(
        key, "normal", shape, dtype, *(0, 1) if graph.mode("own") else (-math.inf, math.inf)
    )


def truncated_normal(
    key: Any, lower: float, upper: float, shape: Ints = None, dtype: Type = None
) -> Any:
    if graph.mode("own"):
        refuse('truncated_normal needs a scene without "random": "own"')
    return graph.drawn(
        ndarray,
        type_name(dtype, usual(float)),
        _shape(shape),
        _source(key),
        "normal",
        (lower, upper),
    )


def uniform(
    key: Any, shape: Ints = (), dtype: Type = None, minval: float = 0.0, maxval: float = 1.0
) -> Any:
    return _floats(key, "uniform", shape, dtype, minval, max(minval, maxval))


def exponential(key: Any, shape: Ints = (), dtype: Type = None) -> Any:
    return graph.frozen(-jnp.log1p(-uniform(key, shape, dtype)), "random")


def gumbel(key: Any, shape: Ints = (), dtype: Type = None) -> Any:
    least = FLOAT_LIMITS[type_name(dtype, usual(float))][2]
    return graph.frozen(-jnp.log(-jnp.log(uniform(key, shape, dtype, least))), "gumbel")


def randint(key: Any, shape: Ints, minval: Data, maxval: Data, dtype: Type = None) -> Any:
    minval, maxval = traced_whole(minval), traced_whole(maxval)
    name = type_name(dtype, usual(int))
    return randomness.integers(
        ndarray, name, _shape(shape), _source(key), minval, max(maxval, minval + 1)
    )


def bernoulli(key: Any, p: Data = 0.5, shape: Ints = None) -> Any:
    if isinstance(p, Array):
        return uniform(key, p._shape if shape is None else shape, p.dtype) < p
    if graph.mode("own"):
        return graph.drawn(ndarray, "bool", _shape(shape), _source(key), "below", (0, p))
    return uniform(key, _shape(shape)) < p


def categorical(key: Any, logits: Data, axis: int = -1, shape: Ints = None) -> Any:
    own = array_of(logits)
    place = shapes.axis_in(own._rank, axis) - own._rank
    sizes = list(own._shape)
    classes = sizes.pop(place)
    sizes = sizes if shape is None else wholes(shape)
    sizes.insert(len(sizes) + 1 + place, classes)
    return graph.frozen((gumbel(key, sizes, own.dtype) + own).argmax(place), "samples")


def _order(key: Any, count: int) -> Any:
    """A random order. JAX sorts by random words, and sorts again if there are so many that ties are
    likely."""
    if graph.mode("own"):
        return randomness.permutation(ndarray, usual(int), count, _source(key))
    order = jnp.arange(count)
    for _ in range(math.ceil(3 * math.log(max(count, 1)) / math.log(WORD))):
        key, own = split(key)
        order = order[
            graph.drawn(ndarray, "uint32", [count], _source(own), "bits", (0, 0)).argsort()
        ]
    return graph.frozen(order, "permutation")


def permutation(key: Any, x: Data) -> Any:
    own = array_of(x)
    return own[_order(key, len(own))] if own._rank else _order(key, whole(x))


def choice(key: Any, a: Data, shape: Ints = (), replace: Flag = True, p: Data = None) -> Any:
    own, wanted = array_of(a), math.prod(_shape(shape))
    count = len(own) if own._rank else whole(a)
    if (wanted > count and not replace) or (p is not None and array_of(p)._shape != (count,)):
        raise ValueError(
            f"{count} things need as many probabilities, and give no more samples without replacement"
        )
    if p is None:
        places = randint(key, shape, 0, count) if replace else _order(key, count)[:wanted]
    elif replace:
        sums = array_of(p).cumsum()
        places = (sums < (sums[-1] * (1 - uniform(key, shape, sums.dtype)))[..., None]).sum(-1)
    else:
        places = (-gumbel(key, [count]) - jnp.log(array_of(p))).argsort()[:wanted]
    places = graph.frozen(places.reshape(_shape(shape)), "choices")
    return own[places] if own._rank else places
