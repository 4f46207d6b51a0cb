import collections
import copy

import torch
from torch import nn
from torch.nn.parameter import Buffer, Parameter
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

torch.backends.cudnn.benchmark = True
torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = True
torch.set_float32_matmul_precision("highest")
torch.use_deterministic_algorithms(False)
torch.set_num_threads(1)
torch.manual_seed(3)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.late = None
        self.scale = nn.Parameter(torch.ones(3))
        self.late = Parameter(torch.zeros(1))
        self.register_buffer("seen", torch.zeros(1))
        self.register_buffer("passing", torch.ones(1), persistent=False)
        self.kept, self.lost = nn.Buffer(torch.ones(2)), Buffer(torch.ones(1), persistent=False)
        self.parts = nn.ModuleDict({"embed": nn.Embedding(4, 3), "drop": nn.Dropout(0.1)})
        self.blocks = nn.ModuleList([nn.Linear(3, 3) for _ in range(3)])
        self.head = nn.Sequential(collections.OrderedDict(act=nn.Tanh(), out=nn.Linear(3, 4)))
        self.head.out.weight = self.parts["embed"].weight
        self.listed = nn.ParameterList([torch.ones(2), torch.ones(2, 1)])
        self.named = nn.ParameterDict({"z": torch.ones(1), "a": torch.ones(2, 3)})

    def forward(self, tokens):
        self.seen += 1
        x = self.parts.drop(self.parts.embed(tokens)) * self.scale
        for block in self.blocks:
            x = x + checkpoint(block, x, use_reentrant=False)
        return self.head(x)


def start(module):
    if isinstance(module, nn.Linear):
        nn.init.normal_(module.weight, std=0.5)


net, tokens = Net().apply(start).to("cpu"), torch.tensor([3, 1])
print(net, list(net.state_dict()), list(net._modules), list(net._parameters))
for named in (net.named_parameters(), net.named_buffers(), net.named_modules(prefix="n")):
    print([name for name, _ in named])
hooks = [
    net.blocks[1].register_forward_hook(lambda layer, args, y: print(layer, len(args), y.shape)),
    net.head.register_forward_pre_hook(lambda _, args: args[0] * 2),
    net.get_submodule("head.out").register_forward_hook(lambda *given: given[2] + 1),
]
with torch.autocast("cuda", enabled=False), torch.amp.autocast("cpu", enabled=False):
    print(net(tokens).tolist())
for hook in hooks:
    hook.remove()
net(tokens).sum().backward()
print(net.head.out.weight.grad, net.seen, net.late.grad)

twin = copy.deepcopy(net).eval().double()
print(twin.head.out.weight is twin.parts.embed.weight, twin(tokens).tolist(), net.training)
print(Net().load_state_dict(net.state_dict()), nn.Linear(1, 1).load_state_dict({"x": 1}, False))
net.blocks.insert(1, nn.ReLU())
del net.blocks[0]
net.blocks += [nn.Tanh()]
print(net.blocks[1:], len(net.blocks), nn.Sequential(*net.blocks)[:2] + nn.Sequential(nn.GELU()))
for slip in (
    lambda: setattr(net, "scale", torch.ones(3)),
    lambda: net.nothing,
    lambda: nn.Sequential(torch.tanh),
    lambda: net.load_state_dict({}),
    lambda: nn.Module()(tokens),
    lambda: nn.Linaer,
):
    try:
        slip()
    except (AttributeError, RuntimeError, TypeError) as error:
        print(type(error).__name__)
print(pad_sequence([tokens, tokens[:1]], True, -1), nn.utils.parameters_to_vector(net.listed))
