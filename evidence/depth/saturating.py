import torch
from torch import nn

torch.manual_seed(0)
activations = [nn.Tanh(), nn.Sigmoid(), nn.Tanh(), nn.Sigmoid()]
model = nn.Sequential(*[layer for own in activations for layer in (nn.Linear(24, 24), own)])
for parameter in model.parameters():
    nn.init.normal_(parameter, std=1.2)
y = model(torch.randn(16, 24))
