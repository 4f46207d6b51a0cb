"""Statements, functions, generators and exceptions."""

import contextlib

def attempt(*calls):
    for call in calls:
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)

for n in range(2, 10):
    for d in range(2, n):
        if n % d == 0:
            break
    else:
        print(n, end=" ")
n = 3
while n:
    n -= 1
    if n == 1:
        continue
else:
    print("done", n)
a, (b, *c), d = 1, "xyz", [4]
a, d = d, a
*e, f = g = range(3)
print(a, b, c, d, e, f, g, 1 < 2 < 3 > 0, 0 or "" or [], 1 and 2, not 1 == 2, -2**2, 2**3**2)
i, row = 0, [0, 0, 0]
i, row[i] = 2, 5
print(row, [y := 5, y + 1], [last := k * 2 for k in range(3)], last, [k for k in "ab"], "k" in vars(type("T", (), {})))
print([(i, j) for i in range(3) for j in range(i) if (i + j) % 2], {k: v for k, v in zip("ab", (1, 2))}, i)
del row[0], a
attempt(lambda: row, lambda: [f() for f in [lambda i=i: i for i in range(3)]])
entrée, ϵ, x̂ = 1, 2, 3
print(entrée + ε + x̂)


def counter(start=0, *, step=1):
    """Counts."""
    def advance():
        nonlocal start
        start += step
        return start
    return advance


tick = counter(step=2)
print(tick(), tick(), counter()(), counter.__name__, counter.__doc__, tick.__qualname__)
total = 0


def add(amount):
    global total
    total += amount


def unbound():
    total += 1


def everything(a, b=2, /, c=3, *rest, d, e=5, **more):
    return a, b, c, rest, d, e, more


def three(a, b, c=1):
    return a, b, c


add(4)
attempt(
    lambda: total, unbound, lambda: everything(1, d=4), lambda: everything(*range(5), **{"d": 1}, a=7),
    lambda: everything(1), lambda: three(), lambda: three(1, 2, 3, 4), lambda: three(1, 2, a=3), lambda: three(1, 2, z=3),
    lambda: add(1, 2), lambda: (lambda a, b, c: 0)(), lambda: 5(), lambda: None.x, lambda: [1][3], lambda: {}["k"], lambda: 1 / 0,
    lambda: "a" + 1, lambda: [1] + (2,), lambda: 1 + "a", lambda: "a" * 1.5, lambda: -"a", lambda: None ** 2, lambda: 1 < "a",
    lambda: len(5), lambda: [1]["a"], lambda: 5[0], lambda: [x for x in 5], lambda: {[]: 1}, lambda: range(1.5), lambda: int("x"),
    lambda: [].__setitem__(0, 1), lambda: [a for a, b in [1]], lambda: [a for a, b in ["abc"]], lambda: float(None), lambda: int(None),
)


def squares(limit):
    try:
        for i in range(limit):
            sent = yield i * i
            if sent:
                print("got", sent)
    except KeyError:
        yield "thrown"
    finally:
        print("closed")


def flatten(tree):
    for item in tree:
        if isinstance(item, list):
            yield from flatten(item)
        else:
            yield item


one = squares(4)
print(next(one), one.send("hi"), one.throw(KeyError("k")), list(one), next(one, "end"))
two = squares(4)
next(two)
two.close()
lazy = (k * total for k in range(3))
total = 10
print(list(lazy), list(lazy), list(flatten([1, [2, [3, []], 4]])), type(lazy), list(iter([3, 2, 1, 0].pop, 2)))


class Oops(ValueError):
    def __init__(self, message, code):
        super().__init__(message)
        self.code = code


def flow(kind):
    for turn in range(2):
        try:
            if kind == "raise":
                raise Oops("bad", 7)
            if kind == "return":
                return "returned"
            if kind == "break":
                break
        except (KeyError, Oops) as error:
            print(error, repr(error), error.args, error.code, isinstance(error, ValueError))
            continue
        else:
            print("else", turn)
        finally:
            print("finally", kind)


def again():
    try:
        assert 1 > 2, f"{1} is small"
    except AssertionError as error:
        print(error)
        raise


def replaced():
    try:
        {}["a"]
    except LookupError as error:
        raise RuntimeError("outer") from error


attempt(*[lambda kind=kind: flow(kind) for kind in ("raise", "return", "break", "none")], again, replaced)
print(ValueError(), repr(ValueError(1, 2)), KeyError("k"), type(KeyError()), issubclass(IOError, OSError), ZeroDivisionError.__mro__)


class Manager:
    def __init__(self, name, swallows=False):
        self.name, self.swallows = name, swallows

    def __enter__(self):
        print("enter", self.name)
        return self.name

    def __exit__(self, kind, error, trace):
        print("exit", self.name, kind, error)
        return self.swallows


@contextlib.contextmanager
def tagged(name):
    print(f"<{name}>")
    try:
        yield name.upper()
    finally:
        print(f"</{name}>")


with (
    Manager("a", True) as first,
    Manager("b") as second,
):
    raise ValueError(first + second)
with (Manager("c")), tagged("p") as tag, contextlib.suppress(KeyError), contextlib.nullcontext(3) as value:
    print(tag, value)
    {}[0]
with contextlib.ExitStack() as stack:
    stack.callback(print, "last")
    print([stack.enter_context(Manager(name, name == "x")) for name in "xy"])
    1 / 0
tagged("decorated")(print)("inside")
if __name__ == "__main__":
    print("main", 1, 2, sep="-", end="!\n")
