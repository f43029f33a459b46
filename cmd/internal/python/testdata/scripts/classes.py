from dataclasses import dataclass, field, replace
from functools import lru_cache

scale = 2


class Shape:
    """Anything with an area."""

    made = 0
    scale = scale * 2

    def __init__(self, name):
        self.name = name
        Shape.made += 1

    def __repr__(self):
        return f"{type(self).__name__}({self.name!r}, {self.area:.1f}, {scale})"

    def __lt__(self, other):
        return self.area < other.area

    @classmethod
    def unit(cls):
        return cls(1)

    @staticmethod
    def twice(x):
        return 2 * x


class Square(Shape):
    def __init__(self, side):
        super().__init__("square")
        self.side = side

    @property
    def area(self):
        return self.side**2

    @area.setter
    def area(self, value):
        self.side = value**0.5

    @lru_cache
    def steps(self, n):
        return n if n < 2 else self.steps(n - 1) + self.steps(n - 2)


s = Square(3)
s.area = 16
print(sorted([s, Square.unit()]), s > Square(1), Shape.made, s.scale, s.twice(4), s.steps(30), Shape.__doc__, Square)
print(isinstance(s, Shape), callable(s), hasattr(s, "depth"), s.__dict__, s == s, s != Square(4), len({s, s}))


@dataclass(frozen=True)
class Vector:
    x: float
    y: float = 0.0

    def __add__(self, other):
        if not isinstance(other, Vector):
            return NotImplemented
        return Vector(self.x + other.x, self.y + other.y)

    def __rmul__(self, k):
        return Vector(k * self.x, k * self.y)

    def __abs__(self):
        return abs(complex(self.x, self.y))

    def __iter__(self):
        yield from (self.x, self.y)


@dataclass
class Path:
    points: list = field(default_factory=list)

    def __post_init__(self):
        self.start = len(self.points)

    def __len__(self):
        return len(self.points)

    def __getitem__(self, i):
        return self.points[i]

    def __call__(self, point, *, times=1):
        self.points += [point] * times
        return self


v = Vector(3) + 2 * Vector(0, y=2)
print(v, abs(v), list(v), 4 in v, {v: 1}[Vector(3, 4)], replace(v, x=1), bool(Path()), [p.x for p in Path()(v, times=2)], Path())


class Diverged(ValueError):
    """The iteration has blown up."""


class Quiet:
    def __enter__(self):
        return self

    def __exit__(self, kind, error, trace):
        print("left with", kind and kind.__name__, error)
        return kind is Diverged


with Quiet():
    raise Diverged("at step 3")

for wrong in [lambda: v + 1, lambda: setattr(v, "x", 1), lambda: {Path()}, lambda: Quiet(1), lambda: len(s), lambda: s.depth]:
    try:
        wrong()
    except (TypeError, AttributeError) as error:
        print(type(error).__name__, error)

z = 3 - 4j
print(z, 2j, -2j, z * z, z / 2j, z**2, 1j**-1, abs(z), z.conjugate(), z.imag, z == 3, complex("1+2j"), {1 + 0j, 1})
print(f"{z:.2f}|{z:+14.1f}|{z:<12.3g}|", complex(0.5), complex(1, -0.0))


__shared = "global"
_Private__shared = "mangled global"


class Private:
    __count = 3

    def __init__(self, __start=1):
        self.__n = __start

    def __twice(self):
        return 2 * self.__n

    def mine(self):
        return self.__twice(), [self.__count for _ in "a"], __shared, dict(__key=1), self.__twice.__name__, f"{self.__n=}"


class _Heir(Private):
    def __init__(self):
        super().__init__()
        self.__n = 2


heir = _Heir()
print(heir.mine(), heir.__dict__, hasattr(heir, "__n"), heir._Heir__n, Private(_Private__start=5).mine()[0])


class Slotted:
    __slots__ = ("x", "__y")

    def __init__(self):
        self.x = self.__y = 1


class Narrow(Slotted):
    __slots__ = "z"


class Wide(Slotted):
    pass


for kind in Slotted, Narrow, Wide:
    for name in "xzw":
        try:
            setattr(kind(), name, 0)
        except AttributeError as e:
            print(e)


class Shifting:
    def what(self, a=0, *rest, b=1):
        return "class", a, rest, b


def ask(x):
    return x.what(1, b=2), x.what(1, 2, 3)


one, two = Shifting(), Shifting()
two.what = lambda *a, b=None: ("own", a, b)
print(ask(one), ask(two), ask(one))
Shifting.what = lambda self, c, d=4, e=5, b=6: ("changed", c, d, e, b)
print(ask(one), ask(two))
one.p, one.q, two.q, two.p = 1, 2, 3, 4
print([(x.p, x.q) for x in (one, two, one)])
del one.__dict__["p"]
print([getattr(x, "p", None) for x in (one, two)], [x.q for x in (two, one)])


class Base:
    def __add__(self, other):
        return "base"

    __radd__ = __lt__ = __eq__ = __add__


class Overriding(Base):
    def __radd__(self, other):
        return "overriding"

    __gt__ = __radd__

    def __eq__(self, other):
        print("asked once")
        return NotImplemented


class Plain(Base):
    pass


print(Base() + Overriding(), Base() < Overriding(), Base() == Overriding(), Base() + Plain(), Overriding() + Base())
