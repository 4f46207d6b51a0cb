"""Which of equal cells `topk` picks, calls that have no gradient, and another default type."""

import random

import torch
from torch import nn

random.seed(0)
for length in (5, 9, 30, 70, 130):
    x = torch.tensor([[random.randrange(4) for _ in range(length)] for _ in range(2)])
    for k in (1, 3, length // 2 + 1, length):
        print(x.topk(k).indices.tolist(), x.T.topk(k, 0, False, False).indices.T.tolist())

torch.cuda.manual_seed(0)
torch.cuda.manual_seed_all(0)
x = torch.tensor([0.25, 0.5, 0.5, 0.9, -0.3])
print(torch.histc(x, 4), x.histc(3, 0, 1), x.clone().clip_(0, 0.6))
print(x.clone().asinh_(), x.clone().arcsinh_(), x.clone().atanh_(), x.clone().arctanh_())
print((x + 2).acosh_(), (x + 2).arccosh_())

torch.use_deterministic_algorithms(True)
torch.set_default_dtype(torch.float64)
torch.manual_seed(0)
n = torch.arange(1, 4)
print(
    torch.get_default_dtype(),
    torch.finfo().eps,
    torch.result_type(n, 0.5),
    torch.ones(1, dtype=torch.float32),
    torch.zeros(0),
)
for y in (
    torch.tensor(0.1), torch.Tensor([0.1]), torch.zeros(1), torch.full((1,), 0.1), torch.arange(0, 0.3, 0.1), torch.linspace(0, 1, 4),
    torch.eye(1), torch.randn(2), n / 3, n * 0.1, n.sqrt(), 0.1**n, n.clamp(1.1), torch.where(n > 1, 0.1, 0), n.logsumexp(0),
    n.float() / 3, nn.Linear(2, 1).weight, nn.LayerNorm(2).weight, nn.BatchNorm1d(1).running_var,
):  # fmt: skip
    print(y.dtype, y.tolist())
