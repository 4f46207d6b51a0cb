import copy

import torch
import torch.nn.functional as F
from torch import nn
from torch.distributions import Categorical, Distribution, Normal, kl_divergence


def show(x):
    """The next draw shows whether as many numbers were used up."""
    cells = x.flatten().tolist()
    print(x.shape, x.dtype, cells[:5], cells[-5:], torch.rand(1).item())


for seed in (0, 123, -1, 2**40 + 7):
    torch.manual_seed(seed)
    print(torch.initial_seed(), torch.default_generator.initial_seed())
    for count in (1, 3, 15, 16, 17, 40):
        show(torch.randn(count))
        show(torch.randn(count, dtype=torch.float64))
    for dtype in (torch.float16, torch.bfloat16, torch.float32, torch.float64):
        show(torch.rand(2, 3, dtype=dtype))
        show(torch.empty(7, dtype=dtype).uniform_(-0.3, 2.1))
    for high in (2, 1000, 2**28 - 1, 2**28, 2**40):
        show(torch.randint(high, (3,)))
    show(torch.randperm(12))

turned = torch.ones(4, 5).T
for x in (torch.ones(5, 4), turned):
    show(torch.rand_like(x))
    show(torch.randn_like(x))
    show(torch.randint_like(x, 3, 9))
    show(x.clone().normal_(2, 0.5))
    show(x.clone().bernoulli_(0.3))
    show(x.clone().exponential_(2.0))
    show(x.clone().random_(5))
    show(torch.bernoulli(x / 2))
    show((x / 3).bernoulli())
    show(F.dropout(x, 0.4))
    show(torch.normal(x, 0.1))
    show(torch.normal(0.5, x))
show(torch.normal(1, 2, (3, 6)))
show(torch.randint(-5, 5, size=(2, 2), dtype=torch.int32))
show(F.dropout(turned, 1.0))
show(F.dropout(turned, 0.5, training=False))
for layer, rank in ((nn.Dropout1d(), 3), (nn.Dropout2d(0.3), 4), (nn.Dropout3d(), 5)):
    show(layer(torch.ones(3, 4, *[1] * (rank - 2))))
show(F.gumbel_softmax(torch.ones(2, 3), tau=0.5))
show(F.gumbel_softmax(torch.ones(2, 3), hard=True))

own = torch.Generator()
show(torch.rand(3, generator=own))
weights = torch.rand(3, 6, generator=own.manual_seed(2147483647))
for count, replaces in ((1, False), (1, True), (4, False), (9, True)):
    show(torch.multinomial(weights, count, replaces, generator=own))
    show(weights[0].multinomial(count, replaces))
show(torch.rand(2, generator=copy.deepcopy(own)) - torch.rand(2, generator=own))

for shape in ((3, 4), (6, 2, 3)):
    w = torch.empty(shape)
    show(nn.init.uniform_(w, -1, 3))
    show(nn.init.normal_(w, std=0.02))
    show(nn.init.trunc_normal_(w, 0, 1, -1, 1))
    show(nn.init.xavier_uniform_(w, nn.init.calculate_gain("tanh")))
    show(nn.init.xavier_normal_(w))
    show(nn.init.kaiming_uniform_(w, a=5**0.5))
    show(nn.init.kaiming_normal_(w, mode="fan_out", nonlinearity="relu"))
    show(nn.init.orthogonal_(w, 2))
    show(nn.init.constant_(w, 3) + nn.init.ones_(w.clone()) + nn.init.zeros_(w.clone()))
    print(nn.init._calculate_fan_in_and_fan_out(w))
show(nn.init.orthogonal_(torch.empty(5, 2)))
show(nn.init.eye_(torch.empty(2, 3)))

bell = Normal(torch.tensor([0.0, 1.0]), 2.0)
for x in (bell.sample((9,)), bell.rsample(), bell.log_prob(torch.ones(2)), bell.entropy()):
    show(x)
show(kl_divergence(bell, Normal(0.5, 1.0)))
for choice in (Categorical(weights), Categorical(logits=weights[0])):
    for x in (choice.sample(), choice.log_prob(choice.sample((4,))), choice.entropy()):
        show(x)
print(isinstance(bell, Distribution))
