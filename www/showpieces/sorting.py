# A transformer learns to sort letters.
# It begins with random weights, and is
# never told the order of the alphabet.
import torch
import torch.nn as nn
import torch.nn.functional as F

LETTERS = "abcdefghijklmnopqrstuvwxyz "
BLANK = LETTERS.index(" ")
LENGTH, WIDTH = 6, 48
BATCH, STEPS = 64, 600
lr = 0.01

def draw(count):
    # Each word favours a few letters,
    # so that some of them repeat.
    odds = torch.rand(count, BLANK) ** 6
    return torch.multinomial(odds, LENGTH, True)

def shorten(words):
    ends = torch.randint(1, 2 * LENGTH, (len(words), 1))
    return words.masked_fill(torch.arange(LENGTH) >= ends, BLANK)

class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.q = nn.Linear(WIDTH, WIDTH, bias=False)
        self.k = nn.Linear(WIDTH, WIDTH, bias=False)
        self.v = nn.Linear(WIDTH, WIDTH, bias=False)
        self.out = nn.Linear(WIDTH, WIDTH)

    def forward(self, x):
        q, k, v = self.q(x), self.k(x), self.v(x)
        scores = q @ k.transpose(1, 2) / WIDTH**0.5
        attention = scores.softmax(-1)  # (word, query, key)
        return self.out(attention @ v)

class Sorter(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(len(LETTERS), WIDTH)
        nn.init.normal_(self.embed.weight, std=0.2)
        self.places = nn.Parameter(0.2 * torch.randn(LENGTH, WIDTH))
        self.norm1 = nn.LayerNorm(WIDTH)
        self.attend = Attention()
        self.norm2 = nn.LayerNorm(WIDTH)
        self.mlp = nn.Sequential(
            nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(),
            nn.Linear(2 * WIDTH, WIDTH))
        self.norm3 = nn.LayerNorm(WIDTH)
        self.unembed = nn.Linear(WIDTH, len(LETTERS))

    def forward(self, words):
        x = self.embed(words) + self.places  # (word, place, feature)
        x = x + self.attend(self.norm1(x))
        x = x + self.mlp(self.norm2(x))
        return self.unembed(self.norm3(x))

@torch.no_grad()
def guess(words):
    return model(words).argmax(-1)

def sort(text):
    text = text.lower().ljust(LENGTH)
    if len(text) > LENGTH or not all(c in LETTERS for c in text):
        return f"(up to {LENGTH} letters, a to z)"
    word = torch.tensor([[LETTERS.index(c) for c in text]])
    return "".join(LETTERS[i] for i in guess(word)[0].tolist()).rstrip()

torch.manual_seed(0)
model = Sorter()
held_out = draw(200)
optimizer = torch.optim.AdamW(
    model.parameters(), lr, betas=(0.9, 0.99), weight_decay=0.1)
# The rate warms up, holds, and falls.
schedule = torch.optim.lr_scheduler.LambdaLR(
    optimizer, lambda i: min((i + 1) / 30, 1, 2 - 2 * i / STEPS))

for step in range(STEPS):
    if step % 25 == 0 or step == STEPS - 1:
        right = guess(held_out) == held_out.sort().values
        accuracy = right.all(1).float().mean().item()
        print(f"{step}: {accuracy:.0%} sorted, banana → {sort('banana')}")
    words = shorten(draw(BATCH))
    wanted = words.sort().values
    logits = model(words)  # (word, place, letter)
    loss = F.cross_entropy(logits.flatten(0, 1), wanted.flatten())
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    schedule.step()
