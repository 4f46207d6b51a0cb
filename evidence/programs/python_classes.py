"""Classes, descriptors, dataclasses and enums."""

import copy
import functools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, InitVar, asdict, astuple, dataclass, field, fields, replace
from enum import Enum, IntEnum, StrEnum, auto, unique
from typing import ClassVar, Generic, NamedTuple, Optional, TypedDict, TypeVar

def attempt(*calls):
    for call in calls:
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)

class Value:
    """A scalar with a gradient."""

    count = 0

    def __init__(self, data, children=()):
        self.data, self.grad, self._children, self._backward = data, 0, set(children), lambda: None
        Value.count += 1

    def __add__(self, other):
        other = other if isinstance(other, Value) else Value(other)
        out = Value(self.data + other.data, (self, other))

        def backward():
            self.grad += out.grad
            other.grad += out.grad

        out._backward = backward
        return out

    def __mul__(self, other):
        other = other if isinstance(other, Value) else Value(other)
        out = Value(self.data * other.data, (self, other))

        def backward():
            self.grad += other.data * out.grad
            other.grad += self.data * out.grad

        out._backward = backward
        return out

    __radd__, __rmul__ = __add__, __mul__

    def backward(self):
        order, seen = [], set()

        def visit(node):
            if node not in seen:
                seen.add(node)
                for child in node._children:
                    visit(child)
                order.append(node)

        visit(self)
        self.grad = 1
        for node in reversed(order):
            node._backward()

    def __repr__(self):
        return f"Value(data={self.data}, grad={self.grad})"


a, b = Value(2.0), Value(-3.0)
sum([a * b, 2 * a, b]).backward()
print([a, b], Value.count, Value.__doc__, Value, type(a).__name__, Value.__bases__, Value.__module__, a.__str__())


class Shape(ABC):
    registry = {}

    def __init_subclass__(cls, key=None, **options):
        super().__init_subclass__(**options)
        Shape.registry[key or cls.__name__] = cls

    @abstractmethod
    def area(self): ...

    @property
    @abstractmethod
    def name(self): ...

    @classmethod
    def unit(cls):
        return cls(1)

    @staticmethod
    def twice(x):
        return 2 * x


class Positive:
    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, instance, owner):
        print("get", self.name)
        return instance.__dict__[self.name]

    def __set__(self, instance, value):
        if value <= 0:
            raise ValueError(f"{self.name} must be positive")
        instance.__dict__[self.name] = value


@functools.total_ordering
class Square(Shape, key="square"):
    side = Positive()
    name = "square"

    def __init__(self, side):
        self.side, self.__secret = side, 1

    def area(self):
        return self.side**2

    @functools.cached_property
    def slow(self):
        print("worked out")
        return 5

    def __eq__(self, other):
        return vars(self)["side"] == vars(other)["side"]

    def __lt__(self, other):
        return vars(self)["side"] < vars(other)["side"]

    class Inner:
        pass


square = Square.unit()
attempt(
    Shape, lambda: Square(0), square.area, lambda: (square.slow, square.slow), lambda: vars(square), lambda: Shape.registry,
    lambda: square.twice(2), lambda: hash(square), lambda: square.__secret, lambda: Square.Inner, lambda: Square(), lambda: square.area(1),
    lambda: [square <= Square(1), square > Square(1), square >= Square(2), square != Square(2)], lambda: Square.missing, lambda: Value[int],
)


class Temperature:
    __slots__ = ("_degrees",)

    @property
    def degrees(self):
        return self._degrees

    @degrees.setter
    def degrees(self, value):
        self._degrees = max(value, -273)

    @degrees.deleter
    def degrees(self):
        del self._degrees


warm = Temperature()
warm.degrees = -300
attempt(lambda: warm.degrees, lambda: setattr(warm, "other", 1), lambda: delattr(warm, "degrees"), lambda: hasattr(warm, "degrees"))


class Base:
    def __init__(self, **rest):
        print("Base", rest)

    def __add__(self, other):
        return "Base.add"

    def __lt__(self, other):
        return "Base.lt"

    def _make(self):
        return "own"


class Left(Base):
    def __init__(self, left, **rest):
        super().__init__(**rest)

    def __radd__(self, other):
        return "Left.radd"

    def __gt__(self, other):
        return "Left.gt"


class Right(Base):
    def __init__(self, right, **rest):
        print("Right", right)
        super(Right, self).__init__(**rest)


class Both(Left, Right):
    pass


base, both = Base(), Both(left=1, right=2, more=3)
print([own.__name__ for own in Both.mro()], base + both, base < both, both + base, base._make())
print(type("Made", (Base,), {"size": 3})().size)


class Settings(dict):
    __getattr__, __setattr__ = dict.get, dict.__setitem__


class Window(Sequence):
    def __len__(self):
        return 3

    def __getitem__(self, i):
        return range(10, 13)[i]

    def __call__(self, x):
        return x + 1

    def __format__(self, spec):
        return f"<{spec}>"


class Countdown:
    def __init__(self, n):
        self.n = n

    def __iter__(self):
        return self

    def __next__(self):
        if not self.n:
            raise StopIteration
        self.n -= 1
        return self.n


class Table(Mapping):
    def __getitem__(self, key):
        return {"a": 1}[key]

    def __iter__(self):
        return iter("a")

    def __len__(self):
        return 1


settings, window = Settings(a=1), Window()
settings.b = 2
print(settings, settings.a, settings.c, list(window), 11 in window, list(reversed(window)), window(1), f"{window:x}", window.index(12))
print(list(zip(Countdown(3), "ab")), dict(Table()), Table().get("b", 0), "a" in Table(), {**Table()})
print([[isinstance(x, kind) for kind in (Iterable, Sequence, Mapping)] for x in (1, "a", (1,), {}, {1}, window, Countdown(1))])


@dataclass
class Config:
    width: int
    depth: int = 2
    sizes: list[int] = field(default_factory=lambda: [1, 2])
    hidden: Optional[int] = field(default=None, repr=False, compare=False)
    made: ClassVar[int] = 0
    scale: InitVar[int] = 1
    _: KW_ONLY
    name: str = "small"

    def __post_init__(self, scale):
        self.hidden = self.hidden or 4 * self.width * scale


@dataclass(frozen=True, order=True)
class Point:
    x: float
    y: float


@dataclass
class Wider(Config):
    depth: int = 8
    heads: int = 4


def wrong_order():
    @dataclass
    class Wrong:
        a: int = 1
        b: int


config = Config(3, scale=2)
attempt(
    lambda: config, lambda: config.hidden, lambda: asdict(config), lambda: astuple(Point(1, 2)), lambda: replace(config, depth=5),
    lambda: [own.name for own in fields(Wider)], lambda: Wider(1, name="w"), lambda: config == Config(3), lambda: Config.depth, lambda: vars(config),
    Point, lambda: Point(1, 2, 3), lambda: Point(1, x=2), lambda: Point(1, 2, z=1), lambda: setattr(Point(1, 2), "x", 0), lambda: hash(config),
    lambda: sorted({Point(2, 1), Point(1, 5), Point(1, 5)}), lambda: Point(1, 2) >= Point(1, 1), wrong_order, lambda: list(Point.__annotations__),
)
shallow, deep = copy.copy(config), copy.deepcopy([config, config])
config.sizes.append(3)
print(shallow.sizes, deep[0].sizes, deep[0] is deep[1])


@unique
class Colour(Enum):
    RED = auto()
    GREEN = 5
    BLUE = auto()

    def describe(self):
        return self.name.lower()


class Mode(str, Enum):
    TRAIN = "train"
    FIT = "train"


class Level(IntEnum):
    LOW = 1


class Split(StrEnum):
    TEST = auto()


class Planet(Enum):
    EARTH = (6, 2)

    def __init__(self, mass, radius):
        self.density = mass / radius


print(Colour.RED, list(Colour), len(Colour), Colour(6), Colour["GREEN"].describe(), Colour.RED in Colour, {Colour.RED: 1}, list(reversed(Colour)))
print(Mode.FIT, f"{Mode.TRAIN:>12}", Mode.TRAIN == "train", [Mode("train")], list(Mode.__members__), {"train": 1}[Mode.FIT], Planet.EARTH.density)
print(Level.LOW, [Level.LOW], f"{Level.LOW:03d}", Level.LOW + 1, Split.TEST, [Split.TEST], Split.TEST.upper(), Planet((6, 2)))
attempt(lambda: Colour(9), lambda: Colour["PINK"], lambda: Colour.RED < Colour.BLUE, lambda: Colour.RED == 1)
T = TypeVar("T")


class Stack(Generic[T]):
    def __init__(self) -> None:
        self.items: list[T] = []


class Output(NamedTuple):
    loss: float
    steps: int = 1

    def mean(self):
        return self.loss / self.steps


class Row(TypedDict, total=False):
    name: str


print(Stack[int]().items, Output(3.0, 2).mean(), Output(1.0), Output(1.0)._replace(steps=3), Row(name="a"), isinstance(1, int | None))
