import torch
from einops.layers.torch import Rearrange, Reduce
from torch import nn


def digest(x):
    """Each cell counts by its place."""
    cells = x.detach().flatten().double()
    return tuple(x.shape), round((cells * torch.arange(len(cells)).cos()).sum().item(), 5)


def flat(found):
    return [found] if torch.is_tensor(found) else [x for own in found or () for x in flat(own)]


def attempt(layer, *inputs, **options):
    print(layer, [(name, digest(own)) for name, own in layer.named_parameters()])
    inputs = [torch.randn(x, requires_grad=True) if isinstance(x, tuple) else x for x in inputs]
    for is_training in (True, False):
        outputs = flat(layer.train(is_training)(*inputs, **options))
        sum((y * torch.rand(y.shape)).sum() for y in outputs).backward()
        leaves = [x for x in [*flat(inputs), *layer.parameters()] if x.grad is not None]
        print([digest(x) for x in (*outputs, *layer.buffers())], [digest(x.grad) for x in leaves])


torch.manual_seed(0)
for layer in (
    *(nn.Identity(), nn.Linear(4, 2), nn.Linear(4, 5, bias=False), nn.Flatten(), nn.Dropout(0.2)),
    *(nn.ReLU(), nn.ReLU6(), nn.SELU(), nn.SiLU(), nn.Mish(), nn.ELU(0.5), nn.LeakyReLU(0.2)),
    *(nn.Sigmoid(), nn.Tanh(), nn.LogSigmoid(), nn.Softplus(2), nn.GELU("tanh"), nn.Softsign()),
    *(nn.Hardswish(), nn.Hardsigmoid(), nn.Hardtanh(-0.5), nn.GLU(), nn.PReLU(), nn.PReLU(3, 0.1)),
    *(nn.Softmax(1), nn.LogSoftmax(-1), nn.Unflatten(2, (2, 2)), nn.Upsample(scale_factor=2)),
    *(nn.LayerNorm(4), nn.LayerNorm((3, 4), bias=False), nn.RMSNorm(4), nn.GroupNorm(1, 3)),
    *(nn.BatchNorm1d(3, momentum=None), nn.InstanceNorm1d(3, track_running_stats=True)),
    *(nn.Conv1d(3, 6, 3, padding="same", groups=3, padding_mode="circular"), nn.MaxPool1d(2)),
    *(nn.ConvTranspose1d(3, 2, 3, 2, 1, 1), nn.AvgPool1d(3, 1, 1), nn.AdaptiveAvgPool1d(2)),
    *(nn.AdaptiveMaxPool1d(1), nn.ZeroPad1d(1), nn.ConstantPad1d((0, 2), 3.5)),
    *(nn.ReflectionPad1d(2), nn.ReplicationPad1d((1, 0))),
    *(Rearrange("b c (h p) -> b h (c p)", p=2), Reduce("b c w -> b c", "mean")),
):
    attempt(layer, (2, 3, 4))
for layer in (
    *(nn.Conv2d(4, 2, (1, 3), 2, 1), nn.ConvTranspose2d(4, 2, 2, 2, groups=2), nn.BatchNorm2d(4)),
    *(nn.InstanceNorm2d(4, affine=True), nn.MaxPool2d(3, 2, 1), nn.AvgPool2d(2), nn.Unfold(2)),
    *(nn.AdaptiveAvgPool2d((1, 2)), nn.AdaptiveMaxPool2d(2), nn.PixelShuffle(2), nn.ZeroPad2d(1)),
    *(nn.ConstantPad2d(1, -1), nn.ReflectionPad2d(1), nn.ReplicationPad2d((1, 0, 2, 0))),
):
    attempt(layer, (2, 4, 4, 4))
for layer in (
    *(nn.Conv3d(2, 1, 2), nn.ConvTranspose3d(2, 1, 2), nn.BatchNorm3d(2), nn.InstanceNorm3d(2)),
    *(nn.MaxPool3d(2), nn.AvgPool3d(2), nn.AdaptiveAvgPool3d(1), nn.ZeroPad3d(1)),
    *(nn.ConstantPad3d(1, 2), nn.ReflectionPad3d(1), nn.ReplicationPad3d(1)),
):
    attempt(layer, (2, 2, 2, 2, 2))
labels = torch.tensor([1, 0, 3])
attempt(nn.Embedding(5, 4, padding_idx=0), labels)
attempt(nn.Bilinear(2, 3, 4), (5, 2), (5, 3))
attempt(nn.CosineSimilarity(), (3, 4), (3, 4))
lazy = nn.LazyLinear(3)
print(lazy, digest(lazy(torch.ones(2, 5))), lazy)
print(nn.Embedding.from_pretrained(torch.eye(4))(labels))

weight, shares = torch.rand(4), torch.rand(3, 4)
for loss in (nn.MSELoss(), nn.L1Loss(reduction="sum"), nn.SmoothL1Loss(beta=0.5), nn.HuberLoss()):
    attempt(loss, (3, 4), (3, 4))
for loss in (
    nn.CrossEntropyLoss(),
    nn.CrossEntropyLoss(weight, ignore_index=0, label_smoothing=0.1),
    nn.NLLLoss(weight, reduction="none"),
):
    attempt(loss, (3, 4), labels)
for loss in (nn.BCEWithLogitsLoss(pos_weight=weight), nn.KLDivLoss(reduction="batchmean")):
    attempt(loss, (3, 4), shares)
attempt(nn.BCELoss(weight), torch.rand(3, 4, requires_grad=True), shares)

for layer in (
    nn.RNN(3, 4, 2, "relu", batch_first=True),
    nn.GRU(3, 2, 2, bidirectional=True, dropout=0.5),
    nn.LSTM(3, 2, 2, batch_first=True, dropout=0.3),
    nn.LSTM(3, 2, bias=False, bidirectional=True),
):
    print(isinstance(layer, nn.RNNBase))
    attempt(layer, (2, 4, 3))
    attempt(layer, (4, 3))
attempt(nn.GRU(3, 2), (4, 2, 3), (1, 2, 2))
for cell in (nn.RNNCell(3, 2), nn.GRUCell(3, 2, bias=False), nn.LSTMCell(3, 2)):
    attempt(cell, (4, 3))

padding = torch.tensor([[False, False, False], [False, False, True]])
causal = nn.Transformer.generate_square_subsequent_mask(3)
x = torch.randn(2, 3, 4, requires_grad=True)
attention = nn.MultiheadAttention(4, 2, 0.2, batch_first=True)
attempt(attention, x, x, x, key_padding_mask=padding, attn_mask=causal < 0)
attempt(attention, x, x, x, need_weights=False, attn_mask=causal, is_causal=True)
attempt(attention, (3, 4), (2, 4), (2, 4), average_attn_weights=False)
attempt(nn.MultiheadAttention(4, 2, bias=False, kdim=3, vdim=5), (3, 2, 4), (4, 2, 3), (4, 2, 5))
attempt(nn.TransformerEncoderLayer(4, 2, 8, activation="gelu", norm_first=True), (3, 2, 4), causal)
attempt(nn.TransformerDecoderLayer(4, 2, 8, batch_first=True), x, (2, 5, 4), causal)
encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 8, batch_first=True), 2)
attempt(encoder, x, src_key_padding_mask=padding)
with torch.no_grad():
    print(encoder(x, src_key_padding_mask=padding))
attempt(nn.TransformerDecoder(nn.TransformerDecoderLayer(4, 1, 4), 1), (3, 2, 4), (2, 2, 4))
attempt(nn.Transformer(4, 2, 1, 2, 8), (3, 2, 4), (3, 2, 4), tgt_mask=causal)
