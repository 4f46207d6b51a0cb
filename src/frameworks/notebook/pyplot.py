"""Matplotlib's `plot`, `scatter`, `hist` and `imshow`, which draw in the output pane. All else is passed over, and named."""

import bisect
import math
from typing import Any

from frameworks import graph
from frameworks.shared.arrays import Array, flattened, to_list

_current = [0, 0]


def _numbers(data: Any) -> tuple[list[int], list[Any]]:
    history = (
        graph.history(data) if isinstance(data, Array) and data._library == "pytorch" else None
    )
    if history and history[0]:
        graph.objection("a tensor that requires a gradient cannot be plotted; call .detach() first")
    shape, items = flattened(
        to_list(data)
        if isinstance(data, Array)
        else data
        if isinstance(data, (int, float))
        else list(data)
    )
    return (
        flattened([to_list(item) for item in items])
        if items and isinstance(items[0], Array)
        else (shape, items)
    )


def _columns(data: Any) -> list[list[Any]]:
    shape, cells = _numbers(data)
    if len(shape) > 2:
        raise ValueError(f"x and y can have at most 2 axes, not {len(shape)}")
    return [cells[i :: shape[1]] for i in range(shape[1])] if len(shape) == 2 else [cells]


def _pass_over(call: str, keywords: dict[str, Any]) -> None:
    for name, value in keywords.items():
        is_usual = value is None or (
            name == "cmap" and isinstance(value, str) and value == "viridis"
        )
        if not is_usual:
            graph.pass_over(f"{call}({name}=…)")


def _scale(shaded: list[Any], vmin: Any, vmax: Any, rows_rise: bool = False) -> None:
    least, greatest = [None if end is None else float(end) for end in (vmin, vmax)]
    if any(end is not None and not math.isfinite(end) for end in (least, greatest)):
        raise ValueError("vmin and vmax must be finite")
    finite = [] if least is greatest is None else [own for own in shaded if math.isfinite(own)]
    if finite:
        low = min(finite) if least is None else least
        high = max(finite) if greatest is None else greatest
        if low > high:
            raise ValueError(f"vmin must be at most vmax, but {low} is more than {high}")
    if least is not None or greatest is not None or rows_rise:
        graph.scale_plot(least, greatest, rows_rise)


class _PassedOver:
    """What a call gives that draws nothing here. Whatever is done with it draws nothing either."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _PassedOver(f"{self._path}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        graph.pass_over(self._path)
        return self

    def __setitem__(self, key: Any, value: Any) -> None:
        graph.pass_over(self._path)

    def __repr__(self) -> str:
        return f"<{self._path}>"


class _Axes(_PassedOver):
    def __init__(self) -> None:
        super().__init__("Axes")
        _current[1] += 1
        _current[0] = self._figure = _current[1]

    def plot(self, *args: Any, label: Any = "", **style: Any) -> list[Any]:
        _pass_over("plot", style)
        rest, lines = list(args), []
        while rest:
            count = 2 if len(rest) > 1 and not isinstance(rest[1], str) else 1
            given, rest = rest[:count], rest[count:]
            marks = rest.pop(0) if rest and isinstance(rest[0], str) else "-"
            if marks not in ("", "-", ".", "o"):
                graph.pass_over(f"the style {marks!r}")
            kind = (
                "scatter"
                if any(mark in marks for mark in ".ox+*s^")
                and "-" not in marks
                and ":" not in marks
                else "line"
            )
            ys = _columns(given[-1])
            xs = _columns(given[0]) if count == 2 else [list(range(len(ys[0])))]
            for i in range(max(len(xs), len(ys))):
                self._draw(kind, xs[i % len(xs)], ys[i % len(ys)], [], label)
                lines.append(_PassedOver("Line2D"))
        return lines

    def scatter(
        self,
        x: Any,
        y: Any,
        s: Any = None,
        c: Any = None,
        *,
        vmin: Any = None,
        vmax: Any = None,
        label: Any = "",
        **style: Any,
    ) -> Any:
        is_numeric = isinstance(c, Array) or (
            isinstance(c, (list, tuple)) and all(isinstance(own, (int, float, Array)) for own in c)
        )
        ys = _numbers(y)[1]
        colours = _numbers(c)[1] if is_numeric else []
        colours = colours if len(colours) == len(ys) else []
        _pass_over("scatter", {"s": s, "c": None if colours else c, **style})
        points = self._draw("scatter", _numbers(x)[1], ys, colours, label)
        _scale(colours, vmin, vmax)
        return points

    def _draw(self, kind: str, x: list[Any], y: list[Any], colours: list[Any], label: Any) -> Any:
        if len(x) != len(y):
            raise ValueError(f"x and y must be of one length, not {len(x)} and {len(y)}")
        graph.plot(self._figure, kind, x, y, colours, str(label))
        return _PassedOver("Artist")

    def hist(
        self,
        x: Any,
        bins: Any = 10,
        range: Any = None,
        density: bool = False,
        *,
        label: Any = "",
        **style: Any,
    ) -> Any:
        import numpy as np

        for name in ("weights", "cumulative", "stacked"):
            if name in style:
                return _PassedOver(f"all of hist({name}=…)")()
        _pass_over("hist", style)
        for column in _columns(x):
            # Sorting is much quicker here than placing each cell.
            cells = sorted([cell for cell in column if cell == cell])
            edges = np.histogram(cells[:1] + cells[-1:], bins, range)[1]
            *starts, last = edges.tolist()
            below = [bisect.bisect_left(cells, start) for start in starts]
            counts = np.diff([*below, bisect.bisect_right(cells, last)])
            counts = counts / np.diff(edges) / counts.sum() if density else counts
            graph.plot(self._figure, "histogram", edges.tolist(), counts.tolist(), [], str(label))
        return counts.astype(float), edges, _PassedOver("BarContainer")

    def imshow(
        self,
        X: Any,
        cmap: Any = None,
        *,
        vmin: Any = None,
        vmax: Any = None,
        origin: Any = None,
        **style: Any,
    ) -> Any:
        if origin not in (None, "upper", "lower"):
            raise ValueError(f"origin must be 'upper' or 'lower', not {origin!r}")
        _pass_over("imshow", {"cmap": cmap, **style})
        shape, cells = _numbers(X)
        if len(shape) != 2 and not (len(shape) == 3 and shape[2] in (1, 3, 4)):
            raise TypeError(f"Invalid shape {tuple(shape)} for image data")
        # Colours are floats up to 1, or whole numbers up to 255.
        if shape[2:] in ([3], [4]) and cells and type(cells[0]) is int:
            cells = [cell / 255 for cell in cells]
        graph.plot(self._figure, "picture", shape, cells, [], "")
        _scale([] if shape[2:] in ([3], [4]) else cells, vmin, vmax, origin == "lower")
        return _PassedOver("AxesImage")

    matshow = imshow


class _Grid(list):
    """The axes of `subplots`, in the ways that an array of them is used."""

    def __getitem__(self, key: Any) -> Any:
        return self[key[0]][key[1]] if isinstance(key, tuple) else list.__getitem__(self, key)

    def flatten(self) -> list[Any]:
        return [axes for row in self for axes in (row if isinstance(row, list) else [row])]

    ravel = flatten
    flat = property(flatten)


class _Figure(_PassedOver):
    def add_subplot(self, *args: Any, projection: Any = None, **options: Any) -> Any:
        _pass_over("subplot", options)
        return _Axes() if projection is None else _PassedOver(f"{projection} Axes")


def gca() -> Any:
    axes = _Axes.__new__(_Axes)
    axes._path, axes._figure = "Axes", _current[0]
    return axes


def figure(*args: Any, **options: Any) -> Any:
    _pass_over("figure", options)
    _Axes()
    return _Figure("Figure")


def subplot(*args: Any, **options: Any) -> Any:
    return _Figure("Figure").add_subplot(**options)


def subplots(nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **options: Any) -> Any:
    _pass_over("subplots", options)
    grid = _Grid([_Grid([_Axes() for _ in range(ncols)]) for _ in range(nrows)])
    line = grid.flatten()
    return _Figure("Figure"), grid if not squeeze or min(nrows, ncols) > 1 else _Grid(line) if len(
        line
    ) > 1 else line[0]


def show(*args: Any, **options: Any) -> None:
    _Axes()


def plot(*args: Any, **style: Any) -> Any:
    return gca().plot(*args, **style)


def scatter(x: Any, y: Any, s: Any = None, c: Any = None, **style: Any) -> Any:
    return gca().scatter(x, y, s, c, **style)


def hist(x: Any, bins: Any = 10, range: Any = None, density: bool = False, **style: Any) -> Any:
    return gca().hist(x, bins, range, density, **style)


def imshow(X: Any, cmap: Any = None, **style: Any) -> Any:
    return gca().imshow(X, cmap, **style)


matshow = imshow


def __getattr__(name: str) -> Any:
    return _PassedOver(f"plt.{name}")
