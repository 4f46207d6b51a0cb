# A network learns to tell two moons
# apart. Drag a number to train afresh.
import torch
import torch.nn as nn
import torch.nn.functional as F
from sklearn.datasets import make_moons

lr = 0.01
noise = 0.15
hidden = 16

points, moons = make_moons(
    128, noise=noise, random_state=0)
X = torch.tensor(points).float()
y = torch.tensor(moons)

torch.manual_seed(0)
model = nn.Sequential(
    nn.Linear(2, hidden), nn.Tanh(),
    nn.Linear(hidden, hidden), nn.Tanh(),
    nn.Linear(hidden, 2))
optimizer = torch.optim.Adam(
    model.parameters(), lr)

for step in range(300):
    logits = model(X)  # (point, moon)
    loss = F.cross_entropy(logits, y)
    right = logits.argmax(1) == y
    accuracy = right.float().mean().item()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()

print(f"{accuracy:.0%} of the points are right")
