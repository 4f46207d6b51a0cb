"""`torch.optim`."""

import collections
import copy
import math
from typing import Any

import torch

from frameworks import graph
from frameworks.hints import Flag
from frameworks.shared.arrays import refuse
from frameworks.torch.core import Tensor

# Options that change how PyTorch does the work, and not its result.
_WAYS = {"foreach": None, "fused": None, "capturable": False, "differentiable": False}
_ADAMS = "params lr betas eps weight_decay amsgrad"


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
                p.grad = None if set_to_none or p.grad is None else p.grad.zero_()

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
    """Its `_update` changes one parameter, given its gradient with any decay, its group and its state."""

    _update: Any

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

    def step(self, closure: Any = None) -> Any:
        with torch.enable_grad():
            loss = closure and closure()
        with torch.no_grad():
            for group in self.param_groups:
                for p in [p for p in group["params"] if p.grad is not None]:
                    gradient, decay = (
                        -p.grad if group["maximize"] else p.grad,
                        group["weight_decay"],
                    )
                    if decay and group.get("decoupled_weight_decay"):
                        p.mul_(1 - group["lr"] * decay)
                    elif decay:
                        gradient = gradient + decay * p
                    self._update(p, gradient, group)
        return loss

    def _counted(self, p: Any, *names: str, start: float = 0) -> tuple[Any, int]:
        """A parameter's state, which begins with these tensors; and the number of this update."""
        state = self.state[p]
        count = int(graph.cells(state["step"])[0]) + 1 if state else 1
        state["step"] = torch.tensor(float(count))
        state.update({name: torch.full_like(p, start) for name in names if name not in state})
        return state, count


def _blend(average: Any, fresh: Any, keep: float) -> Any:
    return average.copy_(keep * average + (1 - keep) * fresh)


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
            raise ValueError("Nesterov's way needs a momentum, and no dampening")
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

    def _update(self, p: Any, gradient: Any, group: Any) -> None:
        if momentum := group["momentum"]:
            state = self.state[p]
            if "momentum_buffer" in state:
                state["momentum_buffer"].mul_(momentum).add_(gradient, alpha=1 - group["dampening"])
            velocity = state.setdefault("momentum_buffer", gradient.clone())
            gradient = gradient + momentum * velocity if group["nesterov"] else velocity
        p.sub_(group["lr"] * gradient)


class Adam(_Rule):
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
            raise ValueError(f"betas lie from 0 up to 1, and {betas} do not")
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

    def _update(self, p: Any, gradient: Any, group: Any) -> None:
        state, count = self._counted(
            p, "exp_avg", "exp_avg_sq", *["max_exp_avg_sq"] * bool(group["amsgrad"])
        )
        first, second = group["betas"]
        mean, square = (
            _blend(state["exp_avg"], gradient, first),
            _blend(state["exp_avg_sq"], gradient * gradient, second),
        )
        if group["amsgrad"]:
            square = state["max_exp_avg_sq"].copy_(state["max_exp_avg_sq"].maximum(square))
        size = square.sqrt() / math.sqrt(1 - second**count) + group["eps"]
        p.sub_(group["lr"] / (1 - first**count) * mean / size)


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

    def _update(self, p: Any, gradient: Any, group: Any) -> None:
        state, _ = self._counted(
            p,
            "square_avg",
            *["momentum_buffer"] * bool(group["momentum"]),
            *["grad_avg"] * bool(group["centered"]),
        )
        square = _blend(state["square_avg"], gradient * gradient, group["alpha"])
        if group["centered"]:
            square = square - _blend(state["grad_avg"], gradient, group["alpha"]) ** 2
        change = gradient / (square.sqrt() + group["eps"])
        if group["momentum"]:
            change = state["momentum_buffer"].mul_(group["momentum"]).add_(change)
        p.sub_(group["lr"] * change)


class Adagrad(_Rule):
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

    def _update(self, p: Any, gradient: Any, group: Any) -> None:
        state, count = self._counted(p, "sum", start=self.defaults["initial_accumulator_value"])
        rate = group["lr"] / (1 + (count - 1) * group["lr_decay"])
        p.sub_(rate * gradient / (state["sum"].add_(gradient * gradient).sqrt() + group["eps"]))


class Adadelta(_Rule):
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

    def _update(self, p: Any, gradient: Any, group: Any) -> None:
        state, _ = self._counted(p, "square_avg", "acc_delta")
        size = (
            _blend(state["square_avg"], gradient * gradient, group["rho"]) + group["eps"]
        ).sqrt()
        change = (state["acc_delta"] + group["eps"]).sqrt() / size * gradient
        _blend(state["acc_delta"], change * change, group["rho"])
        p.sub_(group["lr"] * change)
