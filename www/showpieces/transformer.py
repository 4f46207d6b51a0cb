# Guesses the next word: the one that
# followed the last word before. Large
# models learn such "induction heads".
# These weights are set by construction.
import torch
import torch.nn as nn

words = "the cat sat and the cat".split()

vocabulary = list(dict.fromkeys(words))
T, V = len(words), len(vocabulary)

# A word's row of x has four slots.
WIDTH = T + 3 * V
PLACE = range(T)
WORD, BEFORE, GUESS = (
    range(at, at + V) for at in range(T, WIDTH, V))

def read(slot, gain=1.0):
    return [[gain * (i == at) for i in range(WIDTH)]
            for at in slot]

def write(slot):
    return list(zip(*read(slot)))

def linear(rows):
    layer = nn.Linear(len(rows[0]), len(rows), bias=False)
    layer.weight = nn.Parameter(torch.tensor(rows))
    return layer

class Attention(nn.Module):
    def __init__(self, q, k, v, out):
        super().__init__()
        self.q, self.k = linear(q), linear(k)
        self.v, self.out = linear(v), linear(out)
        self.later = torch.ones(T, T).triu(1).bool()

    def forward(self, x):
        q, k, v = self.q(x), self.k(x), self.v(x)
        scores = q @ k.T  # (query, key)
        masked = scores.masked_fill(self.later, -torch.inf)
        attention = masked.softmax(-1)  # (query, key)
        return self.out(attention @ v)

class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(V, WIDTH)
        self.embed.weight = nn.Parameter(torch.tensor(read(WORD)))
        self.places = nn.Parameter(torch.tensor(read(PLACE)))
        # Each word looks one place back,
        # and notes the word that is there.
        self.look_back = Attention(
            q=read(PLACE, 10.0), k=read(range(-1, T - 1)),
            v=read(WORD), out=write(BEFORE))
        # Each then looks for a word that
        # followed its own, and copies it.
        before = read(BEFORE)
        for row in before:
            row[PLACE[0]] = -1.0  # the first followed none
        self.induction = Attention(
            q=read(WORD, 10.0), k=before,
            v=read(WORD), out=write(GUESS))
        self.unembed = linear(read(GUESS, 5.0))

    def forward(self, ids):
        x = self.embed(ids) + self.places  # (word, feature)
        x = x + self.look_back(x)
        x = x + self.induction(x)
        return self.unembed(x[-1])

torch.manual_seed(0)
model = Transformer()
ids = torch.tensor([vocabulary.index(word) for word in words])
logits = model(ids)
chances = logits.softmax(-1)
print("Next word:", vocabulary[chances.argmax()])
