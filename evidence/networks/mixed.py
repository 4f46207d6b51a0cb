import torch
from torch import nn


class Residual(nn.Sequential):
    def forward(self, x):
        return (x + super().forward(x)).relu()


class Captioner(nn.Module):
    def __init__(self):
        super().__init__()
        self.eye = nn.Sequential(
            nn.Conv2d(3, 256, 7, 2, 3, bias=False),
            nn.MaxPool2d(3, 2, 1),
            Residual(nn.Conv2d(256, 256, 3, padding=1, groups=32), nn.BatchNorm2d(256)),
            nn.ConvTranspose2d(256, 64, 2, 2),
            nn.AdaptiveAvgPool2d(4),
        )
        self.mind = nn.TransformerEncoderLayer(64, 4, batch_first=True)
        self.voice = nn.GRU(64, 512, 2, batch_first=True)

    def forward(self, pictures):
        return self.voice(self.mind(self.eye(pictures).flatten(2).mT))[0]


model = Captioner().double()
y = model(torch.randn(256, 3, 224, 224).double())
