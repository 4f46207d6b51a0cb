"""Variables, tapes and `tf.function`."""

import functools
from typing import Any

from frameworks import graph
from frameworks.hints import Data, Flag, Type
from frameworks.jax import trees
from frameworks.shared import tracing
from frameworks.shared.arrays import FLOATS, TYPES, constant, refuse
from frameworks.tensorflow import core
from frameworks.tensorflow.core import tensor_of, type_name

_recording: list[Any] = []


class Variable(core.Tensor):
    def __new__(
        cls,
        initial_value: Data,
        trainable: Flag = None,
        *,
        name: str | None = None,
        dtype: Type = None,
    ) -> Any:
        if "tf.function" in tracing.under_way and graph.mode("strict"):
            refuse("tf.function may make a variable only once; make it outside the function")
        return cls._of(initial_value, trainable, name, dtype)

    @classmethod
    def _of(
        cls, initial_value: Any, trainable: Any = None, name: Any = None, dtype: Any = None
    ) -> Any:
        value = tensor_of(initial_value, type_name(dtype))
        variable = graph.keep(graph.alias(graph.alias(value, core.Tensor, "detached"), cls, "copy"))
        variable.trainable, variable.name = (
            trainable is None or bool(trainable),
            f"{name or 'Variable'}:0",
        )
        return graph.require_gradient(variable, variable.trainable and variable._type in FLOATS)

    def assign(self, value: Data) -> Any:
        new = tensor_of(value, self._type)
        if new._shape != self._shape:
            raise ValueError(
                f"a variable of shape {self._shape} cannot take a value of shape {new._shape}"
            )
        graph.write(self, new)
        # It stands for the same variable, under another name.
        result = graph.alias(self, type(self), "view")
        result.trainable, result.name = self.trainable, "UnreadVariable"
        return result

    def _changed(self, op: str, delta: Any) -> Any:
        change = core.require(TYPES[1:], f"assign_{op}", tensor_of(delta, self._type))
        if change._shape != self._shape:
            raise core.InvalidArgumentError(
                f"a variable of shape {self._shape} cannot take a change of shape {change._shape}"
            )
        return self.assign(graph.step(op, (self, change)))

    def assign_add(self, delta: Data) -> Any:
        return self._changed("add", delta)

    def assign_sub(self, delta: Data) -> Any:
        return self._changed("sub", delta)

    @property
    def _lacking(self) -> Any:
        raise AttributeError("a variable lacks this attribute of tensors; use tf.convert_to_tensor")

    ndim = cpu = _lacking  # type: ignore[assignment]

    def __iadd__(self, other: Any) -> Any:
        raise RuntimeError("a variable has no += or -=; use assign_add or assign_sub")

    __isub__ = __imul__ = __itruediv__ = __iadd__

    def __repr__(self) -> str:
        return f"<tf.Variable '{self.name}' shape={self._shape} dtype={self._type}, numpy={self._numpy_text()}>"

    __str__ = __repr__


def _in_order_of(model: Any, tree: Any) -> Any:
    """JAX's trees sort a dict's keys, where TensorFlow keeps their order."""
    if type(model) is dict:
        return {key: _in_order_of(model[key], tree[key]) for key in model}
    if type(model) in (list, tuple):
        return type(model)(map(_in_order_of, model, tree))
    return tree


class GradientTape:
    def __init__(self, persistent: Flag = False, watch_accessed_variables: Flag = True) -> None:
        self._is_persistent, self._watches_variables, self._is_used = (
            persistent,
            watch_accessed_variables,
            False,
        )
        self._watched: dict[int, int] = {}
        self._span: list[int] = []

    def __enter__(self) -> Any:
        if self._span:
            refuse("Tilescope has no model of a tape that records twice")
        self._span = [graph.tape_length(), 1 << 30]
        _recording.append(self)
        graph.mode("tape", True)
        return self

    def __exit__(self, *exception: object) -> None:
        self._span[1] = graph.tape_length()
        _recording.remove(self)
        graph.mode("tape", bool(_recording))

    def watch(self, tensor: Any) -> None:
        for x in trees.leaves(tensor):
            if not isinstance(x, core.Tensor):
                raise ValueError(f"a tape watches tensors, not a {type(x).__name__}")
            if graph.history(x) is None and x._type in FLOATS:
                graph.require_gradient(x, True)
            if (history := graph.history(x)) is not None:
                self._watched.setdefault(history[2], graph.tape_length())

    def _sees(self, x: Any) -> bool:
        history = graph.history(x)
        if history is None:
            return False
        is_required, maker, place = history
        is_variable = isinstance(x, Variable) and x.trainable and self._watches_variables
        return (
            place in self._watched
            or is_variable
            or not is_required
            or (maker != "leaf" and self._span[0] <= place < self._span[1])
        )

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: Any = "none",
    ) -> Any:
        if self._is_used and not self._is_persistent:
            graph.objection(
                "a tape gives gradients only once, unless it is made with persistent=True"
            )
        if not self._span or not all(
            isinstance(x, core.Tensor) for x in trees.leaves([target, sources])
        ):
            raise TypeError("gradient takes tensors, and a tape that has recorded")
        self._is_used, xs, ys = True, trees.leaves(sources), trees.leaves(target)
        dys = (
            [None] * len(ys)
            if output_gradients is None
            else [
                tensor_of(dy, y._type)
                for dy, y in zip(trees.leaves(output_gradients), ys, strict=True)
            ]
        )
        is_tracked = any(tape is not self or self._is_persistent for tape in _recording)
        passes = [
            graph.backward(y, dy, xs, True, is_tracked, self._span)
            for y, dy in zip(ys, dys, strict=False)
            if y._type in FLOATS
        ]
        totals = []
        for x, *shares in zip(xs, *passes, strict=False):
            found = [share for share in shares if share is not None and self._sees(x)]
            totals.append(
                sum(found[1:], found[0])
                if found
                else constant(x, 0, x._type, x._shape)
                if unconnected_gradients == "zero"
                else None
            )
        return _in_order_of(sources, trees.unflatten(trees.structure(sources), totals))


def function(func: Any = None, *, jit_compile: Flag = None, reduce_retracing: Flag = False) -> Any:
    if func is None:
        return function
    traces = tracing.Traces("tf.function", func, None)

    @functools.wraps(func)
    def compiled(*args: Any, **kwargs: Any) -> Any:
        with traces.around(trees.leaves((args, kwargs))):
            results = func(*args, **kwargs)
            return _in_order_of(results, trees.map(tensor_of, results))

    return compiled
