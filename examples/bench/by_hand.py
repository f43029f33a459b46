"""The jobs as loops that are fused by hand, for Numba."""

import math
from collections.abc import Callable

import numpy as np
from jobs import DESCENT_STEPS, JACOBI_STEPS, KMEANS_STEPS, RATE, VOLATILITY
from numba import get_num_threads, njit, prange

Array = np.ndarray
compiled = njit(parallel=True, fastmath=True, error_model="numpy")
THREADS = get_num_threads()
BLOCK = 512


@compiled
def arithmetic(a: Array, b: Array, c: Array, out: Array, one: float) -> Array:
    for i in prange(len(out)):
        out[i] = a[i] + a[i] + (one + one + one) * b[i] * c[i] - a[i] / (one + b[i])
    return out


@compiled
def blackscholes(spot: Array, strike: Array, years: Array, out: Array) -> Array:
    for i in prange(len(out)):
        width = VOLATILITY * math.sqrt(years[i])
        upper = (math.log(spot[i] / strike[i]) + (RATE + VOLATILITY * VOLATILITY / 2) * years[i]) / width
        paid = strike[i] * math.exp(-RATE * years[i]) * (1 + math.erf((upper - width) / math.sqrt(2)))
        out[i] = (spot[i] * (1 + math.erf(upper / math.sqrt(2))) - paid) / 2
    return out


@compiled
def distance(a: Array, b: Array) -> float:
    squares = 0.0
    for i in prange(len(a)):
        gap = a[i] - b[i]
        squares += gap * gap
    return squares


@compiled
def standardise(x: Array, out: Array) -> Array:
    rows, columns = x.shape
    moments = np.zeros((THREADS, 2, columns))
    for thread in prange(THREADS):
        first, second = np.zeros(columns), np.zeros(columns)
        for i in range(thread * rows // THREADS, (thread + 1) * rows // THREADS):
            for j in range(columns):
                first[j] += x[i, j]
                second[j] += x[i, j] * x[i, j]
        moments[thread, 0], moments[thread, 1] = first, second
    means = moments.sum(0) / rows
    centre, scale = means[0].astype(x.dtype), (1 / np.sqrt(means[1] - means[0] ** 2)).astype(x.dtype)
    for i in prange(rows):
        for j in range(columns):
            out[i, j] = (x[i, j] - centre[j]) * scale[j]
    return out


@compiled
def kmeans_step(x: Array, doubled: Array, norms: Array) -> tuple[Array, Array]:
    groups, columns = doubled.shape
    totals, sizes = np.zeros((THREADS, groups, columns), x.dtype), np.zeros((THREADS, groups), x.dtype)
    blocks = (len(x) + BLOCK - 1) // BLOCK
    for thread in prange(THREADS):
        least, label, room = np.empty(BLOCK, x.dtype), np.empty(BLOCK, np.int32), np.empty(groups * BLOCK, x.dtype)
        for block in range(thread * blocks // THREADS, (thread + 1) * blocks // THREADS):
            points = x[block * BLOCK : (block + 1) * BLOCK]
            products = room[: groups * len(points)].reshape(groups, len(points))
            np.dot(doubled, points.T, products)
            for i in range(BLOCK):
                least[i] = 1e30
            for group in range(groups):
                line, norm = products[group], norms[group]
                for i in range(len(points)):
                    score, so_far, winner = norm - line[i], least[i], label[i]
                    label[i] = np.int32(group) if score < so_far else winner
                    least[i] = score if score < so_far else so_far
            for i in range(len(points)):
                sizes[thread, label[i]] += 1
                into = totals[thread, label[i]]
                for j in range(columns):
                    into[j] += points[i, j]
    return totals, sizes


def kmeans(x: Array, centres: Array) -> Array:
    for _ in range(KMEANS_STEPS):
        totals, sizes = kmeans_step(x, centres + centres, np.square(centres).sum(1))
        centres = totals.sum(0) / sizes.sum(0)[:, None]
    return centres


@compiled
def slopes(x: Array, y: Array, w: Array, one: float) -> Array:
    rows, columns = x.shape
    parts = np.zeros((THREADS, columns), x.dtype)
    for thread in prange(THREADS):
        slope = np.zeros(columns, x.dtype)
        for i in range(thread * rows // THREADS, (thread + 1) * rows // THREADS):
            score = one - one
            for j in range(columns):
                score += w[j] * x[i, j]
            miss = one / (one + np.exp(-score)) - y[i]
            for j in range(columns):
                slope[j] += miss * x[i, j]
        parts[thread] = slope
    return parts


def logistic(x: Array, y: Array, w: Array) -> Array:
    for _ in range(DESCENT_STEPS):
        w = w - slopes(x, y, w, x.dtype.type(1)).sum(0) / len(y)
    return w


@compiled
def smooth(old: Array, new: Array, fifth: float) -> None:
    for i in prange(1, len(old) - 1):
        above, here, below, out = old[i - 1], old[i], old[i + 1], new[i]
        for j in range(len(here) - 2):
            out[j + 1] = (here[j] + here[j + 1] + here[j + 2] + above[j + 1] + below[j + 1]) * fifth


def jacobi(u: Array) -> Array:
    grids = [u.copy(), u.copy()]
    for step in range(JACOBI_STEPS):
        smooth(grids[step % 2], grids[1 - step % 2], u.dtype.type(0.2))
    return grids[JACOBI_STEPS % 2]


JOBS: dict[str, Callable[..., Array | float]] = {
    "arithmetic": lambda a, b, c: arithmetic(a, b, c, np.empty_like(a), a.dtype.type(1)),
    "blackscholes": lambda *inputs: blackscholes(*inputs, np.empty_like(inputs[0])),
    "distance": distance,
    "standardise": lambda x: standardise(x, np.empty_like(x)),
    "kmeans": kmeans,
    "logistic": logistic,
    "jacobi": jacobi,
}
