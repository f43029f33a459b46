"""Scopes, closures, decorators and generators."""
import functools
from math import *
from typing import Callable, Optional

Step = Callable[[float], Optional[float]] | list[int]
calls = 0


def counter(start=0):
    def middle():
        def step(by=1):
            nonlocal start
            global calls
            start += by
            calls += 1
            return start
        return step
    return middle()


one, two = counter(), counter(10)
print(one(), one(by=2), two(), calls, floor(pi))


def remember(item, seen=[]):
    seen.append(item)
    return seen


print(remember(1), remember(2))


def unbound():
    print(calls)
    calls = 1


try:
    unbound()
except UnboundLocalError as error:
    print(error)

x = "outer"
print([x for x in x], x, [[lambda: x for x in range(n)][0]() for n in (1, 2)])


def last_even(values):
    any((found := v) % 2 == 0 for v in values)
    return found


scale = 2
lazy = (v * scale for v in [1, 2])
scale = 10
print(last_even([1, 4, 5]), list(lazy), list(lazy))


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        wrapper.count += 1
        return function(*args, **kwargs)
    wrapper.count = 0
    return wrapper


@functools.lru_cache(maxsize=3)
@logged
def fibonacci(n: int) -> int:
    """Slow without its cache."""
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


print(fibonacci(100), fibonacci.__name__, fibonacci.__doc__)


def batches(items, size):
    print("started")
    for start in range(0, len(items), size):
        yield items[start:start + size]


def leaves(tree):
    if not isinstance(tree, list):
        yield tree
        return
    for branch in tree:
        yield from leaves(branch)


def failing():
    yield 1
    raise ValueError("late")


stream = batches("abcde", 2)
print("made")
print(next(stream), list(stream), list(leaves([1, [2, [3]], 4])), next(batches("left", 1)))
try:
    for value in failing():
        print(value)
except ValueError as error:
    print(error)


def endless(n):
    return endless(n + 1)


try:
    endless(0)
except RecursionError:
    print("too deep")
