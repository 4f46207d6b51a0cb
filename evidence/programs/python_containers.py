"""Lists, dicts and sets, and the modules that work on them."""

import bisect
import copy
import functools
import heapq
import itertools
import logging
import math
import numbers
import operator
import os
import random
import sys
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from types import SimpleNamespace

def attempt(*calls):
    for call in calls:
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)

items = alias = [3, 1, 2]
for change in (
    lambda: items.append(4), lambda: items.extend("a"), lambda: items.insert(-1, 9), items.pop, lambda: items.pop(0), lambda: items.remove(9),
    lambda: items.remove(9), lambda: items.index(2), lambda: items.index(7), lambda: items.count(1), items.reverse, items.sort, items.copy,
    lambda: items.sort(key=lambda x: x % 2, reverse=True), lambda: items.pop(9), items.clear, items.pop, lambda: (1, 2).index(3),
):
    attempt(change, lambda: alias)
items += range(8)
items[1:3], items[::3] = "x", [None] * 3
del items[-2:]
items *= 2
grid = [[0] * 2] * 2
grid[0][0] = 1
grid.append(grid)
print(alias, grid, [1, 2] < [1, 3], (1,) + (2,), range(10)[::-3], 4 in range(0, 9, 2), slice(1, None).indices(5), (), (1,))
print(sorted([3, math.nan, 1, 2, 0.5]), sorted("bAc", key=str.lower), max([], default=0), min("bb", "a", key=len), list(enumerate("ab", 1)))
attempt(lambda: max([]), lambda: sorted([1, "a"]), lambda: list(zip("ab", "a", strict=True)), lambda: reversed({1}), lambda: next(iter([])))
table = dict([("a", 1)], b=2)
keys = table.keys()
for change in (
    lambda: table.get("z", 0), lambda: table.setdefault("c", []), lambda: table.update({"a": 5}, d=4), lambda: table.pop("b"), lambda: table.pop("b"),
    table.popitem, table.items, table.values, lambda: table | {"a": 0}, lambda: keys & {"a"}, lambda: keys - ["a"], lambda: keys <= {"a", "c"},
    lambda: keys[0], lambda: type(keys), lambda: list(reversed(table)), lambda: dict.fromkeys("ab"), lambda: [table.pop(key) for key in table], table.clear,
):
    attempt(change, lambda: keys)

print({10, 20, 30, 40, 50}, {100, 7, 64, 32}, {-1, 0.5, 8, (1, 2), 16, 24}, set(), frozenset([9, 1]), {1, 1.0, True}, type(frozenset()))
print([x for x in {10, 20, 30, 40, 50}], [x for x in {8, 0}])
random.seed(1)
for turn in range(60):
    a, b = [{random.randrange(-20, 200) for _ in range(random.choice((2, 5, 9, 24)))} for _ in "ab"]
    b.update(list(a)[::2])
    print(a | b, a & b, a - b, a ^ b, set(b), a.difference(list(b)), a <= b, a.isdisjoint(b), dict.fromkeys(a).keys() & b)
    change = (operator.methodcaller(name, b) for name in ("update", "intersection_update", "difference_update", "symmetric_difference_update"))
    list(change)[turn % 4](a)
    a.add(turn * 8)
    a.discard(min(b))
    a |= {turn, 64}
    print(a.pop(), a)
attempt(set().pop, lambda: {1}.remove(2), lambda: {1} | [2], lambda: [a.add(-x - 999) for x in a])

counts = Counter("abracadabra")
same = counts
counts += Counter(a=-5, z=1)
counts.subtract("bb")
del counts["missing"]
print(same, counts.most_common(2), counts["q"], sorted(counts.elements()), counts.total(), +counts, counts & Counter("rrz"), Counter(a=0) == Counter())
groups = defaultdict(list)
for word in "one two three".split():
    groups[len(word)].append(word)
order = OrderedDict(a=1, b=2, c=3)
order.move_to_end("a")
order.move_to_end("c", last=False)
print(groups, order, order.keys(), order.popitem(last=False), order == OrderedDict(a=1, b=2), order == {"a": 1, "b": 2}, type(order))
queue = deque(range(5), maxlen=4)
twin = copy.copy(queue)
queue.rotate(1)
queue.extendleft("ab")
queue.remove("a")
queue += [7, 8]
print(queue, twin, queue[-1], queue.popleft(), queue.count(7), list(reversed(queue)))
Pair = namedtuple("Pair", "x y", defaults=[0])
pair = Pair._make([1, 2])
attempt(
    lambda: (pair, Pair(3), pair._asdict(), Pair._fields, pair == (1, 2), pair[::-1], Pair), lambda: setattr(pair, "x", 1), lambda: pair._replace(z=1),
    deque().pop, lambda: queue[:1], lambda: queue[9], lambda: SimpleNamespace(a=1, b=[2]),
)
heap = [5, 3, 8, 1, 9, 2, 2]
heapq.heapify(heap)
heapq.heappush(heap, 0)
print(heapq.heappop(heap), heapq.heappushpop(heap, 4), heap, heapq.nlargest(2, heap), bisect.bisect([1, 2, 2, 3], 2), bisect.bisect_left([1, 2, 2], 2))
for made in (
    itertools.islice(itertools.count(1, 2), 1, 6, 2), itertools.islice(itertools.cycle("ab"), 3), itertools.repeat(0, 2), itertools.chain("a", [1]),
    itertools.chain.from_iterable(["ab", "c"]), itertools.accumulate([1, 2, 3], operator.mul, initial=2), itertools.pairwise("abc"),
    itertools.zip_longest("ab", "c"), itertools.starmap(pow, [(2, 3)]), itertools.takewhile(bool, [1, 0, 1]), itertools.dropwhile(bool, [1, 0, 1]),
    itertools.filterfalse(None, [0, 1]), itertools.compress("ab", [0, 1]), itertools.product("ab", repeat=2), itertools.permutations("abc", 2),
    itertools.combinations("abc", 2), itertools.combinations_with_replacement("ab", 2), *itertools.tee(iter("ab")),
    ((key, list(group)) for key, group in itertools.groupby("aabca")), map(max, [1, 5], [3, 2]), filter(None, [0, 2]),
):
    print(list(made))


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        print("calling", function.__name__, args, kwargs)
        return function(*args, **kwargs)

    return wrapper


@logged
@functools.lru_cache(maxsize=None)
def fibonacci(n):
    """Rabbits."""
    return n if n < 2 else fibonacci.__wrapped__(n - 1) + fibonacci.__wrapped__(n - 2)


print(fibonacci(30), fibonacci.__name__, fibonacci.__doc__, fibonacci.__qualname__, fibonacci.__wrapped__.cache_info())
print(functools.reduce(operator.sub, [9, 2, 3]), functools.partial(int, base=2)("11"), functools.partial(int, base=2))
print(sorted([(1, "b"), (2, "a")], key=operator.itemgetter(1)), sorted([1, 3, 2], key=functools.cmp_to_key(lambda a, b: b - a)))
logging.basicConfig(level=logging.INFO)
logging.getLogger(__name__).info("not printed")
os.environ["A_SETTING"] = "1"
print("not printed", file=sys.stderr)
sys.stdout.write(f"{os.getenv('A_SETTING')} {sys.maxsize} {sys.float_info.epsilon} {sys.version_info >= (3, 10)}\n")
print([isinstance(x, kind) for x in (1, 1.5, "1") for kind in (numbers.Integral, numbers.Number, bytes)])
