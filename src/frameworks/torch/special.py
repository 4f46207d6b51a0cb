"""`torch.special`."""

from frameworks.torch import pointwise, reductions

erf, expit, expm1, log1p = pointwise.erf, pointwise.sigmoid, pointwise.expm1, pointwise.log1p
exp2, logit = pointwise.exp2, pointwise.logit
softmax, log_softmax, logsumexp = reductions.softmax, reductions.log_softmax, reductions.logsumexp
