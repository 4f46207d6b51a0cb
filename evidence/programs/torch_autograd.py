"""Autograd, views and the errors that beginners meet."""

import copy

import numpy as np
import torch
from torch.autograd import Function, Variable


def attempt(*calls):
    for call in calls:
        try:
            print(call())
        except (RuntimeError, TypeError, ValueError, AssertionError):
            print("raises")


w = torch.tensor([1.0, -2.0, 3.0], requires_grad=True)
h = w * w
h.retain_grad()
loss = h.sum()
loss.backward(retain_graph=True)
torch.autograd.backward(loss)
print(w.grad, h.grad, torch.autograd.grad(w.exp().sum(), w), Variable(w.grad).requires_grad)
attempt(
    loss.backward,
    (w * 2).backward,
    lambda: w.add_(1),
    w.numpy,
    torch.ones(1).backward,
    lambda: copy.deepcopy(h),
)
attempt(
    lambda: w.exp().mul_(2).sum().backward(),
    lambda: (w * 1).split(1)[0].add_(1),
    lambda: w[0].zero_(),
)
with torch.no_grad():
    w -= 0.1 * w.grad
    with torch.enable_grad():
        print((w * 2).requires_grad, torch.is_grad_enabled())
    print((w * 2).requires_grad)
with torch.inference_mode(), torch.set_grad_enabled(False):
    print((w * 2).requires_grad)
w.grad.zero_()
w.data.mul_(0.5)
print(w, w.grad, torch.compile(lambda x: x + 1, backend="eager")(w))


class Rounded(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.round()

    @staticmethod
    def backward(ctx, dy):
        (x,) = ctx.saved_tensors
        return dy * (x.abs() < 1)


y = Rounded.apply(w)
y.backward(torch.tensor([1.0, 2.0, 3.0]))
print(y, w.grad)

x = torch.arange(12).view(3, 4)
column = x[:, 1]
column += 100
print(
    x, column.stride(), column.storage_offset(), x.T.is_contiguous(), x.as_strided((2, 2), (1, 1))
)
print(
    [own.data_ptr() == x.data_ptr() for own in (x.view(-1), x.T, x[1], x.clone(), x.T.reshape(-1))],
    x[1].data_ptr() - x.data_ptr(),
)
attempt(
    lambda: x.T.view(-1),
    lambda: x[:1].expand(2, 4).add_(1),
    lambda: x[0, 1:].copy_(x[0, :-1]),
    lambda: x[1:].add_(x[:-1]),
)
x[0], x[:, 0] = x[1], x[:, 3]
x += x
print(
    x,
    x.cuda if torch.cuda.is_available() else x.cpu().device,
    torch.cuda.device_count(),
    torch.backends.mps.is_available(),
)
array = np.ones(2, np.float32)
shared, copied = torch.from_numpy(array), torch.tensor(array)
array += 1
shared.numpy()[0] = 5
print(
    shared,
    copied,
    array,
    torch.Tensor([1, 2]),
    isinstance(shared, torch.Tensor),
    isinstance(x.dtype, torch.dtype),
)
print(
    torch.finfo(torch.float16).min,
    torch.finfo().eps,
    torch.iinfo(torch.int8).max,
    torch.device("cuda", 1),
    {torch.device("cpu"): 1},
)
attempt(
    *[
        lambda other=other: torch.testing.assert_close(copied, other)
        for other in (copied + 1e-6, shared, copied.double(), copied[:1])
    ]
)
