"""The recurrent layers of `torch.nn`, and their cells."""

import math
from typing import Any

import torch
import torch.nn.functional as F

from frameworks import graph
from frameworks.hints import Flag, Type
from frameworks.shared.arrays import refuse
from frameworks.torch import init
from frameworks.torch.core import Tensor, named
from frameworks.torch.layers import listed, new_parameter
from frameworks.torch.module import Module
from frameworks.torch.sequences import PackedSequence

_NAMES = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


class _Recurrent(Module):
    """A subclass's `_turn` takes the input's and the state's shares of the gates and the old
    states, and gives the new states."""

    _gates, _states = 1, 1

    def _size(self, input_size: int, hidden_size: int, bias: Any) -> None:
        Module.__init__(self)
        self.input_size, self.hidden_size, self.bias = input_size, hidden_size, bias

    def _give_weights(self, suffix: str, width: int, dtype: Any) -> None:
        rows = self._gates * self.hidden_size
        for name, shape in zip(
            _NAMES, ([rows, width], [rows, self.hidden_size], [rows], [rows]), strict=True
        ):
            setattr(self, name + suffix, new_parameter(shape, dtype, self.bias or len(shape) == 2))

    def reset_parameters(self) -> None:
        bound = 1 / math.sqrt(self.hidden_size)
        for own in self.parameters():
            init.uniform_(own, -bound, bound)

    def _first_states(self, input: Any, given: Any, shape: tuple[int, ...]) -> list[Any]:
        if input.shape[-1] != self.input_size:
            raise RuntimeError(
                f"the input has {input.shape[-1]} features, but input_size is {self.input_size}"
            )
        if given is None:
            return [input.new_zeros(shape)] * self._states
        states = [given] if self._states == 1 else list(given)
        if [state.shape for state in states] != [shape] * self._states:
            raise RuntimeError(
                f"the hidden state must have shape {shape}, and not {states[0]._shape}"
            )
        return states

    def _listed(self, usual: dict[str, Any]) -> str:
        unusual = [
            listed(self, name) for name in usual if getattr(self, name, usual[name]) != usual[name]
        ]
        return ", ".join([str(self.input_size), str(self.hidden_size), *unusual])


class _Elman(_Recurrent):
    def _use(self, nonlinearity: str) -> None:
        if nonlinearity not in ("tanh", "relu"):
            raise ValueError(f"a nonlinearity is tanh or relu, not {nonlinearity}")
        self.nonlinearity = nonlinearity

    def _turn(self, fresh: Any, kept: Any, hidden: Any) -> list[Any]:
        return [graph.title(getattr(fresh + kept, self.nonlinearity)(), "hidden")]


class _Gated(_Recurrent):
    _gates = 3

    def _turn(self, fresh: Any, kept: Any, hidden: Any) -> list[Any]:
        new, old = fresh.chunk(3, -1), kept.chunk(3, -1)
        reset = graph.title((new[0] + old[0]).sigmoid(), "reset_gate")
        update = graph.title((new[1] + old[1]).sigmoid(), "update_gate")
        candidate = graph.title((new[2] + reset * old[2]).tanh(), "candidate")
        return [graph.title((hidden - candidate) * update + candidate, "hidden")]


class _Remembering(_Recurrent):
    _gates, _states = 4, 2

    def _turn(self, fresh: Any, kept: Any, hidden: Any, cell: Any) -> list[Any]:
        admit, forget, candidate, reveal = graph.title(fresh + kept, "gates").chunk(4, -1)
        old = graph.title(forget.sigmoid(), "forget_gate") * cell
        admit = graph.title(admit.sigmoid(), "input_gate")
        cell = graph.title(old + admit * graph.title(candidate.tanh(), "candidate"), "cell")
        hidden = graph.title(reveal.sigmoid(), "output_gate") * cell.tanh()
        return [graph.title(hidden, "hidden"), cell]


class _Cell(_Recurrent):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: Flag = True,
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        self._size(input_size, hidden_size, bias)
        self._give_weights("", input_size, dtype)
        self.reset_parameters()

    def forward(self, input: Tensor, hx: Any = None) -> Any:
        if input.ndim not in (1, 2):
            raise ValueError(f"a cell takes an input of rank 1 or 2, not {input.ndim}")
        states = self._first_states(input, hx, (*input.shape[:-1], self.hidden_size))
        fresh = graph.title(F.linear(input, self.weight_ih, self.bias_ih), "from_input")
        kept = graph.title(F.linear(states[0], self.weight_hh, self.bias_hh), "from_state")
        states = self._turn(fresh, kept, *states)
        return states[0] if self._states == 1 else tuple(states)

    def extra_repr(self) -> str:
        return self._listed({"bias": True, "nonlinearity": "tanh"})


class RNNCell(_Cell, _Elman):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: Flag = True,
        nonlinearity: str = "tanh",
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, device, dtype)
        self._use(nonlinearity)


class GRUCell(_Cell, _Gated):
    pass


class LSTMCell(_Cell, _Remembering):
    pass


class RNNBase(_Recurrent):
    proj_size = 0

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: Flag = True,
        batch_first: Flag = False,
        dropout: float = 0.0,
        bidirectional: Flag = False,
        proj_size: int = 0,
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        if proj_size:
            refuse("Tilescope has no model of proj_size")
        self._size(input_size, hidden_size, bias)
        self.num_layers, self.batch_first, self.dropout, self.bidirectional = (
            num_layers,
            batch_first,
            float(dropout),
            bidirectional,
        )
        for layer in range(num_layers):
            for suffix in self._suffixes(layer):
                self._give_weights(
                    suffix, hidden_size * (1 + bool(bidirectional)) if layer else input_size, dtype
                )
        self.reset_parameters()

    def _suffixes(self, layer: int) -> list[str]:
        return [f"_l{layer}", f"_l{layer}_reverse"][: 1 + bool(self.bidirectional)]

    @property
    def all_weights(self) -> Any:
        suffixes = [own for layer in range(self.num_layers) for own in self._suffixes(layer)]
        names = _NAMES if self.bias else _NAMES[:2]
        return [[getattr(self, name + suffix) for name in names] for suffix in suffixes]

    def flatten_parameters(self) -> None:
        pass

    def _sweep(
        self, x: Any, sizes: Any, states: list[Any], suffix: str, way: int
    ) -> tuple[Any, list[Any]]:
        """One layer in one direction: its outputs, and its last states."""
        weight, recurrent, bias, recurrent_bias = [getattr(self, name + suffix) for name in _NAMES]
        fresh, outputs = graph.title(F.linear(x, weight, bias), "from_input"), []
        parts = fresh if sizes is None else fresh.split(sizes)
        for time in range(len(parts))[::way]:
            # Of packed sequences, only the first few are long enough to take this turn.
            part = parts[time]
            count = None if sizes is None or len(part) == sizes[0] else len(part)
            old = states if count is None else [state[:count] for state in states]
            kept = graph.title(F.linear(old[0], recurrent, recurrent_bias), "from_state")
            new = self._turn(part, kept, *old)
            outputs.append(new[0])
            if count is not None:
                new = [torch.cat([own, all[count:]]) for own, all in zip(new, states, strict=True)]
            states = new
        return (torch.stack if sizes is None else torch.cat)(outputs[::way]), states

    def forward(self, input: Any, hx: Any = None) -> Any:
        if isinstance(input, PackedSequence):
            return self._of_packed(input, hx)
        if input.ndim not in (2, 3):
            raise ValueError(f"a recurrent layer takes an input of rank 2 or 3, not {input.ndim}")
        is_turned = self.batch_first and input.ndim == 3
        x = input.transpose(0, 1) if is_turned else input
        count = self.num_layers * len(self._suffixes(0))
        firsts = self._first_states(x, hx, (count, *x.shape[1:-1], self.hidden_size))
        x, states = self._layers(x, None, firsts)
        # PyTorch hands an LSTM of float32 to oneDNN, on the x86 processors that it was checked on.
        is_handed = self._states == 2 and x._type == "float32"
        y = named(x, "MkldnnRnnLayer") if is_handed and not self.bidirectional else x
        if is_turned:
            y = named(x.transpose(0, 1), f"TransposeBackward{int(not is_handed)}")
        if input.ndim == 2:
            y, *states = [named(own, "SqueezeBackward1") for own in (y, *states)]
        return y, states[0] if self._states == 1 else tuple(states)

    def _of_packed(self, input: Any, hx: Any) -> Any:
        data, batch_sizes, order, places = input
        sizes, count = graph.cells(batch_sizes), self.num_layers * len(self._suffixes(0))
        states = self._first_states(data, hx, (count, sizes[0], self.hidden_size))
        if order is not None and hx is not None:
            states = [state.index_select(1, order) for state in states]
        data, states = self._layers(data, sizes, states)
        if places is not None:
            states = [state.index_select(1, places) for state in states]
        return input._replace(data=data), states[0] if self._states == 1 else tuple(states)

    def _layers(self, x: Any, sizes: Any, firsts: list[Any]) -> tuple[Any, list[Any]]:
        lasts: list[Any] = []
        for layer in range(self.num_layers):
            x, outputs = (
                F.dropout(x, self.dropout) if layer and self.training and self.dropout else x,
                [],
            )
            for suffix, way in zip(self._suffixes(layer), (1, -1), strict=False):
                output, states = self._sweep(
                    x, sizes, [first[len(lasts)] for first in firsts], suffix, way
                )
                outputs.append(output)
                lasts.append(states)
            x = outputs[0] if len(outputs) == 1 else torch.cat(outputs, -1)
        return x, [torch.stack(each) for each in zip(*lasts, strict=True)]

    def extra_repr(self) -> str:
        return self._listed(
            {
                "num_layers": 1,
                "bias": True,
                "batch_first": False,
                "dropout": 0,
                "bidirectional": False,
            }
        )


class RNN(RNNBase, _Elman):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(input_size, hidden_size, num_layers, *args, **kwargs)
        self._use(nonlinearity)


class GRU(RNNBase, _Gated):
    pass


class LSTM(RNNBase, _Remembering):
    pass
