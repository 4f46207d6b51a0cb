"""How PyTorch prints tensors, and what it calls each `grad_fn`."""

import math

import torch
import torch.nn.functional as F

for cells in (
    [1.0, 2.0], [0.5, -12.25], [1e-5, 1.0], [1e9, 2.0], [2000.0, 1.0], [math.nan, -math.inf, 1.0], [math.nan], [0.0, -0.0],
    [1e-4, 2e-4], [123456.789], [True, False], [1, -20], [], [[], []], 3.5, 7, 1e8, [1e8, 1e7], [0.99999, 1000.0],
):  # fmt: skip
    print(torch.tensor(cells))
for dtype in (torch.float64, torch.float16, torch.bfloat16, torch.int32, torch.uint8):
    print(torch.tensor([[0.5, 2], [30, 0]]).to(dtype), torch.zeros(0, 2, dtype=dtype))
print(torch.arange(40), torch.linspace(0, 1, 24).view(2, 2, 6), torch.arange(2000.0), sep="\n")
print(
    torch.arange(1210).view(10, 11, 11),
    torch.ones(18, dtype=torch.float64, requires_grad=True),
    sep="\n",
)
x = torch.linspace(-1, 1, 6).view(2, 3)
print(
    x.max(1),
    x.sort(),
    x.topk(1),
    x.shape,
    x.dtype,
    x.device,
    [x.device],
    x.layout,
    type(x),
    x.type(),
)
print(f"{x[0, 0]} {x.sum():.2f} {x[0]} {x.shape[1:]} {x.long()[1, 2]:3d}")
torch.set_printoptions(precision=2, sci_mode=False, linewidth=40, threshold=10, edgeitems=2)
print(x * 1e-5, x * 1e5, torch.arange(12.0) / 7)
torch.set_printoptions(precision=4, sci_mode=True, linewidth=80)
print(x, torch.ones(2))
torch.set_printoptions(profile="default")


def show(*tensors):
    print(*[type(y.grad_fn).__name__ for y in tensors])


w = x.clone().requires_grad_()
y = w * 2
print(w, y, w.view(2, 3), w.T.contiguous(), w.sum(), w.detach(), y.data, sep="\n")
show(
    y.view(2, 3),
    y,
    y.float(),
    y.double(),
    y.contiguous(),
    y.flatten(0, 0),
    w.squeeze(),
    w.to("cpu"),
)
show(
    w[0],
    w[:],
    w[...],
    w[:, 1],
    w[0, :],
    w[0, 1:],
    w[:, :],
    w[None],
    w[[0]],
    w[w > 0],
    w[0, [1]],
    *w,
)
show(-w, 1 - w, w - 1, 1 / w, w / 2, 2**w, w**2, w @ w.T, w[0] @ w.T, w % 2, abs(w), w.mT)
print(w.view(2, 3).is_leaf, w.is_leaf, y.is_leaf, y.grad_fn.name())
row = y[0]
y += 1
show(y, row)
row.mul_(2)
show(y, row)
y[1] = 0
show(y)
y[y > 0] = 1
show(y, y.zero_())
show(
    (w * 1).relu_(),
    (w * 1).copy_(w),
    (w * 1).masked_fill_(w > 0, 0),
    (w * 1).unsqueeze_(0),
    x.clone().add_(w),
)
show(
    F.linear(w, w),
    F.linear(w, w, w[:, 0]),
    F.linear(w[0], w, w[0, :2]),
    F.linear(w[None], w),
    F.dropout(w, 0.5, False),
    F.dropout(y, 0.0),
)
q = w.view(1, 1, 2, 3)
show(
    q @ q.mT,
    q[0] @ q[0].mT,
    torch.einsum("ij,kj->ik", w, w),
    F.scaled_dot_product_attention(q, q, q),
)
