import torch
from torch import nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(16)
        self.mlp = nn.Sequential(nn.Linear(16, 32), nn.ReLU(), nn.Linear(32, 16))

    def forward(self, x):
        return x + 3 * self.mlp(self.norm(x))


torch.manual_seed(2)
model = nn.Sequential(*[Block() for _ in range(6)])
y = model(torch.randn(2, 3, 16))
