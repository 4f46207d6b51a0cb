import torch
from torch import nn

x = torch.arange(8.0)
print(nn.CircularPad1d((1, 2))(x.reshape(1, 8)))
print(nn.CircularPad2d(1)(x.reshape(1, 2, 4)))
print(nn.CircularPad3d((1, 0, 0, 1, 0, 0))(x.reshape(1, 2, 2, 2)))
