# A ConvNet learns to tell four shapes
# apart. Every batch is newly drawn, so
# it never sees a picture twice.
import torch
import torch.nn as nn
import torch.nn.functional as F

KINDS = ["ring", "square", "plus", "cross"]
SIZE, BATCH = 14, 16
lr = 0.01
noise = 0.1

def draw(count):
    kinds = torch.randint(len(KINDS), (count,))
    radius = 3 + 2 * torch.rand(count, 1, 1)
    middle = 5.5 + 2 * torch.rand(2, count, 1, 1)
    line = torch.arange(SIZE)
    down = (line[:, None] - middle[0]).abs()
    across = (line - middle[1]).abs()
    far = torch.maximum(down, across)
    past = F.relu(far - radius)
    # How far each pixel is from the stroke.
    gaps = torch.stack([
        ((down**2 + across**2).sqrt() - radius).abs(),
        (far - radius).abs(),
        torch.minimum(down, across) + past,
        (down - across).abs() * 0.7 + past])
    ink = F.relu(1 - gaps[kinds, torch.arange(count)])
    grain = noise * torch.randn(count, SIZE, SIZE)
    return (ink + grain)[:, None], kinds

class ConvNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1 = nn.Conv2d(1, 6, 3)
        self.conv2 = nn.Conv2d(6, 8, 3)
        self.classify = nn.Linear(8 * 2 * 2, len(KINDS))

    def forward(self, pictures):
        strokes = F.relu(self.conv1(pictures))
        parts = F.relu(self.conv2(F.max_pool2d(strokes, 2)))
        return self.classify(F.max_pool2d(parts, 2).flatten(1))

torch.manual_seed(0)
model = ConvNet()
optimizer = torch.optim.Adam(model.parameters(), lr)
test_pictures, test_kinds = draw(100)

for step in range(201):
    if step % 10 == 0:
        with torch.no_grad():
            guesses = model(test_pictures).argmax(1)
        accuracy = (guesses == test_kinds).float().mean().item()
    pictures, kinds = draw(BATCH)
    logits = model(pictures)  # (picture, kind)
    loss = F.cross_entropy(logits, kinds)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()

print(f"{accuracy:.0%} of the held-out pictures are right")
