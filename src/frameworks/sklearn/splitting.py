"""`sklearn.model_selection`."""

import math
from typing import Any

from frameworks.hints import Flag
from frameworks.numpy.random import _state_of
from frameworks.shared.arrays import Array


def train_test_split(
    *arrays: Any,
    test_size: float | None = None,
    train_size: float | None = None,
    random_state: Any = None,
    shuffle: Flag = True,
    stratify: None = None,
) -> list[Any]:
    if len({len(own) for own in arrays}) != 1:
        raise ValueError("the data to split must have one length")
    count: Any = len(arrays[0])
    test: Any = 0.25 if test_size is None and train_size is None else test_size
    test = math.ceil(test * count) if isinstance(test, float) else test
    train: Any = math.floor(train_size * count) if isinstance(train_size, float) else train_size
    train, test = count - test if train is None else train, count - train if test is None else test
    if min(train, test) < 1 or train + test > count:
        raise ValueError(f"{count} items cannot be split into {train} and {test}")
    if shuffle:
        order = _state_of(random_state).permutation(count).tolist()
        parts = order[test : test + train], order[:test]
    else:
        parts = list(range(train)), list(range(train, train + test))
    return [
        own[part] if isinstance(own, Array) else [own[i] for i in part]
        for own in arrays
        for part in parts
    ]
