"""Draws the ConvNet showpiece's picture, trains its last layer, and writes both to convnet.json.

It needs PyTorch and Pillow, and is run from the project's root.
"""

import json
import math
import random
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image, ImageDraw

FOLDER = Path("www/showpieces")
SIDE = 50
# Drawn large and then shrunk, which smooths the slopes.
FINE = 4


def box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def star(points, outer, inner):
    turns = [(math.pi * i / points, inner if i % 2 else outer) for i in range(2 * points)]
    return [(25 + radius * math.cos(turn), 25 + radius * math.sin(turn)) for turn, radius in turns]


SKY, RED, BROWN, GREEN = (226, 240, 252), (150, 34, 30), (92, 58, 34), (30, 104, 52)
DRAWINGS = {
    "house": [
        (box(9, 23, 41, 45), BROWN),
        ([(5, 24), (25, 4), (45, 24)], RED),
        (box(15, 29, 23, 37), (255, 240, 170)),
        (box(29, 29, 37, 45), (240, 220, 190)),
    ],
    "boat": [
        ([(5, 35), (45, 35), (37, 44), (13, 44)], BROWN),
        ([(26, 4), (43, 31), (26, 31)], RED),
        ([(22, 12), (22, 31), (9, 31)], RED),
    ],
    "tree": [
        (box(21, 36, 29, 46), BROWN),
        ([(25, 14), (43, 37), (7, 37)], GREEN),
        ([(25, 3), (38, 22), (12, 22)], GREEN),
    ],
    "sun": [(star(10, 22, 13), (200, 90, 0)), (star(20, 9, 9), (250, 200, 40))],
}


def draw(kind, jitter=0.0):
    """With jitter, it is moved, stretched, turned and tinted at random."""

    def near(middle, reach):
        return middle + jitter * random.uniform(-reach, reach)

    across, down, turn = near(25, 3), near(25, 3), near(0, 0.1)
    wide, tall = near(1 - 0.1 * jitter, 0.15), near(1 - 0.1 * jitter, 0.15)
    image = Image.new("RGB", (SIDE * FINE,) * 2, tuple(int(near(own, 25)) for own in SKY))
    for outline, colour in DRAWINGS[kind]:
        points = [(wide * (x - 25), tall * (y - 25)) for x, y in outline]
        points = [(FINE * (across + x - turn * y), FINE * (down + y + turn * x)) for x, y in points]
        ImageDraw.Draw(image).polygon(points, tuple(int(near(own, 30)) for own in colour))
    return torch.tensor(np.array(image.reduce(FINE))).float()


def spec(tensor):
    cells = [round(cell, 2) for cell in tensor.flatten().tolist()]
    data = [int(cell) if cell == int(cell) else cell for cell in cells]
    return {"dtype": "float32", "shape": list(tensor.shape), "data": data}


random.seed(0)
house = draw("house")
program = {"x": house, "trained_weight": torch.zeros(4, 64), "trained_bias": torch.zeros(4)}
exec((FOLDER / "convnet.py").read_text(), program)  # noqa: S102
model, prepare, kinds = program["model"], program["prepare"], program["KINDS"]


def batch(size):
    labels = torch.arange(size) % len(kinds)
    return torch.cat([prepare(draw(kinds[label], jitter=1)) for label in labels]), labels


pictures, labels = batch(1000)
# The layers before it are fixed, so what they give is worked out once.
seen = []
with torch.no_grad(), model.classify.register_forward_pre_hook(lambda _, fed: seen.extend(fed)):
    model(pictures)
layer = model.classify
optimizer = torch.optim.LBFGS(layer.parameters(), max_iter=40)


def loss():
    optimizer.zero_grad()
    value = F.cross_entropy(layer(seen[0]), labels) + 0.05 * layer.weight.square().sum()
    value.backward()
    return value


optimizer.step(loss)
for parameter in layer.parameters():
    parameter.data = parameter.data.round(decimals=2)
pictures, labels = batch(400)
print(f"Right on {(model(pictures).argmax(1) == labels).sum()} of {len(labels)} new drawings")

tensors = {f"trained_{name}": spec(own) for name, own in layer.named_parameters()}
stored = json.dumps({"input": spec(house), "tensors": tensors}, separators=(",", ":"))
(FOLDER / "convnet.json").write_text(stored + "\n")
