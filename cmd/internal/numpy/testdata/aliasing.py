"""Random programs of views, overlapping writes and readers that are still to run. Integers keep every answer exact.

usage: aliasing.py SIDE FIRST_SEED LAST_SEED
"""

import sys

import numpy as np

n, first, last = (int(word) for word in sys.argv[1:])


class Box:
    def __init__(self, x):
        self.x = x


def squares(x):
    return [x, x.T, x[::-1], x[:, ::-1].T, x[None][0], x.reshape(-1).reshape(n, n), x.ravel("K").reshape(n, n, order="F"), x[...]]


def crops(x):
    return [x[1:, 1:], x[:-1, :-1], x[1:, :-1].T, x[:0:-1, 1:], x.T[:-1, 1:]]


def lines(x):
    i = pick(range(n))
    return [x[i], x[:, i], x[::-1, i], x.T.ravel()[i : i + n], x.reshape(-1)[:: n + 1], np.einsum("ii->i", x)]


def pick(items):
    return items[int(rng.integers(len(items)))]


def operands(views, count):
    return [pick(views(pick(pool))) for _ in range(count)]


def twice(x, y=np.arange(3)):
    x = x + y[1]
    return x, x


def write(a, b, c):
    places = rng.integers(-len(a), len(a), 5)
    match = pick(range(20))
    if match == 0:
        a[...] = b
    elif match == 1:
        a += b * 3 - c
    elif match == 2:
        a[1:] -= a[:-1] + b[1:]
    elif match == 3:
        a[:] = np.where(b > c, a, -b) * 2 + c[::-1]
    elif match == 4:
        np.multiply(b + 1, c, out=a)
    elif match == 5:
        a[places] = b[places[::-1]]
    elif match == 6:
        a[b % 3 == 0] = pick(range(9))
    elif match == 7:
        np.add.at(a, places, c[0])
    elif match == 8:
        a[0] = b[-1] * 2
    elif match == 9:
        a[..., 0] = a[..., -1] = b[..., 1] + 1
    elif match == 10:
        a.sort()
    elif match == 11:
        for i in range(1, min(len(a), 12)):
            a[i] += a[i - 1] - b[i]
    elif match == 12:
        a[b % 2 == 0] += c[b % 2 == 0]
    elif match == 13:
        a[:2] = a[1], a[0]
    elif match == 14:
        a[0], a[-1] = b[0] + 1, a[0] * 2
    elif match == 15:
        a *= b.sum(axis=0) + c.max()
    elif match == 16:
        for i, item in enumerate(a.flat):
            if i + 1 == min(a.size, 14):
                break
            a.flat[i + 1] = item % 100 + 1
    elif match == 17:
        a[..., places] -= np.roll(b, 1, axis=0)[..., :1]
    elif match == 18:
        a[::2] = np.cumsum(a, axis=0)[::2]
    else:
        a.fill(pick(range(9)))


def read(a, b):
    match = pick(range(11))
    if match == 0:
        return a + b
    if match == 1:
        return (a * 2 - b) * (b + 1)
    if match == 2:
        return a.copy()
    if match == 3:
        return np.maximum(a, b.T).astype(np.int32).astype(np.int64)
    if match == 4:
        return a @ (b % 3)
    if match == 5:
        return np.concatenate([a[1:], b[:1]])
    if match == 6:
        return a[:, rng.permutation(n)]
    if match == 7:
        return twice(a * 2)[1]
    if match == 8:
        return Box(-a).x
    if match == 9:
        return np.zeros_like(a)
    return np.asarray(a)


def digest(x):
    return int((x * np.arange(1, x.size + 1).reshape(x.shape)).sum()) % 9973


for seed in range(first, last + 1):
    rng = np.random.default_rng(seed)
    pool = [np.arange(n * n).reshape(n, n) * (k + 2) % 23 for k in range(3)]
    waiting, seen = [], []
    for _ in range(25):
        choice = pick(range(8))
        if choice < 4:
            write(*operands(pick([squares, crops, lines]), 3))
        elif choice < 6:
            pool[pick(range(3))] = read(*operands(squares, 2))
        elif choice == 6:
            a, b = operands(pick([squares, crops, lines]), 2)
            waiting.append(a * 2 + b)
        else:
            a, b = operands(crops, 2)
            seen += [int(a[0, -1]) % 9973, int(np.shares_memory(a, b)), int(a.flags.c_contiguous)]
    print(seed, [digest(x) for x in pool + waiting], seen)
