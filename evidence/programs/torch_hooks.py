import torch
from torch import nn


def fails(call):
    try:
        call()
    except (RuntimeError, TypeError):
        return True
    return False


a, b = torch.tensor(2.0, requires_grad=True), torch.tensor(3.0, requires_grad=True)
c = a * b
d = c.exp() + c * a
for name, x in zip("abcd", (a, b, c, d), strict=True):
    x.register_hook(lambda gradient, name=name: print(name, gradient))
doubling = c.register_hook(lambda gradient: 2 * gradient)
c.retain_grad()
d.backward(retain_graph=True)
print(a.grad, b.grad, c.grad)
doubling.remove()
print(torch.autograd.grad(d, a))
a.data = torch.tensor(5.0)
(a * a).backward()
a.backward()
print(a.grad, fails(lambda: torch.ones(1).register_hook(print)))
y = torch.ones(2, requires_grad=True) * 2
y.register_hook(lambda gradient: print("before the change", gradient))
y.mul_(3)
y.register_hook(lambda gradient: print("after the change", gradient))
y.sum().backward(retain_graph=True)
y.register_hook(lambda gradient: gradient[:1])
print(fails(y.sum().backward))

torch.manual_seed(0)
model = nn.Sequential(nn.Conv2d(1, 2, 2), nn.ReLU(), nn.Flatten(), nn.Linear(8, 2))
x = torch.randn(1, 1, 3, 3)


def watch(module, inputs, output):
    output.register_hook(lambda gradient: print(type(module).__name__, gradient.abs().sum()))


handles = [layer.register_forward_hook(watch) for layer in model]
model[3].weight.register_hook(lambda gradient: print("weight") or gradient.clamp(-0.1, 0.1))
for _ in range(2):
    model(x).sum().backward()
    torch.optim.SGD(model.parameters(), 0.1).step()
print(model[3].weight.grad)
for handle in handles:
    handle.remove()

model.zero_grad()
for layer in model:
    layer.register_full_backward_hook(lambda module, into, out: print(module, into, out))
model[1].register_full_backward_hook(lambda module, into, out: (into[0].clamp(min=0),))
y = model(x)
print(y)
y.sum().backward()
print(model[0].weight.grad, fails(lambda: model(x).relu_()))
changing = nn.ReLU(inplace=True)
changing.register_full_backward_hook(print)
print(fails(lambda: changing(y * 2)))
