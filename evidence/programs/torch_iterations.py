# Two networks that take turns, inside a function, with batches, dropout and running statistics.
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader


def train() -> None:
    maker = nn.Sequential(nn.Linear(1, 4), nn.BatchNorm1d(4), nn.Tanh(), nn.Linear(4, 1))
    critic = nn.Sequential(nn.Linear(1, 4), nn.Tanh(), nn.Dropout(0.2), nn.Linear(4, 1))
    making = torch.optim.Adam(maker.parameters(), 0.01)
    judging = torch.optim.SGD(critic.parameters(), 0.05, momentum=0.5)
    w, number, kept = maker[3].weight, 0, []
    for _ in range(12):
        for real in DataLoader(torch.linspace(1, 3, 40)[:, None], 8, shuffle=True):
            fake = maker(torch.randn(8, 1))
            judging.zero_grad()
            loss = F.softplus(critic(fake.detach())).mean() + F.softplus(-critic(real)).mean()
            loss.backward()
            judging.step()
            making.zero_grad()
            loss = F.softplus(-critic(fake)).mean()
            loss.backward()
            kept.append(loss)
            if number % 28 == 0:
                print("value", number + 1, "loss", f"{loss.item():.5f}")
                print("value", number + 1, "w", f"{w[0, 0].item():.5f}")
                print("gradient", number + 1, "w", f"{w.grad[0, 0].item():.5f}")
            making.step()
            number += 2
    print("iterations", number, kept[0].grad_fn is not None)


torch.manual_seed(0)
train()
