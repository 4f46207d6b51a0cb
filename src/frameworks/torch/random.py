"""PyTorch's random draws, in the order in which it makes them on a CPU."""

from typing import Any

from frameworks import graph
from frameworks.hints import Type
from frameworks.shared import layout, randomness, shapes
from frameworks.shared.arrays import HALVES, cast, cells_to_check, constant, refuse, size_of
from frameworks.torch import core
from frameworks.torch.core import Tensor, method, sizes_of, type_name
from python import machine

_USUAL_SEED = 67280421310721


class Generator(randomness.Stream):
    _maker = "torch"

    def __init__(self, device: Any = None) -> None:
        self._seed: int | None = _USUAL_SEED
        self._state = None if graph.mode("own") else graph.generator("torch", _USUAL_SEED)

    def manual_seed(self, seed: int) -> Any:
        if not -(1 << 63) <= seed < 1 << 64:
            raise ValueError("a seed has at most 64 bits")
        self._seed = seed % (1 << 64)
        self._seed_with(seed)
        return self

    def initial_seed(self) -> int:
        if self._seed is None:
            refuse("without torch.manual_seed, the seed differs from run to run")
        return self._seed


default_generator: Any = object.__new__(Generator)
default_generator._seed = None


def manual_seed(seed: float) -> Any:
    return default_generator.manual_seed(int(seed))


def initial_seed() -> int:
    return default_generator.initial_seed()


def _source(generator: Any = None) -> Any:
    return (generator or default_generator)._source()


def _is_seeded() -> bool:
    return default_generator._state is not None


def _floats(kind: str, name: str, shape: Any, source: Any, first: Any = 0, second: Any = 1) -> Any:
    if kind == "normal" and name in HALVES and not randomness.is_own(source):
        refuse(
            f"Tilescope has no model of PyTorch's seeded normal numbers in {name}; draw float32, and convert"
        )
    if kind == "uniform" and first > second:
        raise RuntimeError(f"there are no numbers from {first} up to {second}")
    return randomness.floats(Tensor, name, shape, source, kind, first, second)


def _like(model: Any, source: Any, draw: Any) -> Any:
    """PyTorch fills a tensor in the order in which its cells lie. `draw` takes a shape."""
    if model._strides is layout.UNKNOWN and not randomness.is_own(source):
        refuse(
            "these draws follow strides of which Tilescope has no model; call .contiguous() first"
        )
    if randomness.is_own(source) or layout.is_contiguous(model):
        y = draw(model._shape)
    else:
        order = sorted(range(model._rank), key=lambda axis: -model._strides[axis])
        cells = draw([model._shape[axis] for axis in order])
        y = graph.frozen(
            shapes.permute(cells, [order.index(axis) for axis in range(model._rank)]), "random"
        )
    return y if model._strides is None else layout.laid_out_like(y, [model])


def _floats_like(
    kind: str, model: Any, name: str, source: Any, first: Any = 0, second: Any = 1
) -> Any:
    def draw(shape: Any) -> Any:
        if kind == "uniform" or randomness.is_own(source) or layout.is_contiguous(model):
            return _floats(kind, name, shape, source, first, second)
        # Only a contiguous tensor is drawn in blocks, so these are asked for a few at a time.
        counts = [min(8, size_of(model) - start) for start in range(0, size_of(model), 8)]
        cells = [
            cell
            for count in counts
            for cell in graph.draws(name, count, source, kind, (first, second))
        ]
        return graph.made(Tensor, name, shape, cells, "random")

    return _like(model, source, draw)


def _finished(x: Any, requires_grad: bool) -> Any:
    return x.requires_grad_() if requires_grad else x


def _drawers(kind: str) -> tuple[Any, Any]:
    def of_size(
        *sizes: Any,
        size: Any = None,
        generator: Generator | None = None,
        dtype: Type = None,
        device: Any = None,
        requires_grad: bool = False,
    ) -> Any:
        name = type_name(dtype, core.USUAL[float])
        return _finished(
            _floats(kind, name, sizes_of(sizes, size), _source(generator)), requires_grad
        )

    def like(
        input: Tensor,
        *,
        generator: Generator | None = None,
        dtype: Type = None,
        device: Any = None,
        requires_grad: bool = False,
    ) -> Any:
        return _finished(
            _floats_like(kind, input, type_name(dtype, input._type), _source(generator)),
            requires_grad,
        )

    return of_size, like


rand, rand_like = _drawers("uniform")
randn, randn_like = _drawers("normal")


def _integers(name: str, shape: Any, source: Any, low: int, high: int) -> Any:
    if low >= high:
        raise RuntimeError(f"there are no whole numbers from {low} up to {high}")
    return randomness.integers(Tensor, name, shape, source, low, high)


def randint(
    *args: Any,
    low: int = 0,
    high: int | None = None,
    size: Any = None,
    generator: Generator | None = None,
    dtype: Type = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Any:
    *bounds, size = args if size is None else (*args, size)
    bounds += [] if high is None else [high]
    low, high = bounds if len(bounds) == 2 else (low, *bounds)
    return _finished(
        _integers(type_name(dtype, "int64"), sizes_of((), size), _source(generator), low, high),
        requires_grad,
    )


def randint_like(
    input: Tensor, low: int = 0, high: int | None = None, *, dtype: Type = None, device: Any = None
) -> Any:
    source, bounds = _source(), (0, low) if high is None else (low, high)
    return _like(
        input,
        source,
        lambda shape: _integers(type_name(dtype, input._type), shape, source, *bounds),
    )


def randperm(
    n: int, *, generator: Generator | None = None, dtype: Type = None, device: Any = None
) -> Any:
    return randomness.permutation(Tensor, type_name(dtype, "int64"), n, _source(generator))


def normal(
    mean: Tensor | float = 0.0,
    std: Tensor | float = 1.0,
    size: Any = None,
    *,
    generator: Generator | None = None,
    dtype: Type = None,
    device: Any = None,
    requires_grad: bool = False,
) -> Any:
    given = [own for own in (mean, std) if isinstance(own, Tensor)]
    if not given:
        name = type_name(dtype, core.USUAL[float])
        return _finished(
            _floats("normal", name, sizes_of((), size), _source(generator), mean, std),
            requires_grad,
        )
    core.require_floats("normal", *given)
    if min([0, *cells_to_check(std)] if isinstance(std, Tensor) else [std]) < 0:
        raise RuntimeError("a standard deviation cannot be negative")
    shape = shapes.common_shape([own._shape for own in given])
    noise = _floats("normal", given[0]._type, shape, _source(generator))
    mean, std = [own.detach() if isinstance(own, Tensor) else own for own in (mean, std)]
    return noise * std + mean


def _below(model: Any, share: Any, source: Any, name: str = "float64") -> Any:
    """True with that probability. Tilescope's own draws have the digits of float32."""
    name = "float32" if randomness.is_own(source) else name
    return _floats_like("uniform", model, name, source) < share


@method
def bernoulli(input: Tensor, *, generator: Generator | None = None) -> Any:
    core.require_floats("bernoulli", input)
    if not all(0 <= share <= 1 for share in cells_to_check(input)):
        raise RuntimeError("a probability lies between 0 and 1")
    name = "float64" if input._type == "float64" else "float32"
    return cast(_below(input.contiguous(), input, _source(generator), name), input._type)


def _dropout_mask(x: Any, ratio: float, shape: Any) -> Any:
    """Zeros for the dropped cells, and 1 / (1 − ratio) for the others."""
    if ratio == 1:
        return constant(x, 0, x._type)
    kept = _below(x if shape is None else constant(x, 0, "bool", shape), 1 - ratio, _source())
    return graph.frozen(cast(kept, x._type) / (1 - ratio), "mask")


def _waits(model: Any, source: Any) -> Any:
    """Exponential numbers, in float64."""
    return -(-_floats_like("uniform", model, "float64", source)).log1p()


@method
def multinomial(
    input: Tensor,
    num_samples: int,
    replacement: bool = False,
    *,
    generator: Generator | None = None,
) -> Any:
    core.require_floats("multinomial", input)
    if input._rank not in (1, 2) or num_samples < 1:
        raise RuntimeError("multinomial draws one sample or more from a vector or a matrix")
    length, cells = input._shape[-1], cells_to_check(input)
    if num_samples > length and not replacement:
        raise RuntimeError(f"{length} things cannot give {num_samples} samples without replacement")
    rows = [cells[start : start + length] for start in range(0, len(cells), length)]
    for row in rows:
        if not (min(row) >= 0 and 0 < sum(row) < float("inf")):
            raise RuntimeError("probabilities must be finite and not negative, and not all zero")
    is_own = (generator or default_generator)._state is None
    if rows and (is_own or (replacement and num_samples > 1)):
        if is_own:
            drawn = [
                i
                for row in rows
                for i in randomness.weighted(row, num_samples, _source(generator), replacement)
            ]
        else:
            points = randomness.units(_source(generator), len(rows) * num_samples)
            drawn = graph.places_among(cells, points, len(rows))
        return graph.made(Tensor, "int64", [*input._shape[:-1], num_samples], drawn, "samples")
    if replacement and num_samples > 1:
        return randint(length, (*input._shape[:-1], num_samples))
    # Each waits a random time that shrinks with its weight, and the first to come are chosen.
    speeds = input.detach() / cast(_waits(input, _source(generator)), input._type)
    return graph.frozen(speeds.topk(num_samples).indices, "samples")


def _uniform_(self: Any, a: float = 0, b: float = 1, *, generator: Generator | None = None) -> Any:
    return core.replace(self, _floats_like("uniform", self, self._type, _source(generator), a, b))


def _normal_(
    self: Any, mean: float = 0, std: float = 1, *, generator: Generator | None = None
) -> Any:
    return core.replace(
        self, _floats_like("normal", self, self._type, _source(generator), mean, std)
    )


def _bernoulli_(self: Any, p: float = 0.5, *, generator: Generator | None = None) -> Any:
    if not 0 <= p <= 1:
        raise RuntimeError("a probability lies between 0 and 1")
    return core.replace(
        self, graph.frozen(cast(_below(self, p, _source(generator)), self._type), "random")
    )


def _exponential_(self: Any, lambd: float = 1.0, *, generator: Generator | None = None) -> Any:
    core.require_floats("exponential_", self)
    if lambd <= 0:
        raise RuntimeError("a rate must be above 0")
    return core.replace(
        self, graph.frozen(cast(_waits(self, _source(generator)) / lambd, self._type), "random")
    )


def _random_(
    self: Any,
    low: int | None = None,
    high: int | None = None,
    /,
    *,
    generator: Generator | None = None,
) -> Any:
    if low is None:
        refuse("random_ needs its bounds here")
    source, bounds = _source(generator), (0, low) if high is None else (low, high)
    return core.replace(
        self, _like(self, source, lambda shape: _integers(self._type, shape, source, *bounds))
    )


for _own in (_uniform_, _normal_, _bernoulli_, _exponential_, _random_):
    method(machine.rename(_own, _own.__name__[1:]))
