"""`torch.optim.LBFGS`, with steps of a fixed length."""

from typing import Any

import torch

from frameworks.shared.arrays import refuse
from frameworks.torch.optimizers import Optimizer


def _direction(gradient: Any, history: list[tuple[Any, Any]]) -> Any:
    """The two-loop recursion, over earlier moves and the changes of the gradient that they made."""
    way, shares = -gradient, []
    for move, change in history[::-1]:
        shares.append(move.dot(way) / change.dot(move))
        way = way - shares[-1] * change
    for move, change in history[-1:]:
        way = way * (change.dot(move) / change.dot(change))
    for move, change in history:
        way = way + (shares.pop() - change.dot(way) / change.dot(move)) * move
    return way


class LBFGS(Optimizer):
    def __init__(
        self,
        params: Any,
        lr: float = 1,
        max_iter: int = 20,
        max_eval: int | None = None,
        tolerance_grad: float = 1e-07,
        tolerance_change: float = 1e-09,
        history_size: int = 100,
        line_search_fn: Any = None,
    ) -> None:
        if line_search_fn is not None:
            refuse("Tilescope has no model of a line search")
        if lr < 0:
            raise ValueError(f"lr cannot be {lr}")
        options = {
            "lr": lr,
            "max_iter": max_iter,
            "max_eval": max_iter * 5 // 4 if max_eval is None else max_eval,
            "tolerance_grad": tolerance_grad,
            "tolerance_change": tolerance_change,
            "history_size": history_size,
            "line_search_fn": None,
            "maximize": False,
        }
        super().__init__(params, options)
        if len(self.param_groups) != 1:
            raise ValueError("LBFGS takes one group of parameters")
        self._history: list[tuple[Any, Any]] = []
        # The last move, and the gradient before it.
        self._last: Any = None

    def state_dict(self) -> Any:
        refuse("Tilescope has no model of the state of LBFGS")

    def _evaluated(self, closure: Any) -> tuple[Any, Any]:
        with torch.enable_grad():
            loss = closure()
        every = self.param_groups[0]["params"]
        parts = [torch.zeros_like(p) if p.grad is None else p.grad for p in every]
        return loss, torch.cat([part.reshape(-1) for part in parts])

    def _next_move(self, gradient: Any, group: Any) -> tuple[Any, Any]:
        """Its direction, and the move itself."""
        rate = group["lr"]
        if self._last is None:
            rate *= min(1.0, 1 / gradient.abs().sum().item())
        else:
            move, change = self._last[0], gradient - self._last[1]
            if change.dot(move) > 1e-10:
                self._history = [*self._history, (move, change)][-group["history_size"] :]
        way = _direction(gradient, self._history)
        self._last = way * rate, gradient
        return way, self._last[0]

    @torch.no_grad()
    def step(self, closure: Any) -> Any:
        group = self.param_groups[0]
        every, least = group["params"], group["tolerance_change"]
        first, gradient = self._evaluated(closure)
        loss = first
        for count in range(1, group["max_iter"] + 1):
            if gradient.abs().max() <= group["tolerance_grad"]:
                break
            way, move = self._next_move(gradient, group)
            if gradient.dot(way) > -least:
                break
            for p, part in zip(every, move.split([p.numel() for p in every]), strict=True):
                p.add_(part.view_as(p))
            if count == group["max_iter"]:
                break
            before, (loss, gradient) = loss, self._evaluated(closure)
            is_still = move.abs().max() <= least or abs(float(loss) - float(before)) < least
            if count + 1 >= group["max_eval"] or is_still:
                break
        return first
