import copy
import random

import numpy as np
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.model_selection import train_test_split


def show(x):
    cells = np.ravel(x).tolist()
    print(type(x).__name__, np.shape(x), cells[:5], cells[-5:], sum(cells))


for seed in (0, 42, 2**32 - 1):
    for rng in (np.random.RandomState(seed), np.random.default_rng(seed)):
        whole = rng.integers if isinstance(rng, np.random.Generator) else rng.randint
        for high in (1, 2, 10, 2**31 + 5, 2**32, 2**40 + 1):
            show(whole(0, high, 3))
        show(whole(5))
        show(whole(-3, 3, (2, 2), np.int32))
        show(rng.random())
        show(rng.random((2, 2)))
        show(rng.standard_normal(3))
        show(rng.normal())
        show(rng.normal([0, 10], [1, 2], (3, 2)))
        show(rng.uniform(-1, [1, 2, 3]))
        show(rng.lognormal(0, 0.5, 2))
        show(rng.binomial(1, 0.7, 9))
        show(rng.binomial(20, 0.2, 4))
        show(rng.permutation(9))
        show(rng.permutation(np.eye(3)))
        items = list(range(7))
        rng.shuffle(items)
        show(items)
        show(rng.choice(10))
        show(rng.choice([4.0, 5.0, 6.0], 5))
        show(rng.choice(20, 6, replace=False))
        for replaces in (True, False):
            show(rng.choice(4, 3, replaces, [0.7, 0.1, 0.1, 0.1]))
        print(rng.choice(["a", "b", "c"]), copy.deepcopy(rng).random() == rng.random())
    # So many reach every layer of the ziggurat, and its tail.
    drawn = np.random.default_rng(seed).standard_normal(50000)
    print(drawn[-3:].tolist(), drawn.max().item(), np.abs(drawn).mean().item())
show(np.random.default_rng(2**70).random(3, np.float32))
show(np.random.default_rng(1).choice(20000, 500, replace=False))

np.random.seed(7)
rows = np.arange(8).reshape(4, 2)
np.random.shuffle(rows)
for x in (rows, np.random.rand(2), np.random.randn(3), np.random.randn(), np.random.randint(9)):
    show(x)
for x in (np.random.random(2), np.random.random_sample(), np.random.uniform(), np.random.normal()):
    show(x)
for x in (np.random.standard_normal(2), np.random.lognormal(), np.random.exponential(2, 3)):
    show(x)
for x in (np.random.binomial(3, 0.5), np.random.permutation(4), np.random.choice(5, 2)):
    show(x)

for data in (
    make_moons(11, noise=0.1, random_state=3),
    make_moons((2, 3), shuffle=False),
    make_circles(9, noise=0.05, factor=0.3),
    make_blobs(10, random_state=0),
    make_blobs([2, 3], 3, cluster_std=[0.5, 2], random_state=1, return_centers=True),
    make_blobs(5, centers=[[0, 0], [5, 5]]),
    train_test_split(rows, [1, 2, 3, 4], random_state=5),
    train_test_split(np.arange(10), train_size=0.55, shuffle=False),
):
    for x in data:
        show(x)

for seed in (0, 1337, 2**40):
    random.seed(seed)
    print(random.random(), random.randint(1, 100), random.gauss(), random.sample(range(50), 3))
