"""What published model files use besides the usual layers."""

import inspect

import einops
import torch
import torch.nn.functional as F
from torch import nn
from torch.distributions.normal import Normal
from torch.nn.modules.batchnorm import _BatchNorm
from torch.nn.modules.utils import _pair
from torch.nn.utils import rnn
from torch.optim.optimizer import Optimizer
from torch.utils.data.dataloader import DataLoader


def digest(x):
    """Each cell counts by its place."""
    cells = x.detach().flatten().double()
    return tuple(x.shape), round((cells * torch.arange(len(cells)).cos()).sum().item(), 5)


def attempt(layer, *shapes):
    inputs = [torch.randn(shape, requires_grad=True) for shape in shapes]
    print(layer)
    for is_training in (True, True, False):
        y = layer.train(is_training)(*inputs)
        (y * y).sum().backward()
        print(digest(y), [digest(x.grad) for x in [*inputs, *layer.parameters()]])
    print(layer, type(layer).__name__, [(k, digest(v)) for k, v in layer.state_dict().items()])


def fails(call):
    try:
        call()
    except (RuntimeError, ValueError):
        return True
    return False


torch.manual_seed(0)
print(
    _pair(3),
    _pair([1, 2]),
    [isinstance(m(2), _BatchNorm) for m in (nn.BatchNorm2d, nn.InstanceNorm2d)],
)
print(DataLoader is torch.utils.data.DataLoader, issubclass(torch.optim.SGD, Optimizer))
print([list(inspect.signature(own).parameters) for own in (torch.optim.Adam, torch.optim.AdamW)])

print("lazy", fails(nn.LazyLinear(2).weight.numel), nn.LazyLinear(2).weight)
attempt(nn.LazyLinear(3), (2, 4))
attempt(nn.LazyConv1d(4, 2, groups=2), (2, 3))
attempt(nn.LazyConv2d(3, kernel_size=2, padding=1, bias=False), (1, 2, 3, 3))
attempt(nn.LazyConvTranspose2d(3, 2, 2), (1, 2, 2, 2))
attempt(nn.LazyBatchNorm1d(eps=0.1), (4, 2))
attempt(nn.LazyBatchNorm2d(0.1), (2, 2, 2, 2))

print("reweighting")
for dim in (0, 1, -1, None):
    attempt(nn.utils.weight_norm(nn.Conv1d(2, 3, 2), dim=dim), (1, 2, 4))
attempt(nn.utils.remove_weight_norm(nn.utils.weight_norm(nn.Linear(2, 3))), (2, 2))
attempt(nn.utils.spectral_norm(nn.Linear(3, 20)), (2, 3))
attempt(nn.utils.spectral_norm(nn.ConvTranspose2d(2, 3, 2), n_power_iterations=2), (1, 2, 2, 2))

print("layers")
for layer in (
    nn.UpsamplingNearest2d(scale_factor=2),
    nn.UpsamplingBilinear2d((3, 5)),
    nn.PixelUnshuffle(2),
    nn.CELU(0.5),
    nn.Threshold(0.1, 2.0),
    nn.Softmax2d(),
    nn.LocalResponseNorm(2, 0.5),
    nn.LocalResponseNorm(3, 0.1, 0.5, 2),
    nn.DataParallel(nn.Linear(2, 2)),
):
    attempt(layer, (2, 3, 2, 2))
attempt(nn.Fold(3, 2), (1, 8, 4))
attempt(nn.PairwiseDistance(1.0), (3, 4), (3, 4))
attempt(nn.MarginRankingLoss(0.5), (5,), (5,), (5,))
attempt(nn.TripletMarginLoss(swap=True, reduction="none"), (5, 3), (5, 3), (5, 3))
attempt(nn.MSELoss(size_average=False), (3,), (3,))
attempt(nn.L1Loss(reduce=False), (3,), (3,))
x, y, z = torch.randn(3, 4, 2, 4)
print(F.pairwise_distance(x, y, keepdim=True), F.margin_ranking_loss(x, y, z.sign()))
print(F.triplet_margin_loss(x, y, z, 2.0, 1), digest(F.upsample(x, scale_factor=2)))
weights = dict(
    zip(("q_proj_weight", "k_proj_weight", "v_proj_weight"), torch.randn(3, 4, 4), strict=True)
)
for is_apart in (True, False):
    shared = 4, 2, torch.randn(12, 4), torch.randn(12), None, None, False, 0.2, x[:, 0], None
    found = F.multi_head_attention_forward(
        y, y, y, *shared, use_separate_proj_weight=is_apart, **weights
    )
    print([digest(own) for own in found])
print(
    digest(nn.init.kaiming_normal(torch.empty(3, 4))),
    x.new(2, 3).shape,
    x.long().new([1, 2]),
    x.new(),
)

print("packed")
for layer in (nn.LSTM(4, 3, 2, dropout=0.3, bidirectional=True), nn.GRU(4, 3, batch_first=True)):
    for lengths, is_sorted in (([4, 2, 2], True), ([2, 3, 1], False)):
        batch = torch.randn(3, 4, 4, requires_grad=True)
        packed = rnn.pack_padded_sequence(batch, lengths, True, is_sorted)
        first = torch.randn(1, 3, 3) if isinstance(layer, nn.GRU) else None
        output, last = layer(packed, first)
        padded, counts = rnn.pad_packed_sequence(output, is_sorted, -1.0, 5 if is_sorted else None)
        (padded.sum() + last[0].sum()).backward()
        print(packed[1:], digest(padded), counts, digest(last[-1]), digest(batch.grad))
packed = rnn.pack_sequence([torch.tensor([1, 2, 3]), torch.tensor([4])])
print(packed, isinstance(packed, rnn.PackedSequence), rnn.pad_packed_sequence(packed))
print(fails(lambda: rnn.pack_padded_sequence(x, [1, 2])), len(layer.all_weights[0]))

print("distributions")
for law in (
    torch.distributions.Uniform(torch.zeros(3), 2.0),
    torch.distributions.Bernoulli(torch.tensor([0.2, 0.5, 0.9])),
    torch.distributions.Bernoulli(logits=torch.randn(3)),
):
    drawn = law.sample((2,))
    print(drawn, law.log_prob(drawn), law.entropy(), law.mean)
print(Normal(1.0, 2.0).cdf(x[0]))

print("einops")
packed, shapes = einops.pack([x, y[:, 0], z[:, :, None]], "a * c")
print(digest(packed), shapes, [digest(own) for own in einops.unpack(packed, shapes, "a * c")])
print([own.shape for own in einops.unpack(packed, [[2], [-1, 1]], "a * c")])

print("training")
model, rows = (
    nn.Sequential(nn.Linear(4, 3), nn.Tanh(), nn.Linear(3, 1)).type(torch.DoubleTensor),
    x.double(),
)
newton = torch.optim.LBFGS(model.parameters(), 0.5, 4, history_size=3)


def closure():
    model.zero_grad()
    loss = (model(rows) - 1).square().mean()
    print(loss.item())
    loss.backward()
    return loss


print(newton.step(closure).item(), newton.step(closure).item())
adam = torch.optim.Adam(model.parameters(), 0.1)
for scaler in (torch.amp.GradScaler(), torch.cuda.amp.GradScaler()):
    with torch.cuda.amp.autocast():
        scaler.scale(model(rows).sum()).backward()
    scaler.unscale_(adam)
    scaler.step(adam)
    scaler.update()
    print(scaler.get_scale(), scaler.is_enabled(), scaler.state_dict())
torch.save({"model": model.state_dict(), "adam": adam.state_dict(), "y": model(rows)}, "state.pt")
model.register_load_state_dict_pre_hook(lambda module, state, *rest: state.pop("extra"))
for _ in range(2):
    saved = torch.load("state.pt")
    adam = torch.optim.Adam(model.parameters())
    print(model.load_state_dict({**saved["model"], "extra": 1}), saved["y"].requires_grad)
    adam.load_state_dict(saved["adam"])
    adam.step(closure)
    print(digest(model(rows)))

torch.cuda.empty_cache()
torch.accelerator.empty_cache()
print(torch.accelerator.is_available(), torch.accelerator.device_count())
marked = [mark(lambda: 1)() for mark in (torch.jit.export, torch.jit.unused, torch.jit.ignore)]
print(marked, torch.jit.is_scripting(), torch.jit.is_tracing())
for rows, columns in ((5, 3), (3, 5)):
    a = torch.randn(2, rows, columns, requires_grad=True)
    fit = torch.linalg.lstsq(a, torch.randn(2, rows, 2)).solution
    fit.sum().backward()
    print(fit, digest(a.grad), torch.linalg.lstsq(a[0], torch.ones(rows))[0].detach())

print("what the results of whole layers are printed with")
x = torch.randn(2, 4, 4, requires_grad=True)
results = [nn.Linear(4, 4)(own) for own in (x, x.mT, x[0], x[0, 0], x[0, :, 0])]
results += [nn.MultiheadAttention(4, 2)(x, x, x)[0], F.pairwise_distance(x, x), rnn.pad_sequence(x)]
results += [nn.utils.weight_norm(nn.Conv1d(2, 2, 2), dim=dim).weight for dim in (0, 1, 2, None)]
for kind in (nn.LSTM, nn.GRU):
    results += [kind(4, 4, batch_first=is_first)(x)[0] for is_first in (False, True)]
    results += [kind(4, 4)(x[0])[0], kind(4, 4).double()(x.double())[0]]
for right in ("a (b c)", "a c b", "a (c b)", "a 1 b c"):
    results.append(einops.rearrange(x, f"a b c -> {right}"))
results += [einops.rearrange(x, "a (b d) c -> a b d c", d=2), einops.repeat(x, "... -> ... d", d=2)]
results += [einops.reduce(x, "a b c -> c a", kind) for kind in ("sum", "mean", "max", "min")]
print([type(y.grad_fn).__name__ for y in results])

print("rotary embeddings")
holder = nn.Module()
holder.register_buffer("turns", torch.polar(torch.ones(6, 2), torch.randn(6, 2)), persistent=False)
turns = holder.turns.to("cpu")[1:5]
for shaped in (turns.view(1, *turns.shape), turns.unsqueeze(-3), turns.reshape(-1, 2)[None, ...]):
    turned = torch.view_as_real(torch.view_as_complex(x.reshape(2, 4, 2, 2)) * shaped)
    print(turned[0, 0], digest(turned), digest(torch.autograd.grad(turned[..., 0].sum(), x)[0]))
print(turns.real, turns.imag, turns.ndim, turns.size(0), fails(lambda: torch.view_as_complex(x)))

print("reshapes")
turned = x.mT
results = [turned.reshape(2, 4, 2, 2), turned.view(2, 4, 2, 2), x[:, 1:].flatten(1), x.flatten()]
results += [einops.rearrange(turned, "a (b d) c -> a b d c", d=2), turned.unflatten(1, (2, 2))]
results += [einops.rearrange(x, "a b c -> c (a b)"), turned.reshape(2, 16)]
print([type(y.grad_fn).__name__ for y in results])

print("equations")
a = (torch.randn(2, 3, 3) / 2 + 3 * torch.eye(3).roll(1, 0)).requires_grad_()
b = torch.randn(2, 3, 2, requires_grad=True)
positive = a @ a.mT + torch.eye(3)
results = [torch.linalg.solve(a, own) for own in (b, b[0], b[..., 0], b[0, :, 0])]
results += [torch.linalg.inv(a), torch.inverse(a[0]), (a * (1 - torch.eye(3))).inverse()]
results += [torch.linalg.cholesky(positive), torch.linalg.cholesky(positive[0], upper=True)]
for law in (
    torch.distributions.MultivariateNormal(b[..., 0], positive),
    torch.distributions.MultivariateNormal(b[..., 1], scale_tril=a[0].sigmoid().tril()),
):
    results += [law.rsample(), law.log_prob(law.sample((4,))), law.entropy(), law.mean]
for y in results:
    gradients = torch.autograd.grad(y.sin().sum(), (a, b), retain_graph=True, allow_unused=True)
    print(y, y.ndim == 3 and y.stride(), [digest(own) for own in gradients if own is not None])
print(fails(lambda: torch.linalg.cholesky(-positive)), fails(b.inverse))

print("members")
layer = nn.Linear(2, 2)
layer._buffers["scale"] = torch.ones(1)
layer.register_buffer("gone", torch.ones(1))
del layer._parameters["bias"], layer.gone
print(list(layer.state_dict()), list(layer._buffers), layer.to(x.double()).scale.dtype)
torch.save([layer.weight.detach(), layer.weight.detach()], "tied.pt")
first, second = torch.load("tied.pt")
print(
    torch.equal(first.add_(1), second),
    nn.LazyLinear(2)(input=b[0]),
    rnn.pack_sequence([x[0, 0].detach()]).to(torch.float64),
)
