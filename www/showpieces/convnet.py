# Edges, then corners, then a guess.
# The filters are set by construction.
# Only the last layer was trained, on
# four kinds of drawing like this one.
# Drop a photo on the page to replace x.
import torch
import torch.nn as nn
import torch.nn.functional as F

KINDS = ["house", "boat", "tree", "sun"]

# Sobel's filters, for ─ ╲ │ ╱
EDGES = [
    [[[-1, -2, -1], [0, 0, 0], [1, 2, 1]]],
    [[[0, -1, -2], [1, 0, -1], [2, 1, 0]]],
    [[[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]],
    [[[-2, -1, 0], [-1, 0, 1], [0, 1, 2]]],
]

def corner(down, right):
    w = [[[0] * 5 for _ in range(5)] for _ in EDGES]
    level, upright = w[0], w[2]
    # Each of two arms is an edge along it,
    level[2][2 + right] = upright[2 + down][2] = 1
    # is no edge across it,
    upright[2][2 + right] = level[2 + down][2] = -1
    # and stops at the middle.
    level[2][2 - right] = upright[2 - down][2] = -1
    return w

# ┌ ┐ └ ┘
CORNERS = [corner(d, r) for d in (2, -2) for r in (2, -2)]

def fixed(rows):
    return nn.Parameter(torch.tensor(rows, dtype=torch.float32))

class ConvNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.edges = nn.Conv2d(1, 4, 3, bias=False)
        self.edges.weight = fixed(EDGES)
        self.corners = nn.Conv2d(4, 4, 5, padding=2)
        self.corners.weight = fixed(CORNERS)
        self.corners.bias = fixed([-0.8] * 4)
        self.classify = nn.Linear(64, len(KINDS))
        self.classify.weight = fixed(trained_weight.tolist())
        self.classify.bias = fixed(trained_bias.tolist())

    def forward(self, picture):
        edges = self.edges(picture)
        strength = F.max_pool2d(edges.abs(), 2)
        matches = self.corners(strength)
        corners = F.relu(matches)
        regions = F.max_pool2d(corners, 6)
        return self.classify(regions.flatten(1))

def prepare(photo):
    ink = 1 - photo[..., :3].float().mean(-1) / 255
    shrink = max(1, min(ink.shape) // 50)
    small = F.avg_pool2d(ink[None, None], shrink)
    return F.interpolate(small, 50, mode="bilinear")

torch.manual_seed(0)
model = ConvNet()
picture = prepare(x)
logits = model(picture)
chances = logits.softmax(-1)  # (sample, kind)
print("Most like a", KINDS[chances.argmax()])
