"""Assignment, loops and exceptions."""
from __future__ import annotations

import sys

a = b = [0]
a += [1]
(c, [d, *e]), f = (1, "xyz"), 2
c, f = f, c
total: float = 0
pending: int
a[0], a[1] = a[1], a[0]
a[1:] = range(4)
a[-1] **= 2
del a[1], a[::3]
print(a, b, c, d, e, f, __doc__, __name__)

for i in range(3):
    for j in range(3):
        if j > i:
            break
        elif j == 1:
            continue
        total += i * j
    else:
        print("no break", i)
while (i := i - 1) >= 0: print(i, end=" "); pass
else: print("done", total)

long = 1 + \
    2 + (3  # a comment
         + 4)
µ, match, type_ = 1, 2, 3
print(long, μ, match, *[1, 2], sep="|")


def attempt(action):
    try:
        result = action()
    except (KeyError, IndexError) as error:
        return f"lookup {error!r} {error.args}"
    except ArithmeticError:
        return "arithmetic"
    else:
        return result
    finally:
        print("finally", end=" ")


for action in (lambda: {}["k"], lambda: 1 / 0, lambda: 5):
    print(attempt(action))


def overridden():
    for k in range(3):
        try:
            return k
        finally:
            if k < 2:
                continue


print(overridden())
try:
    try:
        assert total < 0, f"total is {total}"
    except AssertionError as first:
        try:
            raise ValueError("inner") from first
        except ValueError:
            pass
        raise
except Exception as second:
    print(type(second).__name__, second)
try:
    second
except NameError as error:
    print(error)
try:
    import no_such_module
except ImportError:
    print("optional")
try:
    sys.exit(3)
except SystemExit as stop:
    print(stop.code)
counts = {1: 2}
try:
    for key in counts:
        counts[key + 1] = 0
except RuntimeError as error:
    print(error)
sys.exit()
