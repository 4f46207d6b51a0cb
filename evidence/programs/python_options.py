import argparse
import functools
import inspect

parser = argparse.ArgumentParser(description="An example")
parser.add_argument("--batch-size", "-b", type=int, default=64, metavar="N", help="how many")
parser.add_argument("-r", "--rate", type=float, default="1e-3")
parser.add_argument("--dry-run", action="store_true")
parser.add_argument("--no-bias", action="store_false", dest="bias")
parser.add_argument_group("more").add_argument("-k", nargs="+", default=[1, 2])
parser.add_argument("name", nargs="?", default="run")
parser.set_defaults(dry_run=True, extra=3)
print(parser.parse_args([]), parser.parse_known_args([])[1], "rate" in parser.parse_args([]))
print(vars(argparse.Namespace(a=1)))


class Layer:
    def __init__(self, width, /, *sizes, bias=True, **rest):
        pass

    def forward(self, x, mask=None):
        pass


@functools.wraps(Layer.forward)
def wrapper(*args):
    pass


for callee in (Layer, Layer(1).forward, wrapper, lambda: 0):
    print(list(inspect.signature(callee).parameters))
    print(inspect.isfunction(callee), inspect.ismethod(callee), inspect.isclass(callee))
