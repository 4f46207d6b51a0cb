import torch
from torch import nn

torch.manual_seed(1)
layers = [layer for _ in range(5) for layer in (nn.Conv2d(12, 12, 3, padding=1), nn.ReLU())]
model = nn.Sequential(*layers)
y = model(torch.randn(4, 12, 6, 6))
