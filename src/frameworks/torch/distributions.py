"""`torch.distributions`: the few that autoencoders and policies use."""

import math
from typing import Any

import torch

from frameworks import graph
from frameworks.shared.arrays import cells_to_check, refuse
from frameworks.torch.core import Tensor


class Distribution:
    batch_shape: Any

    def __getattr__(self, name: str) -> Any:
        refuse(f"{type(self).__name__}.{name} is not known here")


class Normal(Distribution):
    def __init__(self, loc: Tensor | float, scale: Tensor | float) -> None:
        kinds = [own.dtype for own in (loc, scale) if isinstance(own, Tensor)] or [torch.float32]
        self.loc, self.scale = torch.broadcast_tensors(
            *[
                torch.as_tensor(own, dtype=None if isinstance(own, Tensor) else kinds[0])
                for own in (loc, scale)
            ]
        )
        if not all(cells_to_check(self.scale > 0)):
            raise ValueError("a scale must be above 0")
        self.batch_shape = self.loc.shape

    mean = property(lambda self: self.loc)
    stddev = property(lambda self: self.scale)
    variance = property(lambda self: self.scale**2)

    def rsample(self, sample_shape: Any = ()) -> Any:
        return (
            self.loc
            + torch.randn((*sample_shape, *self.batch_shape), dtype=self.loc.dtype) * self.scale
        )

    def sample(self, sample_shape: Any = ()) -> Any:
        return self.rsample(sample_shape).detach()

    def log_prob(self, value: Tensor) -> Any:
        return (
            -((value - self.loc) ** 2) / (2 * self.variance)
            - self.scale.log()
            - math.log(2 * math.pi) / 2
        )

    def entropy(self) -> Any:
        return (1 + math.log(2 * math.pi)) / 2 + self.scale.log()


class Categorical(Distribution):
    def __init__(self, probs: Tensor | None = None, logits: Tensor | None = None) -> None:
        if probs is not None and logits is None:
            self.probs, least = probs / probs.sum(-1, True), torch.finfo(probs.dtype).eps
            self.logits = self.probs.clamp(least, 1 - least).log()
        elif logits is not None and probs is None:
            self.logits = logits - logits.logsumexp(-1, True)
            self.probs = self.logits.softmax(-1)
        else:
            raise ValueError("either probs or logits is needed, and not both")
        self.batch_shape = self.probs.shape[:-1]

    def sample(self, sample_shape: Any = ()) -> Any:
        drawn = torch.multinomial(
            self.probs.reshape(-1, self.probs.shape[-1]), math.prod(sample_shape), True
        )
        return graph.frozen(drawn.T.reshape((*sample_shape, *self.batch_shape)), "samples")

    def log_prob(self, value: Tensor) -> Any:
        chosen, logits = torch.broadcast_tensors(value.long().unsqueeze(-1), self.logits)
        return logits.gather(-1, chosen[..., :1]).squeeze(-1)

    def entropy(self) -> Any:
        return -(self.logits.clamp(min=torch.finfo(self.logits.dtype).min) * self.probs).sum(-1)


def kl_divergence(p: Distribution, q: Distribution) -> Any:
    if not (isinstance(p, Normal) and isinstance(q, Normal)):
        refuse("kl_divergence takes only normal distributions here")
    ratio = (p.scale / q.scale) ** 2
    return 0.5 * (ratio + ((p.loc - q.loc) / q.scale) ** 2 - 1 - ratio.log())
