# A transformer with the sizes of Llama 2
# 7B. Its rotary positions, which have no
# weights, are left out.
import torch
import torch.nn as nn
import torch.nn.functional as F

BATCH, TOKENS, WORDS = 64, 1024, 32000
LAYERS, HEADS = 32, 32
WIDTH, HIDDEN = 4096, 11008

def linear(inputs, outputs):
    return nn.Linear(inputs, outputs, bias=False)

def heads(t):
    return t.unflatten(-1, (HEADS, -1)).transpose(1, 2)

class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.q = linear(WIDTH, WIDTH)
        self.k = linear(WIDTH, WIDTH)
        self.v = linear(WIDTH, WIDTH)
        self.out = linear(WIDTH, WIDTH)

    def forward(self, x):
        q, k, v = self.q(x), self.k(x), self.v(x)
        mixed = F.scaled_dot_product_attention(
            heads(q), heads(k), heads(v), is_causal=True)
        return self.out(mixed.transpose(1, 2).flatten(2))

class MLP(nn.Module):
    def __init__(self):
        super().__init__()
        self.gate = linear(WIDTH, HIDDEN)
        self.up = linear(WIDTH, HIDDEN)
        self.down = linear(HIDDEN, WIDTH)

    def forward(self, x):
        return self.down(F.silu(self.gate(x)) * self.up(x))

class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm1 = nn.RMSNorm(WIDTH)
        self.attention = Attention()
        self.norm2 = nn.RMSNorm(WIDTH)
        self.mlp = MLP()

    def forward(self, x):
        x = x + self.attention(self.norm1(x))
        return x + self.mlp(self.norm2(x))

embed = nn.Embedding(WORDS, WIDTH)
blocks = nn.Sequential(*(Block() for _ in range(LAYERS)))
norm, unembed = nn.RMSNorm(WIDTH), linear(WIDTH, WORDS)

ids = torch.zeros(BATCH, TOKENS, dtype=torch.long)
logits = unembed(norm(blocks(embed(ids))))
