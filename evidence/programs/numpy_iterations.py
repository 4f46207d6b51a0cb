# With no backward pass and too many steps to unroll, each turn of the inner loop is an iteration.
import numpy as np

x, w, number = np.linspace(-1, 1, 12).reshape(4, 3), np.ones(3), 0
for _ in range(2):
    for _ in range(2100):
        if number % 1399 == 0:
            print("value", number, "w", f"{w[0]:.5f}")
        y = np.tanh(x @ w)
        w -= 0.002 * ((y - 0.5) * (1 - y * y)) @ x
        number += 1
print("iterations", number)
