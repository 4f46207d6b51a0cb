"""`torch.distributions`: the few that autoencoders and policies use."""

import math
from typing import Any

import torch
import torch.nn.functional as F

from frameworks import graph
from frameworks.hints import Flag
from frameworks.shared import layout
from frameworks.shared.arrays import cells_to_check, refuse
from frameworks.torch.core import Tensor


class Distribution:
    batch_shape: Any

    def __getattr__(self, name: str) -> Any:
        refuse(f"{type(self).__name__}.{name} is not known here")


def _broadcast(*given: Any) -> Any:
    """Numbers take the type of the first tensor."""
    kinds = [own.dtype for own in given if isinstance(own, Tensor)] or [torch.get_default_dtype()]
    return torch.broadcast_tensors(
        *[own if isinstance(own, Tensor) else torch.tensor(own, dtype=kinds[0]) for own in given]
    )


class Normal(Distribution):
    def __init__(
        self, loc: Tensor | float, scale: Tensor | float, validate_args: Flag = None
    ) -> None:
        self.loc, self.scale = _broadcast(loc, scale)
        if validate_args is not False and not all(cells_to_check(self.scale > 0)):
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

    def cdf(self, value: Tensor) -> Any:
        return 0.5 * (1 + torch.erf((value - self.loc) * self.scale.reciprocal() / math.sqrt(2)))


class MultivariateNormal(Distribution):
    def __init__(
        self,
        loc: Tensor,
        covariance_matrix: Tensor | None = None,
        precision_matrix: None = None,
        scale_tril: Tensor | None = None,
    ) -> None:
        if (covariance_matrix is None) == (scale_tril is None):
            raise ValueError("either covariance_matrix or scale_tril is needed, and not both")
        lower = torch.linalg.cholesky(covariance_matrix) if scale_tril is None else scale_tril
        if not loc.ndim or lower.shape[-2:] != loc.shape[-1:] * 2:
            raise ValueError(f"a matrix of shape {lower._shape} does not fit shape {loc._shape}")
        self._lower, self._diagonal = lower, lower.diagonal(0, -2, -1)
        if any(cells_to_check(lower.triu(1))) or not all(cells_to_check(self._diagonal > 0)):
            raise ValueError("scale_tril is lower triangular, with a diagonal above 0")
        self.batch_shape = torch.broadcast_shapes(loc.shape[:-1], lower.shape[:-2])
        self.loc = loc.expand(*self.batch_shape, -1)

    mean = property(lambda self: self.loc)

    def rsample(self, sample_shape: Any = ()) -> Any:
        noise = torch.randn((*sample_shape, *self.loc.shape), dtype=self.loc.dtype)
        return self.loc + (self._lower @ noise[..., None])[..., 0]

    def sample(self, sample_shape: Any = ()) -> Any:
        return self.rsample(sample_shape).detach()

    def log_prob(self, value: Tensor) -> Any:
        whitened = torch.linalg.inv(self._lower.tril()) @ (value - self.loc)[..., None]
        spread = whitened.square().sum((-2, -1)) + self.loc.shape[-1] * math.log(2 * math.pi)
        y = -0.5 * spread - self._diagonal.log().sum(-1)
        # PyTorch reorders the axes of samples and batches as it solves.
        y._strides = layout.UNKNOWN if y.ndim > 1 else None
        return y

    def entropy(self) -> Any:
        each = self._diagonal.log().sum(-1) + self.loc.shape[-1] * (1 + math.log(2 * math.pi)) / 2
        return each.expand(self.batch_shape) if self.batch_shape else each


class Uniform(Distribution):
    def __init__(self, low: Tensor | float, high: Tensor | float) -> None:
        self.low, self.high = _broadcast(low, high)
        if not all(cells_to_check(self.low < self.high)):
            raise ValueError("low must be below high")
        self.batch_shape = self.low.shape

    mean = property(lambda self: (self.high + self.low) / 2)

    def rsample(self, sample_shape: Any = ()) -> Any:
        shares = torch.rand((*sample_shape, *self.batch_shape), dtype=self.low.dtype)
        return self.low + shares * (self.high - self.low)

    def sample(self, sample_shape: Any = ()) -> Any:
        return self.rsample(sample_shape).detach()

    def log_prob(self, value: Tensor) -> Any:
        if not all(cells_to_check((self.low <= value) & (value <= self.high))):
            raise ValueError("a value lies outside the distribution's range")
        return (value < self.high).type_as(self.low).log() - self.entropy()

    def entropy(self) -> Any:
        return (self.high - self.low).log()


class Bernoulli(Distribution):
    def __init__(
        self, probs: Tensor | float | None = None, logits: Tensor | float | None = None
    ) -> None:
        if probs is not None and logits is None:
            (self.probs,) = _broadcast(probs)
            if not all(0 <= share <= 1 for share in cells_to_check(self.probs)):
                raise ValueError("a probability lies between 0 and 1")
            least = torch.finfo(self.probs.dtype).eps
            held = self.probs.clamp(least, 1 - least)
            self.logits = held.log() - (-held).log1p()
        elif logits is not None and probs is None:
            (self.logits,) = _broadcast(logits)
            self.probs = self.logits.sigmoid()
        else:
            raise ValueError("either probs or logits is needed, and not both")
        self.batch_shape = self.probs.shape

    mean = property(lambda self: self.probs)

    def sample(self, sample_shape: Any = ()) -> Any:
        return self.probs.detach().expand((*sample_shape, *self.batch_shape)).bernoulli()

    def log_prob(self, value: Tensor) -> Any:
        if not set(cells_to_check(value)) <= {0, 1}:
            raise ValueError("a value of a Bernoulli distribution is 0 or 1")
        pair = torch.broadcast_tensors(self.logits, value)
        return -F.binary_cross_entropy_with_logits(*pair, reduction="none")

    def entropy(self) -> Any:
        return F.binary_cross_entropy_with_logits(self.logits, self.probs, reduction="none")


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
