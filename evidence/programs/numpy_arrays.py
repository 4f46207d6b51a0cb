import math

import einops
import numpy as np

x = np.arange(6.0).reshape(2, 3)
kinds = (np.ndarray, np.generic, np.number, np.integer, np.floating)
print([[isinstance(own, kind) for kind in kinds] for own in (x, x.sum(), x.argmax(), x.any())])
print(np.iinfo(np.int16).max, np.iinfo("uint8").bits, np.finfo(np.float32).eps, np.finfo(float).max)
print(np.r_[x[0], 7, x[1]], np.c_[x[0], x[1]], np.r_[1, 2, [3, 4]], np.c_[x, np.ones(2)])
print(np.vectorize(math.sqrt)(x), np.vectorize(lambda a, b: a > b)(x, 2))
print(np.apply_along_axis(lambda row: row - row.mean(), 0, x), np.apply_along_axis(sum, 1, x))
print(list(np.ndindex(2, 2)), list(np.ndenumerate(x[:, :1])))
print(np.shares_memory(x, x.T), np.shares_memory(x[0], x[1]), np.shares_memory(x, x[[0]]))
np.save("table", x)
x[0, 0] = 0.5
print(np.load("table.npy"), x[0])
with np.errstate(divide="ignore", invalid="ignore"):
    print(x / 0)
with np.printoptions(precision=2):
    print(x / 7)
print(x / 7)
np.set_printoptions(precision=3, suppress=True, threshold=20, edgeitems=2, linewidth=40)
print(repr(np.logspace(-6, 2, 9)), np.arange(100).reshape(10, 10))

# Least squares by the normal equations.
inputs = np.c_[np.ones(5), np.linspace(0, 2, 5)]
targets = np.array([1.1, 1.9, 3.2, 3.9, 5.1])
print(np.linalg.inv(inputs.T @ inputs) @ inputs.T @ targets)
try:
    np.linalg.solve([[1, 2], [2, 4]], [1, 0])
except np.linalg.LinAlgError as error:
    print(error)
try:
    einops.rearrange(x, "a b -> a")
except einops.EinopsError:
    print("an axis is missing")
