"""`torch.optim.lr_scheduler`. Most scale the rate that they find, so that two can work on one optimiser."""

import math
from typing import Any

from frameworks.hints import Flag
from frameworks.shared.arrays import refuse
from frameworks.torch.optimizers import Optimizer


class LRScheduler:
    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        if last_epoch != -1:
            refuse("Tilescope has no model of a schedule that is resumed")
        self.optimizer, self.last_epoch = optimizer, -1
        self.base_lrs = [
            group.setdefault("initial_lr", group["lr"]) for group in optimizer.param_groups
        ]
        self._step_count = 0
        self.step()

    def _rates(self) -> list[float]:
        return [group["lr"] for group in self.optimizer.param_groups]

    def _set(self, rates: list[float]) -> None:
        for group, rate in zip(self.optimizer.param_groups, rates, strict=False):
            group["lr"] = rate
        self._last_lr = self._rates()

    def _factor(self, epoch: int) -> float:
        raise NotImplementedError("a schedule has get_lr")

    def get_lr(self) -> list[float]:
        return [rate * self._factor(self.last_epoch) for rate in self._rates()]

    def get_last_lr(self) -> list[float]:
        return self._last_lr

    def step(self, epoch: None = None) -> None:
        self.last_epoch, self._step_count = self.last_epoch + 1, self._step_count + 1
        self._set(self.get_lr())


def __getattr__(name: str) -> Any:
    """Model files extend the class by its older name."""
    if name == "_LRScheduler":
        return LRScheduler
    refuse(f"torch.optim.lr_scheduler.{name} is not known here")


def _for_each_group(optimizer: Any, given: Any) -> list[Any]:
    count = len(optimizer.param_groups)
    if isinstance(given, (list, tuple)) and len(given) != count:
        raise ValueError(f"there are {count} groups of parameters, but {len(given)} settings")
    return list(given) if isinstance(given, (list, tuple)) else [given] * count


class LambdaLR(LRScheduler):
    def __init__(self, optimizer: Optimizer, lr_lambda: Any, last_epoch: int = -1) -> None:
        self.lr_lambdas = _for_each_group(optimizer, lr_lambda)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return [
            base * factor(self.last_epoch)
            for base, factor in zip(self.base_lrs, self.lr_lambdas, strict=True)
        ]


class StepLR(LRScheduler):
    def __init__(
        self, optimizer: Optimizer, step_size: float, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.step_size, self.gamma = step_size, gamma
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.gamma if epoch and epoch % self.step_size == 0 else 1


class ExponentialLR(StepLR):
    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        super().__init__(optimizer, 1, gamma, last_epoch)


class MultiStepLR(LRScheduler):
    def __init__(
        self, optimizer: Optimizer, milestones: Any, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self._milestones, self.gamma = list(milestones), gamma
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.gamma ** self._milestones.count(epoch)


class ConstantLR(LRScheduler):
    def __init__(
        self,
        optimizer: Optimizer,
        factor: float = 1 / 3,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        self.factor, self.total_iters = factor, total_iters
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.factor if epoch == 0 else 1 / self.factor if epoch == self.total_iters else 1


class LinearLR(LRScheduler):
    def __init__(
        self,
        optimizer: Optimizer,
        start_factor: float = 1 / 3,
        end_factor: float = 1.0,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        if not (0 < start_factor <= 1 and 0 <= end_factor <= 1):
            raise ValueError("the factors lie between 0 and 1, and the first is above 0")
        self.start_factor, self.end_factor, self.total_iters = start_factor, end_factor, total_iters
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        if not 0 < epoch <= self.total_iters:
            return 1 if epoch else self.start_factor
        rise = self.end_factor - self.start_factor
        return 1 + rise / (self.total_iters * self.start_factor + (epoch - 1) * rise)


def _cosine(start: float, end: float, share: float) -> float:
    return end + (start - end) * (1 + math.cos(math.pi * share)) / 2


class CosineAnnealingLR(LRScheduler):
    def __init__(
        self, optimizer: Optimizer, T_max: float, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        self.T_max, self.eta_min = T_max, eta_min
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        epoch, least = self.last_epoch, self.eta_min
        if epoch == 0:
            return self._rates()
        now, before = [1 + math.cos(math.pi * own / self.T_max) for own in (epoch, epoch - 1)]
        # At the bottom there is nothing to scale.
        if (epoch - 1 - self.T_max) % (2 * self.T_max) == 0:
            return [
                rate + (base - least) * now / 2
                for rate, base in zip(self._rates(), self.base_lrs, strict=True)
            ]
        return [now / before * (rate - least) + least for rate in self._rates()]


class CosineAnnealingWarmRestarts(LRScheduler):
    def __init__(
        self,
        optimizer: Optimizer,
        T_0: int,
        T_mult: int = 1,
        eta_min: float = 0.0,
        last_epoch: int = -1,
    ) -> None:
        if T_0 < 1 or T_mult < 1:
            raise ValueError("T_0 and T_mult are at least 1")
        self.T_0, self.T_mult, self.eta_min = T_0, T_mult, eta_min
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        since, period = self.last_epoch, self.T_0
        while since >= period:
            since, period = since - period, period * self.T_mult
        return [_cosine(base, self.eta_min, since / period) for base in self.base_lrs]


class OneCycleLR(LRScheduler):
    def __init__(
        self,
        optimizer: Optimizer,
        max_lr: Any,
        total_steps: int | None = None,
        epochs: int | None = None,
        steps_per_epoch: int | None = None,
        pct_start: float = 0.3,
        anneal_strategy: str = "cos",
        cycle_momentum: Flag = True,
        base_momentum: float = 0.85,
        max_momentum: float = 0.95,
        div_factor: float = 25.0,
        final_div_factor: float = 10000.0,
    ) -> None:
        self.total_steps = total_steps or (epochs or 0) * (steps_per_epoch or 0)
        if self.total_steps < 1 or anneal_strategy not in ("cos", "linear"):
            raise ValueError(
                "a cycle needs total_steps, or epochs and steps_per_epoch, and anneals by cos or linear"
            )
        if cycle_momentum and not {"momentum", "betas"} & set(optimizer.defaults):
            raise ValueError("this optimiser has no momentum to cycle")
        self._peak, self._is_linear = pct_start * self.total_steps - 1, anneal_strategy == "linear"
        self._momenta = (max_momentum, base_momentum, max_momentum) if cycle_momentum else None
        for group, most in zip(
            optimizer.param_groups, _for_each_group(optimizer, max_lr), strict=True
        ):
            group.update(
                initial_lr=most / div_factor,
                max_lr=most,
                min_lr=most / div_factor / final_div_factor,
            )
        super().__init__(optimizer)

    def _along(self, first: float, middle: float, last: float) -> float:
        past = self.last_epoch - self._peak
        start, end, share = (
            (first, middle, self.last_epoch / self._peak)
            if past <= 0
            else (middle, last, past / (self.total_steps - 1 - self._peak))
        )
        return (end - start) * share + start if self._is_linear else _cosine(start, end, share)

    def get_lr(self) -> list[float]:
        if self.last_epoch > self.total_steps:
            raise ValueError(f"this cycle has only {self.total_steps} steps")
        groups = self.optimizer.param_groups
        if self._momenta:
            momentum = self._along(*self._momenta)
            for group in groups:
                group.update(
                    {"betas": (momentum, group["betas"][1])}
                    if "betas" in group
                    else {"momentum": momentum}
                )
        return [
            self._along(group["initial_lr"], group["max_lr"], group["min_lr"]) for group in groups
        ]


class SequentialLR(LRScheduler):
    def __init__(self, optimizer: Optimizer, schedulers: Any, milestones: Any) -> None:
        if len(milestones) != len(schedulers) - 1:
            raise ValueError("there must be one milestone between each schedule and the next")
        self.optimizer, self.last_epoch = optimizer, -1
        self._schedulers, self._starts = schedulers, [0, *milestones]
        self.step()

    def step(self, epoch: None = None) -> None:
        self.last_epoch += 1
        start, own = [
            each
            for each in zip(self._starts, self._schedulers, strict=True)
            if each[0] <= self.last_epoch
        ][-1]
        if start == self.last_epoch:
            own.last_epoch = -1
            own._set(own.base_lrs)
        own.step()
        self._last_lr = own.get_last_lr()


class ReduceLROnPlateau(LRScheduler):
    def __init__(
        self,
        optimizer: Optimizer,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 0.0001,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: Any = 0,
        eps: float = 1e-08,
    ) -> None:
        if factor >= 1 or mode not in ("min", "max") or threshold_mode not in ("rel", "abs"):
            raise ValueError(
                "factor is below 1, mode is min or max, and threshold_mode is rel or abs"
            )
        self.optimizer, self.mode, self.factor, self.patience = optimizer, mode, factor, patience
        self.threshold, self.threshold_mode, self.cooldown, self.eps = (
            threshold,
            threshold_mode,
            cooldown,
            eps,
        )
        self.min_lrs, self.best = (
            _for_each_group(optimizer, min_lr),
            math.inf if mode == "min" else -math.inf,
        )
        self.last_epoch = self.num_bad_epochs = self.cooldown_counter = 0
        self._last_lr = self._rates()

    def step(self, metrics: Any) -> None:  # type: ignore[override]
        now, margin = float(metrics), -self.threshold if self.mode == "min" else self.threshold
        bar = self.best * (1 + margin) if self.threshold_mode == "rel" else self.best + margin
        is_better = now < bar if self.mode == "min" else now > bar
        self.best, self.last_epoch = now if is_better else self.best, self.last_epoch + 1
        self.num_bad_epochs = 0 if is_better or self.cooldown_counter else self.num_bad_epochs + 1
        self.cooldown_counter, rates = max(self.cooldown_counter - 1, 0), self._rates()
        if self.num_bad_epochs > self.patience:
            lower = [
                max(rate * self.factor, least)
                for rate, least in zip(rates, self.min_lrs, strict=True)
            ]
            rates = [
                new if old - new > self.eps else old for old, new in zip(rates, lower, strict=True)
            ]
            self.cooldown_counter, self.num_bad_epochs = self.cooldown, 0
        self._set(rates)
