"""`torch.optim`. Each stage of an update is a formula, whose names the Update panel shows."""

import collections
import copy
from typing import Any

import torch

from frameworks import graph
from frameworks.hints import Flag
from frameworks.shared.arrays import refuse
from frameworks.torch.core import Tensor

# Options that change how PyTorch does the work, and not its result.
_WAYS = {"foreach": None, "fused": None, "capturable": False, "differentiable": False}
_ADAMS = "params lr betas eps weight_decay amsgrad"
_CURVES: dict[int, str] = {}
_MOST_CURVES = 8

# Operands are passed in the order in which a formula first names them.
_formula = graph.formula
_ASCENT = _formula("g = −g", "to maximise")
_DECAY = _formula("g = g + λ × w", "weight decay")
_SHRINKING = _formula("w = w × (1 − lr × λ)", "decoupled weight decay")
_DESCENT = _formula("w = w − lr × g", "step")

_FIRST_VELOCITY = _formula("v = g", "first velocity")
_VELOCITY = _formula("v = μ × v + g", "velocity")
_DAMPED_VELOCITY = _formula("v = μ × v + (1 − τ) × g", "damped velocity")
_NESTEROV = _formula("w = w − lr × (g + μ × v)", "Nesterov’s step")

_MEAN = _formula("m = β₁ × m + (1 − β₁) × g", "average gradient")
_SQUARE = _formula("v = β₂ × v + (1 − β₂) × g²", "average square")
_GREATEST_SQUARE = _formula("u = max(u, v)", "greatest so far")
_TRUE_MEAN = _formula("m̂ = m / (1 − β₁^t)", "bias correction")
_TRUE_SQUARE = _formula("v̂ = v / (1 − β₂^t)", "bias correction")
_ADAM = _formula("w = w − lr × m̂ / (√v̂ + ε)", "step")

_RMS_SQUARE = _formula("v = α × v + (1 − α) × g²", "average square")
_RMS_MEAN = _formula("m = α × m + (1 − α) × g", "average gradient")
_VARIANCE = _formula("s = v − m²", "variance")
_RMS_VELOCITY = _formula("b = μ × b + g / (√v + ε)", "velocity")
_SCALED_DESCENT = _formula("w = w − lr × g / (√v + ε)", "step")

_SUM = _formula("s = s + g²", "sum of squares")
_SLOWING_DESCENT = _formula("w = w − lr / (1 + (t − 1) × lr_decay) × g / (√s + ε)", "step")

_DELTA_SQUARE = _formula("v = ρ × v + (1 − ρ) × g²", "average square")
_DELTA = _formula("Δ = √(u + ε) / √(v + ε) × g", "change")
_SQUARED_DELTA = _formula("u = ρ × u + (1 − ρ) × Δ²", "average squared change")


class Optimizer:
    def __init__(self, params: Any, defaults: Any) -> None:
        if isinstance(params, Tensor):
            raise TypeError("an optimiser takes a list of tensors, and not one tensor")
        self.defaults = defaults
        self.state: Any = collections.defaultdict(dict)
        self.param_groups: list[dict[str, Any]] = []
        groups = list(params)
        if not groups:
            raise ValueError("optimizer got an empty parameter list")
        for group in groups if isinstance(groups[0], dict) else [{"params": groups}]:
            self.add_param_group(group)

    def add_param_group(self, param_group: Any) -> None:
        given = param_group["params"]
        param_group["params"] = own = [given] if isinstance(given, Tensor) else list(given)
        if own and isinstance(own[0], tuple):
            param_group["params"], param_group["param_names"] = (
                [p for _, p in own],
                [name for name, _ in own],
            )
        taken = {id(p) for group in self.param_groups for p in group["params"]}
        for p in param_group["params"]:
            if not isinstance(p, Tensor):
                raise TypeError(f"only tensors can be optimised, and this is a {type(p).__name__}")
            if not p.is_leaf:
                raise ValueError(
                    "only a leaf can be optimised, and this tensor is the result of a step"
                )
            if id(p) in taken:
                raise ValueError("a parameter is in more than one group")
        self.param_groups.append(param_group)
        param_group.update(
            {name: usual for name, usual in self.defaults.items() if name not in param_group}
        )

    def zero_grad(self, set_to_none: bool = True) -> None:
        for group in self.param_groups:
            for p in group["params"]:
                p._grad = None if set_to_none or p._grad is None else p._grad.zero_()

    def state_dict(self) -> Any:
        every = [p for group in self.param_groups for p in group["params"]]
        places = {id(p): i for i, p in enumerate(every)}
        groups = [
            {
                **{name: group[name] for name in group if name != "params"},
                "params": [places[id(p)] for p in group["params"]],
            }
            for group in self.param_groups
        ]
        return {
            "state": {places[id(p)]: own for p, own in self.state.items()},
            "param_groups": groups,
        }

    def load_state_dict(self, state_dict: Any) -> None:
        groups = copy.deepcopy(state_dict["param_groups"])
        if [len(own["params"]) for own in groups] != [
            len(own["params"]) for own in self.param_groups
        ]:
            raise ValueError("the groups of this state are not of the optimiser's sizes")
        self.state = collections.defaultdict(dict)
        for saved, group in zip(groups, self.param_groups, strict=True):
            for place, p in zip(saved["params"], group["params"], strict=True):
                for name, own in state_dict["state"].get(place, {}).items():
                    is_cast = isinstance(own, Tensor) and name != "step"
                    self.state[p][name] = own.to(p.dtype) if is_cast else own
            saved["params"] = group["params"]
        self.param_groups = groups

    def __repr__(self) -> str:
        lines = [f"{type(self).__name__} ("]
        for i, group in enumerate(self.param_groups):
            lines += [""] * (i > 0) + [f"Parameter Group {i}"]
            lines += [f"    {name}: {group[name]}" for name in sorted(group) if name != "params"]
        return "\n".join([*lines, ")"])


class _Rule(Optimizer):
    """A subclass's `_update` changes one parameter, given its gradient with any decay, its group
    and its rate."""

    _update: Any
    # How many tensors it keeps for a parameter whatever its options are.
    _states = 0

    def _begin(self, params: Any, ways: dict[str, Any], own: str, **options: Any) -> None:
        if ways.get("differentiable"):
            refuse("Tilescope has no model of a differentiable optimiser")
        for name in ways:
            if name not in own.split():
                raise TypeError(
                    f"{type(self).__name__} got an unexpected keyword argument '{name}'"
                )
        for name, value in options.items():
            if isinstance(value, (int, float)) and name != "dampening" and not value >= 0:
                raise ValueError(f"{name} cannot be {value}")
        super().__init__(
            params, {**options, **{name: ways.get(name, _WAYS[name]) for name in own.split()}}
        )
        further = [name for name in ("momentum", "amsgrad", "centered") if options.get(name)]
        graph.note_optimizer(type(self).__name__, self._states + len(further))

    def step(self, closure: Any = None) -> Any:
        loss = None
        if closure:
            with torch.enable_grad():
                loss = closure()
        was_recording = graph.mode("grad", False)
        try:
            for group in self.param_groups:
                self._step_group(group)
        finally:
            graph.mode("grad", was_recording)
        return loss

    def _step_group(self, group: Any) -> None:
        lr, decay = float(group["lr"]), float(group["weight_decay"])
        if group["params"]:
            _chart_rate(id(group["params"][0]), lr)
        for p in group["params"]:
            gradient = p._grad
            if gradient is None:
                continue
            if group["maximize"]:
                gradient = graph.worked(_ASCENT, (gradient,))
            if decay and group.get("decoupled_weight_decay"):
                graph.update(p, _SHRINKING, (p, lr, decay))
            elif decay:
                gradient = graph.worked(_DECAY, (gradient, decay, p))
            self._update(p, gradient, group, lr)

    def _counted(self, p: Any) -> tuple[Any, int]:
        """A parameter's state, and the number of this update."""
        state = self.state[p]
        count = int(graph.cells(state["step"])[0]) + 1 if state else 1
        state["step"] = graph.made(Tensor, "float32", (), (count,), "constant")
        return state, count


def _chart_rate(owner: int, lr: float) -> None:
    """Each group has a curve of its own, and is identified by its first parameter."""
    if owner not in _CURVES and len(_CURVES) < _MOST_CURVES:
        _CURVES[owner] = f"learning rate {len(_CURVES) + 1}" if _CURVES else "learning rate"
    if owner in _CURVES:
        graph.chart(_CURVES[owner], lr)


def _kept(state: Any, name: str, p: Any, start: float = 0) -> Any:
    """One of the tensors that a parameter's state holds."""
    if name not in state:
        state[name] = torch.full_like(p, start)
    return state[name]


class SGD(_Rule):
    def __init__(
        self,
        params: Any,
        lr: float = 0.001,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: Flag = False,
        *,
        maximize: Flag = False,
        **ways: Any,
    ) -> None:
        if nesterov and (momentum <= 0 or dampening):
            raise ValueError("Nesterov momentum needs a momentum, and no dampening")
        self._begin(
            params,
            ways,
            "foreach differentiable fused",
            lr=lr,
            momentum=momentum,
            dampening=dampening,
            weight_decay=weight_decay,
            nesterov=nesterov,
            maximize=maximize,
        )

    def _update(self, p: Any, gradient: Any, group: Any, lr: float) -> None:
        momentum = group["momentum"]
        if not momentum:
            graph.update(p, _DESCENT, (p, lr, gradient))
            return
        state, momentum = self.state[p], float(momentum)
        velocity = state.get("momentum_buffer")
        if velocity is None:
            velocity = state["momentum_buffer"] = graph.worked(_FIRST_VELOCITY, (gradient,))
        elif dampening := group["dampening"]:
            graph.update(velocity, _DAMPED_VELOCITY, (momentum, velocity, dampening, gradient))
        else:
            graph.update(velocity, _VELOCITY, (momentum, velocity, gradient))
        if group["nesterov"]:
            graph.update(p, _NESTEROV, (p, lr, gradient, momentum, velocity))
        else:
            graph.update(p, _DESCENT, (p, lr, velocity))


class Adam(_Rule):
    _states = 2
    # Code looks for `fused` in the signature.
    _real_parameters = (
        f"{_ADAMS} foreach maximize capturable differentiable fused decoupled_weight_decay"
    )

    def __init__(
        self,
        params: Any,
        lr: float = 0.001,
        betas: Any = (0.9, 0.999),
        eps: float = 1e-08,
        weight_decay: float = 0,
        amsgrad: Flag = False,
        *,
        maximize: Flag = False,
        decoupled_weight_decay: Flag = False,
        **ways: Any,
    ) -> None:
        if not all(0 <= beta < 1 for beta in betas):
            raise ValueError(f"betas must be at least 0 and less than 1, not {betas}")
        self._begin(
            params,
            ways,
            "foreach capturable differentiable fused",
            lr=lr,
            betas=tuple(betas),
            eps=eps,
            weight_decay=weight_decay,
            amsgrad=amsgrad,
            maximize=maximize,
        )
        for options in (self.defaults, *self.param_groups):
            options.setdefault("decoupled_weight_decay", decoupled_weight_decay)

    def _update(self, p: Any, gradient: Any, group: Any, lr: float) -> None:
        state, count = self._counted(p)
        first, second = group["betas"]
        first, second = float(first), float(second)
        mean, square = _kept(state, "exp_avg", p), _kept(state, "exp_avg_sq", p)
        graph.update(mean, _MEAN, (first, mean, gradient))
        graph.update(square, _SQUARE, (second, square, gradient))
        if group["amsgrad"]:
            greatest = _kept(state, "max_exp_avg_sq", p)
            square = graph.update(greatest, _GREATEST_SQUARE, (greatest, square))
        mean = graph.worked(_TRUE_MEAN, (mean, first, count))
        square = graph.worked(_TRUE_SQUARE, (square, second, count))
        graph.update(p, _ADAM, (p, lr, mean, square, group["eps"]))


class AdamW(Adam):
    _real_parameters = f"{_ADAMS} maximize foreach capturable differentiable fused"

    def __init__(
        self,
        params: Any,
        lr: float = 0.001,
        betas: Any = (0.9, 0.999),
        eps: float = 1e-08,
        weight_decay: float = 0.01,
        amsgrad: Flag = False,
        *,
        maximize: Flag = False,
        **ways: Any,
    ) -> None:
        super().__init__(
            params,
            lr,
            betas,
            eps,
            weight_decay,
            amsgrad,
            maximize=maximize,
            decoupled_weight_decay=True,
            **ways,
        )


class RMSprop(_Rule):
    _states = 1

    def __init__(
        self,
        params: Any,
        lr: float = 0.01,
        alpha: float = 0.99,
        eps: float = 1e-08,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: Flag = False,
        *,
        maximize: Flag = False,
        **ways: Any,
    ) -> None:
        self._begin(
            params,
            ways,
            "capturable foreach differentiable",
            lr=lr,
            momentum=momentum,
            alpha=alpha,
            eps=eps,
            centered=centered,
            weight_decay=weight_decay,
            maximize=maximize,
        )

    def _update(self, p: Any, gradient: Any, group: Any, lr: float) -> None:
        state, _ = self._counted(p)
        alpha, momentum, eps = group["alpha"], float(group["momentum"]), group["eps"]
        square = _kept(state, "square_avg", p)
        velocity = _kept(state, "momentum_buffer", p) if momentum else None
        graph.update(square, _RMS_SQUARE, (alpha, square, gradient))
        if group["centered"]:
            mean = _kept(state, "grad_avg", p)
            graph.update(mean, _RMS_MEAN, (alpha, mean, gradient))
            square = graph.worked(_VARIANCE, (square, mean))
        if momentum:
            graph.update(velocity, _RMS_VELOCITY, (momentum, velocity, gradient, square, eps))
            graph.update(p, _DESCENT, (p, lr, velocity))
        else:
            graph.update(p, _SCALED_DESCENT, (p, lr, gradient, square, eps))


class Adagrad(_Rule):
    _states = 1

    def __init__(
        self,
        params: Any,
        lr: float = 0.01,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        *,
        maximize: Flag = False,
        **ways: Any,
    ) -> None:
        self._begin(
            params,
            ways,
            "foreach differentiable fused",
            lr=lr,
            lr_decay=lr_decay,
            eps=eps,
            weight_decay=weight_decay,
            initial_accumulator_value=initial_accumulator_value,
            maximize=maximize,
        )

    def _update(self, p: Any, gradient: Any, group: Any, lr: float) -> None:
        state, count = self._counted(p)
        total = _kept(state, "sum", p, self.defaults["initial_accumulator_value"])
        graph.update(total, _SUM, (total, gradient))
        if slowing := group["lr_decay"]:
            operands = (p, lr, count, slowing, gradient, total, group["eps"])
            graph.update(p, _SLOWING_DESCENT, operands)
        else:
            graph.update(p, _SCALED_DESCENT, (p, lr, gradient, total, group["eps"]))


class Adadelta(_Rule):
    _states = 2

    def __init__(
        self,
        params: Any,
        lr: float = 1.0,
        rho: float = 0.9,
        eps: float = 1e-06,
        weight_decay: float = 0,
        *,
        maximize: Flag = False,
        **ways: Any,
    ) -> None:
        self._begin(
            params,
            ways,
            "capturable foreach differentiable",
            lr=lr,
            rho=rho,
            eps=eps,
            weight_decay=weight_decay,
            maximize=maximize,
        )

    def _update(self, p: Any, gradient: Any, group: Any, lr: float) -> None:
        state, _ = self._counted(p)
        square, squared_change = _kept(state, "square_avg", p), _kept(state, "acc_delta", p)
        graph.update(square, _DELTA_SQUARE, (group["rho"], square, gradient))
        change = graph.worked(_DELTA, (squared_change, group["eps"], square, gradient))
        graph.update(squared_change, _SQUARED_DELTA, (group["rho"], squared_change, change))
        graph.update(p, _DESCENT, (p, lr, change))
