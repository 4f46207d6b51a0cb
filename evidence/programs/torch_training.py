import torch
from torch import nn, optim
from torch.optim import lr_scheduler as schedules
from torch.utils import data

torch.manual_seed(5)
X = torch.randn(10, 3)
for make in (
    lambda p: optim.SGD(p, 0.1),
    lambda p: optim.SGD(p, 0.1, 0.9, 0.2, 0.1, maximize=True),
    lambda p: optim.SGD(p, 0.05, momentum=0.8, nesterov=True),
    lambda p: optim.Adam(p, 0.1, weight_decay=0.1),
    lambda p: optim.Adam(p, 0.1, (0.5, 0.6), amsgrad=True),
    lambda p: optim.AdamW(p, 0.1, weight_decay=0.2, foreach=False),
    lambda p: optim.RMSprop(p),
    lambda p: optim.RMSprop(p, 0.01, 0.9, momentum=0.5, centered=True),
    lambda p: optim.Adagrad(p, 0.3, 0.1, initial_accumulator_value=0.5),
    lambda p: optim.Adadelta(p),
):
    net = nn.Linear(3, 2)
    optimizer = make([{"params": net.weight}, {"params": [net.bias], "lr": 0.02}])
    for step in range(4):
        optimizer.zero_grad(set_to_none=step % 2 == 0)
        net(X).tanh().pow(2).sum().backward()
        norm = nn.utils.clip_grad_norm_(net.parameters(), 3.0)
        nn.utils.clip_grad_value_(net.bias, 0.8)
        optimizer.step()
    print(optimizer, net.weight.tolist(), net.bias.tolist(), norm, optimizer.state_dict()["state"])


class Signed(optim.Optimizer):
    def __init__(self, params):
        super().__init__(params, {"lr": 0.5})

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for p in group["params"]:
                p -= group["lr"] * p.grad.sign()


class Halving(schedules.LRScheduler):
    def get_lr(self):
        return [rate / 2**self.last_epoch for rate in self.base_lrs]


Signed(net.parameters()).step()
print(net.bias)
for make in (
    Halving,
    lambda o: schedules.LambdaLR(o, lambda epoch: min(1, epoch / 3)),
    lambda o: schedules.StepLR(o, 3, 0.5),
    lambda o: schedules.MultiStepLR(o, [2, 5, 5]),
    lambda o: schedules.ExponentialLR(o, 0.8),
    lambda o: schedules.ConstantLR(o),
    lambda o: schedules.LinearLR(o, 0.2, 0.9, 4),
    lambda o: schedules.CosineAnnealingLR(o, 4, 0.1),
    lambda o: schedules.CosineAnnealingWarmRestarts(o, 2, 2),
    lambda o: schedules.OneCycleLR(o, 2, total_steps=10),
    lambda o: schedules.OneCycleLR(o, 2, epochs=5, steps_per_epoch=2, anneal_strategy="linear"),
    lambda o: schedules.SequentialLR(
        o, [schedules.LinearLR(o, 0.1, total_iters=3), schedules.CosineAnnealingLR(o, 6)], [3]
    ),
    lambda o: schedules.ReduceLROnPlateau(o, factor=0.5, patience=1, cooldown=1),
):
    optimizer = optim.SGD(net.parameters(), 1.0, 0.9)
    schedule, rates = make(optimizer), []
    for step in range(9):
        rates.append(round(optimizer.param_groups[0]["lr"], 6))
        optimizer.step()
        schedule.step(*[max(3 - step, 1)] * isinstance(schedule, schedules.ReduceLROnPlateau))
    print(rates, schedule.get_last_lr(), optimizer.param_groups[0]["momentum"])


class Words(data.Dataset):
    def __len__(self):
        return 5

    def __getitem__(self, i):
        return {"x": X[i, :1], "n": i, "half": i / 2, "pair": (X[i, 0].numpy(), f"w{i}")}


class Counting(data.IterableDataset):
    def __iter__(self):
        return iter(range(5))


class Backwards(data.Sampler):
    def __iter__(self):
        return iter([3, 2, 1])


numbers = data.TensorDataset(torch.arange(7), X[:7, 0])
first, second = data.random_split(numbers, [0.7, 0.3])
for loader in (
    data.DataLoader(numbers, 3),
    data.DataLoader(numbers, 3, shuffle=True, drop_last=True),
    data.DataLoader(first, 4, True, generator=torch.Generator().manual_seed(1)),
    data.DataLoader(data.Subset(second, [1]), collate_fn=lambda batch: data.default_collate(batch)),
    data.DataLoader(numbers, 20, sampler=data.RandomSampler(numbers, True, 33)),
    data.DataLoader(numbers, 2, sampler=data.SubsetRandomSampler([6, 0, 3])),
    data.DataLoader(numbers, batch_sampler=data.BatchSampler(Backwards(), 2, False)),
    data.DataLoader(Words(), 3, sampler=data.SequentialSampler(Words())),
    data.DataLoader(Counting(), 2),
):
    for _ in range(2):
        print([batch for batch in loader], torch.rand(1))
print(
    len(data.DataLoader(numbers, 2)), next(iter(data.DataLoader(numbers, 2, True))), torch.rand(1)
)
