import itertools


class Note:
    def __init__(self, name):
        self.name = name

    def __enter__(self):
        print("enter", self.name)

    def __exit__(self, kind, error, trace):
        print("leave", self.name, kind and kind.__name__)


def steps(name):
    with Note(name):
        yield 1
        yield 2
        yield 3


def tidy(name):
    try:
        yield from range(5)
    finally:
        print("tidied", name)


for _ in steps("break"):
    break
print("after break")


def first():
    for x in steps("return"):
        return x


print(first(), "after return")
try:
    for x in tidy("raise"):
        raise KeyError(x)
except KeyError:
    print("after raise")
try:
    a, b = tidy("unpack")
except ValueError:
    print("after unpack")
print(next(steps("next")), "after next")
print(list(zip("a", steps("zip"))), "after zip")
print(list(itertools.islice(tidy("islice"), 2)), "after islice")
print(any(x > 1 for x in steps("any")), "after any")
found = 2 in steps("in")
print(found, "after in")

g = steps("del")
next(g)
print("still held")
del g
print("after del")

g = h = steps("two names")
next(g)
g = None
print("held by the other", next(h))
h = None
print("after both")


def local():
    g = tidy("local")
    next(g)
    print("returning")


local()
print("after the call")

g = steps("kept")
for x in g:
    break
print("goes on", list(g))

shelf = [[[[[{"deep": steps("deep")}]]]]]
next(shelf[0][0][0][0][0]["deep"])
print("hidden, and alive", next(shelf[0][0][0][0][0]["deep"]))
shelf[0][0][0][0][0]["deep"].close()
print("after close")


class Bag:
    def __iter__(self):
        yield from steps("bag")


for x in Bag():
    print(x)
    if x == 2:
        break
print("after bag")


def outer():
    with Note("outer"):
        for x in steps("inner"):
            yield x


for x in outer():
    break
print("after nesting")


def watchful():
    try:
        yield 1
    except GeneratorExit:
        print("told")
        raise


def stubborn():
    try:
        yield 1
    except GeneratorExit:
        yield 2


next(watchful())
g = stubborn()
next(g)
try:
    g.close()
except RuntimeError as e:
    print(e)
g = steps("never started")
g.close()
print(list(g))
print(sum(next(x for x in itertools.count(i)) + next(iter(Bag.__name__)).count("B") for i in range(3)))

last = tidy("at the end")
next(last)
