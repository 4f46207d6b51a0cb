"""The toy data of scikit-learn. Each gives its points and their labels as two inputs."""

from typing import Any

import numpy as np

from frameworks import graph
from frameworks.hints import Flag
from frameworks.numpy.random import _state_of


def _halves(count: Any) -> Any:
    return (count // 2, count - count // 2) if isinstance(count, int) else count


def _labelled(groups: list[Any], shuffle: Any, noise: Any, state: Any) -> tuple[Any, Any]:
    points = np.concatenate(groups)
    labels = np.array([label for label, group in enumerate(groups) for _ in range(len(group))])
    if shuffle:
        order = state.permutation(len(points))
        points, labels = points[order], labels[order]
    if noise is not None:
        points = points + state.normal(scale=noise, size=points.shape)
    return graph.frozen(points, "points"), graph.frozen(labels, "labels")


def _arc(end: float, count: int, endpoint: bool) -> Any:
    angles = np.linspace(0, end, count, endpoint=endpoint)
    return np.stack([np.cos(angles), np.sin(angles)], 1)


def make_moons(
    n_samples: Any = 100,
    *,
    shuffle: Flag = True,
    noise: float | None = None,
    random_state: Any = None,
) -> Any:
    upper, lower = [_arc(np.pi, count, True) for count in _halves(n_samples)]
    return _labelled([upper, 1 - lower - [0, 0.5]], shuffle, noise, _state_of(random_state))


def make_circles(
    n_samples: Any = 100,
    *,
    shuffle: Flag = True,
    noise: float | None = None,
    random_state: Any = None,
    factor: float = 0.8,
) -> Any:
    if not 0 <= factor < 1:
        raise ValueError("factor must be at least 0, and less than 1")
    outer, inner = [_arc(2 * np.pi, count, False) for count in _halves(n_samples)]
    return _labelled([outer, inner * factor], shuffle, noise, _state_of(random_state))


def make_blobs(
    n_samples: Any = 100,
    n_features: int = 2,
    *,
    centers: Any = None,
    cluster_std: Any = 1.0,
    center_box: Any = (-10.0, 10.0),
    shuffle: Flag = True,
    random_state: Any = None,
    return_centers: Flag = False,
) -> Any:
    state, is_total = _state_of(random_state), isinstance(n_samples, int)
    if centers is None or isinstance(centers, int):
        centers = state.uniform(
            *center_box, (centers or (3 if is_total else len(n_samples)), n_features)
        )
    centers = np.array(centers, dtype=float)
    count = len(centers)
    sizes = (
        [n_samples // count + (i < n_samples % count) for i in range(count)]
        if is_total
        else n_samples
    )
    spreads = np.broadcast_to(cluster_std, count).tolist()
    groups = [
        state.normal(center, spread, (size, len(center)))
        for center, spread, size in zip(centers, spreads, sizes, strict=True)
    ]
    data = _labelled(groups, shuffle, None, state)
    return (*data, centers) if return_centers else data
