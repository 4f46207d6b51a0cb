import matplotlib.pyplot as plt
import numpy as np
import tqdm
import tqdm.auto
import tqdm.notebook

total = 0
for i in tqdm.tqdm([1, 2, 3], desc="items"):
    total += i
bar = tqdm.trange(3)
for i in bar:
    bar.set_description(f"turn {i}")
    bar.set_postfix(total=total)
tqdm.tqdm.write(f"{total} {len(bar)}")
print(list(tqdm.auto.tqdm("ab")), list(tqdm.auto.trange(2)))
print(list(tqdm.notebook.tqdm("ab", disable=True)), list(tqdm.notebook.trange(2, disable=True)))

x = np.linspace(0, 1, 7)
plt.figure(figsize=(4, 3))
plt.subplot(1, 2, 1)
print(len(plt.plot(x, x**2, x, np.c_[x, -x], "o")))
plt.scatter(x, x, c=x)
counts, edges, _ = plt.hist(x**2, bins=3)
print(counts, edges)
print(plt.gca().hist(x, 2, (0, 2), density=True)[0])
figure, axes = plt.subplots(2, 3)
print(len(axes), len(axes[0]), len(axes.flatten()))
axes[1, 2].plot(x)
plt.imshow(np.eye(3))
plt.matshow(np.eye(3))
plt.show()

for attempt in (lambda: plt.plot(x, x[1:]), lambda: plt.imshow(x)):
    try:
        attempt()
    except (TypeError, ValueError) as error:
        print(type(error).__name__)
