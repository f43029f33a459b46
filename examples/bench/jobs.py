"""The benchmark's jobs, each written in two ways, and the timer for troupe.

usage: troupe run jobs.py JOB RESULT.npy INPUT.npy...
"""

import math
import sys
import time

import numpy as np
from scipy.special import erf, expit

try:
    from troupe import eager, maxpool, stencil
except ImportError:  # under python, peers.py supplies each library's own
    pass

RATE, VOLATILITY = 0.02, 0.3
KMEANS_STEPS, DESCENT_STEPS, JACOBI_STEPS = 10, 20, 20


def arithmetic(a, b, c):
    return a * 2 + b * 3 * c - a / (1 + b)


def arithmetic_again(a, b, c):
    total = 3.0 * np.multiply(c, b)
    total += a + a
    total -= a * (1.0 / (b + 1.0))
    return total


def blackscholes(spot, strike, years):
    width = np.sqrt(years) * VOLATILITY
    upper = (np.log(spot / strike) + years * (RATE + 0.5 * VOLATILITY * VOLATILITY)) / width
    chances = [(1 + erf(d / math.sqrt(2))) / 2 for d in (upper, upper - width)]
    return spot * chances[0] - strike * np.exp(years * -RATE) * chances[1]


def blackscholes_again(spot, strike, years):
    forward, width = spot * np.exp(RATE * years), VOLATILITY * years**0.5
    middle = (np.log(forward) - np.log(strike)) / width
    gain = forward * (1 + erf((middle + width / 2) * 2**-0.5)) - strike * (1 + erf((middle - width / 2) * 2**-0.5))
    return 0.5 * gain * spot / forward


def distance(a, b):
    return np.sum(np.square(a - b))


def distance_again(a, b):
    gap = a - b
    return gap @ gap


def standardise(x):
    return (x - np.mean(x, axis=0)) / np.std(x, axis=0)


def standardise_again(x):
    centred = x - x.sum(0) / len(x)
    return centred / np.sqrt((centred**2).mean(0))


def product(a, b):
    return a @ b


def product_again(a, b):
    return np.einsum("ij,jk->ik", a, b)


def kmeans(x, centres):
    for _ in range(KMEANS_STEPS):
        label = np.argmin((centres**2).sum(1) - x @ (centres.T * 2), 1)
        belongs = (label[:, None] == np.arange(len(centres))).astype(x.dtype)
        centres = belongs.T @ x / belongs.sum(0)[:, None]
    return centres


def kmeans_again(x, centres):
    for _ in range(KMEANS_STEPS):
        squares = (x**2).sum(1)[:, None] - 2 * (x @ centres.T) + (centres**2).sum(1)
        belongs = np.eye(len(centres), dtype=x.dtype)[squares.argmin(1)]
        centres = (x.T @ belongs / belongs.sum(0)).T
    return centres


def logistic(x, y, w):
    for _ in range(DESCENT_STEPS):
        guess = 1 / (np.exp(-(x @ w)) + 1)
        w = w - (guess - y) @ x / len(y)
    return w


def logistic_again(x, y, w):
    for _ in range(DESCENT_STEPS):
        w = w + x.T.dot(y - expit(x.dot(w))) * (1 / len(y))
    return w


def smoothed(u):
    return (u[1:-1, :-2] + u[1:-1, 1:-1] + u[1:-1, 2:] + u[:-2, 1:-1] + u[2:, 1:-1]) * 0.2


def jacobi(u):
    u = u.copy()
    for _ in range(JACOBI_STEPS):
        u[1:-1, 1:-1] = smoothed(u)
    return u


def jacobi_again(u):
    rows, columns = u.shape
    for _ in range(JACOBI_STEPS):
        new = u.copy()
        across = u[1 : rows - 1, : columns - 2] + u[1 : rows - 1, 2:]
        new[1:-1, 1:-1] = (across + u[: rows - 2, 1:-1] + u[2:, 1:-1] + u[1:-1, 1:-1]) / 5
        u = new
    return u


def convnet(images, filters):
    return maxpool(np.maximum(0, stencil(images, filters)))


def convnet_again(images, filters):
    features = stencil(images, filters, 1, "same")
    return maxpool(np.where(features > 0, features, 0), 2, 2)


def symmetrise(a):
    return (a + a.T) / 2


JOBS = {
    job.__name__: job
    for job in [
        arithmetic, arithmetic_again, blackscholes, blackscholes_again, distance, distance_again,
        standardise, standardise_again, product, product_again, kmeans, kmeans_again,
        logistic, logistic_again, jacobi, jacobi_again, convnet, convnet_again, symmetrise,
    ]
}

if __name__ == "__main__":
    inputs = [eager(np.load(path)) for path in sys.argv[3:]]
    times = []
    for _ in range(8):
        result = None
        began = time.perf_counter()
        result = eager(JOBS[sys.argv[1]](*inputs))
        times.append(time.perf_counter() - began)
    np.save(sys.argv[2], result)
    print(min(times))
